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
	// order is what the last sync made of the object, and report the loop's latest word on that order.
	order  order
	report *engine.Report
	// ids holds the resources that the wants were last bound to, for other loops to refer to.
	ids map[engine.Key]string
	// drifting says that drift was found and has not been repaired. said is the last thing told about the object.
	drifting bool
	said     string

	// The rest belongs to the goroutine that syncs.
	current object.Object
	request request
	// binding keeps its pointer for as long as it says the same.
	binding  *clusterapi.Binding
	declared declaration
	// orderedFrom is what the spec inherited when a loop was last told of it.
	orderedFrom *inheritance
	// fate is Wanted until the object is deleted and its CRD has been read. Released is final.
	fate engine.Intent
}

// request is all of an object that bears on what it asks for, but for the spec, which its generation stands for.
type request struct {
	generation          int64
	deleting, finalized bool
	paused              bool
	approved, adopt     string
	// pinnedID is the resource that an import's filter has matched.
	pinnedID string
}

func requestOf(obj object.Object) request {
	settings := object.SettingsOf(obj)
	return request{
		generation: obj.GetGeneration(), deleting: obj.GetDeletionTimestamp() != nil,
		finalized: slices.Contains(obj.GetFinalizers(), objectFinalizer),
		paused:    settings.Paused, approved: settings.Approved, adopt: obj.GetAnnotations()[api.AnnotationAdopt],
		pinnedID: object.PinnedID(obj),
	}
}

// order is what is to be done for an object. The loop is told again whenever it changes.
type order struct {
	terms
	// version tells this order's reports from an earlier one's. It is zero if no loop has the object.
	version int64
}

type terms struct {
	request
	inheritance
	// inputs names the content of the Secrets that the spec refers to.
	inputs string
	// ignored objects are another operator's. They only count as users of what they need.
	ignored bool
	// scope is nil while the cloud cannot be asked. Unless that is only for a moment, stall says why.
	scope *scope
	stall stall
	// neededBy is an object that keeps this one from being deleted.
	neededBy engine.Key
	// fate says whether a deleted object's resources are deleted or released.
	// While deletionHeld gives a reason, neither begins.
	fate         engine.Intent
	deletionHeld string
}

// inheritance is what other objects add to a spec, though its generation stays.
type inheritance struct {
	// template names the content of a group's template.
	template string
	binding  *clusterapi.Binding
}

type stall struct{ reason, message string }

// guarded objects have been deleted, but nothing is done about that yet.
func (t terms) guarded() bool { return t.neededBy != engine.Key{} || t.deletionHeld != "" }

func (t terms) whyGuarded() string {
	return cmp.Or(t.deletionHeld, "it is to be deleted, but is still needed by "+t.neededBy.String())
}

// suspended objects are paused by Cluster API. Even their finalizers are left as they are.
func (t terms) suspended() bool { return t.binding != nil && t.binding.Paused != "" }

func (t terms) active() bool { return !t.ignored && !t.suspended() }

// frozen says that nothing is written to the cloud for the object, whatever is agreed to.
func (t terms) frozen() bool { return t.paused || t.suspended() || t.guarded() }

// unbound is the binding of every object that is not Cluster API's.
var unbound = &clusterapi.Binding{}

func track(key engine.Key, obj object.Object) *tracked {
	t := &tracked{key: key, obj: obj, binding: unbound}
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

func (t *tracked) state() (object.Object, order, *engine.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.obj, t.order, t.report
}

func (t *tracked) give(next order) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.order, t.report = next, nil
}

func (t *tracked) idOf(want engine.Key) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ids[want]
}

// news reports whether text differs from what was last told about the object.
func (t *tracked) news(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	fresh := t.said != text
	t.said = text
	return fresh
}

// differsByDrift reports whether a difference from this order comes of the cloud changing, not the spec.
func (t *tracked) differsByDrift(o order) bool {
	return !o.deleting && t.IsDrift(o.generation)
}

// consent never disrupts but for an approved plan, and leaves drift alone if the object says so.
func (t *tracked) consent(o order, reportsDrift bool) engine.Consent {
	return func(act engine.Act) bool {
		switch {
		case o.frozen():
			return false
		case !act.Risky && (!reportsDrift || !t.differsByDrift(o)):
			return true
		default:
			return o.scope.approvals.allow(act)
		}
	}
}
