package object

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// summary is all that an object's conditions are derived from.
type summary struct {
	reason, message         string
	usable, held, outOfDate bool
}

// SetUnreached writes the conditions of an object for which the cloud cannot even be asked.
// What was last seen of it stays.
func SetUnreached(obj Object, reason, message string, now time.Time) {
	summary{reason: reason, message: message, outOfDate: SyncStatus(obj).Scope != ""}.write(obj, now)
}

// statusPrecedence lists the statuses that can decide an object's conditions, the most important first.
var statusPrecedence = []engine.Status{
	engine.Unknown, engine.Invalid, engine.Failing, engine.Held, engine.Working, engine.Due, engine.Blocked, engine.Waiting,
}

// summarize sums up an object's changes in the one that matters most.
func summarize(key engine.Key, changes []*engine.Change) summary {
	for _, status := range statusPrecedence {
		i := slices.IndexFunc(changes, func(c *engine.Change) bool { return c.Status == status })
		if i < 0 {
			continue
		}
		c := changes[i]
		v := summary{reason: reasonFor(c), message: cmp.Or(c.Reason, pending(c)), held: status == engine.Held, outOfDate: c.OutOfDate}
		if c.Key != key && !v.held {
			v.message = c.Key.String() + ": " + v.message
		}
		return v
	}
	return summary{reason: api.ReasonSuccess, message: "it is as declared"}
}

// reasonFor gives the reason that ORC would. Plumb tries again after every one of them.
func reasonFor(c *engine.Change) string {
	switch class := engine.ClassOf(c.Err); {
	case c.Status == engine.Invalid && class == engine.NotFound && c.Problems[0].Path == "spec.import.id":
		return api.ReasonUnrecoverableError
	case c.Status == engine.Invalid && class == engine.NotFound:
		return api.ReasonProgressing
	case c.Status == engine.Invalid, c.Status == engine.Failing && class == engine.Refused:
		return api.ReasonInvalidConfiguration
	case c.Status == engine.Failing && c.Err == nil:
		return api.ReasonUnrecoverableError
	case c.Err != nil:
		return api.ReasonTransientError
	default:
		return api.ReasonProgressing
	}
}

func pending(c *engine.Change) string {
	if c.Action != engine.Update && c.Action != engine.Replace {
		return fmt.Sprintf("a %s is due", c.Action)
	}
	return "it differs from what is declared in " + strings.Join(kind.Map(c.Diffs, func(d engine.Diff) string { return d.Field }), ", ")
}

// maxMessageLength is the most that the API server takes in a condition's message, with room to spare.
const maxMessageLength = 30_000

func (v summary) write(obj Object, now time.Time) {
	status := SyncStatus(obj)
	status.ObservedGeneration, status.LastSyncTime = obj.GetGeneration(), &metav1.Time{Time: now}
	if v.outOfDate {
		v.message = "this status is out of date: " + v.message
	}
	if len(v.message) > maxMessageLength {
		v.message = strings.ToValidUTF8(v.message[:maxMessageLength], "") + "…"
	}
	set := func(name string, is metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: name, Status: is, Reason: reason, Message: message,
			ObservedGeneration: obj.GetGeneration(), LastTransitionTime: metav1.Time{Time: now},
		})
	}

	progressing := metav1.ConditionFalse
	if v.reason == api.ReasonProgressing || v.reason == api.ReasonTransientError {
		progressing = metav1.ConditionTrue
	}
	set(api.ConditionProgressing, progressing, v.reason, v.message)

	not := metav1.ConditionFalse
	switch {
	case v.outOfDate:
		not, v.usable = metav1.ConditionUnknown, false
	case v.reason == api.ReasonSuccess && !v.usable:
		v.reason, v.message = api.ReasonProgressing, "it is as declared, but not running"
	}
	if v.usable {
		set(api.ConditionAvailable, metav1.ConditionTrue, api.ReasonSuccess, "it is available")
	} else {
		set(api.ConditionAvailable, not, v.reason, v.message)
	}

	switch {
	case v.reason == api.ReasonSuccess:
		set(api.ConditionReady, metav1.ConditionTrue, v.reason, v.message)
	case v.held:
		set(api.ConditionReady, not, api.ReasonHeld, v.message)
	default:
		set(api.ConditionReady, not, v.reason, v.message)
	}
}
