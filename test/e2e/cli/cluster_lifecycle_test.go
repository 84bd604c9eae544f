package cli

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestServersAreCreatedUpToMinSizeAndRemovedOnlyAboveMaxSize(t *testing.T) {
	u := newClusterUser(t)
	const control = "control-plane-az1-1"
	resize := func(least, most int) *run {
		t.Helper()
		u.edit("ig nodes-az1 --set spec.minSize=%d --set spec.maxSize=%d", least, most)
		return u.update()
	}
	u.createCluster("--associate-public-ip")
	resize(1, 3)
	u.clusterMembers(control, "nodes-az1-1")
	withOne := u.cloud.Everything()

	resize(3, 3).leavesAlone(withOne...)
	resize(2, 3).writesNothing()
	members := u.clusterMembers(control, "nodes-az1-1", "nodes-az1-2", "nodes-az1-3")

	t.Log("Above minSize a lost server is not recreated, and the rest of it is deleted. Below, it comes back on its port.")
	u.cloud.Delete(members[1].server, members[2].server)
	u.update()
	after := u.clusterMembers(control, "nodes-az1-1", "nodes-az1-3")[1]
	equal(t, "the port and floating IP", ids(append(after.floatingIPs, after.port)...), ids(append(members[1].floatingIPs, members[1].port)...))
	equal(t, "the floating IPs", len(u.cloud.List(cloudtest.FloatingIP)), 3)

	t.Log("Lowering maxSize to the number that there are removes none.")
	resize(1, 2).writesNothing()

	t.Log("Below that, the highest number is deleted, with its port and floating IP.")
	resize(1, 1)
	u.clusterMembers(control, "nodes-az1-1")
	equal(t, "the resources", countByKind(u.cloud.Everything()), countByKind(withOne))
	u.deleteClusterLeavesOnly()
}

func TestAClustersLostPartsComeBack(t *testing.T) {
	u := newClusterUser(t)
	const control = "control-plane-az1-1"
	u.createCluster("")
	before, etcd := u.clusterMembers(control)[0], u.only(cloudtest.Volume)
	whole := func() member {
		t.Helper()
		m := u.clusterMembers(control)[0]
		equal(t, "the port and floating IP", ids(append(m.floatingIPs, m.port)...), ids(before.port, before.floatingIPs[0]))
		equal(t, "the server of "+etcd.String(), u.cloud.Read(etcd).Text("attachments.server_id"), m.server.ID())
		return m
	}

	t.Log("A detached port is attached again.")
	u.cloud.Call(http.MethodDelete, before.server.URL+"/os-interface/"+before.port.ID(), "")
	u.cloud.Await(before.port, "device_id", "")
	u.updateInPlace()
	whole()

	t.Log("So are a floating IP and the router's gateway.")
	router := u.only(cloudtest.Router)
	u.cloud.Update(before.floatingIPs[0], "{port_id: null}")
	u.cloud.Update(router, "{external_gateway_info: {}}")
	u.updateInPlace()
	whole()
	equal(t, "the gateway", u.cloud.Read(router).Text("external_gateway_info.network_id"), router.Text("external_gateway_info.network_id"))

	t.Log("A deleted server comes back with its port and its etcd volume.")
	u.cloud.Delete(before.server)
	u.cloud.Await(etcd, "status", "available")
	u.update()
	whole()
	u.deleteClusterLeavesOnly()
}

func TestAServerInErrorIsRecreated(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("")
	u.edit("ig nodes-az1 --set spec.minSize=2 --set spec.maxSize=2 --set %sserverGroupAffinity=anti-affinity", annotation)
	// The zone has one host, and so no room for the second server.
	u.sh("update cluster --yes --allow-disruption").fails().says("No valid host")
	failed := where(u.cloud.List(cloudtest.Server), func(s cloudtest.Resource) bool { return s.Text("status") == "ERROR" })
	equal(t, "the number of servers in ERROR", len(failed), 1)

	u.cloud.Delete(without(u.cloud.List(cloudtest.Server), append(failed, u.serverOf("control-plane-az1-1"))...)...)
	u.edit("ig nodes-az1 --set spec.zones=az1,az2")
	u.update()
	u.clusterMembers("control-plane-az1-1", "nodes-az1-1", "nodes-az1-2")
	u.deleteClusterLeavesOnly()
}

func TestGroupsAndSubnetsComeAndGo(t *testing.T) {
	u := newClusterUser(t)
	const control = "control-plane-az1-1"
	monitoring := u.cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	u.createCluster("")
	bare := u.cloud.Everything()

	u.edit("cluster --set spec.subnets[1].name=az2 --set spec.subnets[1].type=Private")
	u.sh("create ig batch --subnet az2 --edit=false").succeeds()
	u.edit("ig batch --set spec.minSize=1 --set spec.maxSize=1 --set %sosVolumeBoot=true --set %[1]sosVolumeSize=1", annotation)
	u.update()
	batch, boot := u.clusterMembers(control, "batch-1")[1], u.cloud.Named(cloudtest.Volume, memberName("batch-1"))
	equal(t, "the zone", batch.server.Text("OS-EXT-AZ:availability_zone"), "az2")
	equal(t, "the subnet", batch.port.Text("fixed_ips.subnet_id"), u.cloud.Named(cloudtest.Subnet, "az2."+demo).ID())
	equal(t, "the floating IPs", len(batch.floatingIPs), 0)
	equal(t, "the boot volume", boot.Text("bootable")+" "+boot.Text("attachments.server_id"), "true "+batch.server.ID())

	t.Log("An update of some groups leaves the others as they are, with --prune too.")
	u.edit("ig batch --set spec.additionalSecurityGroups=monitoring")
	u.edit("ig control-plane-az1 --set spec.additionalSecurityGroups=monitoring")
	for _, c := range []struct{ flags, member string }{{"--instance-group batch", "batch-1"}, {"--instance-group-roles control-plane", control}} {
		updated := u.updateInPlace(c.flags, "--prune --allow-disruption")
		port := u.portOf(c.member)
		equal(t, "the writes", updated.writesTo(port), updated.writes())
		equal(t, "whether "+port.String()+" has the group", strings.Contains(port.Text("security_groups"), monitoring.ID()), true)
	}

	t.Log("The group that etcd needs cannot be deleted. Another is deleted with all it has, and then its subnet can.")
	u.sh("delete ig control-plane-az1 --yes").fails().writesNothing()
	u.sh("delete ig batch").succeeds().writesNothing().says("Server/batch-1", "--yes")
	u.sh("delete ig batch --yes").succeeds().leavesAlone(bare...)
	u.sh("get ig batch").fails()
	u.edit("cluster --unset spec.subnets[1]")
	u.update()
	equal(t, "the resources", inventory(u.cloud.Everything()), inventory(bare))
	u.deleteClusterLeavesOnly(monitoring)
}

