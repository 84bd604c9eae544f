// Package routes keeps a route to each Node's pod ranges on the router, and those ranges among the address pairs
// of the Node's port. Both are claims, so nobody else's entry is ever touched.
package routes

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	listers "k8s.io/client-go/listers/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/heartbeat"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
)

// Root holds the claims of all Nodes. With a single root, the entries of a Node that was deleted unobserved are still removed.
// Its key is hashed into records in the cloud, and must not change.
var Root = engine.Key{Kind: "Nodes", Name: "routes"}

// Controller is the route controller.
type Controller struct {
	env   controller.Env
	nodes listers.NodeLister
	// changed wakes Run.
	changed host.Signal
	// warned holds the warnings that have been given. It belongs to Run, or in a dry run to Pending.
	warned host.Notices[warning]

	// These belong to the loop's goroutine.
	loop     *host.Loop
	wants    []engine.Want
	cloud    cloud
	refusals refusals
	// shown has the wanted entries that the cloud has ever had, and says whether it has them now.
	shown map[entry]bool
	// missingSince holds, by route, when its next hop or its port was first missed.
	missingSince map[string]time.Time
	held         heartbeat.Hold

	mu    sync.Mutex
	paths []path
	// problems says, by id, why the router or a port cannot be written.
	problems map[string]string
}

// entry is a route or an address pair, written as in a plan, with the id of the resource that has it.
type entry struct{ on, text string }

// New returns the controller. The informers must not have been started.
func New(env controller.Env) *Controller {
	informer := env.Informers.Core().V1().Nodes()
	controller.OnChange(informer.Informer(), affectsRoutes, env.Replan)
	return &Controller{env: env, nodes: informer.Lister(), changed: host.NewSignal(), refusals: refusals{}}
}

func affectsRoutes(before, after *v1.Node) bool {
	return before == nil || !slices.Equal(before.Spec.PodCIDRs, after.Spec.PodCIDRs) ||
		!slices.Equal(before.Status.Addresses, after.Status.Addresses) || nodes.Uninitialized(before) != nodes.Uninitialized(after)
}

// Watch names nothing unless there is a router.
func (*Controller) Watch(config *cloudconfig.CloudConf) map[string]engine.Query {
	if config.Route.RouterID == "" {
		return nil
	}
	return map[string]engine.Query{kind.Router: {}, kind.Port: {}, kind.Instance: {}}
}

// Observe claims what the Nodes need.
func (d *Controller) Observe(now *controller.Cloud, snapshot engine.Snapshot) {
	if d.loop != now.Loop {
		d.loop, d.wants = now.Loop, nil
		d.publish(nil)
	}
	routerID, routers, ports := now.Config.Route.RouterID, snapshot[kind.Router], snapshot[kind.Port]
	// Until the ports are known, a claim would lack the pairs, and so give them up.
	if routerID == "" || routers == nil || ports == nil || routers.ListedAt.IsZero() || ports.ListedAt.IsZero() {
		return
	}
	d.cloud.update(routerID, routers, ports, func(router *engine.Observed) bool { return d.loop.HasClaimed(Root, router) })

	all, _ := d.nodes.List(labels.Everything()) // A cache cannot fail to list.
	paths := d.cloud.pathsTo(all)
	d.allowGracePeriod(paths, ports.ListedAt)
	admitted := d.refusals.admit(paths, routers.ListedAt)
	if d.hold(snapshot, paths) {
		d.wants = nil
		d.loop.Forget(Root)
	} else if wants := claims(routerID, paths, admitted); !reflect.DeepEqual(wants, d.wants) {
		d.wants = wants
		d.loop.Set(engine.Root{Key: Root, Wants: wants, Kinds: []string{kind.Router, kind.Port}, Claims: engine.RecordedEntries})
	}

	for i := range paths {
		p := &paths[i]
		p.problem = cmp.Or(d.refusals.reason(p.route()), p.problem)
		p.unknown = p.unknown || routers.Err != nil || ports.Err != nil
	}
	d.recordRepairs(paths)
	d.publish(paths)
}

// recordRepairs goes by what the cloud shows, since a write can take effect and still get no answer.
func (d *Controller) recordRepairs(paths []path) {
	shown := make(map[entry]bool, 2*len(paths))
	follow := func(node *v1.Node, e entry, there bool, format string) {
		was, known := d.shown[e]
		if known && !was && there {
			d.env.Event(node, v1.EventTypeNormal, "RouteRepaired", fmt.Sprintf(format, e.text, e.on))
		}
		if known || there {
			shown[e] = there
		}
	}
	for _, p := range paths {
		follow(p.node, entry{p.router, p.route()}, p.routed, "The route to %s was missing from the router %s, and is back")
		follow(p.node, entry{p.port, p.cidr}, p.paired, "The address pair %s was missing from the port %s, and is back")
	}
	d.shown = shown
}

// addressGrace is the time that a Node has to get its addresses, which come after its taint has gone.
const addressGrace = 10 * time.Second

