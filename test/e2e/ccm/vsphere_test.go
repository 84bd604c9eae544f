package ccm

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// vcenterYAML is an entry under vcenter:, which logs in with more, or else with the vCenter's own user.
func vcenterYAML(name string, vc *vspheretest.VCenter, more string) string {
	login := vc.Credentials()
	if more == "" {
		more = fmt.Sprintf("user: %q, password: %q", login.User, login.Password)
	}
	return fmt.Sprintf("  %s: {server: %s, port: %d, thumbprint: %q, datacenters: [DC0], %s}\n", name, login.Server, login.Port, login.Thumbprint, more)
}

func guestNIC(device int32, network string, ips ...string) types.GuestNicInfo {
	return types.GuestNicInfo{DeviceConfigId: device, Network: network, IpAddress: ips, Connected: true}
}

func providerIDOf(vc *vspheretest.VCenter, vm string) string {
	return "vsphere://" + vc.Properties(vm).Config.Uuid
}

func tagAs(t *testing.T, vc *vspheretest.VCenter, path, category, name string) {
	t.Helper()
	manager := tags.NewManager(vc.REST())
	categoryID, err := manager.CreateCategory(t.Context(), &tags.Category{Name: category, Cardinality: "SINGLE"})
	must(t, err)
	id, err := manager.CreateTag(t.Context(), &tags.Tag{Name: name, CategoryID: categoryID})
	must(t, err)
	found, err := vc.Finder.ManagedObjectList(t.Context(), path)
	must(t, err)
	must(t, manager.AttachTag(t.Context(), id, found[0].Object))
}

func TestAVSphereNodeGetsItsIDLabelsAndAddressesAndFollowsItsVM(t *testing.T) {
	c, vc := ccmtest.OnVSphere(t), vspheretest.New(t)
	reports := func(public string) {
		vc.SetGuest("n1", "n1", []types.GuestNicInfo{
			guestNIC(-1, "", "172.17.0.1"), guestNIC(-1, "", "10.8.0.1"),
			guestNIC(4000, "cluster-net", "fe80::11", "192.168.20.11", "fd00::11"), guestNIC(4001, "public-net", public),
		})
	}
	vc.AddVMs("n1")
	reports("203.0.113.11")
	tagAs(t, vc, "/DC0", "k8s-region", "north")
	config := "labels: {region: k8s-region, zone: k8s-zone}\nvcenter:\n" + vcenterYAML("main", vc, "")
	c.WriteConfig(config + "nodes: {exclude-internal-network-subnet-cidr: 192.168.20.0/24}\n")
	c.Register("n1")
	controller := c.Start("--node-labels=team=edge")
	controller.AwaitLog("exclude-internal-network-subnet-cidr", "excludeInternalNetworkSubnetCidr")
	controller.AwaitLog("error syncing", "k8s-zone")

	tagAs(t, vc, "/DC0/host/DC0_C0", "k8s-zone", "north-a")
	node := c.Await("Node/n1", ccmtest.Initialized)
	equal(t, "the provider id", node.Text("spec.providerID"), providerIDOf(vc, "n1"))
	equal(t, "the labels", []string{node.Label(corev1.LabelTopologyRegion), node.Label(corev1.LabelTopologyZone), node.Label("team")},
		[]string{"north", "north-a", "edge"})
	says(t, "the instance type", node.Label(corev1.LabelInstanceTypeStable), "vsphere-vm.cpu-")
	nodeAddressesBecome(c, "n1", "Hostname n1", "InternalIP 192.168.20.11", "ExternalIP 192.168.20.11")

	c.WriteConfig(config + "nodes: {internalNetworkSubnetCidr: 192.168.20.0/24, externalVmNetworkName: Public-Net}\n")
	nodeAddressesBecome(c, "n1", "Hostname n1", "InternalIP 192.168.20.11", "ExternalIP 203.0.113.11")
	c.AwaitEvent("Node/n1", "AddressesChanged", "add ExternalIP 203.0.113.11 (external-vm-network-name=Public-Net)")
	controller.Stop()
	equal(t, "the sessions that are left", vc.Sessions()+vc.RESTSessions(), 0)

	// With this period, only a notification from vCenter can reveal a change.
	c.Start("--resync-period=1h").AwaitLog("A vCenter has been read")
	reports("203.0.113.12")
	nodeAddressesBecome(c, "n1", "Hostname n1", "InternalIP 192.168.20.11", "ExternalIP 203.0.113.12")

	vc.Wait(vc.VM("n1").PowerOff(t.Context()))
	nodeReadiness(c, "n1", "Unknown")
	c.Await("Node/n1", nodeShutDown(true))
	vc.Destroy("n1")
	c.Await("Node/n1", ccmtest.Gone)

	vc.AddVMs("n1")
	reports("203.0.113.13")
	c.Register("n1")
	nodeReadiness(c, "n1", "Unknown")
	equal(t, "the successor's provider id", c.Await("Node/n1", ccmtest.Initialized).Text("spec.providerID"), providerIDOf(vc, "n1"))
	vc.Wait(vc.VM("n1").PowerOff(t.Context()))
	c.Await("Node/n1", nodeShutDown(true))
	equal(t, "the writes to vCenter", len(vc.Writes()), 0)
}

