package vsphere

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	vim "github.com/vmware/govmomi/vim25/types"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	listers "k8s.io/client-go/listers/core/v1"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm/duty"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
)

// patience is how long after a Node appears a question about it waits for the vCenters. It is short because the
// framework asks about one Node at a time.
const patience = 3 * time.Second

// instances matches the Nodes against the views, and answers the framework's two Node controllers.
type instances struct {
	*nodes.Keeper
	env         duty.Env
	neverDelete bool

	mu      sync.Mutex
	views   views
	records map[types.UID]record
	// refused holds the Nodes that the framework could not initialise for want of an answer.
	refused map[types.UID]bool
	// news is closed when a view is replaced, and want when newer ones are needed.
	news, want chan struct{}
}

// record is what is remembered of a Node. It can veto a deletion, and authorises nothing.
type record struct {
	// noticed is when the Node was first seen. A read that began earlier may lack its VM, or show a predecessor.
	noticed time.Time
	// missed is when its VM was first in none of the views.
	missed time.Time
	// address and ref say where its VM was last found.
	address string
	ref     vim.ManagedObjectReference
}

func newInstances(env duty.Env, lister listers.NodeLister) *instances {
	in := &instances{
		env: env, records: map[types.UID]record{}, refused: map[types.UID]bool{}, news: make(chan struct{}), want: make(chan struct{}),
	}
	in.Keeper = nodes.NewKeeper(env, lister, in, "VM")
	return in
}

func announce(event *chan struct{}) {
	close(*event)
	*event = make(chan struct{})
}

// News returns a channel that is closed when there is another view.
func (in *instances) News() <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.news
}

// wanted returns a channel that is closed when the vCenters should be read again.
func (in *instances) wanted() <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.want
}

func (in *instances) hurry() {
	in.mu.Lock()
	defer in.mu.Unlock()
	announce(&in.want)
}

// configure says which vCenters there are. A new one counts at once, as unread.
func (in *instances) configure(config *cloudconfig.VSphereConf) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var next views
	for _, entry := range config.VCenters {
		v := &view{id: idOf(entry), address: entry.Address()}
		if i := in.views.indexOf(v.id); i >= 0 {
			v = in.views[i]
		}
		next = append(next, v)
	}
	in.views = next
	in.match()
}

func (vs views) indexOf(id string) int {
	return slices.IndexFunc(vs, func(v *view) bool { return v.id == id })
}

func (in *instances) publish(v *view) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if i := in.views.indexOf(v.id); i >= 0 {
		in.views = slices.Clone(in.views)
		in.views[i] = v
		in.match()
	}
}

// match notes where each Node's VM is, or since when it is missing.
func (in *instances) match() {
	all := in.List()
	records := make(map[types.UID]record, len(all))
	var found, lost int
	for _, node := range all {
		r := in.recordOf(node)
		switch at, err := in.views.find(node, r); {
		case err == nil:
			found++
			r.address, r.ref, r.missed = at.address, at.vm.Self, time.Time{}
		case errors.Is(err, errMissing):
			lost++
			if r.missed.IsZero() {
				r.missed = time.Now()
				announce(&in.want)
			}
		}
		records[node.UID] = r
	}
	in.records = records
	in.Weigh(lost, found+lost)
	announce(&in.news)
}

// recordOf brings the next reads forward for a Node that is new.
func (in *instances) recordOf(node *v1.Node) record {
	r, known := in.records[node.UID]
	if !known {
		r.noticed = time.Now()
		in.records[node.UID] = r
		announce(&in.want)
	}
	return r
}

// questions returns the VMs that were last found in a vCenter, and when the newest uninitialised Node appeared.
func (in *instances) questions(address string) (remembered []vim.ManagedObjectReference, newestWaiting time.Time) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, node := range in.List() {
		r := in.recordOf(node)
		// A VM that went with many others is not asked for: the answers could change nothing.
		if r.address == address && !r.missed.IsZero() && in.Veto() == nil {
			remembered = append(remembered, r.ref)
		}
		if nodes.Uninitialized(node) && r.noticed.After(newestWaiting) {
			newestWaiting = r.noticed
		}
	}
	return remembered, newestWaiting
}

func (in *instances) look(node *v1.Node) (views, record) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.views, in.recordOf(node)
}

func (in *instances) find(node *v1.Node) (located, error) {
	vs, r := in.look(node)
	return vs.find(node, r)
}

// await waits, for a Node that is new, until the reads that it brought forward have an answer.
func (in *instances) await(ctx context.Context, node *v1.Node) {
	_, r := in.look(node)
	ctx, cancel := context.WithDeadline(ctx, r.noticed.Add(patience))
	defer cancel()
	for ctx.Err() == nil {
		news := in.News()
		if _, err := in.find(node); !errors.Is(err, nodes.ErrUnread) {
			return
		}
		select {
		case <-news:
		case <-ctx.Done():
		}
	}
}
