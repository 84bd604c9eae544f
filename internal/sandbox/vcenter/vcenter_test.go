package vcenter_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/sandbox/dirlock"
	"plumb.dev/plumb/internal/sandbox/vcenter"
	"plumb.dev/plumb/test/harness/vspheretest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// routable lists what a guest reports, without the link-local addresses.
func routable(vm mo.VirtualMachine) (addresses []string) {
	for _, nic := range vm.Guest.Net {
		for _, ip := range nic.IpAddress {
			if !strings.HasPrefix(ip, "fe80:") {
				addresses = append(addresses, nic.Network+" "+ip)
			}
		}
	}
	return addresses
}

func TestGuestReportsLeasesOrWhatItsMetadataAsksFor(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	vc.AddPortGroup("storage-net")
	vm := vc.Clone("web", "cluster-net", "storage-net")
	leased := vc.Properties("web")
	if diff := cmp.Diff([]string{"cluster-net 192.168.20.100", "storage-net 172.16.0.100"}, routable(leased)); diff != "" || leased.Guest.HostName != "web" {
		t.Fatalf("host name %q, addresses:\n%s", leased.Guest.HostName, diff)
	}

	if err := vm.ShutdownGuest(ctx); err != nil {
		t.Fatal(err)
	}
	if off := vc.Properties("web"); off.Runtime.PowerState != "poweredOff" || len(off.Guest.Net) > 0 || off.Guest.ToolsRunningStatus != "guestToolsNotRunning" {
		t.Fatalf("after a shutdown it is %s and reports %+v", off.Runtime.PowerState, off.Guest)
	}

	metadata := fmt.Sprintf("{local-hostname: edge, network: {ethernets: {id0: {match: {macaddress: %q}, addresses: [10.1.2.3/24]}}}}", leased.Guest.Net[1].MacAddress)
	vc.Reconfigure("web", types.VirtualMachineConfigSpec{ExtraConfig: object.OptionValueListFromMap(map[string]string{
		"guestinfo.metadata": base64.StdEncoding.EncodeToString([]byte(metadata)), "guestinfo.metadata.encoding": "base64",
	})})
	vc.Wait(vm.PowerOn(ctx))
	static := vc.Properties("web")
	if diff := cmp.Diff([]string{"storage-net 10.1.2.3"}, routable(static)); diff != "" || static.Guest.HostName != "edge" {
		t.Errorf("host name %q, addresses:\n%s", static.Guest.HostName, diff)
	}
}

func TestCloneOfTheSameNameHasANewIdentity(t *testing.T) {
	t.Parallel()
	vc := vspheretest.New(t)
	vc.Clone("n1")
	first := vc.Properties("n1")
	vc.Destroy("n1")
	vc.Clone("n1")
	second := vc.Properties("n1")
	if first.Config.Uuid == second.Config.Uuid || first.Guest.Net[0].MacAddress == second.Guest.Net[0].MacAddress {
		t.Errorf("both have the UUID %s or the MAC address %s", first.Config.Uuid, first.Guest.Net[0].MacAddress)
	}
}

func TestReconfigureRefusesWhatVCenterDoes(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	vm := vc.Clone("web")
	for want, spec := range map[types.BaseMethodFault]types.VirtualMachineConfigSpec{
		&types.CpuHotPlugNotSupported{}:    {NumCPUs: 4},
		&types.MemoryHotPlugNotSupported{}: {MemoryMB: 4096},
		&types.ConcurrentAccess{}:          {ChangeVersion: "old", Annotation: "late"},
	} {
		if err := must(vm.Reconfigure(ctx, spec)).Wait(ctx); !fault.Is(err, want) {
			t.Errorf("got %v, want %T", err, want)
		}
	}
	vc.Wait(vm.PowerOff(ctx))
	vc.Reconfigure("web", types.VirtualMachineConfigSpec{CpuHotAddEnabled: new(true)})
	vc.Wait(vm.PowerOn(ctx))
	vc.Reconfigure("web", types.VirtualMachineConfigSpec{NumCPUs: 4})
	if has := vc.Properties("web").Config.Hardware; has.NumCPU != 4 || has.MemoryMB != 2048 {
		t.Errorf("it has %d CPUs and %d MiB", has.NumCPU, has.MemoryMB)
	}
}

