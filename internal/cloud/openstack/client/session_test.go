package client

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

func TestConnectCostsOneRequest(t *testing.T) {
	c := newCloud(t, nil)
	var seen []Request
	s := connect(t, c.config(), Options{Observe: func(r Request) { seen = append(seen, r) }})
	if len(seen) != 1 || seen[0].Service != "identity" || seen[0].Method != http.MethodPost || seen[0].Status != http.StatusOK {
		t.Errorf("requests: %v", seen)
	}
	wantEqual(t, "session", [4]string{s.ProjectID, s.ProjectName, s.Region, s.UserID}, [4]string{"p1", "demo", "one", "u1"})
	for service, path := range map[*Service]string{
		s.Network: "/neutron/v2.0/", s.Compute: "/nova/v2.1/", s.Volume: "/cinder/v3/p1/", s.Image: "/glance/v2/", s.Identity: "/v3/",
	} {
		wantEqual(t, "endpoint", service.base.String(), c.URL+path)
	}
}

func TestWaysToLogIn(t *testing.T) {
	both := cloudconfig.Domain{ID: "d1", Name: "corp"}
	for want, config := range map[string]cloudconfig.OpenStack{
		`"user":{"domain":{"id":"d1"},"name":"ann","password":"pw"}}},"scope":{"project":{"domain":{"name":"labs"},"name":"web"}}`: {
			Username: "ann", UserDomain: both, Password: "pw", ProjectName: "web", ProjectDomain: cloudconfig.Domain{Name: "labs"},
		},
		`"user":{"id":"u1","password":"pw"}}},"scope":{"project":{"id":"p1"}}`: {
			UserID: "u1", Username: "ann", UserDomain: both, Password: "pw", ProjectID: "p1", ProjectName: "web", ProjectDomain: both,
		},
		`{"id":"a1","secret":"s"},"methods":["application_credential"]}}}`: {ApplicationCredentialID: "a1", ApplicationCredentialSecret: "s", ProjectID: "p1"},
		`{"name":"ci","secret":"s","user":{"id":"u1"}}`:                    {ApplicationCredentialName: "ci", ApplicationCredentialSecret: "s", UserID: "u1"},
		`"token":{"id":"given"}},"scope":{"project":{"id":"p1"}}`:          {Token: "given", ProjectID: "p1"},
		"GET": {Token: "given"},
	} {
		c := newCloud(t, nil)
		config.AuthURL = c.URL + "/v3/"
		connect(t, config, Options{})
		if got := c.lastLogin.Load().(string); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}

func TestAnOverrideThatIsAnotherRegionsEndpointIsRefused(t *testing.T) {
	c := unstartedCloud(t, answer(200, "{}"))
	c.catalog = entry("network", "one", "public", "@/one") + "," + entry("network", "two", "public", "@/two")
	c.Start()
	config := c.config()
	config.EndpointOverrides = map[string]string{"network": c.URL + "/two/v2.0"}
	config.Region = "two"
	connect(t, config, Options{})
	config.Region = "one"
	if _, err := Connect(t.Context(), config, Options{}); err == nil || !strings.Contains(err.Error(), "OS_NETWORK_ENDPOINT_OVERRIDE") {
		t.Errorf("got %v", err)
	}
}

func TestCatalogue(t *testing.T) {
	c := unstartedCloud(t, answer(200, "{}"))
	c.catalog = strings.Join([]string{
		entry("network", "one", "public", "@/one"),
		entry("network", "two", "public", "@/two/v2.0"),
		entry("network", "two", "internal", "@/inner"),
		entry("compute", "two", "public", "@/nova"),
		entry("block-storage", "two", "public", "@/cinder/v2/p1"),
		entry("volume", "two", "public", "@/cinder"),
		entry("identity", "central", "public", "@/v3"),
	}, ",")
	c.Start()
	config := c.config()
	_, err := Connect(t.Context(), config, Options{})
	wantError(t, err, engine.Refused, "several regions; set region_name or OS_REGION_NAME to one of: one, two")
	config.Region = "three"
	_, err = Connect(t.Context(), config, Options{})
	wantError(t, err, engine.Refused, `no region "three"`)

	config.Region = "two"
	s := connect(t, config, Options{})
	wantEqual(t, "network", s.Network.base.Path, "/two/v2.0/")
	wantEqual(t, "volume", s.Volume.base.Path, "/cinder/v3/p1/")
	_, err = List[thing](t.Context(), s.Image, "images", "images", nil)
	wantError(t, err, engine.NoService, "no image service (Glance) in region two")

	config.Interface, config.EndpointOverrides = "internal", map[string]string{"block-storage": c.URL + "/v3/%(project_id)s"}
	s = connect(t, config, Options{})
	wantEqual(t, "network", s.Network.base.Path, "/inner/v2.0/")
	wantEqual(t, "volume", s.Volume.base.Path, "/v3/p1/")
	wantError(t, s.Compute.Delete(t.Context(), "servers/1"), engine.NoService, "has no internal endpoint")
}

func TestConnectNamesTheCure(t *testing.T) {
	t.Parallel()
	c := newCloud(t, answer(404, "<html>nothing here</html>"))
	fails := func(config cloudconfig.OpenStack, class engine.Class, text string) {
		t.Helper()
		_, err := Connect(t.Context(), config, Options{})
		wantError(t, err, class, text)
	}
	at := func(url string) cloudconfig.OpenStack {
		config := c.config()
		config.AuthURL = url
		return config
	}
	fails(at(c.URL+"/dashboard"), engine.Transient, "check auth_url")
	fails(at("cloud.invalid:5000"), engine.Refused, "not an http or https URL")
	fails(at(c.URL+"/v2.0"), engine.NoService, "it needs v3")
	fails(at(strings.Replace(c.URL, "http", "https", 1)), engine.Refused, "does not speak TLS")
	c.project.Store("")
	fails(c.config(), engine.Refused, "name no project")
	c.loginStatus.Store(http.StatusUnauthorized)
	c.logins.Store(0)
	fails(c.config(), engine.Refused, `refused the login of user "demo" to project "p1"; check the password`)
	wantEqual(t, "logins with a wrong password", c.logins.Load(), 1)
	c.Close()
	fails(c.config(), engine.Transient, "cannot reach Keystone at 127.0.0.1")
}

func TestTLS(t *testing.T) {
	c := unstartedCloud(t, nil)
	c.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	c.StartTLS()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw})
	key, err := x509.MarshalPKCS8PrivateKey(c.TLS.Certificates[0].PrivateKey)
	must(t, err)

	config := c.config()
	_, err = Connect(t.Context(), config, Options{})
	wantError(t, err, engine.Refused, "set cacert or OS_CACERT")
	config.CACert = certificate
	_, err = Connect(t.Context(), config, Options{})
	wantError(t, err, engine.Refused, "wants a client certificate")
	config.ClientCert, config.ClientKey = certificate, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	connect(t, config, Options{})
	config.CACert, config.Insecure = nil, true
	connect(t, config, Options{})
}

