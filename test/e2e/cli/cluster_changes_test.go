package cli

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// privateCluster has a bastion, a load balancer and these three servers for its control plane.
const privateCluster = "--zones az1,az2 --topology private --bastion --control-plane-count 3 --api-loadbalancer-type public --os-octavia-provider amphora"

var controlPlane = []string{"control-plane-az1-1-1", "control-plane-az1-2-1", "control-plane-az2-1-1"}

const annotation = "metadata.annotations.openstack.kops.io/"

// updateInPlace is update, which must leave every resource its id.
func (u *user) updateInPlace(flags ...string) *run {
	u.t.Helper()
	before := u.cloud.Everything()
	updated := u.update(flags...)
	equal(u.t, "the resources", inventory(u.cloud.Everything()), inventory(before))
	return updated
}

// updateIsHeld checks that --yes alone is not enough, and costs no resource its life. It fails unless a rolling update could do the rest.
func (u *user) updateIsHeld() *run {
	u.t.Helper()
	before := u.cloud.Everything()
	held := u.sh("update cluster --yes").says("--allow-disruption")
	if !strings.Contains(held.output, "use plumb rolling-update cluster") {
		held.fails()
	}
	equal(u.t, "what is gone", inventory(without(before, u.cloud.Everything()...)), nil)
	return held
}

func TestApprovingAnUpdateLeavesServersToTheRollingUpdate(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("--associate-public-ip --node-count 1")
	before, servers := u.serverOf("nodes-az1-1"), inventory(u.cloud.List(cloudtest.Server))
	// Unlike sh, this adds no --cloudonly. No server is deleted, so the cluster's API is not needed.
	update := func(approval string) *run {
		return u.execute(t.Context(), []string{"update", "cluster", "--yes", approval}, "--timeout", u.waitLimit)
	}

	t.Log("A resize and a replacement wait, and the change that the approval was meant for goes ahead.")
	u.edit("ig nodes-az1 --set spec.machineType=medium")
	u.edit("ig control-plane-az1 --set spec.kubelet.maxPods=50")
	update("--allow-disruption=Server/nodes-az1-1,InstanceGroup/control-plane-az1").succeeds().writesNothing()
	u.edit("ig nodes-az1 --set spec.associatePublicIp=false")
	update("--allow-disruption").succeeds().says("use plumb rolling-update cluster")
	equal(t, "the servers", inventory(u.cloud.List(cloudtest.Server)), servers)
	equal(t, "the flavor", u.cloud.Read(before).Text("flavor.original_name"), "small")
	equal(t, "the port of the one floating IP", u.only(cloudtest.FloatingIP).Text("port_id"), u.portOf("control-plane-az1-1").ID())

	t.Log("A server group is replaced by the update, and its servers by the rolling update.")
	u.edit("ig nodes-az1 --set %sserverGroupAffinity=anti-affinity --set spec.rollingUpdate.maxSurge=0", annotation)
	update("--allow-disruption").succeeds()
	equal(t, "the servers", inventory(u.cloud.List(cloudtest.Server)), servers)
	u.sh("rolling-update cluster --yes --cloudonly --instance-group nodes-az1 --node-interval 0s").succeeds()
	group := u.cloud.Named(cloudtest.ServerGroup, demo+"-nodes-az1")
	equal(t, "the policy and members", group.Text("policy")+" "+group.Text("members"), "anti-affinity "+u.serverOf("nodes-az1-1").ID())

	t.Log("A subnet cannot be replaced under running servers, so nothing is begun.")
	u.edit("cluster --set spec.subnets[0].cidr=10.0.128.0/24")
	update("--allow-disruption").fails().says("replacing Subnet/", "--cloudonly").writesNothing()
	u.deleteClusterLeavesOnly()
}

// backendsAre checks that the API's load balancer sends to just these members' ports.
func (u *user) backendsAre(members ...member) {
	u.t.Helper()
	var backends []string
	for _, m := range members {
		backends = append(backends, m.port.Text("fixed_ips.ip_address")+":443")
	}
	slices.Sort(backends)
	equal(u.t, "the load balancer", u.layout(u.only(cloudtest.LoadBalancer)), []string{"TCP 443 > TCP " + strings.Join(backends, " ") + " checked by HTTPS"})
}

