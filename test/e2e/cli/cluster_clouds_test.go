package cli

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// newClusterUserOn is newClusterUser on a sandbox that is configured otherwise than the lab.
func newClusterUserOn(t *testing.T, options ...cloudtest.Option) *user {
	t.Parallel()
	return userOf(t, cloudtest.NewSandbox(t, cloudtest.Member, options...), "").withStore(demo)
}

// createIsRefused checks that create cluster --yes fails with nothing written or stored. The flags override the usual ones.
func (u *user) createIsRefused(flags string, args ...any) *run {
	u.t.Helper()
	flags = fmt.Sprintf(flags, args...)
	if !strings.Contains(flags, "--zones") {
		flags += " --zones az1"
	}
	refused := u.sh("create cluster --yes --image lab-image --node-size small --control-plane-size medium --os-ext-net public %s", flags).fails().writesNothing()
	u.sh("get cluster %s", demo).fails()
	return refused
}

func TestAFlavorWithoutADiskBootsFromAVolume(t *testing.T) {
	u := newClusterUser(t)
	flavor := u.cloud.Admin.Create(cloudtest.Flavor, "{name: %q, vcpus: 1, ram: 64, disk: 0}", cloudtest.Unique("diskless"))
	fast := u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %q}", cloudtest.Unique("fast"))
	u.storeCluster("--node-count 1 --node-size %s --master-volume-size 2", flavor.Name())
	u.edit("ig nodes-az1 --set spec.rootVolumeType=%s", fast.Name())
	u.update().says("kubeadm asks for 2 and 1700")
	sizes := map[string]string{"control-plane-az1-1": "2", "nodes-az1-1": "30"}
	for member, size := range sizes {
		server, root := u.serverOf(member), u.cloud.Named(cloudtest.Volume, memberName(member))
		equal(t, "the status and image of "+member, server.Text("status")+server.Text("image"), "ACTIVE")
		equal(t, "the root volume of "+member, root.Text("size")+" "+root.Text("attachments.server_id"), size+" "+server.ID())
	}
	equal(t, "the volume's type", u.cloud.Named(cloudtest.Volume, memberName("nodes-az1-1")).Text("volume_type"), fast.Name())

	t.Log("A volume keeps its size if the spec gives none.")
	u.edit("ig control-plane-az1 --unset spec.rootVolumeSize")
	u.update().writesNothing()
	u.deleteClusterLeavesOnly()
}

func TestASmallNetworkHoldsWhatFitsAndRefusesTheRest(t *testing.T) {
	u := newClusterUser(t)
	u.createIsRefused("--network-cidr 10.1.0.0/28 --node-count 12").says("has 12 free addresses, and 13 servers")
	u.createCluster("--network-cidr 10.1.0.0/24 --node-count 14")
	equal(t, "the servers", len(u.cloud.List(cloudtest.Server)), 15)
	equal(t, "the server groups", len(u.cloud.List(cloudtest.ServerGroup)), 1)
	u.edit("ig nodes-az1 --set spec.minSize=260 --set spec.maxSize=260")
	u.sh("update cluster --yes").fails().writesNothing().says("free addresses, and 246 servers", "max_routes")
	u.deleteClusterLeavesOnly()
}

func TestAnExistingNetworkThatCannotHoldTheClusterIsRefused(t *testing.T) {
	u := newClusterUser(t)
	cloud := u.cloud
	network := func(settings string) string {
		return cloud.Create(cloudtest.Network, "{name: office, %s}", settings).ID()
	}
	subnet := func(network, settings string) string {
		return cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, %s}", network, settings).ID()
	}
	plain, insecure, down := network(""), network("port_security_enabled: false"), network("admin_state_up: false")
	unrouted := subnet(plain, "cidr: 10.8.0.0/24")
	internal := subnet(plain, "cidr: 10.8.4.0/24")
	router := cloud.Create(cloudtest.Router, "{name: internal}")
	cloud.Call(http.MethodPut, router.URL+"/add_router_interface", "{subnet_id: %q}", internal)
	given := "--topology private --network-id " + plain + " --subnets "
	for flags, want := range map[string]string{
		"--network-cidr 10.9.0.0/16 --network-id " + insecure:                                      "has port security off",
		"--network-cidr 10.9.0.0/16 --network-id " + down:                                          "is disabled",
		"--network-cidr 10.8.0.0/16 --network-id " + plain:                                         "which the network has already",
		"--network-cidr 10.9.0.0/16 --network-id " + cloud.Stock(cloudtest.Network, "public").ID(): "is another project's",
		"--network-id " + plain + " --subnets " + unrouted:                                         "is on no router, so its servers cannot have floating IPs",
		"--networking cilium --network-id " + plain + " --subnets " + internal:                     "openstack router set --external-gateway public " + router.ID(),
		given + internal: "--networking cilium",
		given + subnet(insecure, "cidr: 10.7.0.0/24"):                                                                   "is on the network " + insecure,
		given + subnet(plain, "cidr: 10.8.1.0/24, gateway_ip: null"):                                                    "has no gateway",
		given + subnet(plain, "cidr: 100.96.0.0/24"):                                                                    "spec.podCIDR: 100.96.0.0/11 overlaps the subnet",
		given + subnet(plain, "cidr: 10.8.2.0/29") + " --node-count 6":                                                  "free addresses",
		given + unrouted + " --network-cidr 10.9.0.0/16 --api-loadbalancer-type internal":                               "lets the load balancer in from 10.9.0.0/16",
		given + subnet(plain, "cidr: 10.8.3.0/24, enable_dhcp: false") + " --unset spec.cloudConfig.openstack.metadata": "has no DHCP",
	} {
		u.createIsRefused("%s", flags).says(want)
	}
}

