package kubetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// The ServiceAccount to which deploy/rbac.yaml grants the operator's rights.
const (
	OperatorNamespace = "plumb-system"
	OperatorAccount   = "plumb-operator"
)

// Install applies the manifests in a file, whose path starts at the repository's root.
func (s *Server) Install(ctx context.Context, path string) error {
	text, err := os.ReadFile(filepath.Join(s.root, path))
	if err != nil {
		return err
	}
	objects, err := Decode(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, obj := range objects {
		if err := s.Apply(ctx, obj); err != nil {
			return fmt.Errorf("%s: %s %s: %w", path, obj.GetKind(), obj.GetName(), err)
		}
	}
	return nil
}

// Decode returns the objects in a stream of YAML documents.
func Decode(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var obj *unstructured.Unstructured
		switch err := decoder.Decode(&obj); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case obj != nil: // an empty document holds none
			objects = append(objects, obj)
		}
	}
}

// Apply does as kubectl apply --server-side --force-conflicts, and leaves the
// server's answer in obj.
func (s *Server) Apply(ctx context.Context, obj *unstructured.Unstructured) error {
	return s.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("kubetest"), client.ForceOwnership)
}

// OperatorConfig returns a configuration with a token of the operator's
// ServiceAccount, and so with no more rights than Plumb ships with.
func (s *Server) OperatorConfig(t testing.TB) *rest.Config {
	t.Helper()
	config, err := s.LogInOperator(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// LogInOperator is OperatorConfig outside a test.
func (s *Server) LogInOperator(ctx context.Context) (*rest.Config, error) {
	return s.LogIn(ctx, OperatorNamespace, OperatorAccount)
}

// LogIn returns a configuration with a ServiceAccount's token, which lasts for a week.
func (s *Server) LogIn(ctx context.Context, namespace, name string) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 60 * 60))}}
	if err := s.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("asking for a token of %s: %w", name, err)
	}
	config := rest.AnonymousClientConfig(s.Config)
	config.BearerToken = request.Status.Token
	return config, nil
}

// LogInNode returns a configuration with the certificate of a Node's kubelet.
func (s *Server) LogInNode(name string) (*rest.Config, error) {
	user, err := s.env.AddUser(envtest.User{Name: "system:node:" + name, Groups: []string{"system:nodes"}}, nil)
	if err != nil {
		return nil, err
	}
	return user.Config(), nil
}

// Kubeconfig writes a kubeconfig file for Server.Config or for what
// Server.OperatorConfig returns, and returns its path.
func Kubeconfig(t testing.TB, config *rest.Config) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := WriteKubeconfig(path, config); err != nil {
		t.Fatalf("writing a kubeconfig: %v", err)
	}
	return path
}

// WriteKubeconfig is Kubeconfig outside a test.
func WriteKubeconfig(path string, config *rest.Config) error {
	const name = "kubetest"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token:                 config.BearerToken,
			ClientCertificateData: config.CertData,
			ClientKeyData:         config.KeyData,
		}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}