func TestWhatOpenStackCanChangeInPlaceAClusterDoes(t *testing.T) {
	u := newClusterUser(t)
	cloud := u.cloud
	u.createCluster(privateCluster + " --networking cilium")
	named := append(slices.Clone(controlPlane), "bastions-1")
	members := u.clusterMembers(named...)
	for i, floatingIPs := range []int{0, 0, 0, 1} {
		equal(t, "the floating IPs of "+named[i], len(members[i].floatingIPs), floatingIPs)
	}
	u.backendsAre(members[:3]...)
	equal(t, "who may use SSH on the control plane", u.admitted("masters", "tcp 22"), []string{"bastion"})
	equal(t, "who may use Cilium's tunnel", u.admitted("nodes", "udp 8472"), []string{"masters", "nodes"})
	control, jump := members[0], members[3]
	etcd := cloud.Named(cloudtest.Volume, "az1-1.etcd-main."+demo)

	t.Log("Rules, resolvers, labels, address pairs, further groups, the pool's method and a volume's size.")
	monitoring := cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	u.edit(`cluster --unset spec.sshAccess --set spec.sshAccess=192.0.2.0/24 --set spec.nodePortAccess=198.51.100.0/24
		--set spec.cloudLabels.team=shop
		--set spec.cloudConfig.openstack.router.dnsServers=192.0.2.53,192.0.2.54
		--set spec.cloudConfig.openstack.loadbalancer.method=LEAST_CONNECTIONS --set spec.etcdClusters[0].etcdMembers[0].volumeSize=2`)
	u.edit("ig bastions --set %sallowedAddressPair/vip=10.0.200.0/24 --set spec.additionalSecurityGroups=monitoring", annotation)
	u.updateInPlace()
	bastion := cloud.Named(cloudtest.SecurityGroup, "bastion."+demo)
	equal(t, "who may use SSH on the bastion", u.admitted("bastion", "tcp 22"), []string{"192.0.2.0/24"})
	equal(t, "who may use node ports", u.admitted("nodes", "udp 30000"), []string{"198.51.100.0/24"})
	for _, subnet := range cloud.List(cloudtest.Subnet) {
		equal(t, "the resolvers of "+subnet.String(), subnet.Text("dns_nameservers"), "192.0.2.53 192.0.2.54")
	}
	for _, r := range slices.Concat(cloud.List(cloudtest.Server), cloud.List(cloudtest.Volume)) {
		equal(t, "the label of "+r.String(), r.Text("metadata.team"), "shop")
	}
	equal(t, "the bastion's address pairs", cloud.Read(jump.port).Text("allowed_address_pairs.ip_address"), "10.0.200.0/24")
	equal(t, "the bastion's groups", cloud.Read(jump.port).Texts("security_groups"), ids(bastion, monitoring))
	equal(t, "the pool's method", u.only(cloudtest.Pool).Text("lb_algorithm"), "LEAST_CONNECTIONS")
	equal(t, "the size of "+etcd.String(), cloud.Read(etcd).Text("size"), "2")

	t.Log("What was set can be taken away.")
	u.edit("cluster --unset spec.nodePortAccess --unset spec.cloudLabels --unset spec.cloudConfig.openstack.router.dnsServers")
	u.edit("ig bastions --unset %sallowedAddressPair/vip --unset spec.additionalSecurityGroups", annotation)
	u.updateInPlace()
	equal(t, "who may use node ports", u.admitted("nodes", "udp 30000"), nil)
	equal(t, "the resolvers", cloud.Named(cloudtest.Subnet, "az1."+demo).Texts("dns_nameservers"), nil)
	equal(t, "the labels", cloud.Read(etcd).Text("metadata.team")+cloud.Read(jump.server).Text("metadata.team"), "")
	equal(t, "the bastion's address pairs", cloud.Read(jump.port).Texts("allowed_address_pairs"), nil)
	equal(t, "the bastion's groups", cloud.Read(jump.port).Texts("security_groups"), ids(bastion))

	t.Log("What was changed by hand is put right, but for a tag that was added.")
	masters, pool, network := cloud.Named(cloudtest.SecurityGroup, "masters."+demo), u.only(cloudtest.Pool), u.only(cloudtest.Network)
	cloud.Update(control.port, "{security_groups: []}")
	cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: tcp, port_range_min: 23, port_range_max: 23}", masters.ID())
	cloud.Call(http.MethodPut, network.URL+"/tags/audited", "")
	cloud.Update(u.only(cloudtest.Monitor), "{delay: 60}")
	cloud.Update(cloud.Members(pool)[0], "{weight: 7}")
	cloud.Delete(cloud.Members(pool)[1])
	cloud.Update(jump.floatingIPs[0], "{port_id: null}")
	u.updateInPlace()
	equal(t, "the control plane's groups", cloud.Read(control.port).Texts("security_groups"), ids(masters))
	equal(t, "who may use telnet", u.admitted("masters", "tcp 23"), nil)
	equal(t, "the network's tags", unmarked(cloud.Read(network).Texts("tags")...), []string{"audited"})
	equal(t, "the monitor's delay", u.only(cloudtest.Monitor).Text("delay"), "10")
	equal(t, "the weights", sorted(cloud.Members(pool), func(m cloudtest.Resource) string { return m.Text("weight") }), []string{"1", "1", "1"})
	equal(t, "the port of the bastion's floating IP", cloud.Read(jump.floatingIPs[0]).Text("port_id"), jump.port.ID())
	u.backendsAre(members[:3]...)

	t.Log("Another pod network's rules come before the servers that install it.")
	u.edit("cluster --unset spec.networking.cilium --set spec.networking.calico={}")
	u.updateInPlace()
	equal(t, "who may use Cilium's tunnel", u.admitted("nodes", "udp 8472"), nil)
	equal(t, "who may use BGP", u.admitted("nodes", "tcp 179"), []string{"masters", "nodes"})

	u.deleteClusterLeavesOnly(monitoring)
}

