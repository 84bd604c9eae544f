package verify

import (
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/soap"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// check returns how many logins worked, and each finding as "LINE SEVERITY MESSAGE".
func check(t *testing.T, file string, env map[string]string) (logins int, findings []string) {
	t.Helper()
	getenv := func(name string) string { return env[name] }
	conf, reading := cloudconfig.ReadVSphereConf("vsphere.conf", []byte(file), getenv)
	if err := reading.Findings.Err(); err != nil {
		t.Fatal(err)
	}
	logins = len(VSphereConf(t.Context(), conf, reading, getenv, client.Options{}))
	for _, f := range reading.Findings {
		findings = append(findings, fmt.Sprintf("%d %s %s", f.Line, f.Severity, f.Message))
	}
	return logins, findings
}

func TestEveryNameOfAVSphereConfIsLookedUp(t *testing.T) {
	vc := vspheretest.New(t)
	vc.AddPortGroup("nodes-pg")
	for _, name := range []string{"k8s-region", "k8s-zone"} {
		if _, err := tags.NewManager(vc.REST()).CreateCategory(t.Context(), &tags.Category{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	c := vc.Credentials()
	file := fmt.Sprintf(`global: {server: %s, port: %d, thumbprint: %q, secretName: login, secretNamespace: kube-system,
  datacenters: [DC0, /DC0]}
nodes:
  internalVmNetworkName: Cluster-Net
  externalVmNetworkName: nodes-pg
labels:
  region: k8s-region
  zone: k8s-zone
`, c.Server, c.Port, c.Thumbprint)
	env := map[string]string{"GOVC_USERNAME": c.User, "GOVC_PASSWORD": c.Password}

	if logins, findings := check(t, file, env); logins != 1 || len(findings) > 0 {
		t.Errorf("a sound file gives %d logins and %q", logins, findings)
	}
	_, findings := check(t, strings.NewReplacer("[DC0", "[DC1", "nodes-pg", "node-pg", "k8s-zone", "k8s-zones").Replace(file), env)
	if diff := cmp.Diff([]string{
		`2 fatal 127.0.0.1 has no datacenter "DC1" that the account can see (did you mean DC0?)`,
		`5 warning there is no VM network "node-pg" that the account can see (did you mean nodes-pg?)`,
		`8 fatal 127.0.0.1 has no tag category "k8s-zones" (did you mean k8s-zone?), so no Node there gets its zone`,
	}, findings); diff != "" {
		t.Error(diff)
	}
	if vc.Sessions() != 0 || vc.RESTSessions() != 0 || len(vc.Writes()) > 0 {
		t.Errorf("left %d and %d sessions, and wrote %v", vc.Sessions(), vc.RESTSessions(), vc.Writes())
	}

	for why, file := range map[string]string{"certificate": strings.Replace(file, c.Thumbprint, "", 1), "logging in": file} {
		logins, findings := check(t, file, map[string]string{"GOVC_USERNAME": c.User, "GOVC_PASSWORD": "canary"})
		if got := strings.Join(findings, "\n"); logins != 0 || !strings.HasPrefix(got, "0 fatal the login failed") || !strings.Contains(got, why) || strings.Contains(got, "canary") {
			t.Errorf("got %d logins and %q, want a word of %s", logins, got, why)
		}
	}
}

func TestADomainUserLogsInThroughEachForm(t *testing.T) {
	const user, password = `DOMAIN\user`, `a\n#b\`
	model := simulator.VPX()
	model.Machine, model.Host, model.Cluster = 0, 0, 0
	t.Cleanup(model.Remove)
	if err := model.Create(); err != nil {
		t.Fatal(err)
	}
	model.Service.TLS = new(tls.Config)
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(user, password)}
	server := model.Service.NewServer()
	t.Cleanup(server.Close)

	secret := t.TempDir()
	for name, value := range map[string]string{"127.0.0.1.username": user, "127.0.0.1.password": password + "\n"} {
		if err := os.WriteFile(filepath.Join(secret, name), []byte(value), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	yaml := fmt.Sprintf("global:\n  server: %s\n  thumbprint: %s\n", server.URL.Host, soap.ThumbprintSHA1(server.Certificate()))
	ini := fmt.Sprintf("[Global]\nserver = %s\nthumbprint = %s\n", server.URL.Host, soap.ThumbprintSHA1(server.Certificate()))
	for file, want := range map[string]int{
		yaml + `  user: 'DOMAIN\user'` + "\n" + `  password: 'a\n#b\'`:   1,
		yaml + `  user: 'DOMAIN\user'` + "\n" + `  password: 'a\\n#b\\'`: 0,
		ini + `user = "DOMAIN\\user"` + "\n" + `password = "a\\n#b\\"`:   1,
		yaml + "  secretsDirectory: " + secret:                           1,
	} {
		if logins, findings := check(t, file, nil); logins != want {
			t.Errorf("%s\ngives %d logins and %q", file, logins, findings)
		}
	}
}
