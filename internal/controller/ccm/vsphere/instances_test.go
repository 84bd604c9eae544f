package vsphere

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	vim "github.com/vmware/govmomi/vim25/types"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/host"
)

const (
	uuid1, uuid1Reversed = "42010203-0405-0607-0809-0a0b0c0d0e0f", "03020142-0504-0706-0809-0A0B0C0D0E0F"
	uuid2                = "42ffffff-0405-0607-0809-0a0b0c0d0e0f"
)

// rig has the test in the place of the vCenters a and b.
type rig struct{ *instances }

func newRig(t *testing.T, all ...*v1.Node) rig {
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	for _, node := range all {
		if err := store.Add(node); err != nil {
			t.Fatal(err)
		}
	}
	r := rig{newInstances(controller.Env{Settings: host.Settings{Log: slog.New(slog.DiscardHandler)}}, listers.NewNodeLister(store), false)}
	r.configure(&cloudconfig.VSphereConf{VCenters: []cloudconfig.VSphereEntry{entry("a"), entry("b")}})
	return r
}

func withoutWaiting(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func entry(server string) cloudconfig.VSphereEntry {
	return cloudconfig.VSphereEntry{VCenter: cloudconfig.VCenter{Server: server}}
}

func snapshotOf(server string, vms ...*mo.VirtualMachine) *snapshot {
	v := &snapshot{id: idOf(entry(server)), address: entry(server).Address(), began: time.Now()}
	inventory := &client.Inventory{VMs: map[vim.ManagedObjectReference]*mo.VirtualMachine{}}
	inventory.Entities = map[vim.ManagedObjectReference]client.Entity{{Type: "Datacenter", Value: "1"}: {Name: "dc"}}
	for _, vm := range vms {
		inventory.VMs[vm.Self] = vm
	}
	v.index(inventory)
	return v
}

func (r rig) has(server string, vms ...*mo.VirtualMachine) { r.publish(snapshotOf(server, vms...)) }

func (r rig) fails(server string) {
	r.publish(&snapshot{id: idOf(entry(server)), err: errors.New("503")})
}

// looksTwice finds nothing but these in a, and nothing in b.
func (r rig) looksTwice(vms ...*mo.VirtualMachine) {
	for range 2 {
		r.has("a", vms...)
		r.has("b")
	}
}

func vm(name, uuid, hostName string, ips ...string) *mo.VirtualMachine {
	vm := &mo.VirtualMachine{
		Config:  &vim.VirtualMachineConfigInfo{Uuid: uuid},
		Guest:   &vim.GuestInfo{HostName: hostName, Net: []vim.GuestNicInfo{{IpAddress: ips}}},
		Runtime: vim.VirtualMachineRuntimeInfo{PowerState: vim.VirtualMachinePowerStatePoweredOn},
	}
	vm.Name, vm.Self = name, vim.ManagedObjectReference{Type: "VirtualMachine", Value: name}
	return vm
}

func node(name, providerID, systemUUID string) *v1.Node {
	return &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}, Spec: v1.NodeSpec{ProviderID: providerID},
		Status: v1.NodeStatus{NodeInfo: v1.NodeSystemInfo{SystemUUID: systemUUID}},
	}
}

