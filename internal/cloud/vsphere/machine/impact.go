package machine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// A delete or a restart takes several steps, and is planned again after each. An impact may disappear on the way,
// but its Part must not change, or it would lose its approval.

// deleteImpacts follows the steps of [machines.delete].
func deleteImpacts(seen engine.Resource[machine], _ engine.Inventory) []engine.Impact {
	m := &seen.State
	if m.vm == nil {
		return []engine.Impact{{Type: engine.Destroys, Description: "deletes the unfinished clone " + m.Name, NeedsApproval: !seen.NeverHeldData}}
	}
	var impacts []engine.Impact
	add := func(kind engine.ImpactType, part, description string) {
		impacts = append(impacts, engine.Impact{Type: kind, Part: part, Description: description, NeedsApproval: true, Inherent: true})
	}
	if m.isOn() {
		add(engine.Interrupts, "power", m.Stop.or(api.PowerOffHard).verb(m)+" VM "+seen.Path)
	}
	add(engine.Destroys, "", "deletes VM "+seen.Path+withAddresses(seen.Detail))
	for _, own := range m.own {
		if own.device != nil {
			add(engine.Destroys, diskPart(own.device), "deletes "+describeDisk(own.device))
		}
	}
	for _, snapshot := range snapshotsOf(m.vm) {
		impacts = append(impacts, engine.Impact{
			Type: engine.Destroys, Part: "snapshot " + snapshot.Snapshot.Value, Description: fmt.Sprintf("deletes snapshot %q", snapshot.Name), NeedsApproval: true,
		})
	}
	for _, d := range m.foreignDisks() {
		impacts = append(impacts, detachImpact(d))
	}
	for _, membership := range m.memberships {
		add(engine.Detaches, membership, "removes the VM from "+membership)
	}
	return impacts
}

// verb says how the VM would be stopped now.
func (s stop) verb(m *machine) string {
	if s.mode == api.PowerOffHard || (s.mode == api.PowerOffTrySoft && !m.toolsRunning()) {
		return "powers off"
	}
	return "shuts down"
}

func withAddresses(addresses string) string {
	if addresses == "" {
		return ""
	}
	return ", at " + addresses
}

func diskPart(d *types.VirtualDisk) string { return "disk " + cmp.Or(uuidOf(d), fileOf(d).FileName) }

func describeDisk(d *types.VirtualDisk) string {
	noun := "disk"
	if isVolume(d) {
		noun = "first-class disk"
	}
	size := fmt.Sprint(sizeOf(d), " GiB")
	if sizeOf(d) == 0 {
		size = "under 1 GiB"
	}
	return noun + " " + fileOf(d).FileName + ", " + size
}

func detachImpact(d *types.VirtualDisk) engine.Impact {
	return engine.Impact{Type: engine.Detaches, Part: diskPart(d), Description: "detaches " + describeDisk(d) + ", and keeps its file", NeedsApproval: true}
}

func diskImpacts(_ engine.Resource[machine], d disk, replacement *disk, _ engine.Inventory) []engine.Impact {
	if replacement != nil {
		return nil // It grows.
	}
	return []engine.Impact{detachImpact(d.device)}
}

// restartImpacts are those of a change that vSphere makes only while the VM is off.
func restartImpacts(seen engine.Resource[machine], want machine) []engine.Impact {
	impact := engine.Impact{Type: engine.Interrupts, Part: "power", NeedsApproval: true}
	switch have := &seen.State; {
	case have.isOff():
		return nil
	case have.isOn():
		impact.Description = want.Stop.or(api.PowerOffTrySoft).verb(have) + " VM " + seen.Path + " and starts it again"
	default:
		impact.Description = "powers off the suspended VM " + seen.Path + ", which discards its memory"
	}
	return []engine.Impact{impact}
}

// The next two need approval only while the VM runs, so that a run which was interrupted after the power-off can be finished.

func nicImpacts(seen engine.Resource[machine], want machine, _ engine.Inventory) []engine.Impact {
	have := &seen.State
	if keepsNICs(have, &want) {
		return nil
	}
	impacts := restartImpacts(seen, want)
	status := seen.Status.(*api.VirtualMachineStatus).Network
	for i, n := range have.NICs {
		description := "NIC " + n.mac + " on " + path.Base(n.network) + withAddresses(strings.Join(status[i].IPAddrs, ", "))
		switch {
		case i >= len(want.NICs):
			description = "removes " + description
		case want.NICs[i].network != n.network:
			description = "moves " + description + ", to " + path.Base(want.NICs[i].network)
		case want.NICs[i].mac != n.mac:
			description = "gives " + description + ", the MAC address " + want.NICs[i].mac
		default:
			continue
		}
		impacts = append(impacts, engine.Impact{Type: engine.Detaches, Part: "NIC " + n.mac, Description: description, NeedsApproval: !have.isOff()})
	}
	return impacts
}

func pciImpacts(seen engine.Resource[machine], want machine, _ engine.Inventory) []engine.Impact {
	impacts, wanted := restartImpacts(seen, want), slices.Clone(want.PCI)
	for i, device := range seen.State.PCI {
		if at := slices.Index(wanted, device); at >= 0 {
			wanted = slices.Delete(wanted, at, at+1)
			continue
		}
		impacts = append(impacts, engine.Impact{
			Type: engine.Detaches, Part: fmt.Sprint("PCI device ", i), Description: "removes PCI device " + device.String(), NeedsApproval: !seen.State.isOff(),
		})
	}
	return impacts
}