// allowGracePeriod gives a missing next hop time to turn up, and a missing port one more list.
func (d *Controller) allowGracePeriod(paths []path, portsListedAt time.Time) {
	missingSince := map[string]time.Time{}
	for i := range paths {
		p := &paths[i]
		if p.unknown || (p.hop != "" && !p.portless) {
			continue
		}
		since, known := d.missingSince[p.route()]
		if !known {
			since = time.Now()
			d.loop.Refresh(kind.Port)
		}
		missingSince[p.route()] = since
		p.unknown = portsListedAt.Before(since) || (p.hop == "" && time.Since(since) < addressGrace)
	}
	d.missingSince = missingSince
}

func claims(routerID string, paths []path, admitted map[string]bool) []engine.Want {
	routes, pairs := map[string][]api.Route{routerID: nil}, map[string][]api.AllowedAddressPair{}
	var staleHops []string
	for _, p := range paths {
		route := api.Route{Destination: p.cidr, NextHop: p.hop}
		if p.routed || admitted[p.route()] {
			routes[routerID] = append(routes[routerID], route)
		}
		// A route leaves its old router only once the new one has it, so a mistyped router-id cuts no traffic.
		for _, id := range p.formerRouters {
			routes[id] = append(routes[id], route)
		}
		for _, hop := range p.staleHops {
			staleHops = append(staleHops, path{cidr: p.cidr, hop: hop}.route())
		}
		if p.port != "" {
			pairs[p.port] = append(pairs[p.port], api.AllowedAddressPair{IP: p.cidr})
		}
	}
	var wants []engine.Want
	for _, id := range slices.Sorted(maps.Keys(routes)) {
		want := engine.Want{Key: engine.Key{Kind: kind.Router, Name: id}, Mode: engine.Claim, Locator: engine.Locate(engine.Listed, id), Spec: api.RouterResource{Routes: routes[id]}}
		if id == routerID {
			want.Adopt, want.Lists.Inherited = true, staleHops
		}
		wants = append(wants, want)
	}
	for _, id := range slices.Sorted(maps.Keys(pairs)) {
		wants = append(wants, engine.Want{
			Key: engine.Key{Kind: kind.Port, Name: id}, Mode: engine.Claim, Adopt: true, Locator: engine.Locate(engine.Listed, id),
			Spec: api.PortResource{AllowedAddressPairs: pairs[id]},
		})
	}
	return wants
}

func (d *Controller) publish(paths []path) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.paths = paths
	d.changed.Send()
}

// Report notes what cannot be written.
func (d *Controller) Report(report engine.Report) {
	if report.Root != Root {
		return
	}
	problems := map[string]string{}
	for _, c := range report.Changes {
		switch {
		case c.Status != engine.Failing && c.Status != engine.Invalid:
		case c.Observed != nil:
			problems[c.Observed.ID] = c.Reason
		default:
			problems[c.Key.Name] = c.Reason
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.problems = problems
	d.changed.Send()
}

// Wrote learns which routes Neutron refuses.
func (d *Controller) Wrote(w engine.Write) {
	class := engine.ClassOf(w.Err)
	refused := class == engine.Refused || class == engine.OverQuota
	if w.Change.Key.Kind != kind.Router || !refused {
		return
	}
	var added []string
	for _, diff := range w.Diffs {
		for _, e := range diff.Entries {
			if e.Root == Root && e.New != "" {
				added = append(added, e.New)
			}
		}
	}
	d.refusals.note(added, w.Err)
}

// hold reports whether the routes may be serving another copy of this cluster, and if so notes that in the paths.
// See package liveness.
func (d *Controller) hold(snapshot engine.Snapshot, paths []path) bool {
	state, hop := d.stateOfNextHops(snapshot)
	d.held.Set(state == liveness.Silent)
	if d.held.Overdue(d.env.DryRun) {
		why := fmt.Sprintf("No route or address pair is changed, because the cluster's routes lead to running servers, such as %s, and none of them reports "+
			"to this API server. Unless this is a restored copy of a cluster that still runs, start their kubelets, or stop those servers", hop)
		for i := range paths {
			paths[i].held = why
		}
	}
	return state == liveness.Silent
}

// stateOfNextHops returns the state of the servers that the controller's routes lead to, and the address of one in that state.
func (d *Controller) stateOfNextHops(snapshot engine.Snapshot) (state liveness.State, example string) {
	servers := liveness.New(snapshot, d.env.Reporting())
	for _, router := range snapshot[kind.Router].Resources {
		var networkIDs []string
		for _, port := range snapshot[kind.Port].Resources {
			if status := portStatus(port); status.DeviceID == router.ID {
				networkIDs = append(networkIDs, status.NetworkID)
			}
		}
		for _, route := range router.Status.(*api.RouterResourceStatus).Routes {
			p := path{cidr: canonical(route.Destination), hop: canonical(route.NextHop)}
			found := servers.At(p.hop, networkIDs...)
			if found > state && d.loop.HasClaimedEntry(Root, router, "routes", engine.TextEntry(p.route())) {
				state, example = found, p.hop
			}
		}
	}
	return state, example
}
