package cli

import (
	"net/http"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestANewImageWarnsOfTheLostDiskAndWaitsForConsent(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + webServer)
	u.apply()
	server := u.cloud.Named(cloudtest.Server, "web")

	next := u.cloud.CreateImage("next")
	u.set("Image/base", "import", "{id: %q}", next.ID())
	u.applyLacksConsent().says("root disk").writesNothing()
	now := u.cloud.Named(cloudtest.Server, "web")
	for _, attribute := range []string{"id", "image.id", "status"} {
		equal(t, "the server's "+attribute, now.Text(attribute), server.Text(attribute))
	}
}

func TestWithoutYesOrATerminalNothingChanges(t *testing.T) {
	u := newUser(t)
	u.declare("Network/shop: {resource: {}}")
	u.plumb("apply").fails().says("--yes").writesNothing()
	u.apply()
	u.plumb("delete").fails().says("--yes").writesNothing()
}

func TestExpectRefusesAnyPlanButTheOneReviewed(t *testing.T) {
	u := newUser(t)
	u.declare("Network/shop: {resource: {mtu: 1400}}")
	u.apply()
	network := u.cloud.Named(cloudtest.Network, "shop")
	review := func() string {
		digest := u.planShowsChanges("-o", "json").json().Text("digest")
		u.planShowsChanges().says(digest)
		return digest
	}
	u.set("Network/shop", "resource.mtu", "1300")
	digest := review()

	t.Log("The manifests change after the review.")
	u.set("Network/shop", "resource.mtu", "1350")
	u.plumb("apply", "--yes", "--expect", digest).fails().says(digest).writesNothing()
	u.set("Network/shop", "resource.mtu", "1300")

	t.Log("The cloud changes after the review.")
	u.cloud.Update(network, "{name: renamed}")
	u.plumb("apply", "--yes", "--expect", digest).fails().says(digest).writesNothing()

	u.plumb("apply", "--yes", "--expect", review()).succeeds()
	equal(t, "the MTU", u.cloud.Named(cloudtest.Network, "shop").Text("mtu"), "1300")
}

func TestConsentDoesNotWidenToWhatAppearsDuringApply(t *testing.T) {
	u := newUser(t)
	u.declare("Network/shop: {resource: {}}\nVolume/data: {resource: {size: 1}}")
	u.apply()
	volume := u.cloud.Named(cloudtest.Volume, "data")

	// A volume that has outgrown its manifest can only be reconciled by losing it.
	u.cloud.Proxy.Intercept(cloudtest.Before(sandbox.Matcher(cloudtest.Writes).Times(1), func() {
		u.cloud.Call(http.MethodPost, volume.URL+"/action", "{os-extend: {new_size: 2}}")
		u.cloud.Await(volume, "size", "2")
	}))
	u.set("Network/shop", "resource.mtu", "1300")
	u.set("Volume/data", "resource.description", "edited")
	u.plumb("apply", "--yes", "--allow-disruption")
	equal(t, "volumes", ids(u.cloud.List(cloudtest.Volume)...), ids(volume))
}

func TestBadInputIsReportedAllAtOnceBeforeAnyWrite(t *testing.T) {
	u := newUser(t)
	u.declare(`
Network/shop: {resource: {}}
Network/typo: {resource: {dezcription: x}}
Network/type: {resource: {mtu: large}}
Netvork/kind: {resource: {}}
Subnet/cidr: {resource: {networkRef: shop, ipVersion: 4, cidr: 10.0.0.0/33}}
Port/dangling: {resource: {networkRef: shpo}}`)
	u.plumb("apply", "--yes").fails().writesNothing().
		says("stack.yaml:", "dezcription", "description", "mtu", "Netvork", "10.0.0.0/33", "shpo")
}
