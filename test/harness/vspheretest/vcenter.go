// Package vspheretest gives a test a vCenter of its own, and the means to look into it, change it and break it.
package vspheretest

import (
	"net/url"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/view"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/sandbox/vcenter"
)

// VCenter is the sandbox's vCenter, in which tasks end and guests boot at once unless they are held.
type VCenter struct {
	*vcenter.Server
	// Admin is for checking and changing things by hand. Its calls are neither counted nor failed.
	Admin *vim25.Client
	// Finder looks in the one datacenter, as Admin.
	Finder *find.Finder

	t    testing.TB
	tap  *tap
	rest func() *rest.Client
}

// New starts a vCenter that lasts until the test ends.
func New(t testing.TB) *VCenter {
	t.Helper()
	return NewWith(t, vcenter.Options{})
}

// NewWith is New with a directory for the state, or with tasks that take time.
func NewWith(t testing.TB, options vcenter.Options) *VCenter {
	t.Helper()
	v := &VCenter{t: t, tap: &tap{calls: map[string]int{}}}
	options.Wrap = v.tap.wrap
	var err error
	v.Server, err = vcenter.Start(options)
	v.check(err)
	t.Cleanup(func() { v.check(v.Close()) })

	address, err := url.Parse(v.URL)
	v.check(err)
	wire := soap.NewClient(address, true)
	wire.UserAgent = adminAgent
	t.Cleanup(wire.CloseIdleConnections)
	v.Admin, err = vim25.NewClient(t.Context(), wire)
	v.check(err)
	admin := url.UserPassword(vcenter.AdminUser, v.Credentials().Password)
	v.check(session.NewManager(v.Admin).Login(t.Context(), admin))
	v.rest = sync.OnceValue(func() *rest.Client {
		c := rest.NewClient(v.Admin)
		v.check(c.Login(t.Context(), admin))
		return c
	})

	v.Finder = find.NewFinder(v.Admin)
	datacenter, err := v.Finder.DefaultDatacenter(t.Context())
	v.check(err)
	v.Finder.SetDatacenter(datacenter)
	return v
}

func (v *VCenter) check(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

// Connect opens a session of Plumb's, which is closed when the test ends.
func (v *VCenter) Connect() *client.Session {
	v.t.Helper()
	s, err := client.Connect(v.t.Context(), v.Credentials(), client.Options{})
	v.check(err)
	v.t.Cleanup(func() {
		v.tap.clearFaults()
		_ = s.Close() // the test may have closed the vCenter
	})
	return s
}

// REST returns the administrator's client of the REST API.
func (v *VCenter) REST() *rest.Client { return v.rest() }

// Wait fails the test unless a task has started and succeeds. It returns the task's result.
func (v *VCenter) Wait(task *object.Task, err error) types.AnyType {
	v.t.Helper()
	v.check(err)
	info, err := task.WaitForResult(v.t.Context())
	v.check(err)
	return info.Result
}

func (v *VCenter) vms(properties ...string) (vms []mo.VirtualMachine) {
	v.t.Helper()
	ctx, kind := v.t.Context(), []string{"VirtualMachine"}
	all, err := view.NewManager(v.Admin).CreateContainerView(ctx, v.Admin.ServiceContent.RootFolder, kind, true)
	v.check(err)
	v.check(all.Retrieve(ctx, kind, properties, &vms))
	v.check(all.Destroy(ctx))
	return vms
}

// VMNames returns the sorted names of the VMs that are not templates.
func (v *VCenter) VMNames() (names []string) {
	v.t.Helper()
	for _, vm := range v.vms("name", "config.template") {
		if !vm.Config.Template {
			names = append(names, vm.Name)
		}
	}
	slices.Sort(names)
	return names
}

// VM returns the VM or template of a name, which has to exist.
func (v *VCenter) VM(name string) *object.VirtualMachine {
	v.t.Helper()
	for _, vm := range v.vms("name") {
		if vm.Name == name {
			return object.NewVirtualMachine(v.Admin, vm.Self)
		}
	}
	v.t.Fatalf("there is no VM %s", name)
	return nil
}

// Properties returns all that vCenter says of a VM.
func (v *VCenter) Properties(name string) (properties mo.VirtualMachine) {
	v.t.Helper()
	vm := v.VM(name)
	v.check(vm.Properties(v.t.Context(), vm.Reference(), nil, &properties))
	return properties
}

// Reconfigure changes a VM by hand.
func (v *VCenter) Reconfigure(name string, spec types.VirtualMachineConfigSpec) {
	v.t.Helper()
	v.Wait(v.VM(name).Reconfigure(v.t.Context(), spec))
}

// Clone creates a running VM from the template by hand. Any networks take the place of the template's one.
func (v *VCenter) Clone(name string, networks ...string) *object.VirtualMachine {
	v.t.Helper()
	ctx, template := v.t.Context(), v.VM(vcenter.Template)
	folder, err := v.Finder.DefaultFolder(ctx)
	v.check(err)
	pool, err := v.Finder.ResourcePool(ctx, "DC0_C0/Resources")
	v.check(err)
	devices, err := template.Device(ctx)
	v.check(err)

	config := &types.VirtualMachineConfigSpec{}
	if len(networks) > 0 {
		config.DeviceChange, err = devices.SelectByType(&types.VirtualEthernetCard{}).ConfigSpec(types.VirtualDeviceConfigSpecOperationRemove)
		v.check(err)
	}
	for _, name := range networks {
		network, err := v.Finder.Network(ctx, name)
		v.check(err)
		backing, err := network.EthernetCardBackingInfo(ctx)
		v.check(err)
		nic, err := devices.CreateEthernetCard("vmxnet3", backing)
		v.check(err)
		config.DeviceChange = append(config.DeviceChange, &types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: nic})
	}
	spec := types.VirtualMachineCloneSpec{Location: types.VirtualMachineRelocateSpec{Pool: new(pool.Reference())}, Config: config, PowerOn: true}
	return object.NewVirtualMachine(v.Admin, v.Wait(template.Clone(ctx, folder, name, spec)).(types.ManagedObjectReference))
}

