package client

import (
	"context"
	"path"
	"strings"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// Inventory is what a vCenter held at one moment. Nothing in it may be changed.
type Inventory struct {
	// VMs holds templates too, with the properties in vmProperties. A VM that has not changed keeps its pointer from
	// one Inventory to the next. Config is nil while a VM is being created or cannot be read, and user data in it is
	// replaced by its Digest.
	VMs map[types.ManagedObjectReference]*mo.VirtualMachine
	// Tasks are the VMs' recent tasks. A clone's belongs to its source.
	Tasks map[types.ManagedObjectReference]types.TaskInfo
	// Entities are the folders, datacenters, clusters, hosts, pools, datastores and networks, without the root folder.
	Entities map[types.ManagedObjectReference]Entity
}

// Entity is something in the inventory other than a VM.
type Entity struct {
	Name   string
	Parent types.ManagedObjectReference
	// Key is what a NIC calls a distributed port group or an opaque network.
	Key string
}

// Path returns the inventory path of an entity or a VM, such as /DC0/vm/web, or "" if there is none.
func (inv *Inventory) Path(ref types.ManagedObjectReference) string {
	entity, ok := inv.entity(ref)
	if !ok {
		return ""
	}
	return path.Join("/", inv.Path(entity.Parent), entity.Name)
}

// DatacenterOf returns the datacenter that holds an entity or a VM, or the zero reference.
func (inv *Inventory) DatacenterOf(ref types.ManagedObjectReference) types.ManagedObjectReference {
	for ref.Type != "Datacenter" {
		entity, ok := inv.entity(ref)
		if !ok {
			return types.ManagedObjectReference{}
		}
		ref = entity.Parent
	}
	return ref
}

func (inv *Inventory) entity(ref types.ManagedObjectReference) (Entity, bool) {
	vm, ok := inv.VMs[ref]
	if !ok {
		entity, ok := inv.Entities[ref]
		return entity, ok
	}
	entity := Entity{Name: vm.Name}
	if vm.Parent != nil {
		entity.Parent = *vm.Parent
	} else if vm.ResourcePool != nil { // a VM in a vApp has no folder
		entity.Parent = *vm.ResourcePool
	}
	return entity, true
}

// NetworkName returns the name of the network that a NIC is on, or "" if the account cannot see it.
func (inv *Inventory) NetworkName(nic types.BaseVirtualDevice) string {
	switch backing := nic.GetVirtualDevice().Backing.(type) {
	case *types.VirtualEthernetCardNetworkBackingInfo:
		return backing.DeviceName
	case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
		return inv.nameByKey("DistributedVirtualPortgroup", backing.Port.PortgroupKey)
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		return inv.nameByKey("OpaqueNetwork", backing.OpaqueNetworkId)
	}
	return ""
}

func (inv *Inventory) nameByKey(kind, key string) string {
	// A port group's key is nearly always its reference.
	if entity, ok := inv.Entities[types.ManagedObjectReference{Type: kind, Value: key}]; ok && entity.Key == key {
		return entity.Name
	}
	for ref, entity := range inv.Entities {
		if ref.Type == kind && entity.Key == key {
			return entity.Name
		}
	}
	return ""
}

// Running reports whether a task has yet to end.
func Running(info types.TaskInfo) bool {
	return info.State == types.TaskInfoStateQueued || info.State == types.TaskInfoStateRunning
}

// ExtraConfig returns a VM's keys that have a value. They are in lower case, since vSphere ignores their case.
func ExtraConfig(config *types.VirtualMachineConfigInfo) map[string]string {
	values := make(map[string]string, len(config.ExtraConfig))
	for _, option := range config.ExtraConfig {
		if value, _ := option.GetOptionValue().Value.(string); value != "" {
			values[strings.ToLower(option.GetOptionValue().Key)] = value
		}
	}
	return values
}

// Gone reports whether vCenter itself says that a VM does not exist. Leaving the inventory is no proof: so does a VM
// that the account may no longer see.
func (s *Session) Gone(ctx context.Context, vm types.ManagedObjectReference) (bool, error) {
	err := property.DefaultCollector(s.Vim).RetrieveOne(ctx, vm, []string{"name"}, &mo.VirtualMachine{})
	if err != nil && fault.Is(err, &types.ManagedObjectNotFound{}) {
		return true, nil
	}
	return false, Explain(err)
}

// CloneTarget returns the name of the VM that a clone task makes. The task does not say; the event that it began with
// does. The name is "" while there is no such event.
func (s *Session) CloneTarget(ctx context.Context, info types.TaskInfo) (name string, err error) {
	if info.EventChainId == 0 {
		return "", nil
	}
	events, err := methods.QueryEvents(ctx, s.Vim, &types.QueryEvents{
		This:   *s.Vim.ServiceContent.EventManager,
		Filter: types.EventFilterSpec{EventChainId: info.EventChainId},
	})
	if err != nil {
		return "", Explain(err)
	}
	for _, event := range events.Returnval {
		if event.GetEvent().ChainId != info.EventChainId {
			continue
		}
		switch began := event.(type) {
		case *types.VmBeingClonedEvent:
			return began.DestName, nil
		case *types.VmBeingDeployedEvent: // The source is a template, and the event is about the new VM.
			if began.Vm != nil {
				return began.Vm.Name, nil
			}
		}
	}
	return "", nil
}

var escapes = strings.NewReplacer("%2f", "/", "%2F", "/", "%5c", `\`, "%5C", `\`, "%25", "%")

// Unescape undoes what vCenter does to the slashes and percent signs in a name.
func Unescape(name string) string { return escapes.Replace(name) }

// Names reports whether given is an inventory path, or the end of it. A part may be a pattern, as in */Resources.
func Names(given, inventoryPath string) bool {
	if given == "" || inventoryPath == "" {
		return false
	}
	if Unescape(path.Base(inventoryPath)) == given {
		return true
	}
	given = path.Clean(given)
	parts := strings.Split(inventoryPath, "/")
	if !path.IsAbs(given) {
		parts = parts[max(0, len(parts)-1-strings.Count(given, "/")):]
	}
	end := strings.Join(parts, "/")
	matched, _ := path.Match(given, end)
	return matched || given == end
}

// DatacentersNamed returns those that an entry of a config's datacenters stands for: the one with that very path, or
// else all that it Names.
func (inv *Inventory) DatacentersNamed(given string) (named []types.ManagedObjectReference) {
	for ref := range inv.Entities {
		switch {
		case ref.Type != "Datacenter":
		case inv.Path(ref) == path.Join("/", given):
			return []types.ManagedObjectReference{ref}
		case Names(given, inv.Path(ref)):
			named = append(named, ref)
		}
	}
	return named
}
