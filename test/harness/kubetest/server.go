// Package kubetest runs a real kube-apiserver and etcd on loopback, with
// Plumb's CustomResourceDefinitions and its shipped RBAC installed.
//
// A test binary starts one server in TestMain, and gives each test a namespace.
// No controller manager runs, so nothing is garbage-collected and a deleted
// namespace is never emptied.
package kubetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	plumb "plumb.dev/plumb/api/v1alpha1"
)

// Server is a running API server.
type Server struct {
	// Config and Client are the cluster administrator's. Client reads past
	// any cache, and knows Kubernetes' kinds and Plumb's.
	Config *rest.Config
	Client client.WithWatch
	// Kubectl and Kubelet are the paths of programs that suit the server. Only conda-forge's assets have the latter.
	Kubectl, Kubelet string

	env  *envtest.Environment
	root string
}

// Start starts a server, which the caller must Stop. It takes the programs
// from $KUBEBUILDER_ASSETS, or else has hack/kube-assets fetch them.
func Start() (*Server, error) {
	s, err := StartBare()
	if err != nil {
		return nil, err
	}
	if err := s.InstallOperator(context.Background()); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// StartBare starts a server that has nothing of Plumb's, which costs far less.
func StartBare() (*Server, error) {
	root, err := ModuleRoot()
	if err != nil {
		return nil, err
	}
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		if assets, err = output(filepath.Join(root, "hack", "kube-assets")); err != nil {
			return nil, err
		}
	}
	silenceLog()

	env := &envtest.Environment{
		UseExistingCluster:       new(false), // whatever the environment says
		BinaryAssetsDirectory:    assets,
		ControlPlaneStartTimeout: waitLimit,
		ControlPlaneStopTimeout:  waitLimit,
	}
	// Without these the server looks for a routable address to advertise.
	env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	env.ControlPlane.GetAPIServer().Configure().
		Set("service-cluster-ip-range", "10.96.0.0/16,fd00:96::/112").
		Set("authorization-mode", "Node,RBAC")

	s := &Server{env: env, root: root, Kubectl: filepath.Join(assets, "kubectl"), Kubelet: filepath.Join(assets, "kubelet")}
	if err := s.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting an API server: %w", err), env.Stop())
	}
	return s, nil
}

// waitLimit is long because go test runs several packages at once.
const waitLimit = 2 * time.Minute

func (s *Server) start() (err error) {
	if s.Config, err = s.env.Start(); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, openstack.AddToScheme, plumb.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return err
	}
	s.Client, err = client.NewWithWatch(s.Config, client.Options{Scheme: scheme})
	return err
}

// InstallOperator installs the CustomResourceDefinitions and the operator's rights.
func (s *Server) InstallOperator(ctx context.Context) error {
	crds := envtest.CRDInstallOptions{Paths: []string{filepath.Join(s.root, "deploy", "crds")}, ErrorIfPathMissing: true, MaxTime: waitLimit}
	if _, err := envtest.InstallCRDs(s.Config, crds); err != nil {
		return err
	}
	if err := s.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: OperatorNamespace}}); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return s.Install(ctx, "deploy/rbac.yaml")
}

// Stop ends the server and removes its data.
func (s *Server) Stop() error { return s.env.Stop() }

// Namespace creates a namespace that no other test uses.
func (s *Server) Namespace(t testing.TB) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := s.Client.Create(t.Context(), ns); err != nil {
		t.Fatalf("creating a namespace: %v", err)
	}
	return ns.Name
}

// ModuleRoot returns the folder that holds go.mod.
func ModuleRoot() (string, error) {
	gomod, err := output("go", "env", "GOMOD")
	return filepath.Dir(gomod), err
}

// output runs a program, and returns the line that it prints.
func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", program, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// silenceLog keeps controller-runtime from complaining that it has no logger. Setting one twice at once is a data race.
var silenceLog = sync.OnceFunc(func() { log.SetLogger(logr.Discard()) })
