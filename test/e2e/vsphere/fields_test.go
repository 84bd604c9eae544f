package vsphere

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vmware/govmomi/crypto"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/pbm"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere"
	"plumb.dev/plumb/internal/engine"
)

// edit changes one row of the field table, and says what vCenter must show afterwards.
type edit struct {
	row string
	// fields are laid over those of the edits before. prepare may return more of them.
	fields  string
	prepare func(*site) string
	got     func(*site, mo.VirtualMachine) any
	want    any
}

const web = "web"

var inPlace = []edit{
	{
		row: "name", prepare: func(s *site) string { s.Wait(s.VM(web).Rename(s.Context(), "renamed")); return "" },
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Name }, want: web,
	},
	{
		row: "folder", fields: "folder: team", prepare: addFolder,
		got: func(s *site, vm mo.VirtualMachine) any { return s.NameOf(*vm.Parent) }, want: "team",
	},
	{
		row: "resourcePool", fields: "resourcePool: '*/Resources/gold'", prepare: addPool,
		got: func(s *site, vm mo.VirtualMachine) any { return s.NameOf(*vm.ResourcePool) }, want: "gold",
	},
	{
		row: "resources.requests.cpu", fields: "resources: {requests: {cpu: 1500M}}",
		got: func(_ *site, vm mo.VirtualMachine) any { return *vm.Config.CpuAllocation.Reservation }, want: int64(1500),
	},
	{
		row: "resources.requests.memory", fields: "resources: {requests: {memory: 1Gi}}",
		got: func(_ *site, vm mo.VirtualMachine) any { return *vm.Config.MemoryAllocation.Reservation }, want: int64(1024),
	},
	{
		row: "resources.limits.cpu", fields: "resources: {limits: {cpu: 3G}}",
		got: func(_ *site, vm mo.VirtualMachine) any { return *vm.Config.CpuAllocation.Limit }, want: int64(3000),
	},
	{
		row: "resources.limits.memory", fields: "resources: {limits: {memory: 2Gi}}",
		got: func(_ *site, vm mo.VirtualMachine) any { return *vm.Config.MemoryAllocation.Limit }, want: int64(2048),
	},
	{
		row: "resources.shares.cpu", fields: "resources: {shares: {cpu: 1234}}",
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Config.CpuAllocation.Shares.Shares }, want: int32(1234),
	},
	{
		row: "resources.shares.memory", fields: "resources: {shares: {memory: 4321}}",
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Config.MemoryAllocation.Shares.Shares }, want: int32(4321),
	},
	{row: "diskGiB", fields: "diskGiB: 15", got: diskSizes, want: map[int32]int64{0: 15, 1: 3}},
	{row: "additionalDisksGiB", fields: "additionalDisksGiB: [4]", got: diskSizes, want: map[int32]int64{0: 15, 1: 4}},
	{row: "dataDisks", fields: "dataDisks: [{name: etcd, sizeGiB: 5, provisioningMode: Thin}]", got: diskSizes, want: map[int32]int64{0: 15, 1: 4, 2: 5}},
	{row: "dataDisks", fields: "dataDisks: [{name: etcd, sizeGiB: 6}, {name: logs, sizeGiB: 1}]", got: diskSizes, want: map[int32]int64{0: 15, 1: 4, 2: 6, 3: 1}},
	{row: "network.devices.networkName", fields: twoNICs("cluster-net", "/DC0/network/public-net", ""), got: nicNetworks, want: []string{"cluster-net", "public-net"}},
	{
		row: "network.devices.networkName", prepare: disconnectNIC,
		got: func(_ *site, vm mo.VirtualMachine) any {
			return devicesOf[*types.VirtualVmxnet3](vm)[0].Connectable.Connected
		}, want: true,
	},
	{
		row: "network", fields: twoNICs("cluster-net", "public-net", ""), prepare: func(s *site) string {
			s.Reconfigure(web, types.VirtualMachineConfigSpec{ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "guestinfo.metadata", Value: "e30="}}})
			return ""
		},
		got: func(_ *site, vm mo.VirtualMachine) any {
			text := decoded(vm, "guestinfo.metadata")
			return strings.Contains(text, devicesOf[*types.VirtualVmxnet3](vm)[1].MacAddress)
		}, want: true,
	},
	{row: "foreign.tags", fields: "foreign: {tags: Remove}", got: key("plumb.tags"), want: "yes"},
	{row: "tagIDs", prepare: func(s *site) string { return "tagIDs: ['" + s.newTag("ours") + "']" }, got: tagCount, want: 1},
	{row: "tagIDs", fields: "tagIDs: []", prepare: attachTheirTag, got: tagCount, want: 0},
	{row: "customVMXKeys", fields: "customVMXKeys: {sched.Swap: a, kept: b}", got: key("sched.Swap"), want: "a"},
	{row: "customVMXKeys", fields: "customVMXKeys: {guestinfo.vendordata: one}", got: key("guestinfo.vendordata"), want: "one"},
	{row: "customVMXKeys", fields: "customVMXKeys: {guestinfo.vendordata: two}", got: key("guestinfo.vendordata"), want: "two"},
	{row: "customVMXKeys", fields: "customVMXKeys: {guestinfo.vendordata: two, kept: c}", got: key("guestinfo.vendordata"), want: "two"},
	{row: "customVMXKeys", fields: "customVMXKeys: {kept: b}", got: key("sched.Swap"), want: ""},
	{
		row: "ftEncryptionMode", fields: "ftEncryptionMode: ftEncryptionRequired",
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Config.FtEncryptionMode }, want: "ftEncryptionRequired",
	},
	{
		row: "migrateEncryption", fields: "migrateEncryption: required",
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Config.MigrateEncryption }, want: "required",
	},
	{row: "powerOffMode", fields: "powerOffMode: trySoft, guestSoftPowerOffTimeoutSeconds: 90", got: key("plumb.poweroff"), want: "trySoft 1m30s"},
	{
		row: "antiAffinityGroup", fields: "antiAffinityGroup: front", prepare: func(s *site) string { s.apply(s.declare("peer", "antiAffinityGroup: front")); return "" },
		got: func(s *site, _ mo.VirtualMachine) any { return s.rules() }, want: map[string][]string{"plumb1:test:default:front": {"peer", web}},
	},
	joins("east", map[string][]string{"east": {web}}),
	joins("west", map[string][]string{"east": nil, "west": {web}}),
	{row: "hostAffinity", fields: "hostAffinity: null", got: func(s *site, _ mo.VirtualMachine) any { return s.VMGroup("west") }, want: []string{}},
	{row: "numCPUs", fields: "numCPUs: 4", prepare: allowHotAdd, got: cpus, want: int32(4)},
	{row: "memoryMiB", fields: "memoryMiB: 4096", got: memory, want: int32(4096)},
	policyEdit("storagePolicyName", "vSAN Default Storage Policy"),
	{
		row: "datastore", fields: "datastore: second", prepare: addDatastore,
		got: func(s *site, vm mo.VirtualMachine) any { return s.NameOf(vm.Datastore[0]) }, want: "second",
	},
}

