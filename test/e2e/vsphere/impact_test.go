package vsphere

import (
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
)

// impactsOf returns a change's impacts and the notes on its diffs, as a plan prints them.
func impactsOf(c *engine.Change) (lines []string) {
	for _, d := range c.Diffs {
		if d.Note != "" && d.Field != engine.MarkField {
			lines = append(lines, d.Note)
		}
	}
	for _, impact := range c.Impacts {
		lines = append(lines, impact.Description)
	}
	return lines
}

// diskFiles returns the files of a VM's disks, by unit number.
func (s *site) diskFiles(name string) (files []string) {
	disks := devicesOf[*types.VirtualDisk](s.Properties(name))
	slices.SortFunc(disks, func(a, b *types.VirtualDisk) int { return int(*a.UnitNumber - *b.UnitNumber) })
	for _, d := range disks {
		files = append(files, backing(d).FileName)
	}
	return files
}

func TestAReplacementNamesAllThatItTakes(t *testing.T) {
	s := newSite(t)
	const disks = "dataDisks: [{name: etcd, sizeGiB: 1}]"
	s.apply(s.declare(web, disks))
	own, peer := s.diskFiles(web), s.Clone("peer")
	volume := s.AttachDisk(web, 5, "[LocalDS_0] web/volume.vmdk", &types.ID{Id: "pv-1"})
	members := []types.ManagedObjectReference{s.VM(web).Reference(), peer.Reference()}
	add := types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}
	s.Wait(s.Cluster().Reconfigure(s.Context(), &types.ClusterConfigSpecEx{
		RulesSpec: []types.ClusterRuleSpec{{ArrayUpdateSpec: add, Info: &types.ClusterAffinityRuleSpec{ClusterRuleInfo: types.ClusterRuleInfo{Name: "together"}, Vm: members}}},
		GroupSpec: []types.ClusterGroupSpec{{ArrayUpdateSpec: add, Info: &types.ClusterVmGroup{ClusterGroupInfo: types.ClusterGroupInfo{Name: "licensed"}, Vm: members}}},
	}, true))
	address := s.Properties(web).Guest.Net[0].IpAddress[0]

	s.equal("impacts", impactsOf(s.apply(s.declare(web, disks, "data: other"))), []string{
		"powers off VM /DC0/vm/web",
		"deletes VM /DC0/vm/web, at " + address,
		"deletes disk " + own[0] + ", 10 GiB",
		"deletes disk " + own[1] + ", 1 GiB",
		"detaches first-class disk " + volume + ", 3 GiB, and keeps its file",
		`removes the VM from DRS group "licensed"`,
		`removes the VM from DRS rule "together"`,
	})
	s.equal("their disk, rules and groups", []any{s.FileExists(volume), len(s.DRS().Rule), len(s.DRS().Group)}, []any{true, 1, 1})
}

func TestASnapshotThatThePlanDidNotShowHoldsUpADelete(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	root := deleted(s.declare(web))
	root.Consent = engine.Reviewed([]*engine.Change{s.plan(root)}, engine.Approval{All: true})
	s.Wait(s.VM(web).CreateSnapshot(s.Context(), "backup", "", false, false))
	_, err := s.loop(root).Settle(s.deadline(), func(*engine.Plan) {})
	s.must(err)
	s.equal("power", s.power(web), on)
	s.contains(strings.Join(impactsOf(s.apply(deleted(s.declare(web)))), "\n"), `deletes snapshot "backup"`)
}

func TestARestartNamesWhatItRemoves(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, "dataDisks: [{name: etcd, sizeGiB: 1}], pciDevices: [{vGPUProfile: grid-a}, {vGPUProfile: grid-b}]",
		"network: {devices: [{networkName: cluster-net, dhcp4: true}, {networkName: public-net, dhcp4: true}]}"))
	second, data := s.Properties(web).Guest.Net[1], s.diskFiles(web)[1]
	s.equal("impacts", impactsOf(s.apply(s.declare(web, "numCPUs: 4, pciDevices: [{vGPUProfile: grid-b}]"))), []string{
		"shuts down VM /DC0/vm/web and starts it again",
		"detaches disk " + data + ", 1 GiB, and keeps its file",
		"removes NIC " + second.MacAddress + " on public-net, at " + second.IpAddress[0],
		"removes PCI device vGPU grid-a",
	})
	s.equal("networks, file, power", []any{networks(s.Properties(web)), s.FileExists(data), s.power(web)}, []any{[]string{"cluster-net"}, true, on})
}

