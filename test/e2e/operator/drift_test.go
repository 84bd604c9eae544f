package operator

import (
	"slices"
	"testing"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const webGroup = `SecurityGroup/web: {resource: {rules: [{direction: ingress, ethertype: IPv4, protocol: tcp, portRange: {min: 80, max: 80}}%s]}}`

func TestDriftIsRepairedWithAnEventThatHasWhatWasRemoved(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(webGroup, "")
	u.settle()
	group := u.cloud.Named(cloudtest.SecurityGroup, "web")

	stray := u.cloud.Create(cloudtest.Rule, `{security_group_id: %q, direction: ingress, ethertype: IPv4,
  protocol: udp, port_range_min: 5353, port_range_max: 5355, remote_ip_prefix: 198.51.100.0/24}`, group.ID())
	u.awaitEvent("SecurityGroup/web", "DriftRepaired", "ingress", "udp", "5353", "5355", "198.51.100.0/24")
	equal(t, "whether the stray rule exists", u.cloud.Exists(stray), false)
	equal(t, "the rules", u.cloud.Read(group).Texts("security_group_rules.id"), group.Texts("security_group_rules.id"))
	u.settle()
}

func TestAppendingARuleTouchesNoOther(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(webGroup, "")
	u.settle()
	before := u.cloud.Named(cloudtest.SecurityGroup, "web")
	u.cloud.Proxy.Drain()

	u.apply(webGroup, `, {direction: ingress, ethertype: IPv4, protocol: tcp, portRange: {min: 81, max: 81}}`)
	u.settle()
	if writes := u.writesOverPeriods(); len(writes) != 1 {
		t.Errorf("want one write, got %q", writes)
	}
	after := u.cloud.Read(before)
	equal(t, "the rules' ports", after.Texts("security_group_rules.port_range_min"), []string{"80", "81"})
	if old := before.Text("security_group_rules.id"); !slices.Contains(after.Texts("security_group_rules.id"), old) {
		t.Errorf("the rule %s is gone", old)
	}
}

func TestOnDriftReportLeavesDriftButAppliesEdits(t *testing.T) {
	u := newTenant(t)
	op := u.startOperator()
	u.apply(`Network/net: {managedOptions: {onDrift: Report}, resource: {}}`)
	u.settle()
	net := u.cloud.Named(cloudtest.Network, "net")
	u.cloud.Proxy.Drain()

	u.cloud.Update(net, `{name: renamed}`)
	drifted := u.await("Network/net", held.and(has("status.resource.name", "renamed")))
	says(t, "the Ready condition", drifted.message(), "name")
	u.awaitEvent("Network/net", "DriftFound", "renamed")
	op.restart()
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)

	u.patch("Network/net", `{spec: {resource: {mtu: 1300}}}`)
	u.settle()
	net = u.cloud.Read(net)
	equal(t, "the network's name and MTU", net.Text("name")+" "+net.Text("mtu"), "net 1300")
}

func TestAPausedObjectIsReadButNeverWrittenTo(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(`{Network/edited: {resource: {}}, Network/deleted: {resource: {}}}`)
	u.settle()
	edited := u.cloud.Named(cloudtest.Network, "edited")
	u.cloud.Proxy.Drain()

	u.annotate("Network/edited", api.AnnotationPaused, "true")
	u.annotate("Network/deleted", api.AnnotationPaused, "true")
	u.patch("Network/edited", `{spec: {resource: {mtu: 1300}}}`)
	u.delete("Network/deleted")
	u.awaitAll(held.and(explains("paused")), "Network/edited", "Network/deleted")
	u.cloud.Update(edited, `{name: renamed}`)
	u.await("Network/edited", has("status.resource.name", "renamed"))
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)

	u.annotate("Network/edited", api.AnnotationPaused, "false")
	u.patch("Network/deleted", `{metadata: {annotations: null}}`)
	u.await("Network/deleted", gone)
	u.settle()
	equal(t, "resources", u.inventory(), []string{"Network/edited"})
	equal(t, "the network's MTU", u.cloud.Read(edited).Text("mtu"), "1300")
}
