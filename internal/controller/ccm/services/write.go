package services

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
)

// edit is a merge patch of a Service. It goes to the status subresource, which takes metadata too, and is all
// that the role of Kubernetes' own Service controller may write.
type edit struct {
	Metadata struct {
		// ResourceVersion makes sure that the Service is still the one that was expanded.
		ResourceVersion string             `json:"resourceVersion"`
		Finalizers      *[]string          `json:"finalizers,omitempty"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Status struct {
		LoadBalancer struct {
			Ingress *[]corev1.LoadBalancerIngress `json:"ingress,omitempty"`
		} `json:"loadBalancer,omitzero"`
	} `json:"status,omitzero"`

	// changes describes the patch. An edit without any is not sent.
	changes []string
}

// edit returns what the Service lacks. It depends only on the latest expansion and report.
func (t *tracked) edit() edit {
	var e edit
	s, x := t.service, t.expansion
	e.Metadata.ResourceVersion = s.ResourceVersion
	switch {
	case !t.goneAt.IsZero() || x == nil:
	case t.cleanedUp():
		e.setFinalizers("remove the finalizer", slices.DeleteFunc(slices.Clone(s.Finalizers), func(f string) bool { return f == finalizer }))
		// Were the Service to become a load balancer again, these would have it look for the old one.
		e.annotate(s, loadbalancer.AnnotationAddress, "")
		if !x.Shares {
			e.annotate(s, loadbalancer.AnnotationID, "")
		}
	case loadbalancer.NeedsCleanup(s):
	default:
		if !t.hasFinalizer() {
			e.setFinalizers("add the finalizer", append(slices.Clone(s.Finalizers), finalizer))
		}
		e.annotate(s, loadbalancer.AnnotationID, cmp.Or(x.ID, s.Annotations[loadbalancer.AnnotationID]))
		e.annotate(s, loadbalancer.AnnotationAddress, cmp.Or(x.Address, s.Annotations[loadbalancer.AnnotationAddress]))
		if !equality.Semantic.DeepEqual(x.Ingress, s.Status.LoadBalancer.Ingress) && (x.Address != "" || (!x.Disputed && !t.repairing())) {
			e.Status.LoadBalancer.Ingress = &x.Ingress
			e.changes = append(e.changes, fmt.Sprintf("ingress: %s → %s", describe(s.Status.LoadBalancer.Ingress), describe(x.Ingress)))
		}
	}
	return e
}

// repairing reports whether an address that does not answer is about to again. Withdrawing it for those seconds
// would have DNS forget it for much longer.
func (t *tracked) repairing() bool {
	if t.expansion.Hold != nil {
		return t.notServed == nil
	}
	return t.submitted != nil && (t.report == nil || len(t.report.problems) == 0)
}

func (e *edit) setFinalizers(change string, finalizers []string) {
	e.Metadata.Finalizers, e.changes = &finalizers, append(e.changes, change)
}

// annotate removes the annotation if value is empty.
func (e *edit) annotate(s *corev1.Service, name, value string) {
	if s.Annotations[name] == value {
		return
	}
	if e.Metadata.Annotations == nil {
		e.Metadata.Annotations = map[string]*string{}
	}
	e.Metadata.Annotations[name] = nil
	if value != "" {
		e.Metadata.Annotations[name] = &value
	}
	e.changes = append(e.changes, fmt.Sprintf("%s: %s → %s", name, cmp.Or(s.Annotations[name], "(none)"), cmp.Or(value, "(none)")))
}

func describe(ingress []corev1.LoadBalancerIngress) string {
	if len(ingress) == 0 {
		return "(none)"
	}
	if mode := ingress[0].IPMode; mode != nil {
		return fmt.Sprintf("%s (%s)", ingress[0].IP, *mode)
	}
	return cmp.Or(ingress[0].IP, ingress[0].Hostname)
}

// Pending implements [controller.Interface].
func (d *Controller) Pending() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var lines []string
	for _, key := range slices.SortedFunc(maps.Keys(d.tracked), engine.Key.Compare) {
		for _, change := range d.tracked[key].edit().changes {
			lines = append(lines, key.String()+": "+change)
		}
	}
	return lines
}

// writers is how many Services are written at once.
const writers = 4

// Run implements [controller.Interface].
func (d *Controller) Run(ctx context.Context) {
	context.AfterFunc(ctx, d.queue.ShutDown)
	d.queue.Run(ctx, writers, func(ctx context.Context, key engine.Key) error {
		err := d.write(ctx, key)
		// Changes that came while the write was being retried were not queued.
		if err == nil && d.queue.NumRequeues(key) > 0 {
			d.queue.Forget(key)
			d.queue.Add(key)
		}
		return err
	})
}

// pendingEdit returns an empty edit for a Service that is not tracked.
func (d *Controller) pendingEdit(key engine.Key) (*tracked, *corev1.Service, edit) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.tracked[key]; t != nil {
		return t, t.service, t.edit()
	}
	return nil, nil, edit{}
}

func (d *Controller) write(ctx context.Context, key engine.Key) error {
	t, service, e := d.pendingEdit(key)
	patch, err := json.Marshal(e)
	if err != nil || len(e.changes) == 0 || string(patch) == t.written {
		return err
	}
	_, err = d.env.Client.CoreV1().Services(key.Namespace).Patch(ctx, key.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if host.IgnoreSuperseded(err) != nil {
		d.env.Event(service, corev1.EventTypeWarning, loadbalancer.ReasonFailed, "cannot write the Service's status: "+err.Error())
		return err
	}
	t.written = string(patch)
	return nil
}
