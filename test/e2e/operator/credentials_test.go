package operator

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/internal/controller/operator"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// applicationCredential creates other credentials for the tenant's project.
func (u *tenant) applicationCredential(name string) (cloudsYAML []byte, revoke func()) {
	u.t.Helper()
	collection := u.cloud.Credentials.AuthURL + "/users/" + u.cloud.UserID + "/application_credentials"
	made := u.cloud.Call(http.MethodPost, collection, `{application_credential: {name: %s}}`, name).Objects("application_credential")[0]
	cloudsYAML = fmt.Appendf(nil, `
clouds:
  test:
    auth_type: v3applicationcredential
    auth: {auth_url: %q, application_credential_id: %q, application_credential_secret: %q}
`, u.cloud.AuthURL(), made.Text("id"), made.Text("secret"))
	return cloudsYAML, func() { u.cloud.Call(http.MethodDelete, collection+"/"+made.Text("id"), "") }
}

func TestCredentialsForAnotherProjectAreRefused(t *testing.T) {
	u := newTenant(t)
	// The role is only there to get a project with another id from the sandbox too.
	other := cloudtest.New(t, cloudtest.Administrator)
	op := u.startOperator()
	u.apply(`{Network/kept: {resource: {}}, Network/deleted: {resource: {}}}`)
	u.settle()
	ids := u.statusIDs()

	u.setCredentials(other.CloudsYAML())
	u.awaitAll(explains(other.ProjectID), u.keys()...)
	op.restart()
	u.patch("Network/kept", `{spec: {resource: {mtu: 1300}}}`)
	u.delete("Network/deleted")
	for key, id := range ids {
		equal(t, "the id of "+key, u.await(key, explains(other.ProjectID)).Text("status.id"), id)
	}

	u.setCredentials(u.cloud.CloudsYAML())
	u.await("Network/deleted", gone)
	u.await("Network/kept", ready.and(has("status.id", ids["Network/kept"])))
	equal(t, "resources", u.inventory(), []string{"Network/kept"})
	equal(t, "writes to the other project", writesAmong(other.Proxy.Drain()), nil)
}

func TestCredentialsAreReplacedWithoutARestart(t *testing.T) {
	u := newTenant(t)
	first, revokeFirst := u.applicationCredential("first")
	second, revokeSecond := u.applicationCredential("second")
	u.setCredentials(first)
	u.startOperator()
	u.apply(network)
	u.settle()
	net := u.cloud.Named(cloudtest.Network, "net")
	repairsDrift := func() {
		t.Helper()
		u.cloud.Update(net, `{name: renamed}`)
		u.cloud.Await(net, "name", "net")
		u.settle()
	}

	u.setCredentials(second)
	revokeFirst()
	repairsDrift()

	t.Log("Revoked before they are replaced, they are not tried again and again.")
	revokeSecond()
	// A real service goes on trusting a token that it has cached.
	u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		r.Header.Set("X-Auth-Token", "revoked")
		cloud.ServeHTTP(w, r)
	})
	u.awaitAll(explains("out of date"), u.keys()...)
	u.cloud.Proxy.Intercept(nil)
	u.setCredentials(u.cloud.CloudsYAML())
	repairsDrift()

	var refused []cloudtest.Request
	for _, r := range u.cloud.Proxy.Drain() {
		if strings.HasSuffix(r.Path, "/auth/tokens") && r.Status >= http.StatusBadRequest {
			refused = append(refused, r)
		}
	}
	if len(refused) == 0 || len(refused) > 3 {
		t.Errorf("want one to three refused logins, got %v", refused)
	}
}

func TestAWrongPasswordIsReportedWithoutBeingShownOrTriedOften(t *testing.T) {
	const wrong = "not-the-password"
	u := newTenant(t)
	mistaken := *u.cloud.Account
	mistaken.Credentials.Password = wrong
	u.setCredentials((&cloudtest.Cloud{Account: &mistaken, Proxy: u.cloud.Proxy}).CloudsYAML())
	op := u.startOperator(func(o *operator.Options) { o.Timing.PollInterval, o.Timing.ResyncPeriod = time.Minute, time.Hour })
	for i := range 5 {
		u.apply(`SecurityGroup/g%d: {resource: {}}`, i)
		refused := u.await(fmt.Sprint("SecurityGroup/g", i), explains("login"))
		equal(t, "whether the password is shown", strings.Contains(refused.message()+op.log.String(), wrong), false)
	}
	if requests := u.cloud.Proxy.Drain(); len(requests) != 1 {
		t.Errorf("five objects should share a login, but the cloud got %v", requests)
	}
}