func TestWhatTheCloudLacksIsFoundBeforeAnyWrite(t *testing.T) {
	u := newClusterUser(t)
	for flags, want := range map[string]string{
		"--topology private --os-ext-net=":                                  "the new network has no router",
		"--zones az1,az9 --node-count 1":                                    `nodes-az9: spec.subnets: there is no zone "az9"`,
		"--set spec.cloudConfig.openstack.router.availabilityZoneHints=az9": `Neutron has no zone "az9"`,
		"--api-loadbalancer-type public --os-octavia-provider f5":           `Octavia has no provider "f5"`,
	} {
		u.createIsRefused("%s", flags).says(want)
	}
	u.storeCluster("")
	u.sh("update cluster").succeeds().says("default resolvers", "--os-dns-servers")
}

func TestAnAPIWithoutAnOutsideAddressIsPointedOut(t *testing.T) {
	u := newClusterUser(t)
	u.storeCluster("--associate-public-ip=false")
	u.sh("update cluster").succeeds().says("no address outside", "--internal")
}

func TestARangeThatOverlapsTheExternalNetworkIsRefused(t *testing.T) {
	u := newClusterUserOn(t)
	name := cloudtest.Unique("provider")
	external := u.cloud.Admin.Create(cloudtest.Network, `{name: %q, "router:external": true, shared: true}`, name)
	u.cloud.Admin.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.0.3.0/24}", external.ID())
	u.createIsRefused("--os-ext-net %s", name).says("overlaps 10.0.3.0/24 of the external network", "--network-cidr")
}

func TestAPlanRefusesAZoneThatDoesNotExist(t *testing.T) {
	u := newUser(t)
	for _, object := range []string{
		"Volume/data: {resource: {size: 1, availabilityZone: az9}}",
		"InstanceGroup/web: {minSize: 1, machineType: small, image: lab-image, subnetRefs: [shop], zones: [az9]}",
	} {
		u.declare("%s", shopNetwork+object)
		u.plumb("plan").fails().says(`there is no zone "az9"`)
		u.plumb("apply", "--yes").fails().writesNothing()
	}
}

func TestQuotasAreCheckedBeforeAnyWrite(t *testing.T) {
	u := newClusterUserOn(t)
	setQuota := u.cloud.Sandbox.SetQuota
	for name, limit := range map[string]int{
		"instances": 2, "cores": 3, "ram": 6000, "server_groups": 1, "server_group_members": 1, "volumes": 0, "gigabytes": 19,
		"network": 0, "subnet": 0, "port": 3, "router": 0, "floatingip": 0, "security_group": 1, "security_group_rule": 10,
	} {
		setQuota(name, limit)
		u.createIsRefused("--node-count 2").says("quota is too low for " + name + " (")
		setQuota(name, -1)
	}

	t.Log("A cluster that just fits is built, and its rolling update is refused until it needs no surge.")
	setQuota("instances", 3)
	u.storeCluster("--node-count 2")
	u.update().says("a rolling update adds 1", "instances")
	const roll = "rolling-update cluster --yes --force --cloudonly --instance-group nodes-az1 --node-interval 0s"
	u.sh(roll).fails().writesNothing().says("instances (1 more needed, 3 of 3 in use)", "maxSurge")
	setQuota("instances", -1)
	setQuota("server_group_members", 2)
	u.sh(roll).fails().writesNothing().says("server_group_members (3 needed, 2 allowed")

	t.Log("Without a server group, the servers stay and the surge fits.")
	u.edit("ig nodes-az1 --set %sserverGroupAffinity=none", annotation)
	u.sh(roll).succeeds()
	u.update()
	equal(t, "the server groups", len(u.cloud.List(cloudtest.ServerGroup)), 1)
	equal(t, "the servers", len(u.cloud.List(cloudtest.Server)), 3)
}

