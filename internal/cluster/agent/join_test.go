package agent

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"plumb.dev/plumb/internal/cluster/bootstrap"
)

const (
	ownServer   = "5f3a9c2e-0000-4000-8000-000000000001"
	otherServer = "77777777-0000-4000-8000-000000000002"
	ownAddress  = "10.0.0.7"
)

type joinRequest struct {
	token, from, server string
	csr                 []byte
}

func newCSR() []byte {
	// The subject is the node's own wish, and counts for nothing.
	template := &x509.CertificateRequest{Subject: pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}}}
	der := must(x509.CreateCertificateRequest(rand.Reader, template, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der})
}

func newJoin(t *testing.T, member string) (*joinServer, bootstrap.JoinToken, joinRequest) {
	j := &joinServer{client: client, ca: newCA(t), log: silent, serverAddresses: func(_ context.Context, id string) ([]string, error) {
		return map[string][]string{ownServer: {"203.0.113.9", ownAddress}, otherServer: {"10.0.0.8"}}[id], nil
	}}
	token := bootstrap.JoinToken{
		ID: member, Member: member, Address: ownAddress, Labels: map[string]string{"node-role.kubernetes.io/node": ""}, Expires: time.Now().Add(time.Hour),
	}
	return j, token, joinRequest{token.Sign(j.ca), ownAddress, ownServer, newCSR()}
}

func (r joinRequest) send(t *testing.T, j *joinServer, want int, phrase string) []byte {
	t.Helper()
	request, reply := httptest.NewRequest(http.MethodPost, "/join?server="+r.server, bytes.NewReader(r.csr)), httptest.NewRecorder()
	request.RemoteAddr = r.from + ":40000"
	request.Header.Set("Authorization", "Bearer "+r.token)
	j.ServeHTTP(reply, request)
	if reply.Code != want || !strings.Contains(reply.Body.String(), phrase) {
		t.Fatalf("got %d %s, want %d %s", reply.Code, reply.Body, want, phrase)
	}
	return reply.Body.Bytes()
}

func TestATokenIsGoodForOneNodeNameUntilThatNodeHasJoined(t *testing.T) {
	j, _, request := newJoin(t, "once-1")
	certificate := must(cert.ParseCertsPEM(request.send(t, j, http.StatusOK, "CERTIFICATE")))[0]
	if got := certificate.Subject.String(); got != "CN=system:node:once-1-5f3a9c2e,O=system:nodes" {
		t.Errorf("the certificate is for %s", got)
	}

	t.Log("Only the holder of the first key may ask again.")
	otherKey := request
	otherKey.csr = newCSR()
	otherKey.send(t, j, http.StatusForbidden, "has been used")
	check(t, j.finishJoins(t.Context()))
	request.send(t, j, http.StatusOK, "CERTIFICATE")

	t.Log("Once the Node has registered nobody may, even if the Node is deleted.")
	nodes := client.CoreV1().Nodes()
	must(nodes.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "once-1-5f3a9c2e"}}, metav1.CreateOptions{}))
	request.send(t, j, http.StatusForbidden, "has been used")
	check(t, j.finishJoins(t.Context()))
	if node := must(nodes.Get(t.Context(), "once-1-5f3a9c2e", metav1.GetOptions{})); !metav1.HasLabel(node.ObjectMeta, "node-role.kubernetes.io/node") {
		t.Errorf("the Node has the labels %v", node.Labels)
	}
	check(t, nodes.Delete(t.Context(), "once-1-5f3a9c2e", metav1.DeleteOptions{}))
	request.send(t, j, http.StatusForbidden, "has been used")
}

func TestARefusedJoinDoesNotUseTheToken(t *testing.T) {
	j, token, good := newJoin(t, "refused-1")
	expired, renamed := token, token
	expired.Expires, renamed.Member = time.Now().Add(-time.Minute), "control-plane-1"
	forged := strings.Split(renamed.Sign(j.ca), ".")
	forged[2] = strings.Split(good.token, ".")[2]

	for phrase, requests := range map[string][]joinRequest{
		"not one of this cluster's": {
			{"", good.from, good.server, good.csr},
			{token.Sign(newCA(t)), good.from, good.server, good.csr},
			{strings.Join(forged, "."), good.from, good.server, good.csr},
		},
		"has expired":                   {{expired.Sign(j.ca), good.from, good.server, good.csr}},
		"is for the server at 10.0.0.7": {{good.token, "10.0.0.8", good.server, good.csr}},
		"is for another server":         {{good.token, good.from, otherServer, good.csr}, {good.token, good.from, "unknown", good.csr}},
		"request is not valid":          {{good.token, good.from, good.server, []byte("hello")}},
	} {
		for _, request := range requests {
			request.send(t, j, http.StatusForbidden, phrase)
		}
	}
	working := j.serverAddresses
	j.serverAddresses = func(context.Context, string) ([]string, error) { return nil, errors.New("Nova is down") }
	good.send(t, j, http.StatusServiceUnavailable, "cannot check the token now")

	j.serverAddresses = working
	good.send(t, j, http.StatusOK, "CERTIFICATE")
}

func TestTheUseOfATokenIsForgottenOnlyAfterItHasExpired(t *testing.T) {
	j, token, _ := newJoin(t, "old-1")
	request := must(readCertificateRequest(bytes.NewReader(newCSR())))
	for id, age := range map[string]time.Duration{"old-1": 2 * time.Hour, "old-2": time.Minute} {
		token.ID, token.Expires = id, time.Now().Add(-age)
		check(t, j.recordUse(t.Context(), token, id, request))
	}
	check(t, j.finishJoins(t.Context()))
	for name, want := range map[string]bool{"plumb-join-old-1": false, "plumb-join-old-2": true} {
		if _, err := client.CoreV1().ConfigMaps("kube-system").Get(t.Context(), name, metav1.GetOptions{}); (err == nil) != want {
			t.Errorf("reading %s: %v", name, err)
		}
	}
}
