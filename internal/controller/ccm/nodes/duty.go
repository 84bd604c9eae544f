// Package nodes tells Kubernetes about the servers behind its Nodes. Every answer comes from the loop's shared
// view, so that no Node costs a request of its own. Duty is OpenStack's; Keeper is the part that serves any cloud.
package nodes

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"plumb.dev/plumb/internal/cloud/address"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/ccm/duty"
	"plumb.dev/plumb/internal/engine"
)

// Root asks Nova by id for the servers that its list lacks. It never writes.
var Root = engine.Key{Kind: "Nodes", Name: "servers"}

// Duty answers the framework's two Node controllers, and keeps Nodes' addresses current between their rounds.
type Duty struct {
	*Keeper

	mu      sync.Mutex
	loop    *engine.Loop
	listing *engine.Listing
	config  *cloudconfig.CloudConf
	view    *view
	// news is closed when the view is replaced.
	news    chan struct{}
	records map[types.UID]record
	// asked holds the ids that Root imports, and denied those of which Nova says that they do not exist.
	asked  []string
	denied map[string]bool
}

// New returns the duty. The informers must not have been started.
func New(env duty.Env) *Duty {
	informer := env.Informers.Core().V1().Nodes()
	// Adding a handler only fails once the informer has stopped.
	_, _ = informer.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { env.Replan() },
		DeleteFunc: func(any) { env.Replan() },
	})
	return newDuty(env, informer.Lister())
}

func newDuty(env duty.Env, nodes listers.NodeLister) *Duty {
	d := &Duty{view: &view{}, news: make(chan struct{}), records: map[types.UID]record{}}
	d.Keeper = NewKeeper(env, nodes, d, "server")
	return d
}

// Watch names the one kind that Nodes need.
func (*Duty) Watch(*cloudconfig.CloudConf) map[string]engine.Query {
	return map[string]engine.Query{kind.Instance: {}}
}

// Observe takes in the latest list, and matches the Nodes against it.
func (d *Duty) Observe(cloud *duty.Cloud, snapshot engine.Snapshot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.loop != cloud.Loop {
		d.loop, d.asked, d.denied = cloud.Loop, nil, nil
	}
	if listing := snapshot[kind.Instance]; listing != nil && (listing != d.listing || cloud.Config != d.config) {
		d.listing, d.config = listing, cloud.Config
		d.view = &view{
			project: cloud.Session.ProjectID, region: cloud.Session.Region, networking: address.Networking(cloud.Config.Networking),
		}
		d.view.index(listing)
		close(d.news)
		d.news = make(chan struct{})
	}
	d.match(d.List())
}

// match notes where each Node's server is, and has Nova asked about those that are not in the list.
func (d *Duty) match(nodes []*v1.Node) {
	records, ask := make(map[types.UID]record, len(nodes)), map[string]bool{}
	var found, lost int
	for _, node := range nodes {
		r := d.recordOf(node)
		server, err := d.view.find(node, r)
		gone, isMissing := errors.AsType[missing](err)
		switch listed := d.view.ListedAt.After(r.noticed); {
		case server != nil:
			found++
			if listed {
				r.id, r.project = server.ID, d.view.project
			}
			if !d.view.lists(server) {
				ask[server.ID] = true
			}
		case isMissing && listed:
			lost++
			if gone.id != "" {
				ask[gone.id] = true
			}
		}
		records[node.UID] = r
	}
	d.records = records
	d.ask(slices.Sorted(maps.Keys(ask)))
	if !d.view.ListedAt.IsZero() {
		d.Weigh(lost, found+lost)
	}
}

// recordOf brings the next list forward for a Node that is new.
func (d *Duty) recordOf(node *v1.Node) record {
	r, known := d.records[node.UID]
	if !known {
		r.noticed = time.Now()
		d.records[node.UID] = r
		d.refresh()
	}
	return r
}

func (d *Duty) refresh() {
	if d.loop != nil {
		d.loop.Refresh(kind.Instance)
	}
}

func (d *Duty) ask(ids []string) {
	if slices.Equal(ids, d.asked) {
		return
	}
	d.asked = ids
	root := engine.Root{Key: Root}
	for _, id := range ids {
		root.Wants = append(root.Wants, engine.Want{Key: engine.Key{Kind: kind.Instance, Name: id}, Mode: engine.Import, ID: id})
	}
	d.loop.Set(root)
}

// Report takes in Nova's answers by id.
func (d *Duty) Report(report engine.Report) {
	if report.Root != Root {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.denied = map[string]bool{}
	for _, c := range report.Changes {
		d.denied[c.Key.Name] = c.Status == engine.Invalid && engine.ClassOf(c.Err) == engine.NotFound
	}
}

// Wrote does nothing: the duty writes nothing to the cloud.
func (*Duty) Wrote(engine.Write) {}