func TestDestroyTakesAttachedDisksOnly(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	vm := vc.Clone("web")
	const attached, detached = "[LocalDS_0] volume.vmdk", "[LocalDS_0] web/detached.vmdk"
	for _, file := range []string{attached, detached} {
		devices := must(vm.Device(ctx))
		disk := devices.CreateDisk(must(devices.FindSCSIController("")), vc.Properties("web").Datastore[0], file)
		disk.CapacityInKB = 1024
		if err := vm.AddDevice(ctx, disk); err != nil || !vc.FileExists(file) {
			t.Fatalf("%s was not created: %v", file, err)
		}
	}
	disks := must(vm.Device(ctx)).SelectByType(&types.VirtualDisk{})
	if err := vm.RemoveDevice(ctx, true, disks[len(disks)-1]); err != nil {
		t.Fatal(err)
	}
	vc.Destroy("web")
	if vc.FileExists(attached) || vc.FileExists("[LocalDS_0] web/web.vmx") || !vc.FileExists(detached) {
		t.Errorf("the attached disk exists: %t; the detached one: %t", vc.FileExists(attached), vc.FileExists(detached))
	}
}

func TestStateSurvivesARestart(t *testing.T) {
	t.Parallel()
	options, ctx := vcenter.Options{Dir: t.TempDir()}, t.Context()
	first := vspheretest.NewWith(t, options)
	first.Clone("gone")
	web, db := first.Clone("web", "cluster-net", "public-net"), first.Clone("db")
	first.Destroy("gone")
	labels := tags.NewManager(first.REST())
	category := must(labels.CreateCategory(ctx, &tags.Category{Name: "role"}))
	tag := must(labels.CreateTag(ctx, &tags.Tag{Name: "front", CategoryID: category}))
	if err := labels.AttachTag(ctx, tag, web); err != nil {
		t.Fatal(err)
	}
	rule := &types.ClusterAntiAffinityRuleSpec{Vm: []types.ManagedObjectReference{web.Reference(), db.Reference()}}
	rule.Name = "apart"
	first.Wait(must(first.Finder.DefaultClusterComputeResource(ctx)).Reconfigure(ctx, &types.ClusterConfigSpecEx{
		RulesSpec: []types.ClusterRuleSpec{{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: "add"}, Info: rule}},
	}, true))
	before := first.Properties("web")
	if _, err := vcenter.Start(options); !errors.Is(err, dirlock.ErrLocked) {
		t.Errorf("a second vCenter in the directory: got %v, want ErrLocked", err)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	second := vspheretest.NewWith(t, options)
	after := second.Properties("web")
	if diff := cmp.Diff([]any{before.Self, before.Config, before.Guest, before.Runtime.Host}, []any{after.Self, after.Config, after.Guest, after.Runtime.Host}); diff != "" {
		t.Errorf("the VM changed:\n%s", diff)
	}
	if first.Credentials().Thumbprint != second.Credentials().Thumbprint || first.Admin.ServiceContent.About != second.Admin.ServiceContent.About {
		t.Error("the vCenter's identity changed")
	}
	if got := must(tags.NewManager(second.REST()).ListAttachedTags(ctx, web)); !slices.Equal(got, []string{tag}) {
		t.Errorf("its tags are %v", got)
	}
	if rules := must(must(second.Finder.DefaultClusterComputeResource(ctx)).Configuration(ctx)).Rule; len(rules) != 1 {
		t.Errorf("the cluster's rules are %v", rules)
	}

	second.Clone("new")
	second.Wait(second.VM("web").PowerOff(ctx))
	second.Reconfigure("web", types.VirtualMachineConfigSpec{NumCPUs: 4})
	second.Wait(second.VM("web").PowerOn(ctx))
	if diff := cmp.Diff(routable(before), routable(second.Properties("web"))); diff != "" {
		t.Errorf("its leases changed:\n%s", diff)
	}
	second.Destroy("db")
	if got := second.VMNames(); !slices.Equal(got, []string{"new", "web"}) {
		t.Errorf("the VMs are %v", got)
	}
}

func TestCloseFinishesRunningTasks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	slow := vspheretest.NewWith(t, vcenter.Options{Dir: dir, Transition: time.Hour})
	slow.AddVMs("web")
	must(slow.VM("web").PowerOff(t.Context()))
	if state := slow.Properties("web").Runtime.PowerState; state != "poweredOn" {
		t.Fatalf("it is %s before the task's time is up", state)
	}
	if err := slow.Close(); err != nil {
		t.Fatal(err)
	}
	if state := vspheretest.NewWith(t, vcenter.Options{Dir: dir}).Properties("web").Runtime.PowerState; state != "poweredOff" {
		t.Errorf("it is %s", state)
	}
}

func TestStateOfAnotherFormatIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "vcenter.json"), []byte(`{"format": 99}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := vcenter.Start(vcenter.Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), "format is 99") {
		t.Errorf("got %v", err)
	}
}
