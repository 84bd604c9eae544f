package client

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

func (c *cloud) cloudConf(t *testing.T, lines ...string) cloudconfig.OpenStack {
	t.Helper()
	file := "[Global]\nauth-url=" + c.URL + "\nuser-id=u1\npassword=" + password + "\ntenant-id=p1\n" + strings.Join(lines, "\n")
	conf, reading := cloudconfig.ReadCloudConf("cloud.conf", []byte(file), func(string) string { return "" })
	findings := reading.Findings
	must(t, findings.Err())
	return conf.Credentials()
}

func TestTheTLSKeysOfACloudConf(t *testing.T) {
	c := unstartedCloud(t, nil)
	c.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12}
	c.StartTLS()
	keyDER, err := x509.MarshalPKCS8PrivateKey(c.TLS.Certificates[0].PrivateKey)
	must(t, err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw})
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certFile, cert, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	pair := fmt.Sprintf("cert-file=%q\nkey-file=%q", certFile, keyFile)

	for _, trust := range []string{fmt.Sprintf("ca-file=%q", certFile), fmt.Sprintf("cafilecontents=%q", cert), "tls-insecure=true"} {
		connect(t, c.cloudConf(t, trust, pair), Options{})
	}
	_, err = Connect(t.Context(), c.cloudConf(t, "tls-insecure=yes", pair), Options{})
	wantError(t, err, engine.Refused, "set ca-file")
	_, err = Connect(t.Context(), c.cloudConf(t, "tls-insecure=true"), Options{})
	if err == nil {
		t.Error("the cloud let in a client without a certificate")
	}
	wantEqual(t, "logins", c.logins.Load(), 3)
}

func TestTheEndpointKeysOfACloudConf(t *testing.T) {
	c := newCloud(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c.catalog += "," + entry("network", "two", "public", "@/far") + "," + entry("network", "two", "internal", "@/near")

	_, err := Connect(t.Context(), c.cloudConf(t), Options{})
	wantError(t, err, engine.Refused, "set region to one of: one, two")

	s := connect(t, c.cloudConf(t, "region=two", "os-endpoint-type=internal", "[Metadata]", "request-timeout=500ms"), Options{})
	wantEqual(t, "endpoint", s.Network.base.String(), c.URL+"/near/v2.0/")
	wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Unclear, "within 500ms; raise request-timeout")
}
