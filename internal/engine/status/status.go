// Package status derives a change's status from its blockers. No other code chooses a status.
package status

import (
	"cmp"
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// Cause is a reason why a change is not finished. The order below is the precedence: of all its blockers, a change
// reports the one whose cause comes first, and of several with that cause, the one that was found first.
type Cause int

const (
	// Panicked means that the kind's code panicked while the change was planned.
	Panicked Cause = iota
	// Undeclared means that the spec names an object that is not declared, or is being deleted.
	Undeclared
	// Invalid means that the spec cannot work as it is.
	Invalid

	// Nothing is concluded from a cloud that has not been read.

	// ReadFailed means that a read keeps failing.
	ReadFailed
	// Reading means that a read has yet to come in.
	Reading
	// MissingInput means that the spec lacks an input, such as a secret.
	MissingInput

	// The step is not safe.

	// Protected means that the resource, or something in it, has to stay.
	Protected
	// Obstructed means that something outside the plan is in the way, or would be destroyed as a side effect.
	Obstructed
	// UserLeaving means that something which uses the resource may be about to stop.
	UserLeaving

	// The resource itself is not ready for the step.

	// Rereading means that the resource has to be read again after a write.
	Rereading
	// Failed means that the resource is broken, or that the step keeps failing.
	Failed
	// InProgress means that a write, a transition in the cloud or a pause between tries is under way.
	InProgress
	// NoConsent means that nobody has agreed to the step.
	NoConsent

	// Another change goes first.

	// DependencyStuck means that the other change is not making progress.
	DependencyStuck
	// DependencyPending means that it is.
	DependencyPending
	// NoWayForward means that nothing which is making progress will provide what the change needs.
	NoWayForward

	// Nothing else holds the step up.

	// RetryingFailed takes the place of Failed while the next try is due. It does not keep the step from starting.
	RetryingFailed
	// Retrying does the same for the InProgress of a pause between tries.
	Retrying
	// FinalRead means that the resource is read once more before it is deleted.
	FinalRead
)

var statuses = [...]engine.Status{
	Panicked: engine.Failing, Undeclared: engine.Blocked, Invalid: engine.Invalid,
	ReadFailed: engine.Unknown, Reading: engine.Working, MissingInput: engine.Blocked,
	Protected: engine.Blocked, Obstructed: engine.Blocked, UserLeaving: engine.Working,
	Rereading: engine.Working, Failed: engine.Failing, InProgress: engine.Working, NoConsent: engine.Held,
	DependencyStuck: engine.Blocked, DependencyPending: engine.Waiting, NoWayForward: engine.Blocked,
	RetryingFailed: engine.Failing, Retrying: engine.Working, FinalRead: engine.Working,
}

// Blocker is one reason why a change is not finished.
type Blocker struct {
	Cause  Cause
	Reason string
	// Err is the cloud's error, if there is one.
	Err error
	// Provisional says that there is nothing to report until a read comes in.
	Provisional bool
}

// Summary is what a change's blockers amount to.
type Summary struct {
	Status engine.Status
	Reason string
	Err    error
	// CanStart says that the change's next step is to start now.
	CanStart bool
	// See [engine.Change].
	OutOfDate, Provisional bool
}

// Of returns the status of a change that has these blockers, and perhaps a step to take.
func Of(blockers []Blocker, hasStep bool) Summary {
	summary := Summary{Status: engine.Settled, CanStart: hasStep}
	if hasStep {
		summary.Status = engine.Due
	}
	if len(blockers) > 0 {
		first := slices.MinFunc(blockers, func(a, b Blocker) int { return cmp.Compare(a.Cause, b.Cause) })
		summary.Status, summary.Reason, summary.Err = statuses[first.Cause], first.Reason, first.Err
	}
	for _, b := range blockers {
		summary.CanStart = summary.CanStart && (b.Cause == Retrying || b.Cause == RetryingFailed)
		summary.OutOfDate = summary.OutOfDate || b.Cause == ReadFailed
		summary.Provisional = summary.Provisional || b.Provisional
	}
	return summary
}
