package cli

import (
	"net/http"
	"slices"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

const workers = "InstanceGroup/workers"

// TestAdditionalGroupsChangeOnLivePorts is the story that Plumb was written for.
// Each apply in it is followed by a second, which must write nothing.
func TestAdditionalGroupsChangeOnLivePorts(t *testing.T) {
	u := newUser(t)
	cloud := u.cloud
	monitoring := cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	backup := cloud.Create(cloudtest.SecurityGroup, "{name: backup}")

	u.load("workers.yaml")
	u.apply()
	managed := cloud.Named(cloudtest.SecurityGroup, "shop-nodes")
	servers, ports := cloud.List(cloudtest.Server), cloud.List(cloudtest.Port)
	members := []string{"workers-1", "workers-2", "workers-3"}
	equal(t, "servers", names(servers), members)
	equal(t, "ports", names(ports), members)

	// all checks that the same ports, on the same running servers, have exactly these groups.
	all := func(groups ...cloudtest.Resource) {
		t.Helper()
		nowServers, nowPorts := cloud.List(cloudtest.Server), cloud.List(cloudtest.Port)
		equal(t, "servers and ports", inventory(slices.Concat(nowServers, nowPorts)), inventory(slices.Concat(servers, ports)))
		for _, port := range nowPorts {
			server := cloud.Pick(nowServers, port.Name())
			equal(t, "the status of "+server.String(), server.Text("status"), "ACTIVE")
			equal(t, "the server of "+port.String(), port.Text("device_id"), server.ID())
			equal(t, "the groups of "+port.String(), port.Texts("security_groups"), ids(groups...))
		}
	}
	// applySets checks that apply sends each of the ports one request with all the groups, and no other write.
	applySets := func(changed []cloudtest.Resource, groups ...cloudtest.Resource) {
		t.Helper()
		apply := u.apply()
		if writes := apply.writes(); len(writes) != len(changed) {
			t.Errorf("want one write for each of %v, got %v", changed, writes)
		}
		for _, port := range changed {
			writes := apply.writesTo(port)
			if len(writes) != 1 || writes[0].Method != http.MethodPut {
				t.Fatalf("want one PUT to %s, got %v", port, writes)
			}
			equal(t, "the groups sent to "+port.String(), writes[0].Body.Texts("port.security_groups"), ids(groups...))
		}
		all(groups...)
	}
	list := func(groups string) { u.set(workers, "additionalSecurityGroups", "%s", groups) }
	all(managed)

	t.Log("The plan shows the three ports gaining a group, by name, and they gain it in place.")
	list("[monitoring]")
	u.planShowsChanges().says("Port/workers-1, Port/workers-2, Port/workers-3: update in place", "shop-nodes → monitoring, shop-nodes", "Plan: 3 to update.")
	applySets(ports, managed, monitoring)

	t.Log("A group can be given by its id, too.")
	list(`[monitoring, "` + backup.ID() + `"]`)
	applySets(ports, managed, monitoring, backup)

	t.Log("Taking a group off the list detaches it.")
	list("[backup]")
	applySets(ports, managed, backup)

	t.Log("A group detached by hand shows as drift, and is attached again.")
	cloud.Update(ports[1], "{security_groups: [%q]}", managed.ID())
	u.planShowsChanges().says(ports[1].Name(), "backup")
	applySets(ports[1:2], managed, backup)

	t.Log("Emptying the list detaches them all, and keeps the managed one.")
	list("[]")
	applySets(ports, managed)

	t.Log("So does dropping it.")
	list("[monitoring, backup]")
	applySets(ports, managed, monitoring, backup)
	list("")
	applySets(ports, managed)

	t.Log("A name that matches no group is an error before any write, even one that has nothing to do with it.")
	u.set("Network/shop", "resource.description", "edited")
	list("[monitoring, bakcup]")
	u.plumb("apply", "--yes").fails().says("bakcup").writesNothing()

	t.Log("So is a name that matches two.")
	duplicate := cloud.Create(cloudtest.SecurityGroup, "{name: backup}")
	list("[monitoring, backup]")
	u.plumb("apply", "--yes").fails().says("backup", backup.ID(), duplicate.ID()).writesNothing()
	all(managed)

	list("[monitoring]")
	u.deleteLeavesOnly(monitoring, backup, duplicate)
}
