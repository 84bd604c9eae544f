package agent

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509/pkix"
	"net"
	"testing"
	"time"

	certificates "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

func TestAKubeletGetsACertificateOnlyForItsOwnServer(t *testing.T) {
	const own, other = "aaaaaaaa-0000-4000-8000-000000000000", "bbbbbbbb-0000-4000-8000-000000000000"
	const honest, posing = "served-1-aaaaaaaa", "served-2-cccccccc"
	for name, server := range map[string]string{honest: own, posing: other} {
		must(client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.NodeSpec{ProviderID: "openstack:///" + server}}, metav1.CreateOptions{}))
	}
	must(client.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "requesters"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "system:node-bootstrapper"},
		Subjects: []rbacv1.Subject{{Kind: "Group", Name: "system:nodes"}},
	}, metav1.CreateOptions{}))
	questions := 0
	a := &approver{client: client, log: silent, serverAddresses: func(_ context.Context, id string) ([]string, error) {
		questions++
		return map[string][]string{own: {"10.0.0.5", "203.0.113.9"}, other: {"10.0.0.1"}}[id], nil
	}}

	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	for name, test := range map[string]struct {
		requester, subject, dns, address string
		want                             bool
	}{
		"own":               {honest, honest, honest, "203.0.113.9", true},
		"another-address":   {honest, honest, honest, "10.0.0.1", false},
		"the-name-of-api":   {honest, honest, "kubernetes", "10.0.0.5", false},
		"another-subject":   {honest, posing, honest, "10.0.0.5", false},
		"another-server-id": {posing, posing, posing, "10.0.0.1", false},
	} {
		config := rest.CopyConfig(apiServer.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: "system:node:" + test.requester, Groups: []string{"system:nodes"}}
		subject := &pkix.Name{CommonName: "system:node:" + test.subject, Organization: []string{"system:nodes"}}
		request := &certificates.CertificateSigningRequest{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: certificates.CertificateSigningRequestSpec{
			SignerName: certificates.KubeletServingSignerName, Usages: []certificates.KeyUsage{certificates.UsageDigitalSignature, certificates.UsageServerAuth},
			Request: must(cert.MakeCSR(key, subject, []string{test.dns}, []net.IP{net.ParseIP(test.address)})),
		}}
		// The API server learns of the binding a moment after it is stored.
		check(t, retry(t.Context(), silent, 50*time.Millisecond, "", func(ctx context.Context) error {
			_, err := kubernetes.NewForConfigOrDie(config).CertificatesV1().CertificateSigningRequests().Create(ctx, request, metav1.CreateOptions{})
			return err
		}))
		err := a.reconcile(t.Context())
		conditions := must(client.CertificatesV1().CertificateSigningRequests().Get(t.Context(), name, metav1.GetOptions{})).Status.Conditions
		if approved := len(conditions) > 0; approved != test.want {
			t.Errorf("%s: approved is %t: %v", name, approved, err)
		}
	}
	if questions != 2 {
		t.Errorf("Nova was asked %d times, want once for each request that gets so far", questions)
	}
}