func joins(group string, want map[string][]string) edit {
	return edit{
		row: "hostAffinity", fields: fmt.Sprintf("hostAffinity: {vmGroupName: %s, hostGroupName: %[1]s-hosts}", group), want: want,
		prepare: func(s *site) string { s.AddHostAffinity(group, group+"-hosts"); return "" },
		got: func(s *site, _ mo.VirtualMachine) any {
			got := map[string][]string{}
			for name := range want {
				got[name] = s.VMGroup(name)
			}
			return got
		},
	}
}

var disruptive = []edit{
	{row: "numCPUs", fields: "numCPUs: 4", got: cpus, want: int32(4)},
	{
		row: "numCoresPerSocket", fields: "numCoresPerSocket: 2",
		got: func(_ *site, vm mo.VirtualMachine) any { return *vm.Config.Hardware.NumCoresPerSocket }, want: int32(2),
	},
	{row: "memoryMiB", fields: "memoryMiB: 1024", got: memory, want: int32(1024)},
	{row: "hardwareVersion", fields: "hardwareVersion: vmx-19", got: func(_ *site, vm mo.VirtualMachine) any { return vm.Config.Version }, want: "vmx-19"},
	{row: "nestedHV", fields: "nestedHV: true", got: func(_ *site, vm mo.VirtualMachine) any { return *vm.Config.NestedHVEnabled }, want: true},
	{
		row: "network.devices.networkName", fields: "network: {devices: [{networkName: cluster-net, dhcp4: true, macAddr: '00:50:56:00:AB:01'}]}",
		got: func(_ *site, vm mo.VirtualMachine) any { return devicesOf[*types.VirtualVmxnet3](vm)[0].MacAddress }, want: "00:50:56:00:ab:01",
	},
	{row: "network.devices.networkName", fields: "network: {devices: [{networkName: public-net, dhcp4: true}]}", got: nicNetworks, want: []string{"public-net"}},
	{row: "pciDevices", fields: "pciDevices: [{vendorId: 4318, deviceId: 7864, customLabel: t4}, {vGPUProfile: grid_t4-4c}]", got: passthroughs, want: "4318 7864 t4, grid_t4-4c, true"},
	{row: "pciDevices", fields: "pciDevices: []", got: passthroughs, want: "false"},
	policyEdit("cryptoProfile", "VM Encryption Policy"),
	{
		row: "cryptoKeyID", fields: "cryptoKeyID: key-1", prepare: addKeyProvider,
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Config.KeyId.KeyId }, want: "key-1",
	},
}

