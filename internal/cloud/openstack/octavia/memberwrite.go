package octavia

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type memberBody struct {
	Name           string `json:"name,omitempty"`
	Address        string `json:"address"`
	Port           int    `json:"protocol_port"`
	SubnetID       string `json:"subnet_id,omitempty"`
	Weight         *int   `json:"weight,omitempty"`
	MonitorPort    int    `json:"monitor_port,omitempty"`
	MonitorAddress string `json:"monitor_address,omitempty"`
	Backup         bool   `json:"backup,omitempty"`
	Up             bool   `json:"admin_state_up"`
}

type memberEdit struct {
	Weight      *int               `json:"weight,omitempty"`
	MonitorPort kind.Nullable[int] `json:"monitor_port"`
	Up          bool               `json:"admin_state_up"`
}

func (m wantedMember) request() memberBody {
	return memberBody{Name: m.name, Address: m.address, Port: m.port, SubnetID: m.subnet.ID, Weight: m.weight, MonitorPort: m.monitorPort, Up: true}
}

// request keeps a member as it is in a batch, which resets the settings that it omits.
func (w memberWire) request() memberBody {
	return memberBody{
		Address: w.Address, Port: int(w.Port), SubnetID: w.SubnetID, Weight: new(int(w.Weight)),
		MonitorPort: int(w.MonitorPort), MonitorAddress: w.MonitorAddress, Backup: w.Backup, Up: true,
	}
}

// writeMembers reads the members afresh, for their ids and for the settings that the cache does not keep.
func (c *cloud) writeMembers(ctx context.Context, observed *pool, want wantedMembers, serial bool) error {
	wires, err := c.readMembers(ctx, observed.ID)
	if err != nil {
		return err
	}
	changes := compareMembers(&pool{members: newMemberSet(wires), vipSubnet: observed.vipSubnet}, want)
	switch path := membersPath(observed.ID); {
	case changes.none():
		c.members.forget(observed.ID)
		return &engine.Error{Class: engine.Stale, Message: "the members have changed since they were read"}
	case serial:
		return changes.sendOne(ctx, c.session.LoadBalancer, path, wires)
	default:
		return client.Put(ctx, c.session.LoadBalancer, path, "members", changes.batch(wires))
	}
}

// batch is the whole set of members. Those that move leave now and come back with the next, half the pool at a time.
func (c memberChanges) batch(wires []memberWire) []memberBody {
	leaving := slices.Concat(c.remove, c.move[:min(len(c.move), max(1, len(wires)/2))])
	bodies := []memberBody{}
	for i, wire := range wires {
		body := wire.request()
		if m, edited := c.edit[i]; edited {
			body.Weight, body.MonitorPort = cmp.Or(m.weight, body.Weight), m.monitorPort
		}
		if !slices.Contains(leaving, i) {
			bodies = append(bodies, body)
		}
	}
	for _, m := range c.add {
		bodies = append(bodies, m.request())
	}
	return bodies
}

func (c memberChanges) sendOne(ctx context.Context, s *client.Service, path string, wires []memberWire) error {
	pathOf := func(i int) string { return path + "/" + client.Path(wires[i].ID) }
	switch leaving := slices.Concat(c.remove, c.move); {
	case len(c.add) > 0:
		return client.Post(ctx, s, path, "member", c.add[0].request())
	case len(c.edit) > 0:
		i := slices.Min(slices.Collect(maps.Keys(c.edit)))
		return client.Put(ctx, s, pathOf(i), "member", memberEdit{c.edit[i].weight, kind.Nullable[int]{Value: c.edit[i].monitorPort}, true})
	case len(leaving) > 0:
		return s.Delete(ctx, pathOf(leaving[0]))
	default:
		return client.Put(ctx, s, pathOf(c.repair[0]), "member", partBody{Up: true})
	}
}
