package operator

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// write brings an object's finalizer, provider id and status up to date. It is the only writer of each.
func (o *operator) write(ctx context.Context, key engine.Key) error {
	t := o.tracker(key)
	if t == nil {
		return nil
	}
	cached, given, report := t.state()
	if given.request != requestOf(cached) || !clusterapi.Watched(cached, o.WatchFilter) {
		return nil // The sync that is due will ask again.
	}
	// Status follows from all that the spec inherits. The API server takes no notice of the spec that is sent with it.
	cached = given.binding.Bound(cached)
	obj := cached.DeepCopyObject().(object.Object)
	cluster, isCluster := obj.(*vsphere.VSphereCluster)
	// A cluster has nothing in the cloud, so it can go without credentials.
	clusterIsUnused := isCluster && given.deleting && !given.guarded()
	cleanedUp := clusterIsUnused || (report != nil && report.Intent != engine.Wanted && report.Settled())
	switch {
	case given.scope != nil && !given.finalized && !given.suspended():
		return setFinalizer(ctx, o.client, obj, objectFinalizer, true)
	case cleanedUp && !given.suspended():
		return setFinalizer(ctx, o.client, obj, objectFinalizer, false)
	case report != nil && given.binding.ProviderID(report) != "":
		return patch(ctx, o.client, obj, func() { obj.(*vsphere.VSphereMachine).Spec.ProviderID = given.binding.ProviderID(report) })
	case given.scope != nil && given.scope.loop().Failed():
		object.SetUnreached(obj, api.ReasonTransientError, "planning for its credentials failed, and will be tried again: "+engine.ErrPanic.Error(), time.Now())
	case report != nil:
		o.setStatus(obj, t, given, report)
		if isCluster {
			cluster.Status.VCenterVersion = given.scope.session().version
		}
	case given.stall != stall{}:
		object.SetUnreached(obj, given.stall.reason, given.stall.message, time.Now())
	default:
		return nil
	}
	given.binding.SetStatus(obj, time.Now())

	status := object.SyncStatus(obj)
	now := status.LastSyncTime
	status.LastSyncTime = object.SyncStatus(cached).LastSyncTime
	if equality.Semantic.DeepEqual(obj, cached) {
		return nil
	}
	status.LastSyncTime = now
	err := o.client.Status().Update(ctx, obj)
	if warning := addressWarning(obj); err == nil && warning != "" && warning != addressWarning(cached) {
		o.tell(t, corev1.EventTypeWarning, "AddressRules", warning)
	}
	return host.IgnoreSuperseded(err)
}

func addressWarning(obj object.Object) string {
	c := meta.FindStatusCondition(object.SyncStatus(obj).Conditions, object.ConditionAddressRules)
	if c == nil || c.Status != metav1.ConditionFalse {
		return ""
	}
	return c.Message
}

func (o *operator) setStatus(obj object.Object, t *tracked, given order, report *engine.Report) {
	status := object.SyncStatus(obj)
	var changes []*engine.Change
	if given.guarded() {
		changes = append(changes, &engine.Change{
			Key: t.key, Root: t.key, Status: engine.Held, Reason: given.whyGuarded(),
		})
	}
	if lacking := given.binding.Lacking(obj, report); lacking != "" {
		changes = append(changes, &engine.Change{Key: t.key, Root: t.key, Status: engine.Waiting, Reason: lacking})
	}
	why := ""
	for _, c := range report.Changes {
		if c.Observed != nil {
			status.Scope = given.scope.loop().Name
		}
		if c.Status == engine.Held {
			if why == "" {
				why = o.whyHeld(given, report)
			}
			explained := *c
			explained.Reason, c = why, &explained
		}
		changes = append(changes, c)
	}
	object.SetStatus(obj, changes, time.Now())
	status.SettledGeneration = t.SettledGeneration.Load()
}

// whyHeld says what is waiting, and how to let it through. The cure comes first, since a long message is cut.
func (o *operator) whyHeld(given order, report *engine.Report) string {
	switch {
	case given.suspended():
		return given.binding.Paused + ":\n" + display.DescribeAll(report.Changes)
	case given.paused:
		return "paused by the annotation " + api.AnnotationPaused + ":\n" + display.DescribeAll(report.Changes)
	case report.Proposal != nil:
		return fmt.Sprintf("this plan needs consent; to give it, annotate the object with %s=%s\n%s",
			api.AnnotationAllowDisruption, o.digest(given.scope, report.Proposal), display.DescribeAll(report.Proposal))
	default:
		return "drift is left as it is, because managedOptions.onDrift is Report:\n" + display.DescribeAll(report.Changes)
	}
}

func setFinalizer(ctx context.Context, c client.Client, obj client.Object, finalizer string, present bool) error {
	return patch(ctx, c, obj, func() {
		if present {
			controllerutil.AddFinalizer(obj, finalizer)
		} else {
			controllerutil.RemoveFinalizer(obj, finalizer)
		}
	})
}

// patch sends what change does to obj, which must not be the cache's own.
func patch(ctx context.Context, c client.Client, obj client.Object, change func()) error {
	from := client.MergeFromWithOptions(obj.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	change()
	return host.IgnoreSuperseded(c.Patch(ctx, obj, from))
}
