package machine

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

func (m *machine) isOn() bool {
	return m.vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn
}

func (m *machine) isOff() bool {
	return m.vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOff
}

// stop is how a VM is powered off. The zero value cuts the power.
type stop struct {
	mode    api.PowerOffMode
	timeout time.Duration
}

func stopBy(mode api.PowerOffMode, timeout time.Duration) stop {
	if mode != api.PowerOffSoft && mode != api.PowerOffTrySoft {
		return stop{}
	}
	return stop{mode, cmp.Or(timeout, 5*time.Minute)}
}

func parseStop(note string) stop {
	mode, text, _ := strings.Cut(note, " ")
	timeout, _ := time.ParseDuration(text) // The default serves if someone has spoilt it.
	return stopBy(api.PowerOffMode(mode), timeout)
}

func (s stop) note() string {
	if s.mode == "" {
		return ""
	}
	return string(s.mode) + " " + s.timeout.String()
}

func (s stop) String() string { return cmp.Or(s.note(), string(api.PowerOffHard)) }

// power is how far a first start or a restart has got. It is empty when neither is under way.
type power string

func (p power) String() string { return cmp.Or(string(p), "done") }

func (m *machine) observePower() power {
	deadline, asked := m.shutdownDeadline()
	switch {
	case asked:
		return power("to shut down by " + deadline.Format(time.RFC3339))
	case m.notes[startNote] == "":
		return ""
	case m.isOn():
		return "starting"
	default:
		return "to be started"
	}
}

func (m *machine) shutdownDeadline() (deadline time.Time, asked bool) {
	deadline, err := time.Parse(time.RFC3339Nano, m.notes[shutdownNote])
	return deadline, err == nil && m.isOn()
}

// stopForChange first notes that the VM is owed a start, so that whoever finds it off will finish the job.
func (ms *machines) stopForChange(ctx context.Context, e *edit) error {
	r := stamping(e, e.During)
	if e.State.isOn() {
		r.notes[startNote] = yes
	}
	if _, unnoted := r.spec(&e.State); unnoted && (e.Stamp.Mark == nil || e.State.isOn() && e.State.notes[startNote] == "") {
		return ms.reconfigure(ctx, e.Seen, "preparing to restart it", r)
	}
	return ms.powerOff(ctx, e.Seen, e.Next.Stop)
}

// powerOff asks a guest again each time that its timeout passes, if the mode is soft.
func (ms *machines) powerOff(ctx context.Context, seen engine.Seen[machine], by stop) error {
	m := &seen.State
	_, overdue := m.shutdownDeadline()
	listens := m.vm.Guest != nil && m.vm.Guest.ToolsRunningStatus == string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
	switch {
	case by.mode == "" || !m.isOn(), by.mode == api.PowerOffTrySoft && (overdue || !listens):
		return ms.track(seen.ID, "powering it off")(ms.object(m).PowerOff(ctx))
	case !listens:
		return &engine.Error{Class: engine.Conflict, Message: "powerOffMode is soft, but VMware Tools is not running in the guest; start it, or power the VM off"}
	}
	const doing = "asking its guest to shut down"
	if err := ms.object(m).ShutdownGuest(ctx); err != nil {
		return failedTo(doing, err)
	}
	return ms.reconfigure(ctx, seen, doing, &request{notes: notes{shutdownNote: time.Now().Add(by.timeout).UTC().Format(time.RFC3339Nano)}})
}

// start powers the VM on, and once it is on, strikes out the debt: from then on, off is someone else's decision.
func (ms *machines) start(ctx context.Context, seen engine.Seen[machine]) error {
	switch m := &seen.State; {
	case m.isOn():
		return ms.reconfigure(ctx, seen, "noting that it has started", &request{notes: notes{startNote: "", shutdownNote: ""}})
	case m.Guest == "":
		return refusal("it is not started before its guest's metadata is written, and that change has not been agreed to")
	default:
		return ms.track(seen.ID, "powering it on")(ms.object(m).PowerOn(ctx))
	}
}