func TestTheAPIFollowsTheCloudsDefaultProvider(t *testing.T) {
	t.Parallel()
	const network, office = "10.0.0.0/16", "192.0.2.0/24"
	check := func(u *user, monitor string, idle float64, listener, rules []string) {
		u.createCluster("--api-loadbalancer-type public --admin-access %s", office)
		equal(u.t, "the listener's ranges", u.only(cloudtest.Listener).Texts("allowed_cidrs"), listener)
		equal(u.t, "who may use the API", u.admitted("masters", "tcp 443"), append(rules, "masters", "nodes"))
		equal(u.t, "the monitor", u.only(cloudtest.Monitor).Text("type")+u.only(cloudtest.Monitor).Text("url_path"), monitor)
		equal(u.t, "the idle limit", u.only(cloudtest.Listener).Text("timeout_client_data"), fmt.Sprint(idle))
		u.deleteClusterLeavesOnly()
	}
	t.Run("amphora", func(t *testing.T) {
		check(newClusterUser(t), "HTTPS/readyz", 14400000, []string{office}, []string{network})
	})
	t.Run("ovn", func(t *testing.T) {
		check(newClusterUserOn(t, func(o *sandbox.Options) { o.DefaultProvider = "ovn" }), "TCP", 50000, nil, []string{network, office})
	})
}

func TestAServerIsReplacedOnACloudWithSoftDelete(t *testing.T) {
	u := newClusterUserOn(t, func(o *sandbox.Options) { o.SoftDelete = true })
	const control = "control-plane-az1-1"
	u.createCluster("")
	before := u.serverOf(control)
	u.sh("delete instance %s --yes --cloudonly", control).succeeds()
	after := u.clusterMembers(control)[0].server
	equal(t, "whether the old server exists", u.cloud.Exists(before), false)
	equal(t, "the server of etcd's volume", u.only(cloudtest.Volume).Text("attachments.server_id"), after.ID())

	t.Log("A server that someone else has deleted can still be restored, so Plumb leaves the choice to them.")
	u.cloud.Call(http.MethodDelete, after.URL, "")
	u.cloud.Await(after, "status", "SOFT_DELETED")
	u.sh("update cluster --yes").fails().writesNothing().says("openstack server delete --force " + after.ID())
}

func TestServersWaitForTheirRouterInterface(t *testing.T) {
	t.Parallel()
	refuse := func(u *user, work func() *run) {
		u.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodPut, "/add_router_interface"), http.StatusForbidden, 0))
		work().fails().says("it depends on RouterInterface/")
		equal(u.t, "the servers", names(u.cloud.List(cloudtest.Server)), nil)
		u.cloud.Proxy.Intercept(nil)
		work().succeeds()
		equal(u.t, "the status", u.only(cloudtest.Server).Text("status"), "ACTIVE")
	}
	t.Run("cluster", func(t *testing.T) {
		u := newClusterUser(t)
		u.storeCluster("")
		refuse(u, func() *run { return u.sh("update cluster --yes") })
	})
	t.Run("objects", func(t *testing.T) {
		u := newUser(t)
		u.declare(`
Network/shop: {resource: {}}
Router/shop: {resource: {}}
Subnet/shop: {resource: {networkRef: shop, ipVersion: 4, cidr: 192.168.10.0/24, routerRef: shop}}
Flavor/small: {managementPolicy: unmanaged, import: {filter: {name: small}}}
Image/base: {managementPolicy: unmanaged, import: {filter: {name: lab-image}}}
Port/web: {resource: {networkRef: shop}}
Server/web: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}]}}`)
		refuse(u, func() *run { return u.plumb("apply", "--yes") })
	})
}

func TestARetiredImageHoldsUpOnlyNewServers(t *testing.T) {
	u := newClusterUser(t)
	const control, node = "control-plane-az1-1", "nodes-az1-1"
	const roll = "rolling-update cluster --yes --cloudonly --node-interval 0s --control-plane-interval 0s"
	first := u.cloud.CreateImage("base")
	u.createCluster("--image base --node-count 1 --node-volume-size 1")
	u.cloud.Delete(first)

	u.edit("cluster --set spec.sshAccess=192.0.2.0/24")
	u.updateInPlace().says(`"base" no longer names one image`)
	equal(t, "who may use SSH", u.admitted("nodes", "tcp 22"), []string{"192.0.2.0/24"})
	u.sh(roll + " --force").fails().writesNothing().says("no server can be replaced")
	u.edit("ig nodes-az1 --set spec.minSize=2 --set spec.maxSize=2")
	u.sh("update cluster --yes").fails().writesNothing().says(`no Image with the name or id "base"`)
	u.edit("ig nodes-az1 --set spec.minSize=1 --set spec.maxSize=1 --set spec.rollingUpdate.maxSurge=0")

	t.Log("A new build under the same name outdates nothing, and each server that is replaced gets it.")
	second := u.cloud.CreateImage("base")
	u.update("--allow-disruption").writesNothing().says("now names another build")
	u.sh(roll).succeeds().writesNothing()
	u.edit("ig control-plane-az1 --set spec.kubelet.maxPods=50")
	u.update("--allow-disruption")
	equal(t, "the control plane's image", u.serverOf(control).Text("image.id"), second.ID())
	u.sh("delete instance %s --yes --cloudonly --surge=false", node).succeeds()
	equal(t, "the node's image", u.cloud.Named(cloudtest.Volume, memberName(node)).Text("volume_image_metadata.image_id"), second.ID())
	u.deleteClusterLeavesOnly()
}
