package operator

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// objectFinalizer keeps an object until its resources are gone. No write to the cloud is made without it.
const objectFinalizer = "plumb.dev/cleanup"

// tracked is one object, from its first event to its last.
type tracked struct {
	host.Tracker
	key engine.Key

	mu  sync.Mutex
	obj object.Object
	// assignment is the result of the last sync, and report is the loop's latest report on that assignment.
	assignment assignment
	report     *engine.Report
	// ids holds the resources that the wants were last bound to, for other loops to refer to.
	ids map[engine.Key]string
	// drifting says that drift was found and has not been repaired. lastEvent is the reason and message of the latest Event.
	drifting  bool
	lastEvent string

	// The rest belongs to the goroutine that syncs.
	current object.Object
	request request
	// binding keeps its pointer for as long as it says the same.
	binding  *clusterapi.Binding
	declared declaration
	// lastInherited is what the spec inherited when a loop was last given its root.
	lastInherited *inherited
	// intent is Wanted until the object is deleted and its CRD has been read. Released is final.
	intent engine.Intent
}

// request is the part of an object that affects its root. The generation represents the spec.
type request struct {
	generation             int64
	deleting, hasFinalizer bool
	paused                 bool
	approved, adopt        string
	// pinnedID is the resource that an import's filter has matched.
	pinnedID string
}

func requestOf(obj object.Object) request {
	settings := object.SettingsOf(obj)
	return request{
		generation: obj.GetGeneration(), deleting: obj.GetDeletionTimestamp() != nil,
		hasFinalizer: slices.Contains(obj.GetFinalizers(), objectFinalizer),
		paused:       settings.Paused, approved: settings.Approved, adopt: obj.GetAnnotations()[api.AnnotationAdopt],
		pinnedID: object.PinnedID(obj),
	}
}

// assignment is a decision that has been acted on. The loop is given a new root whenever the decision changes.
type assignment struct {
	decision
	// version distinguishes this assignment's reports from an earlier one's. It is zero if no loop has the object.
	version int64
}

// decision is what one sync concludes about an object. It is comparable, so that a change is easy to detect.
type decision struct {
	request
	inherited
	// inputs names the content of the Secrets that the spec refers to.
	inputs string
	// ignored objects are another operator's. They only count as users of what they need.
	ignored bool
	// scope is nil while the cloud cannot be asked. Unless that is only for a moment, blocker says why.
	scope   *scope
	blocker blocker
	// neededBy is an object that keeps this one from being deleted.
	neededBy engine.Key
	// intent says whether a deleted object's resources are deleted or released.
	// While deletionHeld gives a reason, neither begins.
	intent       engine.Intent
	deletionHeld string
}

// inherited is what other objects add to a spec, though its generation stays.
type inherited struct {
	// template names the content of a group's template.
	template string
	binding  *clusterapi.Binding
}

// blocker is why an object cannot be given to a loop, in the form of a condition.
type blocker struct{ reason, message string }

// deletionBlocked reports whether the object has been deleted, but its resources must stay for now.
func (t decision) deletionBlocked() bool { return t.neededBy != engine.Key{} || t.deletionHeld != "" }

func (t decision) whyDeletionBlocked() string {
	return cmp.Or(t.deletionHeld, "it is to be deleted, but is still needed by "+t.neededBy.String())
}

// pausedByClusterAPI reports whether Cluster API has paused the object. Even its finalizers are then left as they are.
func (t decision) pausedByClusterAPI() bool { return t.binding != nil && t.binding.Paused != "" }

func (t decision) active() bool { return !t.ignored && !t.pausedByClusterAPI() }

// readOnly reports whether nothing is written to the cloud for the object, whatever has been approved.
func (t decision) readOnly() bool { return t.paused || t.pausedByClusterAPI() || t.deletionBlocked() }

// noBinding is the binding of every object that is not Cluster API's.
var noBinding = &clusterapi.Binding{}

func track(key engine.Key, obj object.Object) *tracked {
	t := &tracked{key: key, obj: obj, binding: noBinding}
	t.SettledGeneration.Store(object.SyncStatus(obj).SettledGeneration)
	return t
}

func (t *tracked) object() object.Object {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.obj
}

// update reports whether the object now asks for something else.
func (t *tracked) update(obj object.Object) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	changed := requestOf(t.obj) != requestOf(obj) || !maps.Equal(t.obj.GetLabels(), obj.GetLabels()) ||
		!maps.Equal(t.obj.GetAnnotations(), obj.GetAnnotations()) || !reflect.DeepEqual(t.obj.GetOwnerReferences(), obj.GetOwnerReferences())
	t.obj = obj
	return changed
}

func (t *tracked) state() (object.Object, assignment, *engine.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.obj, t.assignment, t.report
}

func (t *tracked) setAssignment(next assignment) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.assignment, t.report = next, nil
}

func (t *tracked) idOf(want engine.Key) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ids[want]
}

// isNewEvent reports whether text differs from the object's last Event, and remembers it.
func (t *tracked) isNewEvent(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	fresh := t.lastEvent != text
	t.lastEvent = text
	return fresh
}

// differsByDrift reports whether a difference from this assignment is caused by a change in the cloud, not in the spec.
func (t *tracked) differsByDrift(o assignment) bool {
	return !o.deleting && t.IsDrift(o.generation)
}

// consent allows a risky act only as part of an approved plan, and leaves drift alone if the object says so.
func (t *tracked) consent(o assignment, reportsDrift bool) engine.Consent {
	return func(act engine.Act) bool {
		switch {
		case o.readOnly():
			return false
		case !act.Risky && (!reportsDrift || !t.differsByDrift(o)):
			return true
		default:
			return o.scope.approvals.allow(act)
		}
	}
}
