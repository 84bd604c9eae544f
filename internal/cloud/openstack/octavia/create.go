package octavia

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type balancerBody struct {
	Name        *string   `json:"name,omitempty"`
	Description *string   `json:"description,omitempty"`
	Tags        *[]string `json:"tags,omitempty"`
	Up          *bool     `json:"admin_state_up,omitempty"`

	// The rest is for a create.
	SubnetID  string         `json:"vip_subnet_id,omitempty"`
	NetworkID string         `json:"vip_network_id,omitempty"`
	PortID    string         `json:"vip_port_id,omitempty"`
	Address   string         `json:"vip_address,omitempty"`
	Provider  string         `json:"provider,omitempty"`
	FlavorID  string         `json:"flavor_id,omitempty"`
	Zone      string         `json:"availability_zone,omitempty"`
	Listeners []listenerBody `json:"listeners,omitempty"`
}

func (c *cloud) create(ctx context.Context, b balancer, stamp engine.Stamp) (engine.Resource[balancer], error) {
	features, err := FeaturesOf(ctx, c.session)
	if err != nil {
		return engine.Resource[balancer]{}, err
	}
	body, err := b.request(features, stamp)
	if err != nil {
		return engine.Resource[balancer]{}, err
	}
	w, err := client.Create[balancerWire](ctx, c.session.LoadBalancer, balancers.path(), balancers.key, body)
	if err != nil {
		return engine.Resource[balancer]{}, err
	}
	// Its parts are not worth reading until it is built.
	unread := contents{inconsistent: true, readAt: time.Now()}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.latest[w.ID] = unread
	return observe(&w, unread, features), nil
}

func (b balancer) request(features Features, stamp engine.Stamp) (balancerBody, error) {
	layout := b.layOut(features, stamp)
	body := balancerBody{
		Name: &b.Name, Description: &layout.Description, Up: &b.Up, SubnetID: b.Subnet.ID, NetworkID: b.Network.ID, PortID: b.Port.ID,
		Address: b.Address, Provider: b.Provider, FlavorID: b.Flavor, Zone: b.Zone, Listeners: b.firstListeners(),
	}
	if tags := slices.Concat(b.Tags, layout.Tags()); len(tags) > 0 {
		body.Tags = &tags
	}
	err := features.checkBalancer(body)
	for _, l := range b.Listeners {
		err = cmp.Or(err, features.checkListener(l.request()))
	}
	return body, err
}

// layOut adds the note on how the load balancer is deleted to its stamp, unless that is only of claims.
func (b balancer) layOut(features Features, stamp engine.Stamp) kind.Layout {
	stamp.Notes = maps.Clone(stamp.Notes)
	delete(stamp.Notes, cascadeNote)
	if b.PartByPart && stamp.Mark != nil {
		stamp = stamp.WithNote(cascadeNote, "no")
	}
	return features.layOut(b.Description, stamp)
}

// firstListeners returns those that can safely come with the create. The rest follow as updates.
// What is safe depends on the provider, so with the cloud's own choice of that, nothing is.
func (b balancer) firstListeners() []listenerBody {
	if b.Serial || b.Provider == "" {
		return nil
	}
	var bodies []listenerBody
	named := map[string]bool{}
	for _, l := range b.Listeners {
		body := l.request()
		if l.pool != nil {
			p := *l.pool
			p.defaultMethod(b.Provider)
			l.pool, body.Pool = &p, p.populated(b)
		}
		// A create that ovn refuses leaves its port behind, each time that it is tried.
		if b.Provider == ovn && (!l.suitsOVN() || !l.pool.suitsOVN(l)) {
			continue
		}
		// Here Octavia tells pools apart by their names.
		if body.Pool != nil && named[*body.Pool.Name] {
			body.Pool = nil
		} else if body.Pool != nil {
			named[*body.Pool.Name] = true
		}
		bodies = append(bodies, body)
	}
	return bodies
}

func (p *pool) populated(b balancer) *poolBody {
	body := p.request()
	members := kind.Map(compareMembers(&pool{members: &memberSet{}}, p.wanted).add, wantedMember.request)
	if b.Provider != ovn {
		body.Members = members
		if p.monitor != nil {
			body.Monitor = new(p.monitor.request())
		}
		return &body
	}
	// Here ovn leaves a monitor pending for good, and takes the network for the subnet of a member that names none.
	if !slices.ContainsFunc(members, func(m memberBody) bool {
		return m.MonitorPort != 0 || m.SubnetID == "" || m.SubnetID != b.Subnet.ID
	}) {
		body.Members = members
	}
	return &body
}

// previewCreate has the plan report a provider, a flavor or a zone that Octavia does not have.
func (c *cloud) previewCreate(ctx context.Context, b balancer, edit *engine.Edit[balancer]) error {
	if edit != nil {
		return nil
	}
	return c.checkOffered(ctx, b)
}

// checkReplacement looks for what would prevent a load balancer's creation, before another is deleted to make way for it.
func (c *cloud) checkReplacement(ctx context.Context, b balancer) error {
	features, err := FeaturesOf(ctx, c.session)
	if err != nil {
		return err
	}
	if _, err := b.request(features, engine.Stamp{}); err != nil {
		return err
	}
	if err := c.checkOffered(ctx, b); err != nil {
		return err
	}
	if b.Provider == ovn && slices.ContainsFunc(b.Listeners, func(l listener) bool { return l.Protocol != transport(l.Protocol) }) {
		return errOVNProtocol
	}
	return nil
}

func (c *cloud) checkOffered(ctx context.Context, b balancer) error {
	type named struct{ ID, Name string }
	for _, choice := range []struct{ what, path, key, value string }{
		{"provider", "providers", "providers", b.Provider},
		{"flavor", "flavors", "flavors", b.Flavor},
		{"zone", "availabilityzones", "availability_zones", b.Zone},
	} {
		if choice.value == "" {
			continue
		}
		offered, err := client.List[named](ctx, c.session.LoadBalancer, "lbaas/"+choice.path, choice.key, nil)
		if engine.ClassOf(err) == engine.Refused {
			continue // A cloud may keep the list to itself.
		} else if err != nil {
			return err
		}
		values := kind.SortedText(kind.Map(offered, func(n named) string { return cmp.Or(n.ID, n.Name) }))
		if !slices.Contains(values, choice.value) {
			return refusal("Octavia has no %s %q; it has %s", choice.what, choice.value, cmp.Or(strings.Join(values, ", "), "none"))
		}
	}
	return nil
}

// checkSuccessor finds out whether a listener would be taken, while the one that it replaces still has its port.
// Octavia checks a request, the certificate included, before it finds the port taken; only that is a good answer.
func (w writer) checkSuccessor(ctx context.Context, l listener) error {
	if w.have.Provider == ovn && l.Protocol != transport(l.Protocol) {
		return errOVNProtocol
	}
	vip, _ := netip.ParseAddr(w.have.Address)
	for _, cidr := range restriction(l.CIDRs) {
		if strings.Contains(cidr, ":") != vip.Is6() {
			return refusal("the range %s and the load balancer's address are not of one IP version", cidr)
		}
	}
	err := busy(w.createListener(ctx, l, nil))
	if class := engine.ClassOf(err); class == engine.Conflict || class == engine.OverQuota {
		return nil
	}
	return err
}