func TestAClusterLeavesTheNetworkThatItWasGiven(t *testing.T) {
	t.Parallel()
	for _, subnets := range []string{"given", "made"} {
		t.Run("subnets "+subnets, func(t *testing.T) {
			u := newClusterUser(t)
			cloud := u.cloud
			network := cloud.Create(cloudtest.Network, "{name: office}")
			subnet := cloud.Create(cloudtest.Subnet, "{name: office, network_id: %q, ip_version: 4, cidr: 10.8.0.0/24}", network.ID())
			router := cloud.Create(cloudtest.Router, "{name: office, external_gateway_info: {network_id: %q}}", cloud.Stock(cloudtest.Network, "public").ID())
			cloud.Call(http.MethodPut, router.URL+"/add_router_interface", "{subnet_id: %q}", subnet.ID())
			theirs := cloud.Everything()

			flags := map[string]string{"given": "--networking cilium --network-cidr 10.8.0.0/24 --subnets " + subnet.ID(), "made": "--network-cidr 10.9.0.0/16"}[subnets]
			u.createCluster("--api-loadbalancer-type internal --network-id %s %s", network.ID(), flags)
			m := u.clusterMembers("control-plane-az1-1")[0]
			equal(t, "the network", m.port.Text("network_id"), u.only(cloudtest.Network).ID())
			equal(t, "whether the port is on their subnet", m.port.Text("fixed_ips.subnet_id") == subnet.ID(), subnets == "given")
			equal(t, "the floating IPs, of which an internal load balancer has none", ids(cloud.List(cloudtest.FloatingIP)...), ids(m.floatingIPs...))
			u.backendsAre(m)

			u.deleteClusterLeavesOnly(theirs...)
			(&run{t: t, command: "plumb", requests: u.history}).leavesAlone(theirs...)
		})
	}
}

// A cloud controller manager that is still running would make a deleted load balancer again.
func TestDeletingAClusterBeginsWithItsServers(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("--api-loadbalancer-type public")
	servers := u.cloud.List(cloudtest.Server)
	balancer := u.only(cloudtest.LoadBalancer)

	writes := u.deleteClusterLeavesOnly().writes()
	earlier := writes[:slices.IndexFunc(writes, func(w cloudtest.Request) bool { return concerns(w, balancer) })]
	for _, server := range servers {
		deleted := slices.ContainsFunc(earlier, func(w cloudtest.Request) bool {
			_, isDelete := w.Body["forceDelete"]
			return isDelete && strings.HasSuffix(w.Path, "/servers/"+server.ID()+"/action")
		})
		equal(t, "whether "+server.String()+" is deleted before the load balancer", deleted, true)
	}
}

func TestALoadBalancerThatIsNotTheClustersHoldsUpItsDeletion(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("")
	subnet := u.only(cloudtest.Subnet)
	theirs := u.cloud.Create(cloudtest.LoadBalancer, "{name: by-hand, vip_subnet_id: %q}", subnet.ID())

	u.sh("delete cluster %s --yes", demo).fails().says("Subnet/az1", "still in use by LoadBalancer by-hand", "state").leavesAlone(theirs)
	equal(t, "whether the subnet and the load balancer are there", u.cloud.Exists(subnet) && u.cloud.Exists(theirs), true)
	u.sh("get clusters").succeeds().says(demo)

	u.cloud.Delete(theirs)
	u.deleteClusterLeavesOnly()
}

func TestAClusterRefusesAnotherProjectsCredentials(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("")
	built := u.cloud.Everything()

	other := *u
	other.env = map[string]string{"PLUMB_STATE": u.env["PLUMB_STATE"], "PLUMB_CLUSTER": demo, "HOME": t.TempDir()}
	admin := u.cloud.Admin
	other.logInWith(map[string]string{"USERNAME": admin.Credentials.Username, "PASSWORD": admin.Credentials.Password, "PROJECT_ID": admin.ProjectID})
	for _, line := range []string{"update cluster --yes", "delete ig nodes-az1 --yes", "delete cluster " + demo + " --yes", "get instances"} {
		other.sh("%s", line).fails().says("another project").writesNothing()
	}

	t.Log("--unregister needs no cloud, and changes none.")
	other.sh("delete cluster %s --unregister --yes", demo).succeeds().writesNothing()
	u.sh("get cluster %s", demo).fails()
	equal(t, "the resources", inventory(u.cloud.Everything()), inventory(built))
}
