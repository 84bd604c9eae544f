package cli

import (
	"slices"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestDeletingOneOwnerLeavesAnotherWithTheSameManifestsUntouched(t *testing.T) {
	u := newUser(t)
	u.load("workers.yaml")
	u.set(workers, "minSize", "1")
	u.apply()
	kept := u.cloud.Everything()

	other := u.colleague()
	other.apply().leavesAlone(kept...)
	equal(t, "the number of resources with two owners", len(u.cloud.Everything()), 2*len(kept))

	other.plumb("delete", "--yes").succeeds().leavesAlone(kept...)
	equal(t, "what is left", inventory(u.cloud.Everything()), inventory(kept))
	u.planIsEmpty()
}

func TestAGroupInAnotherProjectIsNeverMatched(t *testing.T) {
	u := newAdmin(t)
	cloud := u.cloud
	elsewhere := cloud.OtherProject()
	strangers := []cloudtest.Resource{
		cloud.Create(cloudtest.SecurityGroup, "{name: monitoring, project_id: %q}", elsewhere.ID()),
		cloud.Create(cloudtest.SecurityGroup, "{name: shop-nodes, project_id: %q}", elsewhere.ID()),
	}
	u.load("workers.yaml")
	u.set(workers, "minSize", "1")
	u.set(workers, "additionalSecurityGroups", "[monitoring]")
	u.plumb("apply", "--yes").fails().says("monitoring").writesNothing()

	monitoring := cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	u.apply("--adopt").leavesAlone(strangers...)
	managed := cloud.Pick(cloud.Query(cloudtest.SecurityGroup, "project_id="+cloud.ProjectID), "shop-nodes")
	equal(t, "the port's groups", cloud.Named(cloudtest.Port, "workers-1").Texts("security_groups"), ids(managed, monitoring))
	u.deleteLeavesOnly(append(strangers, monitoring)...)
}

func TestAnUnmarkedResourceOfTheSameNameStopsThePlanUntilItIsAdopted(t *testing.T) {
	u := newUser(t)
	network := u.cloud.Create(cloudtest.Network, "{name: shop}")
	u.declare(shopNetwork)
	u.plumb("plan").fails().says("--adopt")
	u.plumb("apply", "--yes").fails().says("--adopt").writesNothing()
	u.plumb("delete", "--yes").writesNothing()

	u.apply("--adopt")
	equal(t, "networks", ids(u.cloud.List(cloudtest.Network)...), ids(network))
	equal(t, "the subnet's network", u.cloud.Named(cloudtest.Subnet, "shop").Text("network_id"), network.ID())
	u.planIsEmpty()
	u.deleteLeavesOnly()
}

func TestRemovingEntriesFoundAtAdoptionNeedsConsent(t *testing.T) {
	u := newUser(t)
	group := u.cloud.Create(cloudtest.SecurityGroup, "{name: web}")
	u.cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: udp}", group.ID())
	found := u.cloud.Read(group).Texts("security_group_rules.id")
	u.declare("SecurityGroup/web: {resource: {rules: [{direction: ingress, ethertype: IPv4, protocol: tcp}]}}")

	// Twice, because a first refusal must not turn the rules into ordinary drift.
	for range 2 {
		u.applyLacksConsent("--adopt")
		rules := u.cloud.Read(group).Texts("security_group_rules.id")
		equal(t, "the rules that were found", where(rules, func(id string) bool { return slices.Contains(found, id) }), found)
	}
	u.apply("--adopt", "--allow-disruption")
	rules := u.cloud.Read(group).Objects("security_group_rules")
	if len(rules) != 1 || rules[0].Text("protocol") != "tcp" {
		t.Errorf("want the declared rule alone, got %v", rules)
	}
}

func TestOverwritingADescriptionLosesNoOwnership(t *testing.T) {
	u := newUser(t)
	u.declare(publicNetwork + `
Network/shop: {resource: {}}
Port/web: {resource: {description: web, networkRef: shop}}
FloatingIP/web: {resource: {description: web, floatingNetworkRef: public}}`)
	u.apply()
	before := u.cloud.Everything()
	overwritten := []cloudtest.Resource{u.cloud.Named(cloudtest.Port, "web"), u.cloud.Named(cloudtest.FloatingIP, "web")}
	for _, r := range overwritten {
		u.cloud.Update(r, "{description: scribbled}")
	}

	u.planShowsChanges().says("scribbled")
	u.apply()
	equal(t, "resources", inventory(u.cloud.Everything()), inventory(before))
	for _, r := range overwritten {
		equal(t, "the description of "+r.String(), u.cloud.Read(r).Text("description"), r.Text("description"))
	}
	u.deleteLeavesOnly()
}
