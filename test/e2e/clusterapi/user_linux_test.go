package clusterapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// waitLimit ends a wait that has failed. It says nothing about how fast anything should be.
const waitLimit = 3 * time.Minute

// user has a namespace and a vCenter. Its methods name objects as Kind/name.
type user struct {
	*testing.T
	*management
	vc        *vspheretest.VCenter
	namespace string
}

// newUser also makes the test parallel.
func newUser(t *testing.T) *user {
	t.Parallel()
	return soleUser(t)
}

func soleUser(t *testing.T) *user {
	u := &user{t, home, vspheretest.New(t), home.Namespace(t)}
	t.Cleanup(func() {
		for _, program := range []string{"plumb-controller", core.name} {
			text, _ := os.ReadFile(u.logOf(program))
			lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !strings.Contains(line, u.namespace) })
			if t.Failed() && len(lines) > 0 {
				t.Logf("the log of %s ends:\n%s", program, strings.Join(lines[max(0, len(lines)-5):], "\n"))
			}
		}
	})
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) equal(what string, got, want any) {
	u.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		u.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (u *user) contains(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (u *user) run(script string, args ...any) string {
	u.Helper()
	out, err := u.shell(fmt.Sprintf(script, args...))
	u.must(err)
	return out
}

const capv = "infrastructure.cluster.x-k8s.io"

var apiVersions = map[string]string{
	"Secret": "v1", "Node": "v1", "Namespace": "v1", "KubeadmControlPlane": "controlplane.cluster.x-k8s.io/v1beta2",
	"KubeadmConfigTemplate": "bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmControlPlaneTemplate": "controlplane.cluster.x-k8s.io/v1beta2",
	"IPAddress": "ipam.cluster.x-k8s.io/v1beta2", "IPAddressClaim": "ipam.cluster.x-k8s.io/v1beta2",
}

// stub returns an object with nothing but its kind and its name. CAPV's kinds are written as in capv.VSphereVM.
func (u *user) stub(key string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(key, "/")
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(cmp.Or(schema.APIVersion(kind), apiVersions[kind], "cluster.x-k8s.io/v1beta2"))
	kind, isCAPV := strings.CutPrefix(kind, "capv.")
	obj.SetKind(kind)
	if isCAPV {
		obj.SetAPIVersion(capv + "/v1beta2")
	}
	obj.SetNamespace(u.namespace)
	obj.SetName(name)
	return obj
}

func (u *user) apply(format string, args ...any) {
	u.Helper()
	u.declare(fmt.Sprintf(format, args...))
}

// declare takes a mapping from Kind/name to the rest of the object, in which $vcenter stands for a server and its thumbprint.
func (u *user) declare(objects string) {
	u.Helper()
	login := u.vc.Credentials()
	text := strings.NewReplacer(
		"$vcenter", fmt.Sprintf("server: %q, thumbprint: %q", login.Address(), login.Thumbprint),
		"$server", fmt.Sprintf("server: %q", login.Address()),
		"$login", fmt.Sprintf("username: %q, password: %q", login.User, login.Password),
		"$namespace", u.namespace,
	).Replace(objects)
	var contents map[string]map[string]any
	u.must(yaml.Unmarshal([]byte(text), &contents))
	for _, key := range slices.Sorted(maps.Keys(contents)) {
		obj, stub := &unstructured.Unstructured{Object: contents[key]}, u.stub(key)
		obj.SetGroupVersionKind(stub.GroupVersionKind())
		obj.SetName(stub.GetName())
		obj.SetNamespace(cmp.Or(obj.GetNamespace(), u.namespace))
		u.must(u.Apply(u.Context(), obj))
	}
}

// patch sends a merge patch, written in YAML. One that begins with the status goes to that subresource.
func (u *user) patch(key, format string, args ...any) {
	u.Helper()
	text, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	u.must(err)
	if patch := client.RawPatch(types.MergePatchType, text); strings.HasPrefix(format, "{status:") {
		u.must(u.Client.Status().Patch(u.Context(), u.stub(key), patch))
	} else {
		u.must(u.Client.Patch(u.Context(), u.stub(key), patch))
	}
}

func (u *user) delete(key string) {
	u.Helper()
	u.must(u.Client.Delete(u.Context(), u.stub(key)))
}

// object is what the API server said about an object at one moment. It is empty if there was none.
type object struct{ cloudtest.JSON }

func (o object) name() string { return o.Text("metadata.name") }

// condition returns the condition of a type, if it is about the present generation.
func (o object) condition(name string) cloudtest.JSON {
	for _, c := range o.Objects("status.conditions") {
		if c.Text("type") == name && c.Text("observedGeneration") == o.Text("metadata.generation") {
			return c
		}
	}
	return nil
}

func (o object) addresses() (all []string) {
	for _, a := range o.Objects("status.addresses") {
		all = append(all, a.Text("type")+" "+a.Text("address"))
	}
	return all
}

func (u *user) get(key string) object {
	u.Helper()
	obj := u.stub(key)
	err := u.Client.Get(u.Context(), client.ObjectKeyFromObject(obj), obj)
	u.must(client.IgnoreNotFound(err))
	if err != nil {
		return object{}
	}
	return object{obj.Object}
}

func (u *user) list(kind string) (all []object) {
	u.Helper()
	stub, list := u.stub(kind), &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(stub.GroupVersionKind().GroupVersion().WithKind(stub.GetKind() + "List"))
	u.must(u.Client.List(u.Context(), list, client.InNamespace(u.namespace)))
	for _, item := range list.Items {
		all = append(all, object{item.Object})
	}
	return all
}

func texts(objects []object, path string) (all []string) {
	for _, o := range objects {
		all = append(all, o.Text(path))
	}
	return all
}

// state is something to wait for in an object.
type state struct {
	words string
	holds func(object) bool
}

var (
	gone        = state{"gone", func(o object) bool { return o.JSON == nil }}
	there       = state{"there", func(o object) bool { return o.JSON != nil }}
	provisioned = has("status.initialization.infrastructureProvisioned", "true").and(is("InfrastructureReady", "True"))
)

func is(condition, status string) state {
	return state{condition + "=" + status, func(o object) bool { return o.condition(condition).Text("status") == status }}
}

func has(path, want string) state {
	return state{path + "=" + want, func(o object) bool { return o.Text(path) == want }}
}

func says(condition, phrase string) state {
	return state{fmt.Sprintf("saying %q in %s", phrase, condition), func(o object) bool {
		return strings.Contains(o.condition(condition).Text("message"), phrase)
	}}
}

// lacks holds for a Machine or a Cluster that gives this phrase as the reason why its infrastructure is not ready.
func lacks(phrase string) state {
	return says("InfrastructureReady", phrase).and(state{"not ready", func(o object) bool { return !is("InfrastructureReady", "True").holds(o) }})
}

func typed(types string) state {
	return state{"addressed as " + types, func(o object) bool { return o.Text("status.addresses.type") == types }}
}

func (s state) and(other state) state {
	return state{s.words + " and " + other.words, func(o object) bool { return s.holds(o) && other.holds(o) }}
}

func (u *user) eventually(holds func() bool, failure func() string) {
	u.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatal(failure())
		}
	}
}

