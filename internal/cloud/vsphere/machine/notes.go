package machine

import (
	"maps"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// These keys of extraConfig are all that Plumb writes on a VM about itself. Existing VMs carry them, so their
// names and the form of their values must not change.
const (
	notePrefix = "plumb."
	// instanceNote is the instance UUID of the VM that the notes are about. A copy of the VM gets them all, but
	// another UUID, and so does not pass for the original.
	instanceNote = notePrefix + "instance"
	markNote     = notePrefix + "mark"
	// startNote says that Plumb still has to power the VM on, and shutdownNote until when its guest is left to shut down.
	startNote    = notePrefix + "start"
	shutdownNote = notePrefix + "shutdown"
	// stopNote is stored because a delete has no manifest to ask.
	stopNote  = notePrefix + "poweroff"
	disksNote = notePrefix + "disks"
	keysNote  = notePrefix + "keys"
	groupNote = notePrefix + "group"
	// vmGroupNote names the DRS group that Plumb has put the VM into, or is about to.
	vmGroupNote = notePrefix + "vmgroup"
	// tagsNote says that the VM's tags are worth reading, and pciNote that its PCI devices are no longer the template's.
	tagsNote = notePrefix + "tags"
	pciNote  = notePrefix + "pci"
	// vCenter keeps storage policies in another service, so these hold the names that were last sent.
	storagePolicyNote = notePrefix + "storagepolicy"
	cryptoProfileNote = notePrefix + "cryptoprofile"
	// vCenter does not say what a VM was cloned from. These hold the spec's values, and the path that they led to.
	templateNote     = notePrefix + "template"
	templatePathNote = notePrefix + "templatepath"
	cloneModeNote    = notePrefix + "clonemode"

	yes = "yes"
)

// notes is a VM's extraConfig. In a request, an empty value removes its key.
type notes map[string]string

// notesOf leaves out the notes that are about another VM.
func notesOf(config *types.VirtualMachineConfigInfo) notes {
	n := notes(client.ExtraConfig(config))
	if !strings.EqualFold(n[instanceNote], config.InstanceUuid) {
		maps.DeleteFunc(n, func(key, _ string) bool { return strings.HasPrefix(key, notePrefix) })
	}
	return n
}

// erasure is the request that removes all of Plumb's notes.
func (n notes) erasure() notes {
	erased := notes{}
	for key := range n {
		if strings.HasPrefix(key, notePrefix) {
			erased[key] = ""
		}
	}
	return erased
}

func (n notes) stamp() engine.Stamp { return mark.ParseStamp(strings.Fields(n[markNote])) }

func (n notes) setStamp(stamp engine.Stamp) { n[markNote] = strings.Join(stamp.Words(), " ") }

// diffFrom returns those of n's values that would change a VM which has these.
func (n notes) diffFrom(have notes) []types.BaseOptionValue {
	var changes []types.BaseOptionValue
	for _, o := range sortedOptions(n) {
		if have[strings.ToLower(o.key)] != o.value {
			changes = append(changes, &types.OptionValue{Key: o.key, Value: o.value})
		}
	}
	return changes
}
