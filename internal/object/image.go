package object

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/engine"
)

// setImageStatus writes the status of an image. One whose data Plumb downloads has an extra condition.
func setImageStatus(image *api.Image, resource *engine.Observed, now time.Time) {
	observed, exists := resource.Status.(glance.Status)
	image.SetObserved(observed.Resource)
	// Between two attempts there is no image, and the count stays.
	if exists {
		image.Status.DownloadAttempts = observed.Attempts
	}

	conditions := &image.Status.Conditions
	if observed.Attempts == 0 {
		meta.RemoveStatusCondition(conditions, api.ConditionDownloading)
		return
	}
	c := metav1.Condition{
		Type: api.ConditionDownloading, Status: metav1.ConditionFalse, Reason: api.ReasonSuccess, Message: "its data has arrived",
		ObservedGeneration: image.Generation, LastTransitionTime: metav1.Time{Time: now},
	}
	switch {
	case !resource.NeverHeldData:
	case resource.Phase == engine.Busy:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, api.ReasonProgressing, resource.Reason
	default:
		c.Reason, c.Message = api.ReasonTransientError, resource.Reason
	}
	meta.SetStatusCondition(conditions, c)
}
