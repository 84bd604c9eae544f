package schedule

import (
	"cmp"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/retry"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// checkReadiness judges each change by its own resource and its own recent writes. The checks run in the order of
// their blockers' precedence, and the first that finds one is the last.
func checkReadiness(g *graph) {
	checks := []func(*vertex){g.checkWriteUnderWay, g.checkPhase, g.checkAtRest, checkConsent, g.checkUnmatchedRecords, g.checkLastWrite}
	for _, v := range g.vertices {
		v.Blockers = append(v.Blockers, v.Unconfirmed...)
		g.checkCurrent(v)
		for _, check := range checks {
			if !v.HasBlockers() {
				check(v)
			}
		}
	}
}

func (g *graph) checkCurrent(v *vertex) {
	if v.Resource == nil {
		return
	}
	current := g.Current(v.Resource)
	v.Request(current.Read)
	if current.Unknown {
		blocker := stage.Unread(current, status.Rereading)
		if current.Failure == nil {
			// A second look at what was settled is not worth reporting, unless it finds something.
			blocker.Provisional = v.Action == engine.None && g.History.Of(v.Subject).LastWrite.At.IsZero()
		}
		v.Blockers = append(v.Blockers, blocker)
	}
}

func (g *graph) checkWriteUnderWay(v *vertex) {
	kind, past := v.Key.Kind, g.History.Of(v.Subject)
	switch {
	case past.Writing && past.Failure.Persistent():
		v.Fail(status.Failed, past.Failure.Err)
	case past.Writing:
		v.Block(status.InProgress, "writing")
	case v.Resource == nil && g.ListedAt(kind).Before(past.CreatePendingUntil):
		// A second create would leave a duplicate, so the list is watched for the result of the first.
		v.Request(g.ListAt(kind, retry.Earlier(g.ListedAt(kind).Add(g.Timing.PollInterval), past.CreatePendingUntil)))
		if g.ListFailure(kind) != nil {
			v.Require(g.Listed(kind))
		}
		v.Block(status.InProgress, "looking for the result of a create that got no clear answer")
	}
}

func (g *graph) checkPhase(v *vertex) {
	r := v.Resource
	isRemoved := v.Step.Deletes() || v.Action == engine.Release || v.Action == engine.Delete
	switch {
	case r == nil:
	case r.Phase == engine.Deleting:
		v.Block(status.InProgress, "the cloud is deleting it")
	case r.Phase == engine.Busy && !(v.Step.Deletes() && v.Kind.DeleteWhileBusy):
		v.Block(status.InProgress, strings.TrimSuffix("the cloud shows "+r.CloudStatus+", "+r.Reason, ", "))
	case r.Phase == engine.Failed && v.Adopts && !v.ChangesResource():
		// It can be deleted only once it has the mark.
	case r.Phase == engine.Failed && !isRemoved:
		v.Block(status.Failed, cmp.Or(r.Reason, "the cloud shows "+r.CloudStatus))
	default:
		g.checkDroppedEntries(v)
	}
}

// checkDroppedEntries holds a step that takes a resource out of a list while the cloud is still at work on that resource.
func (g *graph) checkDroppedEntries(v *vertex) {
	for _, ref := range v.Step.Dropped() {
		if r := g.Cached(ref); r != nil && r.Phase == engine.Busy && g.Now.Sub(r.PhaseSince) < g.Timing.WriteGracePeriod() {
			v.Request(g.Current(r).Read)
			v.Block(status.InProgress, "waiting for "+r.Kind+" "+r.Label()+", which shows "+r.CloudStatus)
			return
		}
	}
}

// checkAtRest gives a resource that has just become usable a moment to finish changing.
func (g *graph) checkAtRest(v *vertex) {
	r := v.Resource
	if v.Action != engine.None || v.Unresolved || r == nil || !r.Transitional || !r.PhaseChanged {
		return
	}
	if until := r.PhaseSince.Add(15 * g.Timing.PollInterval); g.Now.Before(until) {
		v.Block(status.InProgress, "the cloud still shows "+r.CloudStatus)
		v.WakeBy(until)
	}
}

func checkConsent(v *vertex) {
	if v.Action != engine.None && v.Step == nil && !v.Unresolved {
		v.Block(status.NoConsent, cmp.Or(v.Risk, "the change has not been agreed to"))
	}
}

// checkUnmatchedRecords holds a step that would drop the record of an attachment that is neither wanted nor shown.
// If the attachment were to show afterwards, it would pass for someone else's and stay.
func (g *graph) checkUnmatchedRecords(v *vertex) {
	past := g.History.Of(v.Subject)
	v.UnmatchedRecord = v.Step.Updates() && len(v.UnmatchedRecords(past)) > 0
	due := cmp.Or(past.UnmatchedRecordSince, g.Now).Add(g.Timing.CreationGracePeriod())
	if v.UnmatchedRecord && !v.Resource.ReadAt.After(due) {
		v.Request(cache.Get(v.Resource, due))
		v.Block(status.InProgress, "looking once more for something that it was given")
	}
}

// checkLastWrite holds back a step that has just been taken, or has just failed.
func (g *graph) checkLastWrite(v *vertex) {
	if v.Step == nil {
		return
	}
	past, r := g.History.Of(v.Subject), v.Resource
	last := past.LastWrite
	switch fingerprint := v.Fingerprint(v.Step); {
	case past.FailedStep == fingerprint:
		g.backOff(v, past.Failure)
	case v.Replacing && r.Phase == engine.Failed && r.ID == past.CreatedID:
		// A resource that keeps failing at once is created again ever more slowly, since that can cost a whole download.
		wait := min(4*g.Timing.PollInterval<<min(past.Creates, 16), 30*g.Timing.ResyncPeriod)
		g.backOff(v, &retry.Failure{Err: &engine.Error{Class: engine.OverQuota, Message: r.Reason, RetryAfter: wait}, At: r.PhaseSince, Count: past.Creates})
	case last.Step != fingerprint || r == nil:
	case r.WriteError != nil:
		g.backOff(v, &retry.Failure{Err: r.WriteError, At: last.At, Count: last.Repeats + 1})
	case last.Slow && !r.PhaseSince.After(last.At) && r.ReadAt.Before(last.At.Add(g.Timing.WriteGracePeriod())):
		v.Block(status.InProgress, "waiting for the cloud to show the change")
		v.Request(g.Poll(r, last.At))
	case last.Slow || last.Repeats >= 2:
		err := &engine.Error{Class: engine.Refused, Message: "the cloud accepted the change but does not show it"}
		g.backOff(v, &retry.Failure{Err: err, At: last.At, Count: last.Repeats + 1})
	}
}

func (g *graph) backOff(v *vertex, failure *retry.Failure) {
	if failure.Persistent() && g.Policy.OneShot {
		v.Fail(status.Failed, failure.Err)
		return
	}
	nextTry := failure.NextTry(g.Timing)
	due := !g.Now.Before(nextTry)
	if !due {
		v.WakeBy(nextTry)
	}
	// The pause goes before the read, or a resource that keeps changing would be stale again after each.
	if engine.ClassOf(failure.Err) == engine.Stale && failure.Count > 2 && v.Resource != nil && v.Resource.ReadAt.Before(nextTry) {
		due = false
		v.Request(cache.Get(v.Resource, nextTry))
	}
	switch reason := "trying again: " + failure.Err.Error(); {
	case failure.Persistent() && due:
		v.Fail(status.RetryingFailed, failure.Err)
	case failure.Persistent():
		v.Fail(status.Failed, failure.Err)
	case due:
		v.Block(status.Retrying, reason)
	default:
		v.Block(status.InProgress, reason)
	}
}
