package client

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

var vmProperties = []string{
	"name", "parent", "resourcePool", "datastore", "config", "snapshot", "recentTask",
	"guest.net", "guest.hostName", "guest.toolsRunningStatus",
	"runtime.powerState", "runtime.host", "runtime.connectionState",
}

// entityTypes take in their subtypes: clusters, vApps, datastore clusters, port groups and opaque networks.
var entityTypes = []string{"Folder", "Datacenter", "ComputeResource", "HostSystem", "ResourcePool", "Datastore", "Network"}

// userDataKeys have values that are large and secret.
var userDataKeys = []string{"guestinfo.userdata", "guestinfo.vendordata", "guestinfo.ignition.config.data"}

// Digest is what an Inventory holds in place of user data.
func Digest(value string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(value))) }

// IsDigested reports whether an Inventory holds the Digest of an extraConfig key's value.
func IsDigested(key string) bool { return slices.Contains(userDataKeys, strings.ToLower(key)) }

// filterOn selects what an Inventory holds from a view of the VMs and the entityTypes.
func filterOn(view types.ManagedObjectReference) types.PropertyFilterSpec {
	spec := types.PropertyFilterSpec{
		ObjectSet: []types.ObjectSpec{{
			Obj:  view,
			Skip: new(true),
			SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{
				Type: "ContainerView", Path: "view",
				SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{Type: "VirtualMachine", Path: "recentTask"}},
			}},
		}},
		PropSet: []types.PropertySpec{
			{Type: "VirtualMachine", PathSet: vmProperties},
			{Type: "Task", PathSet: []string{"info"}},
			{Type: "DistributedVirtualPortgroup", PathSet: []string{"key"}},
			{Type: "OpaqueNetwork", PathSet: []string{"summary"}},
		},
	}
	for _, kind := range entityTypes {
		spec.PropSet = append(spec.PropSet, types.PropertySpec{Type: kind, PathSet: []string{"name", "parent"}})
	}
	return spec
}

func newInventory() *Inventory {
	return &Inventory{
		VMs:      map[types.ManagedObjectReference]*mo.VirtualMachine{},
		Tasks:    map[types.ManagedObjectReference]types.TaskInfo{},
		Entities: map[types.ManagedObjectReference]Entity{},
	}
}

// after returns the inventory that an update leads to, and whether anything changed other than a task's progress.
func (inv *Inventory) after(set *types.UpdateSet) (next *Inventory, hasChanges bool) {
	next = &Inventory{VMs: maps.Clone(inv.VMs), Tasks: maps.Clone(inv.Tasks), Entities: maps.Clone(inv.Entities)}
	for _, filter := range set.FilterSet {
		for _, update := range filter.ObjectSet {
			ref := update.Obj
			if update.Kind != types.ObjectUpdateKindModify {
				delete(next.VMs, ref)
				delete(next.Tasks, ref)
				delete(next.Entities, ref)
			}
			switch {
			case update.Kind == types.ObjectUpdateKindLeave:
			case ref.Type == "VirtualMachine":
				next.VMs[ref] = changedVM(next.VMs[ref], update)
			case ref.Type == "Task":
				next.Tasks[ref] = changedTask(next.Tasks[ref], update)
			default:
				next.Entities[ref] = changedEntity(next.Entities[ref], update)
			}
			hasChanges = hasChanges || ref.Type != "Task" || next.Tasks[ref].State != inv.Tasks[ref].State
		}
	}
	return next, hasChanges
}

func changedVM(old *mo.VirtualMachine, update types.ObjectUpdate) *mo.VirtualMachine {
	vm := &mo.VirtualMachine{}
	if old != nil {
		*vm = *old
	}
	vm.Self = update.Obj
	if vm.Guest != nil {
		vm.Guest = new(*vm.Guest) // the one pointer that changes are written through
	}
	// The filter asks for whole properties. govmomi would panic at a name that it does not know.
	changes := slices.DeleteFunc(update.ChangeSet, func(c types.PropertyChange) bool { return !slices.Contains(vmProperties, c.Name) })
	mo.ApplyPropertyChange(vm, changes)
	if vm.Config != nil && (old == nil || vm.Config != old.Config) {
		for _, option := range vm.Config.ExtraConfig {
			option := option.GetOptionValue()
			if text, _ := option.Value.(string); text != "" && IsDigested(option.Key) {
				option.Value = Digest(text)
			}
		}
	}
	return vm
}

func changedTask(info types.TaskInfo, update types.ObjectUpdate) types.TaskInfo {
	for _, change := range update.ChangeSet {
		if changed, ok := change.Val.(types.TaskInfo); ok {
			info = changed
		}
	}
	return info
}

func changedEntity(entity Entity, update types.ObjectUpdate) Entity {
	for _, change := range update.ChangeSet {
		switch change.Name {
		case "name":
			entity.Name, _ = change.Val.(string)
		case "parent":
			entity.Parent, _ = change.Val.(types.ManagedObjectReference)
		case "key":
			entity.Key, _ = change.Val.(string)
		case "summary":
			summary, _ := change.Val.(types.OpaqueNetworkSummary)
			entity.Key = summary.OpaqueNetworkId
		}
	}
	return entity
}