var replacing = []edit{
	{row: "cloneMode", fields: "cloneMode: linkedClone", got: linked, want: true},
	{row: "snapshot", fields: "snapshot: base", got: linked, want: true},
	{
		row: "userData", fields: "data: '#cloud-config'",
		got: func(_ *site, vm mo.VirtualMachine) any { return decoded(vm, "guestinfo.userdata") }, want: "#cloud-config",
	},
	{
		row: "userData", fields: "data: '{}', format: ignition",
		got: func(_ *site, vm mo.VirtualMachine) any { return decoded(vm, "guestinfo.ignition.config.data") }, want: "{}",
	},
	{row: "template", fields: "template: two-disks, cloneMode: null, snapshot: null", got: diskSizes, want: map[int32]int64{0: 10, 1: 3}},
	{row: "network", fields: twoNICs("cluster-net", "public-net", "ipAddrs: [203.0.113.5/24]"), got: nicNetworks, want: []string{"cluster-net", "public-net"}},
	{
		row: "network", fields: twoNICs("cluster-net", "public-net", "ipAddrs: [203.0.113.5/24], mtu: 9000"),
		got: func(_ *site, vm mo.VirtualMachine) any {
			return strings.Contains(decoded(vm, "guestinfo.metadata"), "mtu: 9000")
		}, want: true,
	},
	{
		row: "naming", fields: `os: Windows, naming: {template: 'frontend-{{ trimSuffix "b" .machine.name }}-server-01'}`,
		got: func(_ *site, vm mo.VirtualMachine) any { return vm.Name }, want: "frontend-er-01",
	},
}

func TestEachFieldChangesAsTheTableSays(t *testing.T) {
	for effect, edits := range map[engine.Effect][]edit{engine.InPlace: inPlace, engine.Disruptive: disruptive, engine.Replacement: replacing} {
		t.Run(effect.String(), func(t *testing.T) {
			s := newSite(t)
			s.addTemplateWithTwoDisks()
			fields := []string{""}
			if effect == engine.InPlace {
				fields[0] = "template: two-disks"
			}
			s.apply(s.declare(web, fields...))
			for _, e := range edits {
				fields = append(fields, e.fields)
				if e.prepare != nil {
					fields = append(fields, e.prepare(s))
				}
				t.Run(e.row, func(t *testing.T) { s.in(t).checkEdit(e, effect, s.declare(web, fields...)) })
			}
		})
	}
}

func (s *site) checkEdit(e edit, effect engine.Effect, root engine.Root) {
	s.ResetCalls()
	shown := s.apply(root)
	if !slices.ContainsFunc(shown.Diffs, func(d engine.Diff) bool { return d.Field == e.row }) || shown.Effect() != effect {
		s.Errorf("the plan was %s: %s", shown.Effect(), describe([]*engine.Change{shown}))
	}
	writes, after := s.Writes(), s.plan(root)
	s.equal("interrupted", writes["PowerOffVM_Task"] > 0 || writes["ShutdownGuest"] > 0, effect != engine.InPlace)
	s.equal("recreated", after.Observed.ID != shown.Observed.ID, effect == engine.Replacement)
	s.equal("the next plan", describe([]*engine.Change{after}), "VSphereMachine/web: none, settled: \n")

	vm := s.Properties(after.Observed.Name)
	s.equal("in vCenter", e.got(s, vm), e.want)
	s.equal("power", vm.Runtime.PowerState, types.VirtualMachinePowerStatePoweredOn)
}