func TestAControlPlaneIsDisruptedOneServerAtATime(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster(privateCluster + " --unset spec.cloudConfig.openstack.metadata")
	named := append(slices.Clone(controlPlane), "bastions-1")

	// In the setting, GROUP stands for each group's name.
	roll := func(setting string) (before, after []member) {
		t.Helper()
		before = u.clusterMembers(named...)[:3]
		var inTurn []string
		for _, name := range controlPlane {
			group := strings.TrimSuffix(name, "-1")
			u.edit("ig %s --set %s", group, strings.ReplaceAll(setting, "GROUP", group))
			inTurn = append(inTurn, memberName(name)+" down", memberName(name)+" up")
		}
		held := u.updateIsHeld()
		// A new server group is created at once.
		writes := slices.DeleteFunc(held.writes(), func(r cloudtest.Request) bool {
			return r.Method == http.MethodPost && strings.HasSuffix(r.Path, "/os-server-groups")
		})
		equal(t, "the writes without approval", len(writes), 0)
		equal(t, "the outages for "+setting, outages(u.update("--allow-disruption").requests, before), inTurn)
		after = u.clusterMembers(named...)[:3]
		for i, m := range after {
			etcd := u.cloud.Named(cloudtest.Volume, strings.TrimSuffix(strings.TrimPrefix(named[i], "control-plane-"), "-1")+".etcd-main."+demo)
			equal(t, "the port of "+named[i], m.port.ID(), before[i].port.ID())
			equal(t, "the volume of "+named[i], etcd.ID(), before[i].server.Text("os-extended-volumes:volumes_attached.id"))
			equal(t, "the server of "+etcd.String(), etcd.Text("attachments.server_id"), m.server.ID())
		}
		u.backendsAre(before...)
		return before, after
	}

	before, after := roll("spec.machineType=medium")
	for i, m := range after {
		equal(t, "the flavor of "+named[i], m.server.Text("flavor.original_name"), "medium")
		equal(t, "the server of "+named[i], m.server.ID(), before[i].server.ID())
	}
	next := u.cloud.CreateImage("next")
	_, after = roll("spec.image=next")
	for i, m := range after {
		equal(t, "the image of "+named[i], m.server.Text("image.id"), next.ID())
	}
	_, after = roll(annotation + "serverGroupName=GROUP --set " + annotation + "serverGroupAffinity=anti-affinity")
	for i, m := range after {
		group := u.cloud.Named(cloudtest.ServerGroup, demo+"-"+strings.TrimSuffix(named[i], "-1"))
		equal(t, "the policy and members of "+group.String(), group.Text("policy")+" "+group.Text("members"), "anti-affinity "+m.server.ID())
	}

	t.Log("An edit of the Cluster that reaches all servers takes them in turns too.")
	for _, line := range []string{
		"edit cluster --set spec.cloudConfig.openstack.metadata.configDrive=true",
		"delete sshpublickey " + demo + " && create sshpublickey -i " + u.save("next.pub", []byte(sshKey(t))),
	} {
		before = u.clusterMembers(named...)[:3]
		for command := range strings.SplitSeq(line, "&&") {
			u.sh("%s", command).succeeds()
		}
		u.updateIsHeld()
		events := outages(u.update("--allow-disruption").requests, before)
		equal(t, "the number of outages", len(events), 6)
		for pair := range slices.Chunk(events, 2) {
			equal(t, "what follows "+pair[0], pair[len(pair)-1], strings.TrimSuffix(pair[0], "down")+"up")
		}
	}
	for _, m := range u.clusterMembers(named...) {
		equal(t, "the config drive of "+m.server.String(), m.server.Text("config_drive"), "True")
		equal(t, "the key of "+m.server.String(), m.server.Text("key_name"), u.only(cloudtest.KeyPair).ID())
	}
	u.deleteClusterLeavesOnly()
}

