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
	// Kubectl is the path of a kubectl that suits the server.
	Kubectl string

	env  *envtest.Environment
	root string
}

// Start starts a server, which the caller must Stop. It takes the programs
// from $KUBEBUILDER_ASSETS, or else has hack/kube-assets fetch them.
func Start() (*Server, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		if assets, err = output(filepath.Join(root, "hack", "kube-assets")); err != nil {
			return nil, err
		}
	}
	log.SetLogger(logr.Discard()) // or controller-runtime complains, with a stack trace

	env := &envtest.Environment{
		UseExistingCluster:       new(false), // whatever the environment says
		BinaryAssetsDirectory:    assets,
		CRDDirectoryPaths:        []string{filepath.Join(root, "deploy", "crds")},
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	// Without these the server looks for a routable address to advertise.
	env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")

	s := &Server{env: env, root: root, Kubectl: filepath.Join(assets, "kubectl")}
	if err := s.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting an API server: %w", err), env.Stop())
	}
	return s, nil
}

// patience is long because go test runs several packages at once.
const patience = 2 * time.Minute

func (s *Server) start() (err error) {
	if s.Config, err = s.env.Start(); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, openstack.AddToScheme, plumb.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return err
	}
	if s.Client, err = client.NewWithWatch(s.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	return s.installRBAC(context.Background())
}

// Stop ends the server and removes its data.
func (s *Server) Stop() error { return s.env.Stop() }

// Namespace makes a namespace that no other test uses.
func (s *Server) Namespace(t testing.TB) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := s.Client.Create(t.Context(), ns); err != nil {
		t.Fatalf("making a namespace: %v", err)
	}
	return ns.Name
}

func moduleRoot() (string, error) {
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
