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
	t := o.lookUp(key)
	if t == nil {
		return nil
	}
	cached, assigned, report := t.state()
	if assigned.request != requestOf(cached) || !clusterapi.Watched(cached, o.WatchFilter) {
		return nil // The sync that is due will ask again.
	}
	// Status follows from all that the spec inherits. The API server takes no notice of the spec that is sent with it.
	cached = assigned.binding.Bound(cached)
	obj := cached.DeepCopyObject().(object.Object)
	cluster, isCluster := obj.(*vsphere.VSphereCluster)
	// A cluster has nothing in the cloud, so it can be deleted without credentials.
	clusterIsUnused := isCluster && assigned.deleting && !assigned.deletionBlocked()
	cleanedUp := clusterIsUnused || (report != nil && report.Intent != engine.Wanted && report.Settled())
	switch {
	case assigned.scope != nil && !assigned.hasFinalizer && !assigned.pausedByClusterAPI():
		return setFinalizer(ctx, o.client, obj, objectFinalizer, true)
	case cleanedUp && !assigned.pausedByClusterAPI():
		return setFinalizer(ctx, o.client, obj, objectFinalizer, false)
	case report != nil && assigned.binding.ProviderID(report) != "":
		return patch(ctx, o.client, obj, func() { obj.(*vsphere.VSphereMachine).Spec.ProviderID = assigned.binding.ProviderID(report) })
	case assigned.scope != nil && assigned.scope.loop().Failed():
		object.SetUnreached(obj, api.ReasonTransientError, "planning for its credentials failed, and will be tried again: "+engine.ErrPanic.Error(), time.Now())
	case report != nil:
		o.setStatus(obj, t, assigned, report)
		if isCluster {
			cluster.Status.VCenterVersion = assigned.scope.session().version
		}
	case assigned.blocker != blocker{}:
		object.SetUnreached(obj, assigned.blocker.reason, assigned.blocker.message, time.Now())
	default:
		return nil
	}
	assigned.binding.SetStatus(obj, time.Now())

	status := object.SyncStatus(obj)
	now := status.LastSyncTime
	status.LastSyncTime = object.SyncStatus(cached).LastSyncTime
	if equality.Semantic.DeepEqual(obj, cached) {
		return nil
	}
	status.LastSyncTime = now
	err := o.client.Status().Update(ctx, obj)
	if warning := addressWarning(obj); err == nil && warning != "" && warning != addressWarning(cached) {
		o.recordEvent(t, corev1.EventTypeWarning, "AddressRules", warning)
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

func (o *operator) setStatus(obj object.Object, t *tracked, assigned assignment, report *engine.Report) {
	status := object.SyncStatus(obj)
	var changes []*engine.Change
	if assigned.deletionBlocked() {
		changes = append(changes, &engine.Change{
			Key: t.key, Root: t.key, Status: engine.Held, Reason: assigned.whyDeletionBlocked(),
		})
	}
	if missing := assigned.binding.WhyNotReady(obj, report); missing != "" {
		changes = append(changes, &engine.Change{Key: t.key, Root: t.key, Status: engine.Waiting, Reason: missing})
	}
	why := ""
	for _, c := range report.Changes {
		if c.Observed != nil {
			status.Scope = assigned.scope.loop().Name
		}
		if c.Status == engine.Held {
			if why == "" {
				why = o.whyHeld(assigned, report)
			}
			explained := *c
			explained.Reason, c = why, &explained
		}
		changes = append(changes, c)
	}
	object.SetStatus(obj, changes, time.Now())
	status.SettledGeneration = t.SettledGeneration.Load()
}

// whyHeld says what is waiting, and how to let it through. The remedy comes first, since a long message is cut.
func (o *operator) whyHeld(assigned assignment, report *engine.Report) string {
	switch {
	case assigned.pausedByClusterAPI():
		return assigned.binding.Paused + ":\n" + display.DescribeAll(report.Changes)
	case assigned.paused:
		return "paused by the annotation " + api.AnnotationPaused + ":\n" + display.DescribeAll(report.Changes)
	case report.Proposal != nil:
		return fmt.Sprintf("this plan needs consent; to give it, annotate the object with %s=%s\n%s",
			api.AnnotationAllowDisruption, o.digest(assigned.scope, report.Proposal), display.DescribeAll(report.Proposal))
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
