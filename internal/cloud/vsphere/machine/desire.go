package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/guestinfo"
	"plumb.dev/plumb/internal/engine"
)

func desire(spec Spec, r *engine.Resolver) machine {
	requests, limits, shares := spec.Resources.Requests, spec.Resources.Limits, spec.Resources.Shares
	m := machine{
		Datacenter: spec.Datacenter, Folder: spec.Folder, Pool: spec.ResourcePool, Datastore: spec.Datastore,
		StoragePolicy: spec.StoragePolicyName, CryptoProfile: spec.CryptoProfile, CryptoKey: spec.CryptoKeyID,
		Group: group{name: spec.AntiAffinityGroup}, CPUs: spec.NumCPUs, MemoryMiB: spec.MemoryMiB,
		CPU:     allocation{megahertz.of(requests.CPU), megahertz.of(limits.CPU), shares.CPU},
		Memory:  allocation{mebibytes.of(requests.Memory), mebibytes.of(limits.Memory), shares.Memory},
		DiskGiB: spec.DiskGiB, MoreDisksGiB: spec.AdditionalDisksGiB,
		Tags: spec.TagIDs, WatchTags: spec.Foreign.Tags == openstack.ForeignRemove, Keys: desireKeys(spec.CustomVMXKeys, r),
		Version: spec.HardwareVersion, NestedHV: spec.NestedHV, FTEncryption: spec.FTEncryptionMode, MoveEncryption: spec.MigrateEncryption,
		Stop:     stopBy(spec.PowerOffMode, time.Duration(spec.GuestSoftPowerOffTimeoutSeconds)*time.Second),
		template: spec.Template, cloneMode: spec.CloneMode, snapshot: spec.Snapshot, network: spec.Network, owner: r.Mark().Owner,
	}
	m.role, m.inherited = spec.Role, spec.ProviderID != ""
	if hosts := spec.HostAffinity; hosts != nil {
		m.VMGroup.name, m.hostGroup = hosts.VMGroupName, hosts.HostGroupName
	}
	if spec.NumCoresPerSocket != nil {
		m.Cores = cores.amount(int64(*spec.NumCoresPerSocket))
	}
	for _, d := range spec.DataDisks {
		m.Disks = append(m.Disks, disk{name: d.Name, sizeGiB: d.SizeGiB, mode: d.ProvisioningMode})
	}
	for _, d := range spec.Network.Devices {
		m.NICs = append(m.NICs, nic{network: d.NetworkName, mac: strings.ToLower(d.MACAddr)})
	}
	for _, d := range spec.PCIDevices {
		m.PCI = append(m.PCI, desirePCI(d))
	}

	var err error
	if m.Name, err = Name(spec.VSphereMachineSpec, cmp.Or(spec.Role.Machine, r.Name(""))); err != nil {
		r.Refuse("naming.template", err.Error())
	} else if m.Name != r.Name("") {
		m.derivedName = m.Name
	}
	if m.userData, err = guestinfo.UserData(spec.UserData, spec.Format); err != nil {
		r.Refuse("userData", err.Error())
	}
	if m.Guest, err = m.metadataFor(nil); err != nil {
		r.Refuse("network.devices", err.Error())
	}
	validateSpec(spec, m, r)
	return m
}