func TestEveryRowOfTheTableHasACase(t *testing.T) {
	covered := map[string]bool{"datacenter": true} // by the test below
	covered["dataDisks.provisioningMode"] = true   // by the test of what a plan reports
	for _, e := range slices.Concat(inPlace, disruptive, replacing) {
		covered[e.row] = true
	}
	for _, row := range vsphere.Drivers(nil)[0].FieldTable() {
		if !covered[row.Name] {
			t.Errorf("no case changes %s", row.Name)
		}
	}
}

func TestAnotherDatacenterReplacesAMachineOnlyIfItCanBeCreatedThere(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	_, err := object.NewRootFolder(s.Admin).CreateDatacenter(s.Context(), "empty")
	s.must(err)
	s.session = s.Connect() // the simulator tells no open view of the new folders

	s.staysAsItIs(s.declare(web, "datacenter: DC0"))
	moved := s.declare(web, "datacenter: empty")
	s.equal("effect", s.plan(moved).Effect(), engine.Replacement)
	s.contains(s.failure(moved), "it is kept", "resourcePool: the account sees no resource pool")
	s.equal("writes", s.Writes(), map[string]int{})
	s.contains(s.failure(s.declare("other")), "datacenter: there is more than one", "/DC0, /empty")
}

func TestAMachineWithEverythingIsCompleteBeforeItsOnlyStart(t *testing.T) {
	s := newSite(t)
	s.AddPortGroup("storage")
	tag := s.newTag("ours")
	addFolder(s)
	addPool(s)
	root := s.declare(web, `folder: team, resourcePool: gold, datastore: LocalDS_0, storagePolicyName: vSAN Default Storage Policy,
		numCPUs: 4, numCoresPerSocket: 2, memoryMiB: 8192, diskGiB: 20, dataDisks: [{name: etcd, sizeGiB: 5, provisioningMode: EagerlyZeroed}],
		hardwareVersion: vmx-19, nestedHV: true, pciDevices: [{vGPUProfile: grid_t4-4c}], customVMXKeys: {a: b}, tagIDs: ['`+tag+`'],
		network: {devices: [{networkName: cluster-net, ipAddrs: [192.168.20.11/24]}, {networkName: storage, skipIPAllocation: true}]}`)

	release := s.Hold("PowerOnVM_Task")
	c := s.run(root)
	s.awaitReason(c, web, "powering it on")
	vm := s.Properties(web)
	s.equal("disks", sizes(vm), map[int32]int64{0: 20, 1: 5})
	s.equal("the rest", fmt.Sprintln(cpus(s, vm), memory(s, vm), vm.Config.Version, *vm.Config.NestedHVEnabled, passthroughs(s, vm), extraConfig(vm)["a"], s.NameOf(*vm.Parent), s.NameOf(*vm.ResourcePool)),
		"4 8192 vmx-19 true grid_t4-4c, true b team gold\n")
	s.equal("zeroed", slices.ContainsFunc(devicesOf[*types.VirtualDisk](vm), func(d *types.VirtualDisk) bool { return *backing(d).EagerlyScrub }), true)
	s.contains(decoded(vm, "guestinfo.metadata"), "192.168.20.11/24", devicesOf[*types.VirtualVmxnet3](vm)[1].MacAddress)
	release()
	s.awaitSettled(c, web, engine.Wanted)
	c.stop()

	s.equal("tags", s.tagsOf(web), []string{tag})
	s.equal("starts and stops", []int{s.Writes()["PowerOnVM_Task"], s.Writes()["PowerOffVM_Task"]}, []int{1, 0})
	s.equal("addresses", s.plan(root).Observed.Detail, "192.168.20.11")
	s.staysAsItIs(root)
}

