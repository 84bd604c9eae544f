package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

type member struct {
	server, port cloudtest.Resource
	floatingIPs  []cloudtest.Resource
}

// members checks that the project's servers are exactly those named, each running on the port of its name.
func (u *user) members(named ...string) []member {
	u.t.Helper()
	servers, ports, floatingIPs := u.cloud.List(cloudtest.Server), u.cloud.List(cloudtest.Port), u.cloud.List(cloudtest.FloatingIP)
	equal(u.t, "servers", names(servers), named)
	var members []member
	for _, name := range named {
		m := member{server: u.cloud.Pick(servers, name), port: u.cloud.Pick(ports, name)}
		m.floatingIPs = where(floatingIPs, func(ip cloudtest.Resource) bool { return ip.Text("port_id") == m.port.ID() })
		equal(u.t, "the status of "+m.server.String(), m.server.Text("status"), "ACTIVE")
		equal(u.t, "the server of "+m.port.String(), m.port.Text("device_id"), m.server.ID())
		members = append(members, m)
	}
	return members
}

func TestAGroupGrowsAndShrinksByWholeMembers(t *testing.T) {
	u := newUser(t)
	u.declare(routedNetwork + `
InstanceGroup/workers:
  minSize: 1
  machineType: small
  image: lab-image
  zones: [az1, az2]
  subnetRefs: [shop]
  associatePublicIp: true
  floatingNetworkRef: public
  bootFromVolume: true
  rootVolumeSize: 1`)
	u.apply()
	withOne := u.cloud.Everything()

	u.set(workers, "minSize", "2")
	u.apply().leavesAlone(withOne...)
	for i, m := range u.members("workers-1", "workers-2") {
		equal(t, "the zone of "+m.server.String(), m.server.Text("OS-EXT-AZ:availability_zone"), fmt.Sprint("az", i+1))
		equal(t, "the volumes of "+m.server.String(), len(m.server.Objects("os-extended-volumes:volumes_attached")), 1)
		equal(t, "the floating IPs of "+m.port.String(), len(m.floatingIPs), 1)
	}

	t.Log("Shrinking needs neither --prune nor --allow-disruption.")
	u.set(workers, "minSize", "1")
	u.apply().leavesAlone(withOne...)
	equal(t, "resources", inventory(u.cloud.Everything()), inventory(withOne))
	u.deleteLeavesOnly()
}

func TestADeletedMemberComesBackOnTheSamePort(t *testing.T) {
	u := newUser(t)
	u.load("workers.yaml")
	u.set(workers, "minSize", "1")
	u.apply()
	before := u.members("workers-1")[0]
	equal(t, "the server group's policy", u.cloud.Named(cloudtest.ServerGroup, "workers").Text("policy"), "soft-anti-affinity")

	u.cloud.Delete(before.server)
	u.planShowsChanges().says("workers-1")
	u.apply()
	after := u.members("workers-1")[0]
	for _, attribute := range []string{"id", "fixed_ips.ip_address", "security_groups"} {
		equal(t, "the port's "+attribute, after.port.Text(attribute), before.port.Text(attribute))
	}
}

func TestOutdatedMembersChangeOneAtATime(t *testing.T) {
	u := newUser(t)
	u.load("workers.yaml")
	u.set(workers, "minSize", "2")
	u.apply()
	named := []string{"workers-1", "workers-2"}
	before := u.members(named...)

	roll := func() []member {
		t.Helper()
		u.applyLacksConsent().writesNothing()
		status := u.plumb("get", "-o", "json").json()
		equal(t, "outdated members", status.Text("items.status.outdatedReplicas"), "2")
		equal(t, "outages", outages(u.apply("--allow-disruption").requests, before),
			[]string{"workers-1 down", "workers-1 up", "workers-2 down", "workers-2 up"})
		return u.members(named...)
	}

	u.set(workers, "machineType", "medium")
	for i, m := range roll() {
		equal(t, "the flavor of "+named[i], m.server.Text("flavor.original_name"), "medium")
		equal(t, "the server and port of "+named[i], ids(m.server, m.port), ids(before[i].server, before[i].port))
	}

	next := u.cloud.CreateImage("next")
	u.set(workers, "image", "%s", next.Name())
	for i, m := range roll() {
		equal(t, "the image of "+named[i], m.server.Text("image.id"), next.ID())
		equal(t, "the port of "+named[i], m.port.ID(), before[i].port.ID())
	}
}

// outages reads from a log of requests when each member was taken down, by a
// resize or a delete, and when the cloud next said that it ran in its new form.
func outages(log []cloudtest.Request, members []member) []string {
	var events []string
	down := map[string]cloudtest.Resource{}
	for _, request := range log {
		for _, m := range members {
			_, isForced := request.Body["forceDelete"]
			disrupts := request.Method == http.MethodDelete || isForced || request.Body["resize"] != nil
			if disrupts && strings.HasSuffix(strings.TrimSuffix(request.Path, "/action"), m.server.ID()) {
				down[m.server.Name()] = m.server
				events = append(events, m.server.Name()+" down")
			}
		}
		for _, server := range slices.Concat(request.Reply.Objects("servers"), request.Reply.Objects("server")) {
			name := server.Text("name")
			old, isDown := down[name]
			changed := server.Text("id") != old.ID() || server.Text("flavor.original_name") != old.Text("flavor.original_name")
			if isDown && changed && server.Text("status") == "ACTIVE" {
				delete(down, name)
				events = append(events, name+" up")
			}
		}
	}
	return events
}

func TestAnEmptyPlanCostsTheSameWhateverTheGroupsSize(t *testing.T) {
	u := newUser(t)
	u.load("workers.yaml")
	u.cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	u.set(workers, "additionalSecurityGroups", "[monitoring]")
	cost := func(size int) map[string]int {
		u.set(workers, "minSize", "%d", size)
		u.plumb("apply", "--yes").succeeds()
		equal(t, "the number of servers", len(u.cloud.List(cloudtest.Server)), size)
		counts := map[string]int{}
		for _, request := range u.planIsEmpty().requests {
			counts[request.Method+" "+request.Path]++
		}
		return counts
	}
	large := labOrSandbox(10, 100)
	few := cost(3)
	equal(t, fmt.Sprintf("requests for %d members, against 3", large), cost(large), few)
}
