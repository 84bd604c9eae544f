package operator

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// watch follows every kind, and the names of Secrets. It returns once all that exists has been seen.
// Any CRD may be missing: an upgrade may bring the program first, and objects may be waiting to be released
// after the CRDs of other kinds have been deleted.
func (o *operator) watch(ctx context.Context) error {
	secrets, err := follow(ctx, o.informers, secretMetadata(), o.secrets.onEvent)
	if err != nil {
		return err
	}
	synced := []toolscache.InformerSynced{secrets}
	var missing []object.Object
	for _, kind := range object.Kinds() {
		switch done, err := follow(ctx, o.informers, kind, o.onEvent); {
		case err == nil:
			synced = append(synced, done)
		case !meta.IsNoMatchError(err):
			return err
		default:
			missing = append(missing, kind)
		}
	}
	if len(missing) == len(object.Kinds()) {
		return errors.New("the cluster has none of Plumb's CRDs; install them with kubectl apply --server-side -f deploy/crds")
	}
	for _, kind := range missing {
		o.warnOfMissing(object.KeyOf(kind).Kind)
		go o.followOnceInstalled(ctx, kind)
	}
	toolscache.WaitForCacheSync(ctx.Done(), synced...)
	return nil
}

func (o *operator) warnOfMissing(kind string) {
	o.Log.Warn("the cluster has no CRD for " + kind + "; to use that kind, run kubectl apply --server-side -f deploy/crds -f deploy/rbac.yaml")
}

func (o *operator) followOnceInstalled(ctx context.Context, kind client.Object) {
	// It fails only when the operator stops.
	_ = wait.PollUntilContextCancel(ctx, o.Timing.ResyncPeriod, false, func(ctx context.Context) (bool, error) {
		_, err := follow(ctx, o.informers, kind, o.onEvent)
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

// trim drops what the operator never reads. In a Secret, kubectl's annotation would hold the data.
func trim(item any) (any, error) {
	if obj, ok := item.(client.Object); ok {
		obj.SetManagedFields(nil)
		delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
		clusterapi.Trim(obj)
	}
	return item, nil
}

// onEvent handles an informer's event. Only a change to what the object asks for needs a sync; any other may have touched its status.
func (o *operator) onEvent(obj client.Object, gone bool) {
	key := object.KeyOf(obj)
	o.mu.Lock()
	defer o.mu.Unlock()
	switch t := o.objects[key]; {
	case gone:
		delete(o.objects, key)
		o.dryRunLog.Cloud(key, nil)
		o.wake.Send()
		return
	case t == nil || t.object().GetUID() != obj.GetUID():
		t = track(key, obj)
		if requestOf(obj).hasFinalizer {
			t.AwaitEarlierProcess(&o.Settings)
		}
		o.objects[key] = t
		o.wake.Send()
	case t.update(obj):
		o.wake.Send()
	}
	o.queueWrite(key)
}

func (o *operator) lookUp(key engine.Key) *tracked {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.objects[key]
}

func (o *operator) queueWrite(key engine.Key) {
	if !o.DryRun {
		o.writes.Add(key)
	}
}
