package cluster

import (
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/boottest"
)

func TestCertificatesRenewThemselves(t *testing.T) {
	const validity = 5 * time.Minute
	h := newHost(t)
	create(t, h, balancedFlags+" --set spec.metricsServer.enabled=true --set spec.certificateValidity="+validity.String())
	began := time.Now()
	stop := callThroughout(t, h)
	h.Wait(2*validity - time.Since(began))
	stop()

	h.Run("plumb validate cluster --wait 1m")
	for _, server := range h.Guests(controlPlane) {
		// The first fails unless the certificate is valid now, and the second if it would outlast the spec's time.
		h.Run("%s", boottest.Inside(server, "cd /etc/kubernetes/pki; openssl verify -CAfile ca.crt apiserver.crt; ! openssl x509 -in apiserver.crt -checkend %.0f", validity.Seconds()+1))
	}
	// This takes the controller manager, the scheduler, each kubelet, and the API server's certificates for kubelets and for metrics-server.
	h.Run("kubectl delete pods -l app=web")
	podsResolveNames(t, h)
	metricsComeFromVerifiedKubelets(t, h)
}

// login returns a command that prints Keystone's status for the credential that the cluster has now.
func login(h *boottest.Host) string {
	credential := h.Run(`kubectl -n kube-system get secret cloud-config -o 'jsonpath={.data.credential\.json}' | base64 -d >$HOME/credential-$$; echo $HOME/credential-$$`)
	return `file=` + strings.TrimSpace(credential) + `; field() { grep -o "\"$1\":\"[^\"]*" $file | cut -d '"' -f 4; }
		curl -s -o /dev/null -w '%{http_code}' -H 'Content-Type: application/json' "$(field authURL)/auth/tokens" -d \
		'{"auth": {"identity": {"methods": ["application_credential"], "application_credential": {"id": "'$(field id)'", "secret": "'$(field secret)'"}}}}'`
}

func TestRotating(t *testing.T) {
	h := newHost(t)
	create(t, h, balancedFlags+" --set spec.metricsServer.enabled=true")
	backup, identity := backUpNamespace(h, "rotated")
	stop := callThroughout(t, h)

	h.Step("Credentials", func(t *testing.T, h *boottest.Host) {
		old := login(h)
		expect(t, h.Run("%s", old), "201")
		for _, stage := range []string{"Created the application credential", "Restarting the programs"} {
			h.Kill(stage, "plumb rotate credentials --yes")
		}
		h.Run("plumb rotate credentials --yes; plumb validate cluster --wait 1m")
		expect(t, h.Run("%s", login(h)), "201")
		if status := h.Run("%s", old); status == "201" {
			t.Error("the old credential still logs in")
		}
		// The cloud controller manager works with the new one.
		h.Run("kubectl expose deployment shop --name later --type LoadBalancer --port 8080")
		serviceAddress(h, "later")
	})

	h.Step("CA", func(t *testing.T, h *boottest.Host) {
		old := login(h)
		h.Run("cp ~/.kube/config ~/old; kubectl create token default --duration 2h >~/token")
		for _, stage := range []string{"Stage 1 of 4", "Making a server for", "Stage 2 of 4"} {
			h.Kill(stage, "plumb rotate ca %s", rollFlags)
		}
		h.Run("plumb rotate ca --pause %s; kubectl --kubeconfig ~/old get nodes", rollFlags)
		for _, stage := range []string{"Deleting the server of", "Draining the Node nodes-", "Stage 4 of 4", "Restarting the programs"} {
			h.Kill(stage, "plumb rotate ca %s", rollFlags)
		}
		h.Run("plumb rotate ca %s; plumb validate cluster --wait 1m", rollFlags)

		expectRefusal(t, h, "kubectl --kubeconfig ~/old get nodes", "certificate signed by unknown authority")
		const trustsAnyServer = "kubectl --kubeconfig ~/old --insecure-skip-tls-verify "
		expectRefusal(t, h, trustsAnyServer+"get nodes", "You must be logged in")
		const withToken = `curl -sk -o /dev/null -w '%%{http_code}' -H "Authorization: Bearer %s" $(kubectl config view -o 'jsonpath={..server}')/api`
		expect(t, h.Run(withToken, "$(kubectl create token default)"), "200")
		expect(t, h.Run(withToken, "$(cat ~/token)"), "401")
		if status := h.Run("%s", old); status == "201" {
			t.Error("the old credential still logs in")
		}
		// A kubelet and an aggregated API check certificates themselves.
		h.Run(`for field in certificate key; do kubectl --kubeconfig ~/old config view --raw -o "jsonpath={..client-$field-data}" | base64 -d; done >~/old.pem`)
		for _, guest := range h.Guests("") {
			if out, _ := h.Try("curl -sk --cert ~/old.pem -o /dev/null -w '%%{http_code}' https://%s:10250/pods", guest.Address); out != "401" {
				t.Errorf("the kubelet of %s answers the old certificate with %s", guest.Server, out)
			}
		}
		awaitOutput(h, "1\n", "kubectl -n kube-system get configmap extension-apiserver-authentication -o 'jsonpath={.data.client-ca-file}' | grep -c BEGIN")
		expect(t, h.Run(identify, "rotated"), identity)
		expect(t, h.Run("plumb update cluster"), "No changes")
		podsResolveNames(t, h)
		metricsComeFromVerifiedKubelets(t, h)
	})
	stop()

	h.Step("OlderBackup", func(t *testing.T, h *boottest.Host) {
		h.Run("plumb restore cluster --backup %s --yes", backup)
		expect(t, h.Run(identify, "rotated"), identity)
		awaitOutput(h, "1\n", "kubectl -n kube-system get configmap extension-apiserver-authentication -o 'jsonpath={.data.client-ca-file}' | grep -c BEGIN")
	})
}
