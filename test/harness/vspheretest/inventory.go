package vspheretest

import (
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"
)

// NameOf returns the name of anything in the inventory.
func (v *VCenter) NameOf(ref types.ManagedObjectReference) string {
	v.t.Helper()
	name, err := object.NewCommon(v.Admin, ref).ObjectName(v.t.Context())
	v.check(err)
	return name
}

// AddFolder creates a folder for VMs.
func (v *VCenter) AddFolder(name string) {
	v.t.Helper()
	top, err := v.Finder.DefaultFolder(v.t.Context())
	v.check(err)
	_, err = top.CreateFolder(v.t.Context(), name)
	v.check(err)
}

// AddDatastore creates a datastore on all hosts.
func (v *VCenter) AddDatastore(name string) {
	v.t.Helper()
	ctx, folder := v.t.Context(), v.t.TempDir()
	hosts, err := v.Cluster().Hosts(ctx)
	v.check(err)
	for _, host := range hosts {
		storage, err := host.ConfigManager().DatastoreSystem(ctx)
		v.check(err)
		_, err = storage.CreateLocalDatastore(ctx, name, folder)
		v.check(err)
	}
}

// AttachDisk adds a disk of 3 GiB by hand, and returns its file. With an id, it is a volume like the CSI driver's.
func (v *VCenter) AttachDisk(vm string, unit int32, file string, id *types.ID) string {
	v.t.Helper()
	first := object.VirtualDeviceList(v.Properties(vm).Config.Hardware.Device).SelectByType(&types.VirtualDisk{})[0]
	disk := &types.VirtualDisk{CapacityInBytes: 3 << 30, VDiskId: id}
	disk.Key, disk.ControllerKey, disk.UnitNumber = -1, first.GetVirtualDevice().ControllerKey, &unit
	disk.Backing = &types.VirtualDiskFlatVer2BackingInfo{DiskMode: "persistent", VirtualDeviceFileBackingInfo: types.VirtualDeviceFileBackingInfo{FileName: file}}
	v.check(v.VM(vm).AddDevice(v.t.Context(), disk))
	return file
}

// Cluster returns the one cluster.
func (v *VCenter) Cluster() *object.ClusterComputeResource {
	v.t.Helper()
	cluster, err := v.Finder.DefaultClusterComputeResource(v.t.Context())
	v.check(err)
	return cluster
}

// DRS returns the cluster's rules and groups.
func (v *VCenter) DRS() *types.ClusterConfigInfoEx {
	v.t.Helper()
	config, err := v.Cluster().Configuration(v.t.Context())
	v.check(err)
	return config
}

// AddHostAffinity creates an empty VM group, a host group, and the rule that ties them.
func (v *VCenter) AddHostAffinity(vms, hosts string) {
	v.t.Helper()
	add := types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationAdd}
	v.Wait(v.Cluster().Reconfigure(v.t.Context(), &types.ClusterConfigSpecEx{
		GroupSpec: []types.ClusterGroupSpec{
			{ArrayUpdateSpec: add, Info: &types.ClusterVmGroup{ClusterGroupInfo: types.ClusterGroupInfo{Name: vms}}},
			{ArrayUpdateSpec: add, Info: &types.ClusterHostGroup{ClusterGroupInfo: types.ClusterGroupInfo{Name: hosts}}},
		},
		RulesSpec: []types.ClusterRuleSpec{{ArrayUpdateSpec: add, Info: &types.ClusterVmHostRuleInfo{
			ClusterRuleInfo: types.ClusterRuleInfo{Name: vms, Enabled: new(true)}, VmGroupName: vms, AffineHostGroupName: hosts,
		}}},
	}, true))
}

// VMGroup returns the sorted names of a group's VMs.
func (v *VCenter) VMGroup(name string) (names []string) {
	v.t.Helper()
	for _, info := range v.DRS().Group {
		if group, ok := info.(*types.ClusterVmGroup); ok && group.Name == name {
			for _, vm := range group.Vm {
				names = append(names, v.NameOf(vm))
			}
		}
	}
	slices.Sort(names)
	return names
}