// TestWhatOpenStackCannotChangeInPlaceWaitsForConsent has the edits that kOps refuses, or takes and never applies.
func TestWhatOpenStackCannotChangeInPlaceWaitsForConsent(t *testing.T) {
	t.Parallel()
	const only = "control-plane-az1-1"
	balancerHas := func(path, want string) func(*user) {
		return func(u *user) {
			equal(u.t, "the load balancer's "+path, u.only(cloudtest.LoadBalancer).Text(path), want)
		}
	}
	for name, c := range map[string]struct {
		edit  string
		check func(*user)
	}{
		"provider": {"cluster --set spec.cloudConfig.openstack.loadbalancer.provider=ovn", balancerHas("provider", "ovn")},
		"no load balancer": {"cluster --unset spec.api --unset spec.cloudConfig.openstack.loadbalancer", func(u *user) {
			equal(u.t, "the load balancers", names(u.cloud.List(cloudtest.LoadBalancer)), nil)
			equal(u.t, "who may use the API", u.admitted("masters", "tcp 443"), []string{"0.0.0.0/0", "::/0", "masters", "nodes"})
		}},
		"internal": {"cluster --set spec.api.loadBalancer.type=Internal", func(u *user) {
			equal(u.t, "the port of the one floating IP", u.only(cloudtest.FloatingIP).Text("port_id"), u.portOf(only).ID())
		}},
		"zone": {"ig control-plane-az1 --set spec.zones=az2", func(u *user) {
			equal(u.t, "the zone", u.serverOf(only).Text("OS-EXT-AZ:availability_zone"), "az2")
		}},
		"subnet": {"ig control-plane-az1 --unset spec.subnets --set spec.subnets=az2", func(u *user) {
			equal(u.t, "the subnet", u.portOf(only).Text("fixed_ips.subnet_id"), u.cloud.Named(cloudtest.Subnet, "az2."+demo).ID())
			u.backendsAre(u.clusterMembers(only)...)
		}},
		"range": {"cluster --set spec.subnets[0].cidr=10.0.128.0/24", func(u *user) {
			equal(u.t, "the range", u.cloud.Named(cloudtest.Subnet, "az1."+demo).Text("cidr"), "10.0.128.0/24")
			u.backendsAre(u.clusterMembers(only)...)
		}},
		"zone hints": {"cluster --set spec.cloudConfig.openstack.network.availabilityZoneHints=az1", func(u *user) {
			equal(u.t, "the hints", u.only(cloudtest.Network).Text("availability_zone_hints"), "az1")
			u.backendsAre(u.clusterMembers(only)...)
		}},
		"boot volume": {"ig control-plane-az1 --set " + annotation + "osVolumeBoot=true --set " + annotation + "osVolumeSize=1", func(u *user) {
			equal(u.t, "the image", u.serverOf(only).Text("image"), "")
			equal(u.t, "the server of the boot volume", u.cloud.Named(cloudtest.Volume, memberName(only)).Text("attachments.server_id"), u.serverOf(only).ID())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newClusterUser(t)
			u.createCluster("--zones az1,az2 --api-loadbalancer-type public --os-octavia-provider amphora")
			etcd := u.only(cloudtest.Volume)
			u.edit("%s", c.edit)
			rules, address := u.admitted("masters", "tcp 443"), u.portOf(only).Text("fixed_ips")
			u.updateIsHeld()
			equal(t, "who may use the API meanwhile", u.admitted("masters", "tcp 443"), rules)
			equal(t, "the server's address meanwhile", u.portOf(only).Text("fixed_ips"), address)
			u.update("--allow-disruption")
			c.check(u)
			equal(t, "the server of "+etcd.String(), u.cloud.Read(etcd).Text("attachments.server_id"), u.clusterMembers(only)[0].server.ID())
			u.deleteClusterLeavesOnly()
		})
	}
}

