package octavia

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/engine"
)

// cloud is one session's Octavia.
type cloud struct {
	session *client.Session
	members memberCache

	mu sync.Mutex
	// latest holds each load balancer's parts as they were last read whole.
	latest map[string]contents
}

// collection is one of Octavia's. key is the name of one of its resources in a body.
type collection struct{ key string }

var balancers, listeners, pools, monitors = collection{"loadbalancer"}, collection{"listener"}, collection{"pool"}, collection{"healthmonitor"}

func (c collection) path() string         { return "lbaas/" + c.key + "s" }
func (c collection) one(id string) string { return c.path() + "/" + client.Path(id) }

// fetch lists a collection in one project, and with a parent's id, in one load balancer.
func fetch[W any](ctx context.Context, c *cloud, of collection, projectID, parentID string) ([]*W, error) {
	query := url.Values{"project_id": {projectID}, "fields": kind.Attributes[W]()}
	if parentID != "" {
		query.Set("load_balancer_id", parentID)
	}
	return client.List[*W](ctx, c.session.LoadBalancer, of.path(), of.key+"s", query)
}

func (c *cloud) list(ctx context.Context, q engine.Query) ([]engine.Resource[balancer], error) {
	if q.BestEffort && neutron.NoBalancerPorts(ctx, c.session) {
		return nil, nil
	}
	features, err := FeaturesOf(ctx, c.session)
	if err != nil {
		return nil, unavailableIfRefused(err)
	}
	wires, err := fetch[balancerWire](ctx, c, balancers, c.session.ProjectID, "")
	if err != nil {
		return nil, unavailableIfRefused(err)
	}
	wires = slices.DeleteFunc(wires, func(w *balancerWire) bool { return w.Status == deleted })
	awaited := map[string]contents{}
	found, err := c.readParts(ctx, slices.DeleteFunc(slices.Clone(wires), func(w *balancerWire) bool {
		inside, cached := c.whilePending(w)
		if cached {
			awaited[w.ID] = inside
		}
		return cached
	}), "")
	if err != nil {
		return nil, err
	}
	if len(awaited) == 0 {
		c.members.keepOnly(found.pools)
	}

	listed, _ := byID(wires, nil)
	c.mu.Lock()
	maps.DeleteFunc(c.latest, func(id string, _ contents) bool { return listed[id] == nil })
	c.mu.Unlock()
	return kind.Map(wires, func(w *balancerWire) engine.Resource[balancer] {
		inside, cached := awaited[w.ID]
		if !cached {
			inside = c.lastConsistent(w.ID, found.contentsOf(w))
		}
		return observe(w, inside, features)
	}), nil
}

// balancerPendingLimit is how long a load balancer can be pending before its parts are worth another look.
const balancerPendingLimit = 2 * time.Minute

// whilePending returns the parts as they last were, if they need no reading: nothing is written to a pending load balancer.
func (c *cloud) whilePending(w *balancerWire) (inside contents, cached bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	inside, known := c.latest[w.ID]
	return inside, known && w.pending() && time.Since(inside.readAt) < balancerPendingLimit
}

// unavailableIfRefused makes an Octavia that refuses these credentials count as none, so that it holds up no other kind.
func unavailableIfRefused(err error) error {
	if engine.ClassOf(err) == engine.Refused {
		return &engine.Error{Class: engine.NoService, Message: "these credentials cannot use Octavia, which may take the role load-balancer_member: " + err.Error()}
	}
	return err
}

func (c *cloud) get(ctx context.Context, id string) (engine.Resource[balancer], error) {
	features, err := FeaturesOf(ctx, c.session)
	if err != nil {
		return engine.Resource[balancer]{}, unavailableIfRefused(err)
	}
	w, err := c.readBalancer(ctx, id)
	if err != nil {
		return engine.Resource[balancer]{}, err
	}
	inside, cached := c.whilePending(w)
	if !cached {
		found, err := c.readParts(ctx, []*balancerWire{w}, id)
		if err != nil {
			return engine.Resource[balancer]{}, err
		}
		inside = c.lastConsistent(id, found.contentsOf(w))
	}
	return observe(w, inside, features), nil
}

// lastConsistent remembers contents that were read whole, and shows the last such in place of inconsistent ones.
func (c *cloud) lastConsistent(id string, inside contents) contents {
	c.mu.Lock()
	defer c.mu.Unlock()
	inside.readAt = time.Now()
	if !inside.inconsistent {
		c.latest[id] = inside
	} else if last, known := c.latest[id]; known {
		last.inconsistent = true
		return last
	}
	return inside
}

func (c *cloud) readBalancer(ctx context.Context, id string) (*balancerWire, error) {
	w, err := client.Get[balancerWire](ctx, c.session.LoadBalancer, balancers.one(id), balancers.key)
	if err == nil && w.Status == deleted {
		err = &engine.Error{Class: engine.NotFound, Message: "the load balancer " + id + " has been deleted"}
	}
	return &w, err
}

// memberReads is how many pools' members are read at once.
const memberReads = 4

// readParts reads what is in these load balancers: the one with the id, or else all of the project's. It has to come
// after their own read, since one that was ACTIVE by then vouches for no part read earlier.
func (c *cloud) readParts(ctx context.Context, of []*balancerWire, id string) (found parts, err error) {
	if slices.ContainsFunc(of, func(w *balancerWire) bool { return len(w.Listeners) > 0 }) {
		if found.listeners, err = byID(fetch[listener](ctx, c, listeners, of[0].ProjectID, id)); err != nil {
			return found, err
		}
	}
	if !slices.ContainsFunc(of, func(w *balancerWire) bool { return len(w.Pools) > 0 }) {
		return found, nil
	}
	if found.pools, err = byID(fetch[pool](ctx, c, pools, of[0].ProjectID, id)); err != nil {
		return found, err
	}
	if found.monitors, err = byID(c.readMonitors(ctx, found.pools, of[0].ProjectID, id != "")); err != nil {
		return found, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(memberReads)
	for _, w := range of {
		for _, link := range w.Pools {
			if p := found.pools[link.ID]; p != nil {
				group.Go(engine.Recovering(func() error { return c.fillMembers(ctx, p) }))
			}
		}
	}
	return found, group.Wait()
}

// readMonitors reads a few by id, since their list cannot be narrowed to a load balancer.
func (c *cloud) readMonitors(ctx context.Context, of map[string]*pool, projectID string, mayGoByID bool) ([]*monitor, error) {
	var ids []string
	for _, p := range of {
		if p.MonitorID != "" {
			ids = append(ids, p.MonitorID)
		}
	}
	if len(ids) > 2 || (len(ids) > 0 && !mayGoByID) {
		return fetch[monitor](ctx, c, monitors, projectID, "")
	}
	var found []*monitor
	for _, id := range ids {
		m, err := client.Get[monitor](ctx, c.session.LoadBalancer, monitors.one(id), monitors.key)
		if err == nil {
			found = append(found, &m)
		} else if kind.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	return found, nil
}

func byID[W interface{ id() string }](wires []W, err error) (map[string]W, error) {
	indexed := make(map[string]W, len(wires))
	for _, w := range wires {
		indexed[w.id()] = w
	}
	return indexed, err
}
