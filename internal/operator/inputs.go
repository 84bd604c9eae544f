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
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"plumb.dev/plumb/internal/clusterapi"
	"plumb.dev/plumb/internal/object"
)

// input is every object of a kind that others refer to, and that has no loop: templates, zones, Cluster API's own.
type input struct {
	mu     sync.Mutex
	latest clusterapi.Objects
	// frozen is a copy of latest, or nil if that has changed since.
	frozen clusterapi.Objects

	// The rest belongs to the goroutine that syncs.
	followed bool
	triedAt  time.Time
	err      error
}

// view stands still for a whole sync. A kind is followed from when it is first needed, so the operator needs neither
// the CRD nor the rights for one that nothing uses.
func (o *operator) view(ctx context.Context) *clusterapi.View {
	taken := map[string]clusterapi.Objects{}
	return &clusterapi.View{All: func(like object.Object) (clusterapi.Objects, error) {
		kind := object.KeyOf(like).Kind
		if o.inputs[kind] == nil {
			o.inputs[kind] = &input{latest: clusterapi.Objects{}}
		}
		in := o.inputs[kind]
		if _, known := taken[kind]; !known {
			if !in.followed && time.Since(in.triedAt) >= min(o.Timing.Period, 30*o.Timing.Pace) {
				o.followInput(ctx, in, like)
			}
			taken[kind] = in.snapshot()
		}
		return taken[kind], in.err
	}}
}

// followInput returns once all that exists has been seen.
func (o *operator) followInput(ctx context.Context, in *input, like object.Object) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	kind, _ := o.client.GroupVersionKindFor(like) // The scheme has every kind that is asked for.
	first := in.triedAt.IsZero()
	in.triedAt, in.err = time.Now(), nil

	// An informer would hide a refusal, and try for ever.
	probe, where := &metav1.PartialObjectMetadataList{}, &client.ListOptions{Limit: 1}
	probe.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if len(o.Namespaces) > 0 {
		where.Namespace = o.Namespaces[0]
	}
	err := o.reader.List(ctx, probe, where)
	var synced toolscache.InformerSynced
	if err == nil {
		synced, err = follow(ctx, o.informers, like, func(obj client.Object, gone bool) {
			in.see(obj, gone)
			o.poke()
		})
	}
	if err == nil && !toolscache.WaitForCacheSync(ctx.Done(), synced) {
		err = ctx.Err()
	}
	switch in.followed = err == nil; {
	case in.followed:
	case !meta.IsNoMatchError(err):
		in.err = fmt.Errorf("the operator cannot read the kind %s: %w", kind.Kind, err)
	case first && strings.HasSuffix(kind.Group, "plumb.dev"):
		o.warnOfMissing(kind.Kind)
	}
}

func (in *input) see(obj client.Object, gone bool) {
	name := client.ObjectKeyFromObject(obj)
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.latest[name], in.frozen = obj, nil; gone {
		delete(in.latest, name)
	}
}

func (in *input) snapshot() clusterapi.Objects {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.frozen == nil {
		in.frozen = maps.Clone(in.latest)
	}
	return in.frozen
}
