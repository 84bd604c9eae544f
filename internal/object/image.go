package object

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/engine"
)

func imageBinding() binding {
	b := manageable(&api.Image{})
	b.observe = func(obj api.Object, status any) {
		observed, exists := status.(glance.Status)
		image := obj.(*api.Image)
		// Between two attempts there is no image, and the count stays.
		image.SetObserved(observed.Resource)
		if exists {
			image.Status.DownloadAttempts = observed.Attempts
		}
	}
	return b
}

// setDownloading gives an image whose data Plumb fetches its extra condition.
func setDownloading(obj api.Object, seen *engine.Observed, now time.Time) {
	conditions := &obj.Common().Status.Conditions
	if observed, _ := seen.Status.(glance.Status); observed.Attempts == 0 {
		meta.RemoveStatusCondition(conditions, api.ConditionDownloading)
		return
	}
	c := metav1.Condition{
		Type: api.ConditionDownloading, Status: metav1.ConditionFalse, Reason: api.ReasonSuccess, Message: "its data has arrived",
		ObservedGeneration: obj.GetGeneration(), LastTransitionTime: metav1.Time{Time: now},
	}
	switch {
	case !seen.NeverHeldData:
	case seen.Phase == engine.Busy:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, api.ReasonProgressing, seen.Reason
	default:
		c.Reason, c.Message = api.ReasonTransientError, seen.Reason
	}
	meta.SetStatusCondition(conditions, c)
}