func TestAReferenceMayJoinObjectsWithDifferentCredentials(t *testing.T) {
	u := newTenant(t)
	second, _ := u.applicationCredential("second")
	admin := &cloudtest.Cloud{Account: u.cloud.Admin, Proxy: u.cloud.Proxy}
	u.startOperator()
	u.apply(`
Secret/second: {clouds.yaml: %q}
Secret/admin: {clouds.yaml: %q}
Network/net: {resource: {}}
Subnet/net: {cloudCredentialsRef: {secretName: second, cloudName: test}, resource: {networkRef: net, ipVersion: 4, cidr: 10.9.0.0/24}}
Network/public: {cloudCredentialsRef: {secretName: admin, cloudName: test}, managementPolicy: unmanaged, import: {filter: {name: public}}}
FloatingIP/ip: {resource: {description: ip, floatingNetworkRef: public}}`, second, admin.CloudsYAML())
	u.settle()
	equal(t, "the subnet's network", u.cloud.Named(cloudtest.Subnet, "net").Text("network_id"), u.cloud.Named(cloudtest.Network, "net").ID())
	equal(t, "the floating IP's network", u.cloud.Named(cloudtest.FloatingIP, "ip").Text("floating_network_id"), u.cloud.Stock(cloudtest.Network, "public").ID())

	u.delete("Network/net")
	u.await("Network/net", explains("still needed by Subnet/"))
	u.deleteAll()
	u.await("Network/net", gone)
	equal(t, "resources", u.inventory(), nil)
}

func TestNoReferenceCrossesANamespace(t *testing.T) {
	u := newTenant(t)
	neighbour := tenantOf(t, u.cloud)
	u.startOperator(func(o *operator.Options) { o.Namespaces = append(o.Namespaces, neighbour.namespace) })
	u.apply(`{Secret/private: {clouds.yaml: %q}, Network/net: {resource: {}}}`, u.cloud.CloudsYAML())
	u.settle()
	u.cloud.Proxy.Drain()

	neighbour.apply(`
Port/p: {resource: {networkRef: net}}
SecurityGroup/g: {cloudCredentialsRef: {secretName: private, cloudName: test}, resource: {}}`)
	neighbour.await("Port/p", explains(`no Network named "net"`))
	neighbour.await("SecurityGroup/g", explains("private"))
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)

	t.Log("Nor does such a reference hold anything back.")
	u.deleteAll()
	neighbour.deleteAll()
	equal(t, "resources", u.inventory(), nil)
}

func TestANamespaceThatIsNotWatchedIsLeftAlone(t *testing.T) {
	u := newTenant(t)
	outsider := tenantOf(t, u.cloud)
	outsider.apply(`Network/outside: {resource: {}}`)
	u.apply(`Network/inside: {resource: {}}`)
	op := u.startOperator()
	u.settle()
	u.writesOverPeriods()

	equal(t, "resources", u.inventory(), []string{"Network/inside"})
	equal(t, "whether the operator wrote there", strings.Contains(op.apiWrites.String(), outsider.namespace), false)
}

func TestTheOperatorsOwnCredentialsServeOnlyWithDefaultCloud(t *testing.T) {
	u := newTenant(t)
	environment := map[string]string{"OS_CLIENT_CONFIG_FILE": writeFile(t, u.cloud.CloudsYAML()), "OS_CLOUD": "test", "XDG_CONFIG_DIRS": t.TempDir()}
	op := u.startOperator(func(o *operator.Options) { o.Getenv = func(name string) string { return environment[name] } })

	u.apply(`Network/net: {cloudCredentialsRef: null, resource: {}}`)
	u.await("Network/net", explains("cloudCredentialsRef"))
	equal(t, "requests to the cloud", u.cloud.Proxy.Drain(), nil)

	op.stop()
	op.options.DefaultCloud = "test"
	op.start()
	u.settle()
	equal(t, "resources", u.inventory(), []string{"Network/net"})
}

// A certificate authority shows whether a file was read: with it the login works, and without it none can.
func TestATenantsCloudsYAMLCannotNameTheOperatorsFiles(t *testing.T) {
	u := newTenant(t)
	keystone, err := url.Parse(u.cloud.AuthURL())
	must(t, err)
	secured := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: keystone.Scheme, Host: keystone.Host})
	}})
	secured.Config.ErrorLog = log.New(io.Discard, "", 0)
	secured.StartTLS()
	t.Cleanup(secured.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secured.Certificate().Raw})
	cloudsYAML := bytes.Replace(u.cloud.CloudsYAML(), []byte(u.cloud.AuthURL()), []byte(secured.URL+keystone.Path), 1)
	cloudsYAML = fmt.Appendf(cloudsYAML, "    cacert: %q\n", writeFile(t, authority))

	u.setCredentials(cloudsYAML)
	u.startOperator()
	u.apply(`Network/net: {resource: {}}`)
	u.await("Network/net", explains("certificate"))
	equal(t, "requests to the cloud", u.cloud.Proxy.Drain(), nil)

	u.apply(`%s: {clouds.yaml: %q, cacert: %q}`, credentials, cloudsYAML, authority)
	u.settle()
	equal(t, "resources", u.inventory(), []string{"Network/net"})
}

func writeFile(t *testing.T, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