func TestANodeGoesOnlyWhenItsVMIsKnownToBeGone(t *testing.T) {
	known, running := node("n", providerPrefix+uuid1, ""), node("n", "", "")
	running.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionFalse, LastHeartbeatTime: metav1.Now()}}
	its := vm("n", uuid1, "n")
	leaves := func(r rig) { r.looksTwice(its); r.looksTwice() }
	for name, row := range map[string]struct {
		node   *v1.Node
		happen func(rig)
		want   string
	}{
		"never seen":            {known, func(r rig) { r.looksTwice() }, "gone"},
		"only a namesake":       {known, func(r rig) { r.looksTwice(vm("n", uuid2, "n")) }, "gone"},
		"in the other":          {known, func(r rig) { r.fails("a"); r.has("b", its) }, "exists"},
		"one is unread":         {known, func(r rig) { r.has("a"); r.has("a") }, "have not been listed"},
		"one fails":             {known, func(r rig) { r.looksTwice(); r.fails("b") }, "503"},
		"one look":              {known, func(r rig) { r.has("a"); r.has("b"); r.has("b") }, "second read"},
		"out of sight":          {known, leaves, "has not confirmed"},
		"inaccessible":          {known, func(r rig) { r.looksTwice(&mo.VirtualMachine{ManagedEntity: its.ManagedEntity}) }, "UUID cannot be read"},
		"inaccessible, by FQDN": {node("n.corp.example", providerPrefix+uuid1, ""), func(r rig) { r.looksTwice(&mo.VirtualMachine{ManagedEntity: its.ManagedEntity}) }, "UUID cannot be read"},
		"SKIP_NODE_DELETION":    {known, func(r rig) { r.latest.neverDelete = true; r.looksTwice() }, "SKIP_NODE_DELETION"},
		"another cloud's":       {node("n", "openstack:///"+uuid1, ""), func(r rig) { r.looksTwice() }, "left alone"},
		"no id, but heartbeats": {running, func(r rig) { r.looksTwice() }, "kubelet is running"},
		"a misspelt datacenter": {known, func(r rig) {
			r.looksTwice()
			v := snapshotOf("a", its)
			v.Datacenters = []string{"/dc", "cd"}
			v.index(v.inventory)
			r.publish(v)
		}, `no datacenter "cd"`},
		"denied by reference": {known, func(r rig) {
			leaves(r)
			v := snapshotOf("a")
			v.notFound = map[string]bool{its.Self.Value: true}
			r.publish(v)
		}, "gone"},
	} {
		r := newRig(t, row.node)
		row.happen(r)
		exists, err := r.InstanceExists(withoutWaiting(t), row.node)
		got := map[bool]string{true: "exists", false: "gone"}[exists]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, row.want) || (err == nil) != (row.want == "gone" || row.want == "exists") {
			t.Errorf("%s: got %q, want %q", name, got, row.want)
		}
	}
}

func TestNoNodeGoesWhenMostVMsAreMissing(t *testing.T) {
	for count, vetoed := range map[int]bool{4: false, 5: true} {
		var all []*v1.Node
		for i := range count {
			all = append(all, node(fmt.Sprint("n", i), fmt.Sprint(providerPrefix, i, uuid1[1:]), ""))
		}
		r := newRig(t, all...)
		r.looksTwice()
		if _, err := r.InstanceExists(withoutWaiting(t), all[0]); (err != nil) != vetoed {
			t.Errorf("with %d missing: %v", count, err)
		}
	}
}

func TestANodesVMIsFoundByUUIDThenHostNameThenAddress(t *testing.T) {
	off := vm("replica", uuid1, "n")
	off.Runtime.PowerState = vim.VirtualMachinePowerStatePoweredOff
	right, namesake := vm("right", uuid1, "n", "10.0.0.5"), vm("namesake", uuid2, "n")
	for name, row := range map[string]struct {
		node   *v1.Node
		happen func(rig)
		want   string
	}{
		"system UUID":            {node("n", "", uuid1), func(r rig) { r.looksTwice(right, namesake) }, "right"},
		"other byte order":       {node("n", "", uuid1Reversed), func(r rig) { r.looksTwice(right, namesake) }, "right"},
		"host name":              {node("n", "", ""), func(r rig) { r.fails("a"); r.has("b", right, off) }, "right"},
		"address":                {node("10.0.0.5", "", ""), func(r rig) { r.looksTwice(right, namesake) }, "right"},
		"two of one name":        {node("n", "", ""), func(r rig) { r.has("a", right); r.has("b", namesake) }, "2 VMs could be"},
		"a namesake, and outage": {node("n", "", uuid1), func(r rig) { r.fails("a"); r.has("b", namesake) }, "503"},
	} {
		r := newRig(t, row.node)
		row.happen(r)
		at, err := r.latest.snapshots.find(row.node, r.Record(row.node).FirstSeen)
		if err == nil && at.vm.Name != row.want || err != nil && !strings.Contains(err.Error(), row.want) {
			t.Errorf("%s: got %v and %v, want %s", name, at.vm, err, row.want)
		}
	}
}

func TestTheInstanceTypeHasTheProvidersWordForTheSystem(t *testing.T) {
	for id, want := range map[string]string{
		"ubuntu64Guest": "ubuntu", "centos7_64Guest": "centos7", "centos64Guest": "centos64", "other3xLinux64Guest": "linux",
		"otherGuest64": "other", "vmwarePhoton64Guest": "photon", "windows8Server64Guest": "win8server", "windows9_64Guest": "win10",
		"winNetStandard64Guest": "winnetstandard", "debian10_64Guest": "debian10", "rhel9_64Guest": "unknown", "": "unknown",
	} {
		got := instanceType(&vim.VirtualMachineConfigInfo{GuestId: id, Hardware: vim.VirtualHardware{NumCPU: 4, MemoryMB: 3584}})
		if got != "vsphere-vm.cpu-4.mem-3gb.os-"+want {
			t.Errorf("%q gives %s, want %s", id, got, want)
		}
	}
}