func rejectFirstToken(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Auth-Token") == "token-1" {
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestRejectedCallsShareOneLogin(t *testing.T) {
	c := newCloud(t, rejectFirstToken)
	s := c.connect(t)
	var calls sync.WaitGroup
	for range 32 {
		calls.Go(func() {
			if err := Post(t.Context(), s.Network, "ports", "port", thing{}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	wantEqual(t, "logins", c.logins.Load(), 2)
}

func TestFailedLoginsAreSpacedOut(t *testing.T) {
	c := newCloud(t, rejectFirstToken)
	s := c.connect(t)
	c.loginStatus.Store(http.StatusUnauthorized)
	for range 5 {
		wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Refused, "check the password")
	}
	wantEqual(t, "logins", c.logins.Load(), 2)
}

func TestRenewalKeepsToTheProject(t *testing.T) {
	c := newCloud(t, rejectFirstToken)
	s := c.connect(t)
	c.project.Store("p2")
	wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Refused, "now lead to project p2")
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent string
		c := unstartedCloud(t, func(_ http.ResponseWriter, r *http.Request) { sent = r.Header.Get("X-Auth-Token") })
		network := c.startInMemory()
		s := connect(t, c.config(), Options{Network: network})
		for _, step := range []struct {
			after time.Duration
			token string
		}{{c.lifetime * 3 / 4, "token-1"}, {c.lifetime / 10, "token-2"}} {
			time.Sleep(step.after)
			must(t, s.Network.Delete(t.Context(), "ports/1"))
			wantEqual(t, "token", sent, step.token)
		}
		wantEqual(t, "calls", c.calls.Load(), 2)
	})
}

func TestGivenTokenCannotBeRenewed(t *testing.T) {
	c := newCloud(t, rejectFirstToken)
	s := connect(t, cloudconfig.OpenStack{AuthURL: c.URL, Token: "token-1"}, Options{})
	wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Refused, "cannot renew")
}
