package nova

import (
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/engine"
)

// Nova deletes the ports that it created for a server, when they are detached and when the server is deleted.
// No API says which ports those are, so each one counts as Nova's unless there is evidence that it is not.

// pluggedNote lists, by the start of their ids, the ports that Plumb gave to a server and Nova so did not create.
// Every server that Plumb creates or adopts has the note, except those of the first release.
const (
	pluggedNote   = "plugged"
	nonePlugged   = "none"
	pluggedLength = 6
	// mostPlugged keeps the note within one metadata value.
	mostPlugged = 32
)

// timestampSlack allows for Nova and Neutron rounding their timestamps to a second in different ways.
const timestampSlack = time.Second

func pluggedID(portID string) string { return portID[:min(len(portID), pluggedLength)] }

// withPlugged returns the stamp with a note of exactly these ports.
func withPlugged(stamp engine.Stamp, ports []engine.Ref) engine.Stamp {
	ids := kind.SortedText(kind.Map(ports[:min(len(ports), mostPlugged)], func(port engine.Ref) string { return pluggedID(port.ID) }))
	if len(ids) == 0 {
		ids = []string{nonePlugged}
	}
	return stamp.WithNote(pluggedNote, strings.Join(ids, ","))
}

// mayBeCreatedByNova reports whether Nova may have created a port for the server that has this stamp and time of creation.
func mayBeCreatedByNova(port neutron.Interface, stamp engine.Stamp, created time.Time) bool {
	plugged, noted := stamp.Notes[pluggedNote]
	switch {
	case slices.Contains(strings.Split(plugged, ","), pluggedID(port.PortID)):
		return false
	case port.Created.IsZero():
		return true
	case stamp.Mark != nil && !noted && port.Marked:
		// The first release kept no note, and often created a server in the same second as its ports.
		return port.Created.After(created)
	default:
		return !port.Created.Add(timestampSlack).Before(created)
	}
}

// notePlugged updates the note in an edit's stamps, which are written before any port is attached.
func notePlugged(e *engine.Edit[server]) {
	ports := kind.AddedItems[engine.Ref](e, "ports")
	adopted := e.Stamp.Mark == nil
	if e.After.Mark == nil || (!adopted && len(ports) == 0) {
		return
	}
	ports = slices.DeleteFunc(ports, func(port engine.Ref) bool { return slices.Contains(e.Declared.unlinkedPorts, port) })
	for _, port := range e.State.Ports {
		if !slices.Contains(e.State.portsAtRisk, port) {
			ports = append(ports, port)
		}
	}
	e.During, e.After = withPlugged(e.During, ports), withPlugged(e.After, ports)
}
