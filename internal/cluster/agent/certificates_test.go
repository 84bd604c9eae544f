package agent

import (
	"context"
	"crypto/x509/pkix"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	coordination "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"

	"plumb.dev/plumb/internal/cluster/bootstrap"
)

func TestCertificatesAreRenewedInTurnAndInTime(t *testing.T) {
	const validity, nodeName = 20 * time.Second, "renewing"
	ca, dir := newCA(t), t.TempDir()
	write := func(path string, text []byte) {
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, text, 0o600))
	}
	issue := func(lifetime time.Duration) {
		certificate, _, err := ca.Issue(pkix.Name{}, lifetime)
		check(t, err)
		for _, name := range certificateFiles {
			write(filepath.Join(dir, "pki", name+".crt"), certificate)
		}
		for name := range kubeconfigs {
			write(filepath.Join(dir, name), must(clientcmd.Write(kubeconfig.Config{AuthInfos: map[string]*kubeconfig.AuthInfo{"user": {ClientCertificateData: certificate}}})))
		}
	}
	renewals := 0
	r := &renewer{client: client, nodeName: nodeName, validity: validity, dir: dir, log: silent, renew: func(context.Context) error {
		renewals++
		issue(time.Hour)
		return nil
	}}
	must(client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}, metav1.CreateOptions{}))
	leases := client.CoordinationV1().Leases(metav1.NamespaceSystem)
	must(leases.Create(t.Context(), &coordination.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: "plumb-certificates"},
		Spec:       coordination.LeaseSpec{HolderIdentity: new("another"), LeaseDurationSeconds: new(int32(180)), RenewTime: new(metav1.NowMicro())},
	}, metav1.CreateOptions{}))
	expect := func(when string, lifetime time.Duration, want int) {
		t.Helper()
		issue(lifetime)
		renewals = 0
		if err := r.reconcile(t.Context()); renewals != want {
			t.Errorf("%s, there are %d renewals: %v", when, renewals, err)
		}
	}

	expect("with most of the time left", time.Hour, 0)
	expect("while another server renews", 10*time.Second, 0)
	expect("once they have expired, even without a turn", -time.Minute, 1)
	check(t, leases.Delete(t.Context(), "plumb-certificates", metav1.DeleteOptions{}))
	expect("in its turn", 10*time.Second, 1)
	node := must(client.CoreV1().Nodes().Get(t.Context(), nodeName, metav1.GetOptions{}))
	if expires := bootstrap.EarliestExpiry([]corev1.Node{*node}); time.Until(expires) < 50*time.Minute {
		t.Errorf("the Node says that they expire at %s", expires)
	}

	t.Log("A pod that still has an old certificate is restarted, and so is an API server before its own expires.")
	for pod, age := range map[string]time.Duration{"kube-scheduler": time.Hour, "kube-controller-manager": -time.Hour, "kube-apiserver": 310 * 24 * time.Hour} {
		write(r.manifest(pod), []byte("{apiVersion: v1, kind: Pod, metadata: {name: "+pod+"}}"))
		check(t, os.Chtimes(r.manifest(pod), time.Time{}, time.Now().Add(-age)))
	}
	_ = r.reconcile(t.Context()) // No kubelet starts the pods here.
	for pod, want := range map[string]bool{"kube-scheduler": true, "kube-controller-manager": false, "kube-apiserver": true} {
		if manifest := string(must(os.ReadFile(r.manifest(pod)))); strings.Contains(manifest, restartAnnotation) != want || !strings.Contains(manifest, pod) {
			t.Errorf("the manifest of %s is\n%s", pod, manifest)
		}
	}
}