func validateSpec(spec Spec, m machine, r *engine.Resolver) {
	for i, d := range spec.Network.Devices {
		if len(d.AddressesFromPools) > 0 {
			r.Refuse(fmt.Sprintf("network.devices[%d].addressesFromPools", i), "only a machine of Cluster API's can claim addresses; use ipAddrs, dhcp4 or dhcp6")
		} else if !d.DHCP4 && !d.DHCP6 && len(d.IPAddrs) == 0 && !d.SkipIPAllocation {
			r.Refuse(fmt.Sprintf("network.devices[%d]", i), "this device would have no address; set ipAddrs, dhcp4 or dhcp6, or skipIPAllocation if that is meant")
		}
	}
	for i, id := range spec.TagIDs {
		if !strings.HasPrefix(id, "urn:") {
			r.Refuse(fmt.Sprintf("tagIDs[%d]", i), "this is not a tag's id; write its URN, which begins with urn:vmomi:InventoryServiceTag:")
		}
	}
	if spec.CloneMode == api.FullClone && spec.Snapshot != "" {
		r.Refuse("snapshot", "only a linked clone starts from a snapshot; remove this, or cloneMode")
	}
	if perSocket := m.Cores.value; perSocket > 0 && int64(m.CPUs)%perSocket != 0 {
		r.Refuse("numCoresPerSocket", fmt.Sprintf("%d processors do not fill sockets of %d; choose a divisor of numCPUs", m.CPUs, perSocket))
	}
	if len(m.PCI) > 0 && m.Memory.request.given() && m.Memory.request.value != m.MemoryMiB {
		r.Refuse("resources.requests.memory", "pciDevices reserve all of the memory; remove this")
	}
	if spec.AntiAffinityGroup == noGroup {
		r.Refuse("antiAffinityGroup", "a hyphen alone cannot name a group; choose another name")
	}
	if spec.Foreign.CustomVMXKeys == openstack.ForeignRemove {
		r.Refuse("foreign.customVMXKeys", "Remove is not supported, because vSphere's own keys cannot be told from those that someone added; use Keep")
	}
}

var vmxKey = regexp.MustCompile(`^[^\s="]+$`)

func desireKeys(keys map[string]string, r *engine.Resolver) []option {
	options := sortedOptions(keys)
	for i, o := range options {
		reserved := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(o.key), prefix) }
		switch field := "customVMXKeys." + o.key; {
		case slices.ContainsFunc([]string{notePrefix, guestinfo.MetadataKey, guestinfo.UserDataKey, guestinfo.IgnitionKey}, reserved):
			r.Refuse(field, "Plumb writes this key itself; remove it")
		case !vmxKey.MatchString(o.key):
			r.Refuse(field, "a key cannot be empty, or hold a blank, a quote or an equals sign; correct it")
		case o.value == "":
			r.Refuse(field, "vSphere keeps no key with an empty value; remove it")
		case client.IsDigested(o.key):
			options[i].value, options[i].secret = client.Digest(o.value), o.value
		}
	}
	return options
}

// lateInitialize takes vCenter's form of a value wherever it means the same as the spec's.
func lateInitialize(want *machine, have machine) {
	for given, actual := range map[*string]string{
		&want.Datacenter: have.Datacenter, &want.Folder: have.Folder, &want.Pool: have.Pool, &want.Datastore: have.Datastore,
	} {
		if client.Names(*given, actual) {
			*given = actual
		}
	}
	want.predecessor = have.vm.Self
	if client.Names(want.template, have.notes[templatePathNote]) {
		want.originalTemplate = have.template
	}
	if n := len(want.MoreDisksGiB); n < len(have.MoreDisksGiB) {
		want.MoreDisksGiB = slices.Concat(want.MoreDisksGiB, have.MoreDisksGiB[n:])
	}
	for i, d := range want.Disks {
		if at := slices.IndexFunc(have.Disks, func(h disk) bool { return h.name == d.name }); at >= 0 {
			want.Disks[i].mode = cmp.Or(d.mode, have.Disks[at].mode)
		}
	}
	for i := range min(len(want.NICs), len(have.NICs)) {
		w, h := &want.NICs[i], have.NICs[i]
		w.mac = cmp.Or(w.mac, h.mac)
		if client.Names(w.network, h.network) {
			w.network = h.network
		}
	}
	want.Guest, _ = want.metadataFor(want.NICs) // desire has reported what can fail
	for i, o := range want.Keys {
		if at := slices.IndexFunc(have.Keys, o.equivalent); at >= 0 {
			want.Keys[i] = have.Keys[at]
		}
	}
	// The template's devices stay until the spec has named some.
	if len(want.PCI) == 0 && have.notes[pciNote] == "" {
		want.PCI = have.PCI
	}
}
