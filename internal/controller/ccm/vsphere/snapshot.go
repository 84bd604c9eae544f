package vsphere

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	v1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/host"
)

// snapshot is one vCenter as it was last read. It never changes once it is published.
type snapshot struct {
	id, address string
	// wanted asks for the vCenter to be read again. All its snapshots have the same one.
	wanted host.Signal
	settings
	// began is when the latest read that succeeded began. With err, nothing below is set.
	began time.Time
	err   error

	// partial says why the inventory, though it was read, cannot show that a VM is gone.
	partial error

	inventory                *client.Inventory
	byUUID, byHostName, byIP index
	// unidentified holds the firstLabel of each VM whose configuration vCenter cannot reach.
	unidentified map[string]bool
	// notFound holds the ids of VMs of which vCenter says that they do not exist.
	notFound     map[string]bool
	topologyTags *topologyTags
}

type index map[string][]*mo.VirtualMachine

func (i index) add(key string, vm *mo.VirtualMachine) {
	if key != "" {
		i[key] = append(i[key], vm)
	}
}

func (v *snapshot) index(inventory *client.Inventory) {
	v.inventory, v.byUUID, v.byHostName, v.byIP, v.unidentified = inventory, index{}, index{}, index{}, map[string]bool{}
	searched := v.datacenters()
	for ref, vm := range inventory.VMs {
		if len(v.Datacenters) > 0 && !searched[inventory.DatacenterOf(ref)] {
			continue
		}
		if vm.Config == nil || vm.Config.Uuid == "" {
			v.unidentified[firstLabel(vm.Name)] = true
			continue
		}
		if vm.Config.Template {
			continue
		}
		v.byUUID.add(uuidOf(vm), vm)
		if vm.Guest == nil {
			continue
		}
		v.byHostName.add(vm.Guest.HostName, vm)
		for _, nic := range vm.Guest.Net {
			for _, ip := range nic.IpAddress {
				v.byIP.add(ip, vm)
			}
		}
	}
}

// firstLabel is what a VM's name and its Node's have in common, since either may have the domain.
func firstLabel(name string) string {
	label, _, _ := strings.Cut(strings.ToLower(name), ".")
	return label
}

// datacenters returns those that the config names, by name or by path, and notes any that cannot be seen.
func (v *snapshot) datacenters() map[types.ManagedObjectReference]bool {
	if len(v.inventory.DatacentersNamed("*")) == 0 {
		v.partial = fmt.Errorf("the account sees no datacenter in the vCenter %s", v.address)
	}
	named := map[types.ManagedObjectReference]bool{}
	for _, name := range v.Datacenters {
		refs := v.inventory.DatacentersNamed(name)
		if len(refs) == 0 {
			v.partial = fmt.Errorf("the account sees no datacenter %q in the vCenter %s", name, v.address)
		}
		for _, ref := range refs {
			named[ref] = true
		}
	}
	return named
}

// since returns nil if the latest read succeeded, and began after a time.
func (v *snapshot) since(t time.Time) error {
	if v.err == nil && !v.began.After(t) {
		return fmt.Errorf("in the vCenter %s, %w", v.address, nodes.ErrNotListed)
	}
	return v.err
}

// located is a VM with the snapshot that has it.
type located struct {
	*snapshot
	vm *mo.VirtualMachine
}

func (l located) poweredOn() bool {
	return l.vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn
}

// snapshots has one snapshot for each configured vCenter, read or not.
type snapshots []*snapshot

func (vs snapshots) byID(id string) *snapshot {
	if i := slices.IndexFunc(vs, func(v *snapshot) bool { return v.id == id }); i >= 0 {
		return vs[i]
	}
	return nil
}

