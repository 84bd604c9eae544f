package machine

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
)

// request is a change to a VM's configuration.
type request struct {
	types.VirtualMachineConfigSpec
	notes notes
	// refused is the first part of the change that vSphere cannot make.
	refused error
}

func newRequest() *request { return &request{notes: notes{}} }

func (r *request) refuse(format string, args ...any) {
	if r.refused == nil {
		r.refused = refusal(format, args...)
	}
}

// newKey returns a key for a device that the next change adds. vCenter replaces it.
func (r *request) newKey() int32 { return -1000 - int32(len(r.DeviceChange)) }

func (r *request) change(operation types.VirtualDeviceConfigSpecOperation, device types.BaseVirtualDevice) *types.VirtualDeviceConfigSpec {
	change := &types.VirtualDeviceConfigSpec{Operation: operation, Device: device}
	r.DeviceChange = append(r.DeviceChange, change)
	return change
}

// copyOf returns a device whose own fields can be set without changing the inventory's.
func copyOf(device types.BaseVirtualDevice) types.BaseVirtualDevice {
	original := reflect.ValueOf(device).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	return duplicate.Interface().(types.BaseVirtualDevice)
}

func (r *request) encrypt(key types.CryptoKeyId, encrypted bool) {
	r.Crypto = &types.CryptoSpecEncrypt{CryptoKeyId: key}
	if encrypted {
		r.Crypto = &types.CryptoSpecShallowRecrypt{NewKeyId: key}
	}
}

// spec returns what to send to a VM, and whether that would change anything.
func (r *request) spec(have *machine) (spec types.VirtualMachineConfigSpec, changes bool) {
	spec = r.VirtualMachineConfigSpec
	spec.ExtraConfig = r.notes.diffFrom(client.ExtraConfig(have.vm.Config))
	changes = !reflect.ValueOf(spec).IsZero()
	// A device is named by its key, which another may have taken since the VM was read.
	if len(spec.DeviceChange) > 0 {
		spec.ChangeVersion = have.vm.Config.ChangeVersion
	}
	return spec, changes
}

// stamping returns the request that makes a VM's notes its own, with this stamp.
func stamping(e *edit, stamp engine.Stamp) *request {
	r, config := newRequest(), e.State.vm.Config
	if e.State.notes[instanceNote] == "" {
		r.notes = notes(client.ExtraConfig(config)).erasure()
	}
	r.notes[instanceNote], r.notes[disksNote] = config.InstanceUuid, encodeDisks(ownAfter(e))
	r.notes.setStamp(stamp)
	return r
}

// reconfiguration returns the request for all of an edit that is part of the VM's configuration.
func (p *finder) reconfiguration(ctx context.Context, e *edit) (*request, error) {
	have, next, config := &e.State, &e.Next, e.State.vm.Config
	r := stamping(e, e.After)
	if e.Changed("tagIDs") {
		r.notes.setStamp(e.During)
	}
	r.Name, r.NumCPUs, r.MemoryMB = changed(have.Name, next.Name), changed(have.CPUs, next.CPUs), changed(have.MemoryMiB, next.MemoryMiB)
	r.FtEncryptionMode, r.MigrateEncryption = changed(have.FTEncryption, next.FTEncryption), changed(have.MoveEncryption, next.MoveEncryption)
	r.CpuAllocation, r.MemoryAllocation = next.CPU.change(have.CPU, config.CpuAllocation), next.Memory.change(have.Memory, config.MemoryAllocation)
	r.NestedHVEnabled = changed(have.NestedHV, next.NestedHV)
	if e.Changed("numCoresPerSocket") {
		r.NumCoresPerSocket = new(int32(next.Cores.value))
	}
	if e.Changed("pciDevices") {
		r.changePCI(config.Hardware.Device, next.PCI)
	}
	if downgrades(have, next) {
		r.refuse("hardwareVersion: the VM has %s, and that can only go up; declare that version, or none", have.Version)
	}
	if e.Changed("cryptoKeyID") {
		key, err := p.findKey(ctx, next.CryptoKey)
		if err != nil {
			return nil, err
		}
		r.encrypt(key, config.KeyId != nil)
	}
	if err := p.changeNICs(ctx, r, cardsOf(config.Hardware.Device), have.NICs, next.NICs, have.isOn()); err != nil {
		return nil, err
	}

	var policies policies
	reapply := e.Changed("storagePolicyName") || e.Changed("cryptoProfile")
	if reapply || e.Changed("dataDisks") {
		var err error
		if policies, err = p.findPolicies(ctx, next); err != nil {
			return nil, err
		}
	}
	if reapply {
		r.VmProfile, r.notes[storagePolicyNote], r.notes[cryptoProfileNote] = profileOf(policies.home), next.StoragePolicy, next.CryptoProfile
	}
	r.changeDisks(e, profileOf(policies.disks), reapply)
	r.changeNotes(e)
	return r, nil
}

func (r *request) changeNotes(e *edit) {
	have, next := &e.State, &e.Next
	if e.Changed("network") && !slices.ContainsFunc(next.NICs, func(n nic) bool { return n.mac == "" }) {
		maps.Copy(r.notes, next.Guest.keys())
	}
	if e.Changed("customVMXKeys") {
		for _, o := range engine.Removed[option](e, "customVMXKeys") {
			r.notes[o.key] = ""
		}
		var keys []string
		for _, o := range next.Keys {
			r.notes[o.key], keys = cmp.Or(o.secret, o.value), append(keys, o.key)
		}
		r.notes[keysNote] = strings.Join(keys, " ")
	}
	if e.Changed("antiAffinityGroup") && (next.Group.name != "" || have.notes[groupNote] != "") {
		r.notes[groupNote] = cmp.Or(next.Group.name, noGroup)
	}
	// The note is all that says which group to leave, so it stays until the VM has left.
	if e.Changed("hostAffinity") && (have.VMGroup.name == "" || have.VMGroup.outOfSync) {
		r.notes[vmGroupNote] = next.VMGroup.name
	}
	if next.WatchTags || len(next.Tags) > 0 {
		r.notes[tagsNote] = yes
	}
	r.notes[stopNote] = next.Stop.note()
	if have.isOff() {
		r.notes[shutdownNote] = ""
	}
}

// changed returns the zero value, which a request leaves out, if there is no change.
func changed[T comparable](have, next T) (value T) {
	if have != next {
		return next
	}
	return value
}
