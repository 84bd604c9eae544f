package clusterapi

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/test/harness/kubetest"
)

const (
	capiModule = "sigs.k8s.io/cluster-api"
	version    = "v0.1.0"
	owner      = "test"
)

// manager is one of Cluster API's own programs.
type manager struct{ name, folder string }

var (
	core         = manager{"capi", "core"}
	controlPlane = manager{"capi-kubeadm-control-plane", "controlplane/kubeadm"}
	bootstrap    = manager{"capi-kubeadm-bootstrap", "bootstrap/kubeadm"}
)

// management is a management cluster. Nothing runs its pods, so each Deployment's program is started by hand.
type management struct {
	*kubetest.Server
	folder, kubeconfig string
	operator           *exec.Cmd
	others             []*exec.Cmd
}

// fatal carries an error out of the many steps of starting a cluster.
type fatal struct{ error }

func check(err error) {
	if err != nil {
		panic(fatal{err})
	}
}

func value[T any](v T, err error) T {
	check(err)
	return v
}

func startManagement(managers ...manager) (m *management, err error) {
	defer func() {
		if p := recover(); p != nil {
			failure, ok := p.(fatal)
			if !ok {
				panic(p)
			}
			err = failure
		}
	}()
	m = &management{Server: value(kubetest.StartBare()), folder: value(os.MkdirTemp("", "management-"))}
	m.kubeconfig = m.save("admin", m.Config)

	// clusterctl installs the core provider from a repository made of its module's files, and Plumb from make dist's.
	repository := filepath.Join(m.folder, "cluster-api", "v1.14.2")
	check(os.MkdirAll(repository, 0o755))
	var components []byte
	for _, obj := range core.components() {
		components = append(append(components, "---\n"...), value(yaml.Marshal(obj))...)
	}
	check(os.WriteFile(filepath.Join(repository, "core-components.yaml"), components, 0o644))
	check(os.WriteFile(filepath.Join(repository, "metadata.yaml"), value(os.ReadFile(inWorkspace("source", "metadata.yaml"))), 0o644))
	check(os.WriteFile(filepath.Join(m.folder, "clusterctl.yaml"), fmt.Appendf(nil, `
providers:
  - {name: cluster-api, type: CoreProvider, url: %s/core-components.yaml}
  - {name: plumb, type: InfrastructureProvider, url: %s}
`, repository, inWorkspace("infrastructure-plumb", version, "infrastructure-components.yaml")), 0o644))
	m.install(standIn("cert-manager.io", "v1", "Issuer"), standIn("cert-manager.io", "v1", "Certificate"))
	value(m.shell("PLUMB_OWNER=" + owner + " PLUMB_IMAGE=example.com/plumb-controller:1 clusterctl init --core cluster-api:v1.14.2 -b - -c - -i plumb:" + version))

	for _, program := range managers[1:] {
		m.install(program.components()...)
	}
	// Once the garbage collector has looked for kinds, it takes half a minute to look again.
	for _, kind := range []string{"VSphereCluster", "VSphereMachine", "VSphereMachineTemplate", "VSphereVM"} {
		m.install(standIn(capv, "v1beta2", kind))
	}
	m.others = append(m.others, m.spawn("kube-controller-manager", "--kubeconfig", m.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=garbagecollector,clusterrole-aggregation", "--kube-api-qps=200"))
	m.startOperator()
	var ready []func()
	for _, program := range managers {
		ready = append(ready, m.startManager(program))
	}
	for _, await := range ready {
		await()
	}
	return m, nil
}

func (m *management) stop() {
	for _, cmd := range append(m.others, m.operator) {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	_ = m.Stop()
}

func (m *management) save(name string, config *rest.Config) string {
	path := filepath.Join(m.folder, name+".kubeconfig")
	check(kubetest.WriteKubeconfig(path, config))
	return path
}

func (m *management) logOf(name string) string { return filepath.Join(m.folder, name+".log") }

func (m *management) spawn(name string, args ...string) *exec.Cmd {
	log := value(os.OpenFile(m.logOf(name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644))
	defer log.Close()
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = log, log
	check(cmd.Start())
	return cmd
}

// shell runs commands as the cluster's administrator would, and returns what they print.
func (m *management) shell(script string) (string, error) {
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = m.folder
	cmd.Env = append(os.Environ(), "KUBECONFIG="+m.kubeconfig, "HOME="+m.folder, "XDG_CONFIG_HOME="+m.folder, "CLUSTERCTL_DISABLE_VERSIONCHECK=true")
	cmd.Args[len(cmd.Args)-1] = `clusterctl() { command clusterctl --config "$HOME/clusterctl.yaml" "$@"; }` + "\n" + script
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s\n%w: %s%s", script, err, out, &stderr)
	}
	return string(out), err
}

func (m *management) install(objects ...*unstructured.Unstructured) {
	for _, obj := range objects {
		check(m.Apply(context.Background(), obj))
	}
}

// startOperator runs the installed Deployment's arguments, under its account.
func (m *management) startOperator() {
	var deployment appsv1.Deployment
	check(m.Client.Get(context.Background(), client.ObjectKey{Namespace: kubetest.OperatorNamespace, Name: "plumb-operator"}, &deployment))
	pod := deployment.Spec.Template.Spec
	kubeconfig := m.save("operator", value(m.LogIn(context.Background(), deployment.Namespace, pod.ServiceAccountName)))
	// A pod would find its namespace by itself.
	value(m.shell("kubectl config --kubeconfig " + kubeconfig + " set-context --current --namespace " + deployment.Namespace))
	m.operator = m.spawn("plumb-controller", append(pod.Containers[0].Args, "--kubeconfig", kubeconfig, "--health-probe-bind-address=0")...)
}

func (m *management) stopOperator() {
	check(m.operator.Process.Signal(syscall.SIGTERM))
	check(m.operator.Wait())
}

var lastPort atomic.Int32

// startManager returns a function that waits for the manager's webhooks, and then puts them to use.
func (m *management) startManager(program manager) (await func()) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(err)
	certs, port, health := value(os.MkdirTemp(m.folder, "certs-")), 9000+lastPort.Add(1), fmt.Sprint("127.0.0.1:", 9000+lastPort.Add(1))
	check(os.WriteFile(filepath.Join(certs, "tls.crt"), certificate, 0o600))
	check(os.WriteFile(filepath.Join(certs, "tls.key"), key, 0o600))
	m.others = append(m.others, m.spawn(program.name,
		"--kubeconfig", m.save(program.name, value(m.LogIn(context.Background(), program.name+"-system", "manager"))),
		"--webhook-cert-dir", certs, "--webhook-port", fmt.Sprint(port), "--health-addr", health, "--diagnostics-address=0",
		"--feature-gates=ClusterTopology=true", "--skip-crd-migration-phases=StorageVersionMigration,CleanupManagedFields"))

	return func() {
		err := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, waitLimit, true, func(context.Context) (bool, error) {
			response, err := http.Get("http://" + health + "/readyz")
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK, nil
		})
		if err != nil {
			check(fmt.Errorf("%s does not start: %s", program.name, value(os.ReadFile(m.logOf(program.name)))))
		}
		for _, configuration := range program.read("webhook/manifests.yaml") {
			for _, hook := range configuration.Object["webhooks"].([]any) {
				path, _, _ := unstructured.NestedString(hook.(map[string]any), "clientConfig", "service", "path")
				hook.(map[string]any)["clientConfig"] = map[string]any{
					"url": fmt.Sprint("https://127.0.0.1:", port, path), "caBundle": base64.StdEncoding.EncodeToString(certificate),
				}
			}
			configuration.SetName(program.name)
			m.install(configuration)
		}
	}
}

func (p manager) read(pattern string) (objects []*unstructured.Unstructured) {
	for _, file := range value(filepath.Glob(inWorkspace("source", p.folder, "config", pattern))) {
		objects = append(objects, value(kubetest.Decode(string(value(os.ReadFile(file)))))...)
	}
	return objects
}

// components are a manager's CRDs and rights. It gets at Plumb's kinds only through the role that Plumb ships for it.
func (p manager) components() []*unstructured.Unstructured {
	objects := value(kubetest.Decode(fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s-system}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: manager, namespace: %[1]s-system}}`, p.name)))
	for _, role := range p.read("rbac/*role.yaml") {
		if role.GetKind() == "ClusterRole" {
			role.SetName(p.name + "-" + role.GetName())
			objects = append(append(objects, role), value(kubetest.Decode(fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, name: manager, namespace: %s-system}]`, role.GetName(), p.name)))...)
		}
	}
	for _, crd := range p.read("crd/bases/*.yaml") {
		// The older versions would need the conversion webhook.
		spec := crd.Object["spec"].(map[string]any)
		spec["versions"] = slices.DeleteFunc(spec["versions"].([]any), func(v any) bool { return v.(map[string]any)["name"] != "v1beta2" })
		crd.SetLabels(labels.Set{"cluster.x-k8s.io/v1beta2": "v1beta2"})
		objects = append(objects, crd)
	}
	return objects
}

// standIn is the CRD of a kind whose controller is not there. It takes any content.
func standIn(group, version, kind string) *unstructured.Unstructured {
	return value(kubetest.Decode(fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[4]ss.%[1]s
  labels: {cluster.x-k8s.io/v1beta2: %[2]s}
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]ss}
  versions:
    - {name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, group, version, kind, strings.ToLower(kind))))[0]
}