func (u *user) until(what string, holds func() bool) {
	u.Helper()
	u.eventually(holds, func() string { return "gave up waiting until " + what })
}

func (u *user) await(key string, want state) (last object) {
	u.Helper()
	u.eventually(func() bool {
		last = u.get(key)
		return want.holds(last)
	}, func() string { return fmt.Sprintf("%s never got to be %s:\n%s", key, want.words, digest(last)) })
	return last
}

// awaitAll waits until a kind has this many objects, all in a state.
func (u *user) awaitAll(n int, kind string, want state) (last []object) {
	u.Helper()
	u.eventually(func() bool {
		last = u.list(kind)
		return len(last) == n && !slices.ContainsFunc(last, func(o object) bool { return !want.holds(o) })
	}, func() string {
		return fmt.Sprintf("there never were %d of %s, %s:\n%s", n, kind, want.words, digest(last...))
	})
	return last
}

func digest(objects ...object) (text string) {
	for _, o := range objects {
		text += fmt.Sprintln(o.name(), o.Texts("metadata.finalizers"), o.addresses())
		for _, c := range o.Objects("status.conditions") {
			text += fmt.Sprintf("  %s=%s %s\n", c.Text("type"), c.Text("status"), c.Text("message"))
		}
	}
	return text
}

// guestinfo returns what a VM's guest is given under a key.
func (u *user) guestinfo(vm, key string) string {
	for _, option := range u.vc.Properties(vm).Config.ExtraConfig {
		if o := option.GetOptionValue(); o.Key == "guestinfo."+key {
			text, _ := base64.StdEncoding.DecodeString(o.Value.(string))
			return string(text)
		}
	}
	return ""
}