// policyEdit looks at the request, because the simulator does not keep a VM's policies.
func policyEdit(row, policy string) edit {
	var sent atomic.Int32
	return edit{
		row: row, fields: row + ": " + policy,
		prepare: func(s *site) string {
			policies, err := pbm.NewClient(s.Context(), s.Admin)
			s.must(err)
			id, err := policies.ProfileIDByName(s.Context(), policy)
			s.must(err)
			sent.Store(0)
			s.VCenter.Fail("ReconfigVM_Task", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				body, _ := io.ReadAll(r.Body)
				sent.Add(int32(bytes.Count(body, []byte(id))))
				r.Body = io.NopCloser(bytes.NewReader(body))
				next.ServeHTTP(w, r)
			})
			return ""
		},
		got: func(_ *site, vm mo.VirtualMachine) any { return int(sent.Load()) - len(sizes(vm)) }, want: 1,
	}
}

func twoNICs(first, second, more string) string {
	return fmt.Sprintf("network: {devices: [{networkName: %s, dhcp4: true}, {networkName: %s, dhcp4: true, %s}]}", first, second, more)
}

func cpus(_ *site, vm mo.VirtualMachine) any        { return vm.Config.Hardware.NumCPU }
func memory(_ *site, vm mo.VirtualMachine) any      { return vm.Config.Hardware.MemoryMB }
func diskSizes(_ *site, vm mo.VirtualMachine) any   { return sizes(vm) }
func nicNetworks(_ *site, vm mo.VirtualMachine) any { return networks(vm) }
func tagCount(s *site, vm mo.VirtualMachine) any    { return len(s.tagsOf(vm.Name)) }

func linked(_ *site, vm mo.VirtualMachine) any {
	return backing(devicesOf[*types.VirtualDisk](vm)[0]).Parent != nil
}

func key(name string) func(*site, mo.VirtualMachine) any {
	return func(_ *site, vm mo.VirtualMachine) any { return extraConfig(vm)[name] }
}

func passthroughs(_ *site, vm mo.VirtualMachine) any {
	var text strings.Builder
	for _, device := range devicesOf[*types.VirtualPCIPassthrough](vm) {
		switch b := device.Backing.(type) {
		case *types.VirtualPCIPassthroughDynamicBackingInfo:
			fmt.Fprintf(&text, "%d %d %s, ", b.AllowedDevice[0].VendorId, b.AllowedDevice[0].DeviceId, b.CustomLabel)
		case *types.VirtualPCIPassthroughVmiopBackingInfo:
			text.WriteString(b.Vgpu + ", ")
		}
	}
	return text.String() + fmt.Sprint(*vm.Config.MemoryReservationLockedToMax)
}

func (s *site) addTemplateWithTwoDisks() {
	vm := s.Clone("two-disks")
	s.attachDisk("two-disks", 1)
	s.Wait(vm.PowerOff(s.Context()))
	s.must(vm.MarkAsTemplate(s.Context()))
}

func addFolder(s *site) string {
	s.AddFolder("team")
	return ""
}

func addPool(s *site) string {
	top, err := s.Cluster().ResourcePool(s.Context())
	s.must(err)
	_, err = top.Create(s.Context(), "gold", types.DefaultResourceConfigSpec())
	s.must(err)
	s.session = s.Connect() // the simulator tells no open view of a new pool
	return ""
}

func addDatastore(s *site) string {
	s.AddDatastore("second")
	return ""
}

func addKeyProvider(s *site) string {
	manager := crypto.NewManagerKmip(s.Admin)
	s.must(manager.RegisterKmsCluster(s.Context(), "keys", types.KmipClusterInfoKmsManagementTypeUnknown))
	s.must(manager.MarkDefault(s.Context(), "keys"))
	return ""
}

func allowHotAdd(s *site) string {
	s.Reconfigure(web, types.VirtualMachineConfigSpec{CpuHotAddEnabled: new(true), MemoryHotAddEnabled: new(true)})
	return ""
}

func disconnectNIC(s *site) string {
	nic := devicesOf[*types.VirtualVmxnet3](s.Properties(web))[0]
	nic.Connectable.Connected = false
	s.must(s.VM(web).EditDevice(s.Context(), nic))
	return ""
}

func attachTheirTag(s *site) string {
	s.must(tags.NewManager(s.REST()).AttachTag(s.Context(), s.newTag("theirs"), s.VM(web)))
	return ""
}
