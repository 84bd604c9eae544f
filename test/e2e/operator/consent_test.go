package operator

import (
	"regexp"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/harness/cloudtest"
)

var consentHint = regexp.MustCompile(api.AnnotationAllowDisruption + `=(\w+)`)

// awaitPlan waits until an object holds a plan that mentions a phrase, and returns the plan's digest.
func (u *tenant) awaitPlan(key, phrase string) string {
	u.t.Helper()
	waiting := u.await(key, held.and(explains(phrase)).and(explains(api.AnnotationAllowDisruption+"=")))
	return consentHint.FindStringSubmatch(waiting.message())[1]
}

// approveUntilReady approves each plan that an object holds. What remains of one after a restart has a new digest.
func (u *tenant) approveUntilReady(key string) {
	u.t.Helper()
	for {
		waiting := u.await(key, state{"ready, or holding a plan that is not approved", func(o object) bool {
			hint := consentHint.FindStringSubmatch(o.message())
			approved := (&unstructured.Unstructured{Object: o.JSON}).GetAnnotations()[api.AnnotationAllowDisruption]
			unapproved := hint != nil && hint[1] != approved
			return unapproved || ready.holds(o)
		}})
		if ready.holds(waiting) {
			return
		}
		u.annotate(key, api.AnnotationAllowDisruption, consentHint.FindStringSubmatch(waiting.message())[1])
	}
}

func TestAReplacementWaitsForTheDigestOfItsOwnPlan(t *testing.T) {
	u := newTenant(t)
	op := u.startOperator()
	u.apply(network + `Port/p: {resource: {networkRef: net, addresses: [{subnetRef: net}]}}`)
	u.settle()
	old := u.cloud.Named(cloudtest.Subnet, "net")
	u.cloud.Proxy.Drain()

	u.patch("Subnet/net", `{spec: {resource: {cidr: 10.8.0.0/24}}}`)
	first := u.awaitPlan("Subnet/net", "10.8.0.0/24")
	u.patch("Subnet/net", `{spec: {resource: {cidr: 10.7.0.0/24}}}`)
	second := u.awaitPlan("Subnet/net", "10.7.0.0/24")

	u.annotate("Subnet/net", api.AnnotationAllowDisruption, first)
	equal(t, "writes under the digest of an earlier plan", u.writesOverPeriods(), nil)
	op.restart()

	t.Log("The right digest outlasts a restart, and covers what follows for the port.")
	u.annotate("Subnet/net", api.AnnotationAllowDisruption, second)
	u.await("Subnet/net", ready)
	subnet := u.cloud.Named(cloudtest.Subnet, "net")
	equal(t, "the subnet's range", subnet.Text("cidr"), "10.7.0.0/24")
	equal(t, "whether the old subnet exists", u.cloud.Exists(old), false)
	u.await("Port/p", ready.and(has("status.resource.fixedIPs.subnetID", subnet.ID())))
	equal(t, "the port's subnet", u.cloud.Named(cloudtest.Port, "p").Text("fixed_ips.subnet_id"), subnet.ID())

	t.Log("The annotation that is left behind allows nothing more.")
	u.cloud.Proxy.Drain()
	u.patch("Subnet/net", `{spec: {resource: {cidr: 10.8.0.0/24}}}`)
	u.awaitPlan("Subnet/net", "10.8.0.0/24")
	equal(t, "writes under a spent digest", u.writesOverPeriods(), nil)
}

func TestAResizeWaitsForConsentAndIsThenSeenThrough(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(flavorAndImage + `
Flavor/medium: {managementPolicy: unmanaged, import: {filter: {name: medium}}}
Server/db: {resource: {flavorRef: small, imageRef: os, ports: []}}`)
	u.settle()
	server := u.cloud.Named(cloudtest.Server, "db")
	u.cloud.Proxy.Drain()

	u.patch("Server/db", `{spec: {resource: {flavorRef: medium}}}`)
	digest := u.awaitPlan("Server/db", "medium")
	equal(t, "writes without consent", u.writesOverPeriods(), nil)

	u.annotate("Server/db", api.AnnotationAllowDisruption, digest)
	u.await("Server/db", ready)
	server = u.cloud.Read(server)
	equal(t, "the server", server.Text("status")+" "+server.Text("flavor.original_name"), "ACTIVE medium")
}

func TestAVanishedVolumeIsReportedAndNotRecreatedUnasked(t *testing.T) {
	u := newTenant(t)
	op := u.startOperator()
	u.apply(`Volume/data: {resource: {size: 1}}`)
	u.settle()
	lost := u.cloud.Named(cloudtest.Volume, "data")
	u.cloud.Proxy.Drain()

	u.cloud.Delete(lost)
	digest := u.awaitPlan("Volume/data", "vanished")
	op.restart()
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)
	equal(t, "status.id", u.await("Volume/data", is("Available", "False")).Text("status.id"), lost.ID())

	u.annotate("Volume/data", api.AnnotationAllowDisruption, digest)
	id := u.await("Volume/data", ready).Text("status.id")
	again := u.cloud.Named(cloudtest.Volume, "data")
	equal(t, "status.id", id, again.ID())

	t.Log("That consent does not cover the next loss.")
	u.cloud.Proxy.Drain()
	u.cloud.Delete(again)
	u.awaitPlan("Volume/data", "vanished")
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)
}

func TestAnUnmarkedResourceIsTakenOverOnlyByAnnotation(t *testing.T) {
	u := newTenant(t)
	byName, byID := u.cloud.Create(cloudtest.Network, `{name: named}`), u.cloud.Create(cloudtest.Network, `{name: legacy}`)
	u.startOperator()

	u.apply(`Network/named: {resource: {}}`)
	u.await("Network/named", explains(api.AnnotationAdopt))
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)

	u.annotate("Network/named", api.AnnotationAdopt, "true")
	renamed := u.parse(`Network/renamed: {resource: {}}`)[0]
	renamed.SetAnnotations(map[string]string{api.AnnotationAdopt: byID.ID()})
	u.applyObjects(renamed)
	u.await("Network/named", ready.and(has("status.id", byName.ID())))
	u.annotate("Network/renamed", api.AnnotationAllowDisruption, u.awaitPlan("Network/renamed", "legacy"))
	u.await("Network/renamed", ready.and(has("status.id", byID.ID())))
	equal(t, "resources", u.inventory(), []string{"Network/named", "Network/renamed"})

	u.deleteAll()
	equal(t, "resources", u.inventory(), nil)
}
