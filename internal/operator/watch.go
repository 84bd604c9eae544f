package operator

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// optionalKinds are not among the first release's CRDs, and an upgrade may bring the program before them.
var optionalKinds = []string{"LoadBalancer", "VSphereMachine", object.TemplateKind}

// watch follows every kind, and the names of Secrets. It returns once all that exists has been seen.
func (o *operator) watch(ctx context.Context, informers cache.Informers) error {
	secrets, err := follow(ctx, informers, secretMetadata(), o.secrets.see)
	if err != nil {
		return err
	}
	synced := []toolscache.InformerSynced{secrets}
	for _, kind := range append(object.Kinds(), &vsphere.VSphereMachineTemplate{}) {
		name, seen := object.KeyOf(kind).Kind, o.see
		if name == object.TemplateKind {
			seen = o.templates.see
		}
		switch done, err := follow(ctx, informers, kind, seen); {
		case err == nil:
			synced = append(synced, done)
		case !meta.IsNoMatchError(err):
			return err
		case slices.Contains(optionalKinds, name):
			o.Log.Warn("the cluster has no CRD for " + name + "; to use that kind, run kubectl apply --server-side -f deploy/crds -f deploy/rbac.yaml")
			go o.followOnceInstalled(ctx, informers, kind, seen)
		default:
			return fmt.Errorf("%w; install the CRDs with kubectl apply -f deploy/crds", err)
		}
	}
	toolscache.WaitForCacheSync(ctx.Done(), synced...)
	return nil
}

func (o *operator) followOnceInstalled(ctx context.Context, informers cache.Informers, kind client.Object, seen func(obj client.Object, gone bool)) {
	// It fails only by the operator's end.
	_ = wait.PollUntilContextCancel(ctx, o.Timing.Period, false, func(ctx context.Context) (bool, error) {
		_, err := follow(ctx, informers, kind, seen)
		return err == nil, nil
	})
}

func follow(ctx context.Context, informers cache.Informers, kind client.Object, seen func(obj client.Object, gone bool)) (toolscache.InformerSynced, error) {
	informer, err := informers.GetInformer(ctx, kind, cache.BlockUntilSynced(false))
	if err != nil {
		return nil, err
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { seen(obj.(client.Object), false) },
		UpdateFunc: func(_, obj any) { seen(obj.(client.Object), false) },
		DeleteFunc: func(obj any) {
			if missed, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
				obj = missed.Obj
			}
			seen(obj.(client.Object), true)
		},
	})
	if err != nil {
		return nil, err
	}
	return registration.HasSynced, nil
}

func secretMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
}

// slim drops what the operator never reads. In a Secret, kubectl's annotation would hold the data.
func slim(item any) (any, error) {
	if obj, ok := item.(client.Object); ok {
		obj.SetManagedFields(nil)
		delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
	return item, nil
}

// see takes in an event. Only a change to what the object asks for needs a sync; any other may have touched its status.
func (o *operator) see(obj client.Object, gone bool) {
	key := object.KeyOf(obj)
	o.mu.Lock()
	defer o.mu.Unlock()
	switch t := o.objects[key]; {
	case gone:
		delete(o.objects, key)
		o.poke()
		return
	case t == nil || t.object().GetUID() != obj.GetUID():
		o.objects[key] = track(key, obj)
		o.poke()
	case t.update(obj):
		o.poke()
	}
	o.rewrite(key)
}

func (o *operator) tracker(key engine.Key) *tracked {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.objects[key]
}

func (o *operator) rewrite(key engine.Key) {
	if !o.DryRun {
		o.writes.Add(key)
	}
}
