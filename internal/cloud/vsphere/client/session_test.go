package client_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/vspheretest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func names(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("vm-", i))
	}
	return names
}

func newCertificate() (certificate, key string) {
	private, template := must(rsa.GenerateKey(rand.Reader, 1024)), &x509.Certificate{}
	der := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}))
}

func TestCertificateIsVerifiedBeforeThePasswordIsSent(t *testing.T) {
	t.Parallel()
	vc := vspheretest.New(t)
	block, _ := pem.Decode(vc.Certificate())
	sha1, sha256 := soap.ThumbprintSHA1(must(x509.ParseCertificate(block.Bytes))), vc.Credentials().Thumbprint
	wrong := strings.Repeat("AB:", 19) + "AB"
	otherCA, _ := newCertificate()
	for name, c := range map[string]struct {
		trust cloudconfig.VCenter
		want  string
	}{
		"SHA-256":                     {cloudconfig.VCenter{Thumbprint: sha256}, ""},
		"SHA-1 in lower case":         {cloudconfig.VCenter{Thumbprint: strings.ToLower(sha1)}, ""},
		"its authority":               {cloudconfig.VCenter{CACert: vc.Certificate()}, ""},
		"insecure":                    {cloudconfig.VCenter{Insecure: true}, ""},
		"nothing":                     {cloudconfig.VCenter{}, "set thumbprint to " + sha256},
		"another authority":           {cloudconfig.VCenter{CACert: []byte(otherCA)}, "is not trusted"},
		"no authority in the file":    {cloudconfig.VCenter{CACert: []byte("text")}, "no PEM certificate"},
		"authority, wrong thumbprint": {cloudconfig.VCenter{CACert: vc.Certificate(), Thumbprint: wrong}, "has the thumbprint " + sha256},
		"insecure, wrong thumbprint":  {cloudconfig.VCenter{Insecure: true, Thumbprint: wrong}, "has the thumbprint " + sha256},
	} {
		config := vc.Credentials()
		config.Thumbprint, config.CACert, config.Insecure = c.trust.Thumbprint, c.trust.CACert, c.trust.Insecure
		vc.ResetCalls()
		s, err := client.Connect(t.Context(), config, client.Options{})
		if err == nil {
			err = s.Close()
		}
		if c.want == "" && err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if c.want != "" && (engine.ClassOf(err) != engine.Refused || !strings.Contains(err.Error(), c.want) || len(vc.Calls()) > 0) {
			t.Errorf("%s: got %v after the calls %v, want a refusal with %q", name, err, vc.Calls(), c.want)
		}
	}
}

