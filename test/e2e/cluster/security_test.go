package cluster

import (
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/boottest"
)

const (
	auditLog    = "/var/log/kube-apiserver-audit.log"
	auditPolicy = "/srv/kubernetes/kube-apiserver/audit.yaml"
	// auditFlags set the fields with which a kOps manifest turns auditing on.
	auditFlags = `--set spec.kubeAPIServer.auditLogPath=` + auditLog + ` --set spec.kubeAPIServer.auditPolicyFile=` + auditPolicy + ` \
  --set 'spec.fileAssets[0].name=audit' --set 'spec.fileAssets[0].path=` + auditPolicy + `' --set 'spec.fileAssets[0].roles=ControlPlane' \
  --set 'spec.fileAssets[0].content=apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata}]'`

	apiName = "api.internal." + boottest.Cluster
)

// statusOf returns a command for a worker that prints the HTTP status with which one control-plane server answers.
func statusOf(server *boottest.Guest, port, path string) string {
	return `curl -sS --max-time 20 -o /dev/null -w '%{http_code}\n' --cacert /etc/plumb/ca.crt ` +
		"--resolve " + apiName + ":" + port + ":" + server.Address + " 'https://" + apiName + ":" + port + path + "'"
}

func usedTokensAreRefused(t *testing.T, h *boottest.Host) {
	const prepare = `source /etc/plumb/node.env; test -n "$JOIN_TOKEN"; cd "$(mktemp -d)"
		openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -subj /CN=node -out request.csr 2>/dev/null`
	for _, worker := range h.Guests(workers) {
		for _, server := range h.Guests(controlPlane) {
			join := statusOf(server, "3988", "/join?server="+worker.ID) + ` -H "Authorization: Bearer $JOIN_TOKEN" --data-binary @request.csr`
			if status := h.Run("%s", boottest.Inside(worker, "%s; %s", prepare, join)); status != "403\n" {
				t.Errorf("%s answers a second join of %s with %s", server.Server, worker.Server, status)
			}
		}
	}
}

func anonymousRequestsReachOnlyHealthChecks(t *testing.T, h *boottest.Host) {
	worker := h.Guests(workers)[0]
	for _, server := range h.Guests(controlPlane) {
		for path, want := range map[string]string{"/readyz": "200\n", "/version": "401\n"} {
			if status := h.Run("%s", boottest.Inside(worker, "%s", statusOf(server, "443", path))); status != want {
				t.Errorf("%s answers %s with %s, want %s", server.Server, path, status, want)
			}
		}
	}
}

// kubectlOn returns a command that asks one control-plane server, from that server.
func kubectlOn(server *boottest.Guest, arguments string) string {
	return boottest.Inside(server, "kubectl --kubeconfig /etc/kubernetes/admin.conf --server https://%s:443 --request-timeout 10s %s", server.Address, arguments)
}

func requestsAreAudited(_ *testing.T, h *boottest.Host) {
	for _, server := range h.Guests(controlPlane) {
		name := "audited-" + server.Name
		h.Run("%s", kubectlOn(server, "create configmap "+name))
		awaitOutput(h, `"verb":"create"`, "%s", boottest.Inside(server, `grep -F '"name":"%s"' %s`, name, auditLog))
	}
}

func secretsAreEncryptedInEtcd(t *testing.T, h *boottest.Host) {
	const value = "a-value-to-look-for"
	h.Run("kubectl create secret generic stored --from-literal key=%s; kubectl create configmap stored --from-literal key=%[1]s", value)
	stored := func(kind string) string {
		return h.Run(`kubectl -n kube-system exec etcd-%s -- etcdctl --endpoints https://127.0.0.1:2379 --cacert %s/ca.crt \
  --cert %[2]s/healthcheck-client.crt --key %[2]s/healthcheck-client.key get /registry/%s/default/stored --print-value-only | tr -c '[:print:]\n' .`,
			nodeName(h.Guests(controlPlane)[0]), "/etc/kubernetes/pki/etcd", kind)
	}
	expect(t, stored("configmaps"), value) // which shows that plain text would be seen
	if secret := stored("secrets"); !strings.HasPrefix(secret, "k8s:enc:") || strings.Contains(secret, value) {
		t.Errorf("etcd has the Secret as %q", secret)
	}
	for _, server := range h.Guests(controlPlane) {
		expect(t, h.Run("%s | base64 -d; echo", kubectlOn(server, "get secret stored -o 'jsonpath={.data.key}'")), value)
	}
}

// The rule is only read. No packet is ever sent to that address.
func expectMetadataRule(t *testing.T, h *boottest.Host, guest *boottest.Guest) {
	t.Helper()
	expect(t, h.Run("%s", boottest.Inside(guest, "iptables -w -t raw -S PREROUTING")), "-A PREROUTING -d 169.254.169.254/32 -j DROP\n")
}

func everyServerHasTheMetadataRule(t *testing.T, h *boottest.Host) {
	for _, guest := range h.Guests("") {
		expectMetadataRule(t, h, guest)
	}
}