// registerNodes plays the kubelets. The management cluster's API server stands in for the workload cluster's.
func (u *user) registerNodes() {
	u.Helper()
	kubeconfig, err := os.ReadFile(kubetest.Kubeconfig(u.T, home.Config))
	u.must(err)
	u.apply(`Secret/shop-kubeconfig: {metadata: {labels: {cluster.x-k8s.io/cluster-name: shop}}, stringData: {value: %q}}`, kubeconfig)
	for _, vm := range u.vc.VMNames() {
		u.apply(`Node/%s.%s: {spec: {providerID: "vsphere://%s"}}`, vm, u.namespace, u.vc.Properties(vm).Config.Uuid)
	}
}

// The parts of a cluster named shop, in the short form that declare takes.
const (
	plainSpec = `template: lab-template, network: {devices: [{networkName: cluster-net, dhcp4: true}]}`

	cluster = `
Cluster/shop: {spec: {infrastructureRef: {apiGroup: vsphere.plumb.dev, kind: VSphereCluster, name: shop}}}
`
	secrets = `
Secret/vcenter: {stringData: {$server, $login}}
Secret/shop-bootstrap: {type: cluster.x-k8s.io/secret, stringData: {value: "#cloud-config\nruncmd: [join]"}}
`
	infrastructure = `
VSphereCluster/shop: {spec: {$vcenter, identityRef: {kind: Secret, name: vcenter}, controlPlaneEndpoint: {host: 127.0.0.1, port: 1}}}
`
	shop = cluster + secrets + infrastructure
)

// deployment declares machines whose bootstrap data is there already. more is for the spec of each Machine.
func deployment(name string, replicas int, spec, more string) string {
	return fmt.Sprintf(`
VSphereMachineTemplate/%[1]s: {spec: {template: {spec: {%[3]s}}}}
MachineDeployment/%[1]s:
  spec:
    clusterName: shop
    replicas: %[2]d
    selector: {matchLabels: {cluster.x-k8s.io/cluster-name: shop}}
    template:
      spec: {clusterName: shop, bootstrap: {dataSecretName: shop-bootstrap}, %[4]s
        infrastructureRef: {apiGroup: vsphere.plumb.dev, kind: VSphereMachineTemplate, name: %[1]s}}
`, name, replicas, spec, more)
}

// machine is written by hand, and its VSphereMachine has another name and no label.
func machine(name, labels, spec string) string {
	return fmt.Sprintf(`
Machine/%[1]s:
  metadata: {labels: {%s}}
  spec: {clusterName: shop, bootstrap: {dataSecretName: shop-bootstrap}, infrastructureRef: {apiGroup: vsphere.plumb.dev, kind: VSphereMachine, name: %[1]s-infra}}
VSphereMachine/%[1]s-infra: {spec: {%[3]s}}
`, name, labels, spec)
}

func controlPlaneMachine(spec string) string {
	return machine("first", `cluster.x-k8s.io/control-plane: ""`, spec)
}
