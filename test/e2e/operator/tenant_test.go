package operator

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
)

// Manifests that many tests start from, in the short form that [tenant.apply] takes.
const (
	network = `
Network/net: {resource: {}}
Subnet/net: {resource: {networkRef: net, ipVersion: 4, cidr: 10.9.0.0/24}}
`
	flavorAndImage = `
Flavor/small: {managementPolicy: unmanaged, import: {filter: {name: small}}}
Image/os: {managementPolicy: unmanaged, import: {filter: {name: lab-image}}}
`
)

// credentials is the Secret that a tenant's objects use unless they name another.
const credentials = "Secret/cloud"

// tenant is a namespace, a project, and a Secret in the one for the other.
// Its methods name objects as Kind/name.
type tenant struct {
	t         *testing.T
	kube      *kubetest.Server
	namespace string
	// cloud is nil for a tenant on vSphere.
	cloud *cloudtest.Cloud
	// declared holds what was last applied of each object, Secrets aside.
	declared map[string]*unstructured.Unstructured
}

// newTenant also makes the test parallel.
func newTenant(t *testing.T, options ...cloudtest.Option) *tenant {
	t.Helper()
	t.Parallel()
	return tenantOf(t, cloudtest.New(t, cloudtest.Member, options...))
}

func tenantOf(t *testing.T, cloud *cloudtest.Cloud) *tenant {
	t.Helper()
	return tenantOn(t, kube, cloud)
}

// tenantOn takes the API server too. cloud may be nil.
func tenantOn(t *testing.T, server *kubetest.Server, cloud *cloudtest.Cloud) *tenant {
	t.Helper()
	u := &tenant{t, server, server.Namespace(t), cloud, map[string]*unstructured.Unstructured{}}
	if cloud != nil {
		u.setCredentials(cloud.CloudsYAML())
	}
	return u
}

func (u *tenant) setCredentials(cloudsYAML []byte) {
	u.t.Helper()
	u.apply(`%s: {clouds.yaml: %q}`, credentials, cloudsYAML)
}

// stub returns an object with nothing but its kind and its name.
func (u *tenant) stub(key string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(key, "/")
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(cmp.Or(schema.APIVersion(kind), "v1"))
	obj.SetKind(kind)
	obj.SetNamespace(u.namespace)
	obj.SetName(name)
	return obj
}

// parse reads objects in short form: a mapping from Kind/name to the spec, or for a Secret
// to its stringData. A spec gets the tenant's credentials unless it names others, or null.
func (u *tenant) parse(format string, args ...any) []*unstructured.Unstructured {
	u.t.Helper()
	var contents map[string]map[string]any
	must(u.t, yaml.Unmarshal(fmt.Appendf(nil, format, args...), &contents))
	var objects []*unstructured.Unstructured
	for _, key := range slices.Sorted(maps.Keys(contents)) {
		obj, content := u.stub(key), contents[key]
		objects = append(objects, obj)
		if obj.GetKind() == "Secret" {
			obj.Object["stringData"] = content
			continue
		}
		obj.Object["spec"] = content
		if ref, named := content["cloudCredentialsRef"]; !named && u.cloud != nil && obj.GetKind() != "RouterInterface" {
			content["cloudCredentialsRef"] = map[string]any{"secretName": "cloud", "cloudName": "test"}
		} else if ref == nil {
			delete(content, "cloudCredentialsRef")
		}
	}
	return objects
}

// apply creates objects or replaces their specs. See [tenant.parse] for how they are written.
func (u *tenant) apply(format string, args ...any) {
	u.t.Helper()
	u.applyObjects(u.parse(format, args...)...)
}

func (u *tenant) applyObjects(objects ...*unstructured.Unstructured) {
	u.t.Helper()
	for _, obj := range objects {
		must(u.t, u.kube.Apply(u.t.Context(), obj.DeepCopy()))
		if obj.GetKind() != "Secret" {
			u.declared[keyOf(obj)] = obj
		}
	}
}

func keyOf(obj *unstructured.Unstructured) string { return obj.GetKind() + "/" + obj.GetName() }

func (u *tenant) keys() []string { return slices.Sorted(maps.Keys(u.declared)) }

// patch sends a merge patch, written in YAML.
func (u *tenant) patch(key, format string, args ...any) {
	u.t.Helper()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	must(u.t, err)
	must(u.t, u.kube.Client.Patch(u.t.Context(), u.stub(key), client.RawPatch(types.MergePatchType, patch)))
}

func (u *tenant) annotate(key, name, value string) {
	u.t.Helper()
	u.patch(key, `{metadata: {annotations: {%s: %q}}}`, name, value)
}

// delete asks for objects to be deleted, and does not wait.
func (u *tenant) delete(keys ...string) {
	u.t.Helper()
	for _, key := range keys {
		must(u.t, u.kube.Client.Delete(u.t.Context(), u.stub(key)))
		delete(u.declared, key)
	}
}

// deleteAll deletes all that is declared, and waits until it is gone.
func (u *tenant) deleteAll() {
	u.t.Helper()
	keys := u.keys()
	u.delete(keys...)
	u.awaitAll(gone, keys...)
}

// kubectl runs in the tenant's namespace, and returns what it prints.
func (u *tenant) kubectl(args ...string) string {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), u.kube.Kubectl, append(args,
		"--kubeconfig", kubetest.Kubeconfig(u.t, u.kube.Config), "--cache-dir", u.t.TempDir(), "--namespace", u.namespace)...)
	cmd.Stderr = u.t.Output()
	out, err := cmd.Output()
	must(u.t, err)
	return string(out)
}

// inventory lists the project's resources as Kind/name.
func (u *tenant) inventory() []string {
	u.t.Helper()
	var all []string
	for _, r := range u.cloud.Everything() {
		all = append(all, r.Kind.Name+"/"+r.Name())
	}
	slices.Sort(all)
	return all
}

// cloudWrites returns the operator's writes to the cloud since the proxy was last drained.
func (u *tenant) cloudWrites() []string { return writesAmong(u.cloud.Proxy.Drain()) }

func writesAmong(requests []cloudtest.Request) (writes []string) {
	for _, r := range requests {
		if r.IsWrite() {
			writes = append(writes, r.Method+" "+r.Path)
		}
	}
	return writes
}

// writesOverPeriods waits until the operator has made the same read three more times, and returns
// its writes to the cloud since the proxy was last drained. Counting reads, unlike sleeping,
// proves that the operator had its chance however busy the machine is.
func (u *tenant) writesOverPeriods() []string {
	u.t.Helper()
	writes, reads := u.cloudWrites(), map[string]int{}
	u.eventually("three periods have passed", func() bool {
		requests, most := u.cloud.Proxy.Drain(), 0
		writes = append(writes, writesAmong(requests)...)
		for _, r := range requests {
			reads[r.Path+"?"+r.Query]++
			most = max(most, reads[r.Path+"?"+r.Query])
		}
		return most >= 3
	})
	return writes
}
