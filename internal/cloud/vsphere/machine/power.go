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

// stop is how a VM is powered off. With no mode, a restart is trySoft and a delete is hard.
type stop struct {
	mode    api.PowerOffMode
	timeout time.Duration
}

const noMode = "default"

func stopBy(mode api.PowerOffMode, timeout time.Duration) stop {
	switch mode {
	case api.PowerOffHard:
		return stop{mode: mode}
	case api.PowerOffSoft, api.PowerOffTrySoft:
		return stop{mode, cmp.Or(timeout, 5*time.Minute)}
	default:
		return stop{timeout: timeout}
	}
}

func (s stop) or(mode api.PowerOffMode) stop { return stopBy(cmp.Or(s.mode, mode), s.timeout) }

func parseStop(note string) stop {
	mode, text, _ := strings.Cut(note, " ")
	timeout, _ := time.ParseDuration(text) // The default serves if someone has corrupted it.
	return stopBy(api.PowerOffMode(mode), timeout)
}

func (s stop) note() string {
	if s.timeout == 0 {
		return string(s.mode)
	}
	return cmp.Or(string(s.mode), noMode) + " " + s.timeout.String()
}

func (s stop) String() string { return cmp.Or(s.note(), noMode) }

// power is how far a first start or a restart has got. It is empty when neither is under way.
type power string

func (p power) String() string { return cmp.Or(string(p), "done") }

func (m *machine) observePower() power {
	switch s := m.shutdown(); {
	case s.asked:
		return power("to shut down by " + s.deadline.Format(time.RFC3339))
	case s.noted():
		return "to be asked to shut down"
	case m.notes[startNote] == "":
		return ""
	case m.isOn():
		return "starting"
	default:
		return "to be started"
	}
}

// shutdown is the time that a running guest has been given. It is noted before the guest is asked: Tools stops early
// in a shutdown, and a guest without Tools or a deadline would have its power cut.
type shutdown struct {
	deadline time.Time
	asked    bool
}

const unasked = " unasked"

func (m *machine) shutdown() shutdown {
	text, pending := strings.CutSuffix(m.notes[shutdownNote], unasked)
	deadline, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || !m.isOn() {
		return shutdown{}
	}
	return shutdown{deadline, !pending}
}

func (s shutdown) noted() bool { return !s.deadline.IsZero() }

func (s shutdown) overdue() bool { return s.noted() && !time.Now().Before(s.deadline) }

func (m *machine) toolsRunning() bool {
	return m.vm.Guest != nil && m.vm.Guest.ToolsRunningStatus == string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
}

// awaitsShutdown takes a guest whose Tools has stopped to have been asked, though nobody got to note that.
func (m *machine) awaitsShutdown() bool {
	s := m.shutdown()
	return s.noted() && !s.overdue() && (s.asked || !m.toolsRunning())
}

// stopForChange first notes that the VM must be started again, so that whoever finds it off will finish the job.
func (ms *machines) stopForChange(ctx context.Context, e *edit) error {
	r := stamping(e, e.During)
	if e.State.isOn() {
		r.notes[startNote] = yes
	}
	if _, unnoted := r.spec(&e.State); unnoted && (e.Stamp.Mark == nil || e.State.isOn() && e.State.notes[startNote] == "") {
		return ms.reconfigure(ctx, e.Resource, "preparing to restart it", r)
	}
	return ms.powerOff(ctx, e.Resource, e.Next.Stop.or(api.PowerOffTrySoft))
}

// powerOff asks a guest again each time that its timeout passes, if the mode is soft.
func (ms *machines) powerOff(ctx context.Context, seen engine.Resource[machine], by stop) error {
	m := &seen.State
	s, tries := m.shutdown(), by.mode == api.PowerOffTrySoft
	const doing = "asking its guest to shut down"
	cutPower := func() error { return ms.track(seen.ID, "powering it off")(ms.object(m).PowerOff(ctx)) }
	note := func(suffix string) error {
		deadline := time.Now().Add(by.timeout).UTC().Format(time.RFC3339Nano)
		return ms.reconfigure(ctx, seen, doing, &request{notes: notes{shutdownNote: deadline + suffix}})
	}
	switch {
	case by.mode == api.PowerOffHard || !m.isOn(), tries && (s.asked && s.overdue() || !m.toolsRunning()):
		return cutPower()
	case !m.toolsRunning():
		return &engine.Error{Class: engine.Conflict, Message: "powerOffMode is soft, but VMware Tools is not running in the guest; start it, or power the VM off"}
	case !s.noted():
		return note(unasked)
	}
	switch err := ms.object(m).ShutdownGuest(ctx); {
	case err == nil:
		return note("")
	case tries && s.overdue():
		return cutPower()
	default:
		return failedTo(doing, err)
	}
}

// start powers the VM on, and once it is on, clears the start note: if it is off after that, someone else chose so.
func (ms *machines) start(ctx context.Context, seen engine.Resource[machine]) error {
	switch m := &seen.State; {
	case m.isOn():
		return ms.reconfigure(ctx, seen, "noting that it has started", &request{notes: notes{startNote: "", shutdownNote: ""}})
	case m.Guest == "":
		return refusal("it is not started before its guest's metadata is written, and that change has not been agreed to")
	default:
		return ms.track(seen.ID, "powering it on")(ms.object(m).PowerOn(ctx))
	}
}
