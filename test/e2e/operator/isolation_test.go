package operator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/controller/operator"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func (u *tenant) forgeStatus(key string, status cloudtest.JSON) {
	u.t.Helper()
	patch, err := json.Marshal(cloudtest.JSON{"status": status})
	must(u.t, err)
	must(u.t, kube.Client.Status().Patch(u.t.Context(), u.stub(key), client.RawPatch(types.MergePatchType, patch)))
}

func TestATenantGainsNothingByForgingWhatAnothersObjectsSay(t *testing.T) {
	t.Parallel()
	// The victim is the administrator, in a project of its own on the same cloud.
	cloud := cloudtest.NewSandbox(t, cloudtest.Member)
	victim, forger := tenantOf(t, cloud), tenantOf(t, cloud)
	victim.setCredentials([]byte(strings.Replace(string(cloud.Sandbox.CloudsYAML()), "sandbox-admin:", "test:", 1)))
	both := func(o *operator.Options) { o.Namespaces = []string{victim.namespace, forger.namespace} }
	r := victim.startOperator(both)
	victim.apply("Volume/data: {resource: {size: 1, description: private-words}}\nNetwork/net: {resource: {description: private-words}}")
	victim.settle()
	before := cloud.Admin.Dump()

	r.stop()
	volume, network := victim.get("Volume/data"), victim.get("Network/net")
	forger.apply(`
Volume/data: {resource: {size: 2}}
Network/net: {resource: {}}
Network/peek: {managementPolicy: unmanaged, import: {id: %q}}
Subnet/squat: {resource: {networkRef: peek, ipVersion: 4, cidr: 10.9.0.0/24}}`, network.Text("status.id"))
	for key, theirs := range map[string]object{"Volume/data": volume, "Network/net": network} {
		forger.patch(key, `{metadata: {finalizers: [plumb.dev/cleanup], annotations: {%s: %q}}}`, api.AnnotationAdopt, theirs.Text("status.id"))
	}
	forger.forgeStatus("Volume/data", cloudtest.JSON{"id": volume.Text("status.id")})
	r.start()
	forger.await("Network/peek", explains("these credentials see no Network"))
	forger.await("Volume/data", is("Ready", "False"))
	forger.writesOverPeriods()
	for _, key := range forger.keys() {
		equal(t, "what "+key+" gives away", cloudtest.Leaked(fmt.Sprint(forger.get(key).JSON), "private-words"), nil)
	}
	forger.delete("Volume/data", "Subnet/squat", "Network/peek")
	forger.awaitAll(gone, "Volume/data", "Network/peek")

	r.stop()
	forger.forgeStatus("Network/net", cloudtest.JSON{"id": network.Text("status.id"), "scope": network.Text("status.scope")})
	forger.delete("Network/net")
	r.start()
	forger.await("Network/net", explains("for another region or project"))
	equal(t, "the victim's project", cloud.Admin.Dump(), before)
	victim.settle()
}

func TestATenantCannotTakeAnothersVMByItsProviderID(t *testing.T) {
	victim, vc := newVSphereTenant(t)
	forger := tenantOn(t, kube, nil)
	victim.startOperator(configuredFor(t, vc), func(o *operator.Options) { o.Namespaces = append(o.Namespaces, forger.namespace) })
	victim.apply("%s: {%s}", edge, leasing)
	id := victim.await(edge, ready).Text("status.providerID")

	vc.ResetCalls()
	forger.apply("%s: {%s, providerID: %q}", edge, leasing, id)
	forger.annotate(edge, api.AnnotationAdopt, "true")
	equal(t, "the addresses that it learns", forger.await(edge, explains("is left alone")).Texts("status.addresses.address"), nil)
	forger.deleteAll()
	equal(t, "the writes to vCenter", len(vc.Writes()), 0)
}

func TestATenantsAddressNeverLeadsToALinkLocalOne(t *testing.T) {
	t.Parallel()
	u := tenantOf(t, cloudtest.NewSandbox(t, cloudtest.Member))
	u.startOperator(func(o *operator.Options) {
		o.Network.LookUp = func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("169.254.7.7")}, nil
		}
		// Only loopback is ever really dialled.
		o.Network.Connect = func(ctx context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				t.Errorf("the operator set out to dial %s", address)
				return nil, errors.New("not in a test")
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}
	})
	own := string(u.cloud.CloudsYAML())
	for name, text := range map[string]string{
		"literal":  strings.Replace(own, u.cloud.AuthURL(), "http://169.254.7.7/v3", 1),
		"named":    strings.Replace(own, u.cloud.AuthURL(), "http://sly.test/v3", 1),
		"override": regexp.MustCompile(`(?m)^( +)auth:`).ReplaceAllString(own, "${1}network_endpoint_override: http://sly.test\n$0"),
	} {
		u.apply("Secret/%s: {clouds.yaml: %q}\nNetwork/%[1]s: {cloudCredentialsRef: {secretName: %[1]s, cloudName: test}, resource: {}}", name, text)
	}
	u.apply(`
Image/download: {resource: {content: {diskFormat: raw, download: {url: "http://sly.test/disk", decompress: gz}}}}
Secret/vcenter: {server: sly.test, username: a, password: b}
%s: {%s, server: sly.test, identityRef: {kind: Secret, name: vcenter}, cloudCredentialsRef: null}`, edge, leasing)
	u.awaitAll(explains("link-local"), u.keys()...)
}

func TestNothingThatTheOperatorWritesHoldsASecret(t *testing.T) {
	const userData, password = "#cloud-config canary-user-data", "canary-password"
	u := newTenant(t)
	u.cloud.Proxy.Intercept(cloudtest.Echoing(func(r *http.Request) bool {
		return sandbox.Match(http.MethodPost, "/servers")(r) || sandbox.Match(http.MethodGet, "/volumes")(r) || strings.Contains(cloudtest.BodyOf(r), password)
	}))
	r := u.startOperator()
	u.apply(flavorAndImage+`
Secret/boot: {value: %q}
Secret/wrong: {clouds.yaml: %q}
Network/wrong: {cloudCredentialsRef: {secretName: wrong, cloudName: test}, resource: {}}
Volume/data: {resource: {size: 1}}
Server/web: {resource: {flavorRef: small, imageRef: os, ports: [], userData: {secretRef: boot}}}`,
		userData, strings.Replace(string(u.cloud.CloudsYAML()), "password: "+u.cloud.Credentials.Password, "password: "+password, 1))
	u.awaitAll(explains("[redacted]"), "Network/wrong", "Volume/data", "Server/web")
	u.awaitEvent("Server/web", "WriteFailed", "[redacted]")

	families, err := metrics.Registry.Gather()
	must(t, err)
	all := fmt.Sprint(r.log.String(), families, u.kubectl("get", "events,networks,volumes,servers", "-o", "json"))
	equal(t, "leaks", cloudtest.Leaked(all, append(cloudtest.Tokens(u.cloud.Proxy.Drain()), userData, password)...), nil)
}
