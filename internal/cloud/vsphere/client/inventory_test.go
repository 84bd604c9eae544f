package client_test

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// notifications is signalled at each change.
func notifications(s *client.Session) <-chan struct{} {
	changed := make(chan struct{}, 1)
	s.Notify(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	return changed
}

// polls is signalled when a long poll reaches the vCenter.
func polls(vc *vspheretest.VCenter) <-chan struct{} {
	began := make(chan struct{}, 100)
	vc.Fail("WaitForUpdatesEx", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if vspheretest.IsLongPoll(r) {
			began <- struct{}{}
		}
		next.ServeHTTP(w, r)
	})
	return began
}

func TestInventoryShowsEveryWriteThatCameBefore(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	vc.AddPortGroup("storage-net")
	web, s := vc.Clone("web", "public-net", "storage-net").Reference(), vc.Connect()
	vc.AddVMs("db")
	db, first := vc.VM("db").Reference(), must(s.Inventory(ctx))
	for i := range 10 {
		vc.Server.SetGuest(web, fmt.Sprint("name-", i), nil)
		if got := must(s.Inventory(ctx)).VMs[web].Guest; got.HostName != fmt.Sprint("name-", i) || len(got.Net) > 0 {
			t.Fatalf("write %d reads as %q with %d NICs", i, got.HostName, len(got.Net))
		}
	}
	vc.Reconfigure("web", types.VirtualMachineConfigSpec{ExtraConfig: object.OptionValueListFromMap(map[string]string{
		"guestinfo.userdata": "secret", "guestinfo.metadata": "plain",
	})})
	last := must(s.Inventory(ctx))
	if first.VMs[web].Guest.HostName != "web" || last.VMs[db] != first.VMs[db] {
		t.Error("an old snapshot has changed, or an unchanged VM was copied")
	}
	settings := object.OptionValueList(last.VMs[web].Config.ExtraConfig).StringMap()
	if settings["guestinfo.userdata"] != client.Digest("secret") || settings["guestinfo.metadata"] != "plain" {
		t.Errorf("its extraConfig is %v", settings)
	}
	nics := object.VirtualDeviceList(last.VMs[web].Config.Hardware.Device).SelectByType(&types.VirtualEthernetCard{})
	got := fmt.Sprintln(last.Path(web), last.Path(*last.VMs[web].ResourcePool), last.Path(last.DatacenterOf(web)), last.NetworkName(nics[0]), last.NetworkName(nics[1]))
	if want := "/DC0/vm/web /DC0/host/DC0_C0/Resources /DC0 public-net storage-net\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	vc.Destroy("web")
	if must(s.Inventory(ctx)).VMs[web] != nil {
		t.Error("a destroyed VM is still there")
	}
}

func TestCallsDoNotGrowWithTheNumberOfVMs(t *testing.T) {
	t.Parallel()
	// The cost of a change that is only heard of, and of a read when nothing has changed.
	cost := func(n int) map[string]int {
		vc := vspheretest.New(t)
		vc.AddVMs(names(n)...)
		vm, polling, s := vc.VM("vm-0").Reference(), polls(vc), vc.Connect()
		changed := notifications(s)
		<-changed
		<-polling
		vc.ResetCalls()

		vc.Server.SetGuest(vm, "renamed", nil)
		<-changed
		<-polling
		if inventory := must(s.Inventory(t.Context())); len(inventory.VMs) != n+1 || inventory.VMs[vm].Guest.HostName != "renamed" {
			t.Errorf("it has %d VMs, and the changed one reports %q", len(inventory.VMs), inventory.VMs[vm].Guest.HostName)
		}
		<-polling
		calls := vc.Calls()
		delete(calls, "CancelWaitForUpdates") // repeated if it overtakes the poll
		return calls
	}
	want := map[string]int{"WaitForUpdatesEx": 3}
	if few, many := cost(5), cost(500); !maps.Equal(few, want) || !maps.Equal(many, want) {
		t.Errorf("5 VMs cost %v and 500 cost %v, want %v", few, many, want)
	}
}

func TestInventoryIsAnErrorWhileVCenterIsAway(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	config := vc.Credentials()
	config.Attempts = 1
	s := must(client.Connect(ctx, config, client.Options{}))
	defer s.Close()
	for i, how := range []vspheretest.Failure{
		vspheretest.Status(http.StatusServiceUnavailable), vspheretest.LoseAnswer, vspheretest.Fault(&types.ManagedObjectNotFound{}),
	} {
		must(s.Inventory(ctx))
		restore := vc.Fail("", how)
		vc.AddVMs(fmt.Sprint("new-", i))
		if inventory, err := s.Inventory(ctx); inventory != nil || err == nil || engine.ClassOf(err) != engine.Transient {
			t.Errorf("failure %d: got %v of class %d", i, err, engine.ClassOf(err))
		}
		restore()
		if got := len(must(s.Inventory(ctx)).VMs); got != i+2 {
			t.Errorf("failure %d: afterwards there are %d VMs", i, got)
		}
	}
}

func TestRunningCloneIsFoundByALaterSession(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	release := vc.Hold("CloneVM_Task")
	folder, pool := must(vc.Finder.DefaultFolder(ctx)), must(vc.Finder.DefaultResourcePool(ctx))
	task := must(vc.VM("lab-template").Clone(ctx, folder, "web", types.VirtualMachineCloneSpec{
		Location: types.VirtualMachineRelocateSpec{Pool: new(pool.Reference())},
	})).Reference()

	s := vc.Connect()
	info := must(s.Inventory(ctx)).Tasks[task]
	if name, err := s.CloneTarget(ctx, info); !client.Running(info) || name != "web" {
		t.Fatalf("the task is %q, and makes %q: %v", info.State, name, err)
	}
	release()
	vc.Hold("CloneVM_Task")
	ofVM := must(vc.VM("web").Clone(ctx, folder, "copy", types.VirtualMachineCloneSpec{})).Reference()
	after := must(s.Inventory(ctx))
	if name, err := s.CloneTarget(ctx, after.Tasks[ofVM]); name != "copy" {
		t.Errorf("the clone of a VM makes %q: %v", name, err)
	}
	if made, _ := after.Tasks[task].Result.(types.ManagedObjectReference); client.Running(after.Tasks[task]) || after.Path(made) != "/DC0/vm/web" {
		t.Errorf("it ended as %+v", after.Tasks[task])
	}
}