func TestAVCenterThatIsDownCostsNoNodeAndHoldsUpNoOther(t *testing.T) {
	c, east, west := ccmtest.OnVSphere(t), vspheretest.New(t), vspheretest.New(t)
	const secret = "Secret/kube-system/vsphere-cloud-secret"
	login := east.Credentials()
	c.Create(secret, "stringData: {%[1]s.username: %[2]q, %[1]s.password: outdated}", login.Server, login.User)
	c.WriteConfig("vcenter:\n" + vcenterYAML("east", east, "secretNamespace: kube-system, secretName: vsphere-cloud-secret") + vcenterYAML("west", west, ""))
	east.AddVMs("e1")
	c.Create("Node/e1", "spec: {providerID: %q}", providerIDOf(east, "e1"))
	c.Create("Node/orphan", "spec: {providerID: 'vsphere://42000000-0000-0000-0000-000000000000'}")
	joins := func(name string) {
		t.Helper()
		west.AddVMs(name)
		c.Register(name)
		equal(t, "the provider id of "+name, c.Await("Node/"+name, ccmtest.Initialized).Text("spec.providerID"), providerIDOf(west, name))
	}

	controller := c.Start()
	c.AwaitEvent("", "LoginFailed", login.Address())
	controller.AwaitLog("node orphan", "the Node is kept", login.Address())
	joins("w1")

	restore := east.Fail("", vspheretest.Status(http.StatusServiceUnavailable))
	c.Patch(secret, "stringData: {%s.password: %q}", login.Server, login.Password)
	controller.AwaitLog("node e1", "the Node is kept", "503")
	restore()
	c.Await("Node/orphan", ccmtest.Gone)
	c.Eventually("e1 has addresses", func() bool { return len(c.Get("Node/e1").Addresses()) > 0 })

	restore = east.Fail("", vspheretest.Hang)
	joins("w2")
	restore()
	equal(t, "whether e1 is gone", ccmtest.Gone.Holds(c.Get("Node/e1")), false)
	equal(t, "the sessions", []int{east.Sessions(), west.Sessions()}, []int{1, 1})
	equal(t, "the Events that deleted e1", len(c.Events("Node/e1", "DeletingNode")), 0)
	equal(t, "whether the log has a password", strings.Contains(controller.Log(), "outdated"), false)
}

func TestADryRunShowsThatASwitchFromTheVSphereProviderChangesNoAddress(t *testing.T) {
	c, vc := ccmtest.OnVSphere(t), vspheretest.New(t)
	c.WriteConfig(vc.Conf())
	vc.AddVMs("old", "stuck")
	vc.SetGuest("old", "old", []types.GuestNicInfo{guestNIC(4000, "cluster-net", "192.168.20.11"), guestNIC(4001, "public-net", "203.0.113.11")})
	c.Create("Node/old", `
spec: {providerID: %q}
status: {addresses: [{type: Hostname, address: old}, {type: InternalIP, address: 192.168.20.11}, {type: ExternalIP, address: 192.168.20.11}]}`,
		providerIDOf(vc, "old"))
	output, code := c.Run("--dry-run", "--once")
	equal(t, "the plan", output, "No changes.\n")
	equal(t, "the exit code", code, 0)

	vc.SetGuest("stuck", "stuck", []types.GuestNicInfo{guestNIC(4000, "cluster-net", "192.168.20.100", "192.168.20.12")})
	c.Register("stuck")
	c.Annotate("Node/stuck", "alpha.kubernetes.io/provided-node-ip", "192.168.20.12")
	c.Create("Node/orphan", "spec: {providerID: 'vsphere://42000000-0000-0000-0000-000000000000'}")
	output, code = c.Run("--dry-run", "--once")
	says(t, "the plan", output, "Node/orphan: delete it, as its VM is gone", "Node/stuck: set the provider id "+providerIDOf(vc, "stuck"),
		"add InternalIP 192.168.20.12 (the kubelet's --node-ip)")
	equal(t, "the exit code", code, 2)
	equal(t, "whether it was initialised", ccmtest.Initialized.Holds(c.Get("Node/stuck")), false)
	equal(t, "the sessions that are left", vc.Sessions(), 0)

	vc.Fail("", vspheretest.Status(http.StatusServiceUnavailable))
	output, code = c.Run("--dry-run", "--once")
	equal(t, "whether an outage plans a deletion", strings.Contains(output, "delete it"), false)
	equal(t, "the exit code in an outage", code, 1)
}