// find returns a Node's VM. A UUID that is found settles it, whatever the state of the other vCenters.
func (vs snapshots) find(node *v1.Node, firstSeen time.Time) (located, error) {
	var current snapshots
	var unread []error
	for _, v := range vs {
		if err := v.since(firstSeen); err != nil {
			unread = append(unread, err)
		} else {
			current = append(current, v)
		}
	}
	if len(vs) == 0 {
		return located{}, nodes.ErrNotListed
	}
	doubt := errors.Join(unread...)

	uuid, err := uuidOfNode(node)
	if err != nil {
		return located{}, err
	}
	found := current.matching(func(v *snapshot) []*mo.VirtualMachine { return v.withUUID(uuid) })
	// A name may be another VM's too, so it waits for a vCenter that could have the UUID, or is about to answer.
	aboutToAnswer := errors.Is(doubt, nodes.ErrNotListed) && time.Since(firstSeen) <= newNodeWait
	mayGoByName := doubt == nil || (uuid == "" && !aboutToAnswer)
	if len(found) == 0 && node.Spec.ProviderID == "" && mayGoByName {
		found = current.matching(func(v *snapshot) []*mo.VirtualMachine { return v.byHostName[node.Name] })
		if _, err := netip.ParseAddr(node.Name); err == nil && len(found) == 0 {
			found = current.matching(func(v *snapshot) []*mo.VirtualMachine { return v.byIP[node.Name] })
		}
	}
	switch {
	case len(found) > 0:
		return pickOne(found)
	case doubt != nil:
		return located{}, doubt
	case node.Spec.ProviderID != "":
		return located{}, fmt.Errorf("%w: no vCenter has a VM with the UUID %s", nodes.ErrMissing, uuid)
	default:
		return located{}, fmt.Errorf("%w: no vCenter has its VM, by system UUID or by the guest's host name %q; check that VMware Tools runs", nodes.ErrMissing, node.Name)
	}
}

func (v *snapshot) withUUID(uuid string) []*mo.VirtualMachine {
	if vms := v.byUUID[uuid]; len(vms) > 0 || uuid == "" {
		return vms
	}
	return v.byUUID[otherByteOrder(uuid)]
}

func (vs snapshots) matching(vms func(*snapshot) []*mo.VirtualMachine) (all []located) {
	for _, v := range vs {
		for _, vm := range vms(v) {
			if !slices.ContainsFunc(all, func(l located) bool { return l.address == v.address && l.vm.Self == vm.Self }) {
				all = append(all, located{v, vm})
			}
		}
	}
	return all
}

// pickOne prefers a running VM to its replicas and predecessors, which keep its UUID or its host name.
func pickOne(found []located) (located, error) {
	if slices.ContainsFunc(found, located.poweredOn) {
		found = slices.DeleteFunc(found, func(l located) bool { return !l.poweredOn() })
	}
	if len(found) == 1 {
		return found[0], nil
	}
	var paths []string
	for _, l := range found {
		paths = append(paths, l.address+l.inventory.Path(l.vm.Self))
	}
	slices.Sort(paths)
	return located{}, fmt.Errorf("%d VMs could be the Node's: %s", len(found), strings.Join(paths, ", "))
}

const providerPrefix = "vsphere://"

var uuidForm = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func uuidOf(vm *mo.VirtualMachine) string { return strings.ToLower(vm.Config.Uuid) }

// uuidOfNode returns the UUID in a Node's provider id, or else the one that its kubelet reports, if any.
func uuidOfNode(node *v1.Node) (string, error) {
	id := node.Spec.ProviderID
	uuid := strings.ToLower(strings.TrimSpace(cmp.Or(strings.TrimPrefix(id, providerPrefix), node.Status.NodeInfo.SystemUUID)))
	switch {
	case uuidForm.MatchString(uuid):
		return uuid, nil
	case id != "":
		return "", fmt.Errorf("the provider id %q is not of the form vsphere://UUID, so the Node is left alone", id)
	default:
		return "", nil
	}
}

// otherByteOrder reverses each of the first three groups, which a guest reads as little-endian from SMBIOS 2.6 on.
func otherByteOrder(uuid string) string {
	groups := strings.Split(uuid, "-")
	for i, group := range groups[:3] {
		groups[i] = ""
		for digits := range slices.Chunk([]byte(group), 2) {
			groups[i] = string(digits) + groups[i]
		}
	}
	return strings.Join(groups, "-")
}