func TestCallersShareOneLoginAfterAnExpiryAndCloseLogsOut(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	vc.Fail("SessionIsActive", vspheretest.Fault(&types.NoPermission{}))
	vc.AddVMs(names(50)...)
	s := vc.Connect()
	labels, policies, before := tags.NewManager(must(s.REST(ctx))), must(s.StoragePolicies(ctx)), must(s.Inventory(ctx))

	vc.ResetCalls()
	vc.ExpireSessions()
	var callers sync.WaitGroup
	for ref, vm := range before.VMs {
		callers.Go(func() {
			if name, err := object.NewVirtualMachine(s.Vim, ref).ObjectName(ctx); name != vm.Name {
				t.Errorf("got %q, %v, want %s", name, err, vm.Name)
			}
		})
	}
	for range 5 {
		callers.Go(func() {
			if _, err := labels.ListCategories(ctx); err != nil {
				t.Error(err)
			}
			if _, err := policies.ProfileIDByName(ctx, "vSAN Default Storage Policy"); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	vc.Destroy("vm-0")
	if after := must(s.Inventory(ctx)); len(after.VMs) != len(before.VMs)-1 {
		t.Errorf("%d VMs became %d", len(before.VMs), len(after.VMs))
	}
	calls := vc.Calls()
	if calls["Login"] != 1 || calls["POST /rest/com/vmware/cis/session"] != 1 || calls["SessionIsActive"] > 0 || vc.Sessions() != 1 || vc.RESTSessions() != 1 {
		t.Errorf("%d and %d sessions after %v", vc.Sessions(), vc.RESTSessions(), calls)
	}

	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	_, readErr := s.Inventory(ctx)
	_, callErr := methods.GetCurrentTime(ctx, s.Vim)
	if readErr == nil || callErr == nil || vc.Sessions()+vc.RESTSessions() > 0 {
		t.Errorf("after Close: %v, %v, and %d and %d sessions", readErr, callErr, vc.Sessions(), vc.RESTSessions())
	}
}

func TestRefusedLoginIsNotRepeatedAtOnce(t *testing.T) {
	t.Parallel()
	vc := vspheretest.New(t)
	s := vc.Connect()
	vc.Fail("Login", vspheretest.Fault(&types.InvalidLogin{}))
	vc.ExpireSessions()
	vc.ResetCalls()
	const calls = 10
	for range calls {
		if _, err := methods.GetCurrentTime(t.Context(), s.Vim); engine.ClassOf(err) != engine.Refused {
			t.Fatalf("got %v, want a refusal", err)
		}
	}
	// A slow machine may see out the first pauses.
	if logins := vc.Calls()["Login"]; logins == 0 || logins > 3 {
		t.Errorf("%d calls made %d logins", calls, logins)
	}
}

func TestRefusedLoginNamesTheUserAndNotThePassword(t *testing.T) {
	t.Parallel()
	vc := vspheretest.New(t)
	config := vc.Credentials()
	config.Password = "hunter2"
	quoting := &types.InvalidLogin{}
	quoting.FaultMessage = []types.LocalizableMessage{{Message: "hunter2 is wrong"}}
	for range 2 {
		_, err := client.Connect(t.Context(), config, client.Options{})
		if engine.ClassOf(err) != engine.Refused || !strings.Contains(err.Error(), config.User) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
		vc.Fail("Login", vspheretest.Fault(quoting))
	}
}

func TestCertificateAsUserLogsInByToken(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	config := vc.Credentials()
	config.User, config.Password = newCertificate()
	s := must(client.Connect(ctx, config, client.Options{}))
	defer s.Close()
	must(s.Inventory(ctx))
	must(tags.NewManager(must(s.REST(ctx))).ListCategories(ctx))
	if calls := vc.Calls(); calls["LoginByToken"] != 1 || calls["Login"] > 0 {
		t.Errorf("the calls were %v", calls)
	}

	config.Password = "not a key"
	if _, err := client.Connect(ctx, config, client.Options{}); engine.ClassOf(err) != engine.Refused || strings.Contains(err.Error(), "BEGIN") {
		t.Errorf("got %v", err)
	}
}

func TestSessionManagerSuppliesEachLogin(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	broker := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `{"token": %q}`, must(session.NewManager(vc.Admin).AcquireCloneTicket(ctx)))
	}))
	defer broker.Close()
	config := vc.Credentials()
	config.User, config.Password, config.SessionManagerURL, config.SessionManagerToken = "", "", broker.URL, "right"
	config.CACert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: broker.Certificate().Raw})
	s := must(client.Connect(ctx, config, client.Options{}))
	defer s.Close()

	manager := session.NewManager(vc.Admin)
	if err := manager.TerminateSession(ctx, []string{s.Vim.SessionCookie().Value}); err != nil {
		t.Fatal(err)
	}
	must(s.Inventory(ctx))
	if calls := vc.Calls(); calls["CloneSession"] != 2 || calls["Login"] > 0 {
		t.Errorf("the calls were %v", calls)
	}

	config.SessionManagerToken = "wrong"
	if _, err := client.Connect(ctx, config, client.Options{}); engine.ClassOf(err) != engine.Refused {
		t.Errorf("with a wrong token: %v", err)
	}
	config.SessionManagerURL = strings.Replace(broker.URL, "https", "ftp", 1)
	if _, err := client.Connect(ctx, config, client.Options{}); err == nil || !strings.Contains(err.Error(), "https://") {
		t.Errorf("with another scheme: %v", err)
	}
}
