package operator

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/object"
)

// input is every object of a kind that others refer to, and that has no loop: templates, zones, Cluster API's own.
type input struct {
	mu     sync.Mutex
	latest clusterapi.Objects
	// copied is a copy of latest, or nil if that has changed since.
	copied clusterapi.Objects

	// The rest belongs to the goroutine that syncs. synced is nil until the kind is followed, and err says why.
	synced  toolscache.InformerSynced
	triedAt time.Time
	err     error
}

// view does not change during a sync. A kind is watched from when it is first needed, so the operator needs neither
// the CRD nor the rights for one that nothing uses.
func (o *operator) view(ctx context.Context) *clusterapi.View {
	type reading struct {
		objects clusterapi.Objects
		err     error
	}
	taken := map[string]reading{}
	return &clusterapi.View{All: func(like object.Object) (clusterapi.Objects, error) {
		kind := object.KeyOf(like).Kind
		if r, known := taken[kind]; known {
			return r.objects, r.err
		}
		if o.inputs[kind] == nil {
			o.inputs[kind] = &input{latest: clusterapi.Objects{}}
		}
		in := o.inputs[kind]
		if in.synced == nil && time.Since(in.triedAt) >= min(o.Timing.ResyncPeriod, 30*o.Timing.PollInterval) {
			o.followInput(ctx, in, like)
		}
		var r reading
		switch {
		case in.err != nil:
			r.err = fmt.Errorf("%w %s: %w", clusterapi.ErrUnread, kind, in.err)
		case in.synced != nil && !in.synced():
			r.err = fmt.Errorf("%w %s yet", clusterapi.ErrUnread, kind)
		default:
			r.objects = in.snapshot()
		}
		taken[kind] = r
		return r.objects, r.err
	}}
}

// followInput waits a little for what exists to be seen, so that the objects that need it do not briefly report an error.
func (o *operator) followInput(ctx context.Context, in *input, like object.Object) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	kind, _ := o.client.GroupVersionKindFor(like) // The scheme has every kind that is asked for.

	// An informer would hide a refusal, and retry forever.
	probe, where := &metav1.PartialObjectMetadataList{}, &client.ListOptions{Limit: 1}
	probe.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if len(o.Namespaces) > 0 {
		where.Namespace = o.Namespaces[0]
	}
	in.err = o.reader.List(ctx, probe, where)
	if in.err == nil {
		in.synced, in.err = follow(ctx, o.informers, like, func(obj client.Object, gone bool) {
			in.onEvent(obj, gone)
			o.wake.Send()
		})
	}
	switch {
	case in.err == nil:
		toolscache.WaitForCacheSync(ctx.Done(), in.synced)
	case meta.IsNoMatchError(in.err):
		in.err = nil
		if in.triedAt.IsZero() && strings.HasSuffix(kind.Group, "plumb.dev") {
			o.warnOfMissing(kind.Kind)
		}
	}
	in.triedAt = time.Now()
}

func (in *input) onEvent(obj client.Object, gone bool) {
	name := client.ObjectKeyFromObject(obj)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.latest[name], in.copied = obj, nil
	if gone {
		delete(in.latest, name)
	}
}

func (in *input) snapshot() clusterapi.Objects {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.copied == nil {
		in.copied = maps.Clone(in.latest)
	}
	return in.copied
}

func (pass *syncPass) template(namespace, name string) (*vsphere.VSphereMachineTemplate, bool) {
	if name == "" {
		return nil, false
	}
	all, _ := pass.view.All(&vsphere.VSphereMachineTemplate{})
	template, found := all[types.NamespacedName{Namespace: namespace, Name: name}].(*vsphere.VSphereMachineTemplate)
	return template, found
}

func templateOf(obj object.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: object.TemplateOf(obj)}
}

// templateVersion names the content of an object's template. It is empty if there is none.
func (pass *syncPass) templateVersion(obj object.Object) string {
	if template, found := pass.template(obj.GetNamespace(), object.TemplateOf(obj)); found {
		return fmt.Sprint(template.UID, "/", template.Generation)
	}
	return ""
}

func (pass *syncPass) templateNeedsFinalizer(obj object.Object) bool {
	template, found := pass.template(obj.GetNamespace(), object.TemplateOf(obj))
	return found && needsInUseFinalizer(template)
}