func TestADiskThatAnotherVMUsesBlocksADelete(t *testing.T) {
	s := newSite(t)
	root := s.declare(web, "dataDisks: [{name: shared, sizeGiB: 1}]")
	s.apply(root)
	s.Clone("theirs")
	file := s.diskFiles(web)[1]
	shared := types.VirtualDisk{VirtualDevice: types.VirtualDevice{
		Key: -1, ControllerKey: devicesOf[*types.VirtualDisk](s.Properties("theirs"))[0].ControllerKey, UnitNumber: new(int32(1)),
		Backing: &types.VirtualDiskFlatVer2BackingInfo{DiskMode: "persistent", VirtualDeviceFileBackingInfo: types.VirtualDeviceFileBackingInfo{FileName: file}},
	}}
	s.Reconfigure("theirs", types.VirtualMachineConfigSpec{DeviceChange: []types.BaseVirtualDeviceConfigSpec{
		&types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: &shared},
	}})
	s.contains(s.failure(deleted(root)), "VM /DC0/vm/theirs uses its disk "+file)
	s.equal("file, power", []any{s.FileExists(file), s.power(web)}, []any{true, on})

	s.detachDisk("theirs", *shared.UnitNumber)
	s.apply(deleted(root))
}

func TestAVMOfTheSameNameInAnotherFolderIsNotAdopted(t *testing.T) {
	s := newSite(t)
	s.AddFolder("staging")
	theirs := s.Clone(web)
	root := s.declare(web, "folder: staging")
	root.Adopt = true
	shown := s.apply(root)
	s.equal("action, adopts", []any{shown.Action, shown.Adopts}, []any{engine.Create, false})
	s.contains(strings.Join(shown.Notes, "\n"), "/DC0/vm/web")

	t.Log("Without a folder, the match is in the one where the VM would be created.")
	s.apply(withIntent(engine.Released, root))
	root = s.declare(web)
	root.Adopt = true
	s.equal("the VM for the top folder", s.plan(root).Observed.ID, theirs.UUID(s.Context()))

	root = s.declare(web, "folder: staging, datacenter: elsewhere")
	root.Adopt = true
	s.equal("adopts in another datacenter", s.plan(root).Adopts, false)

	root = s.declare(web, "folder: staging")
	s.contains(s.failure(root), "/DC0/vm/staging/web", "--adopt")
	root.Adopt = true
	s.equal("the adopted VM", s.apply(root).Observed.Path, "/DC0/vm/staging/web")
	s.apply(deleted(root))
	s.equal("the VM that is left", s.VM(web).Reference(), theirs.Reference())
}

func TestAVMIsKeptIfAnUnmarkedOneHasItsSuccessorsPlace(t *testing.T) {
	s := newSite(t)
	s.AddFolder("staging")
	s.apply(s.declare(web, "folder: staging"))
	s.Clone(web)
	s.ResetCalls()
	s.contains(s.failure(s.declare(web, "folder: /DC0/vm, data: other")), "/DC0/vm/web")
	s.equal("writes", s.Writes(), map[string]int{})
}

func TestAnAdoptionThatWaitsForApprovalStillInheritsItsDisks(t *testing.T) {
	s := newSite(t)
	s.Clone(web)
	s.AttachDisk(web, 1, "[LocalDS_0] web/second.vmdk", nil)
	s.AttachDisk(web, 2, "[LocalDS_0] web/etcd.vmdk", nil)
	before, id := s.diskFiles(web), s.Properties(web).Config.Uuid
	root := s.declare(web, "providerID: 'vsphere://"+id+"', numCPUs: 4, additionalDisksGiB: [3], dataDisks: [{name: etcd, sizeGiB: 3}]")
	root.Wants[0].Locator, root.Consent = engine.Locate(engine.Pinned, id), engine.Harmless
	_, err := s.loop(root).Settle(s.deadline(), func(*engine.Plan) {})
	s.must(err)

	root.Consent = nil
	s.apply(root)
	s.equal("disks", s.diskFiles(web), before)
	s.apply(deleted(root))
	s.equal("a disk is left", slices.ContainsFunc(before, s.FileExists), false)
}