// Destroy powers a VM off, if need be, and deletes it by hand.
func (v *VCenter) Destroy(name string) {
	v.t.Helper()
	ctx, vm := v.t.Context(), v.VM(name)
	state, err := vm.PowerState(ctx)
	v.check(err)
	if state != types.VirtualMachinePowerStatePoweredOff {
		v.Wait(vm.PowerOff(ctx))
	}
	v.Wait(vm.Destroy(ctx))
}

// SetGuest has a VM's Tools report this until the VM is powered off. With no host name and no NICs, Tools stops.
func (v *VCenter) SetGuest(name, hostName string, nics []types.GuestNicInfo) {
	v.t.Helper()
	v.Server.SetGuest(v.VM(name).Reference(), hostName, nics)
}

// FileExists looks for a file such as "[LocalDS_0] web/web.vmdk".
func (v *VCenter) FileExists(name string) bool {
	v.t.Helper()
	file, ok := v.LocalFile(name)
	if !ok {
		v.t.Fatalf("%q is not on the datastore", name)
	}
	_, err := os.Stat(file)
	return err == nil
}

// AddPortGroup creates a distributed port group, on a switch of its own that all hosts have joined.
func (v *VCenter) AddPortGroup(name string) {
	v.t.Helper()
	ctx := v.t.Context()
	folder, err := v.Finder.Folder(ctx, "/DC0/network")
	v.check(err)
	hosts, err := v.Finder.HostSystemList(ctx, "DC0_C0/*")
	v.check(err)
	created := v.Wait(folder.CreateDVS(ctx, types.DVSCreateSpec{ConfigSpec: &types.VMwareDVSConfigSpec{DVSConfigSpec: types.DVSConfigSpec{Name: name + "-switch"}}}))
	dvs, members := object.NewDistributedVirtualSwitch(v.Admin, created.(types.ManagedObjectReference)), &types.DVSConfigSpec{}
	for _, host := range hosts {
		members.Host = append(members.Host, types.DistributedVirtualSwitchHostMemberConfigSpec{Operation: string(types.ConfigSpecOperationAdd), Host: host.Reference()})
	}
	v.Wait(dvs.Reconfigure(ctx, members))
	v.Wait(dvs.AddPortgroup(ctx, []types.DVPortgroupConfigSpec{{Name: name, Type: string(types.DistributedVirtualPortgroupPortgroupTypeEarlyBinding)}}))
}