func TestTheMembersOfEtcdKeepTheirAddresses(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("--control-plane-count 3 --api-loadbalancer-type public --os-octavia-provider amphora")
	named := []string{"control-plane-az1-1-1", "control-plane-az1-2-1", "control-plane-az1-3-1"}
	u.edit("cluster --set spec.subnets[1].name=next --set spec.subnets[1].type=Public --set spec.subnets[1].zone=az1")
	for _, name := range named {
		u.edit("ig %s --unset spec.subnets --set spec.subnets=next", strings.TrimSuffix(name, "-1"))
	}
	for _, line := range []string{"update cluster --yes --allow-disruption", "rolling-update cluster --yes --cloudonly"} {
		u.sh("%s", line).fails().says(named[0], "would get another address").writesNothing()
	}
	u.deleteClusterLeavesOnly()
}

func TestAnEtcdVolumeChangesItsTypeAndNeverShrinks(t *testing.T) {
	u := newClusterUser(t)
	fast := u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %q}", cloudtest.Unique("fast"))
	u.createCluster("")
	u.edit("cluster --set spec.etcdClusters[0].etcdMembers[0].volumeType=%s", fast.Name())
	u.updateInPlace()
	equal(t, "the type", u.only(cloudtest.Volume).Text("volume_type"), fast.Name())

	t.Log("One that was grown by hand stays so, even with consent, and the spec has to follow.")
	etcd := u.only(cloudtest.Volume)
	u.cloud.Call(http.MethodPost, etcd.URL+"/action", "{os-extend: {new_size: 2}}")
	u.cloud.Await(etcd, "size", "2")
	u.cloud.Await(etcd, "status", "in-use")
	u.sh("update cluster --yes --allow-disruption").fails().says("az1.etcd-main", "volumeSize").writesNothing()
	u.edit("cluster --set spec.etcdClusters[0].etcdMembers[0].volumeSize=2")
	u.update().writesNothing()

	u.sh("edit cluster --set spec.etcdClusters[0].etcdMembers[0].volumeSize=1").fails().says("cannot shrink")
	u.deleteClusterLeavesOnly()
}
