package neutron

import (
	"context"
	"errors"
	"fmt"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// subportOwner is the device owner of a port while a trunk carries it.
const subportOwner = "trunk:subport"

type trunk struct {
	common
	Parent   engine.Ref
	Up       bool
	Subports []subport
}

type subport struct {
	Port engine.Ref
	Type api.SegmentationType
	ID   int
}

func (s subport) entry() engine.Entry {
	return engine.Entry{Ref: s.Port, Value: fmt.Sprint(s.Type, " ", s.ID)}
}

// Trunk returns the driver of that kind.
func Trunk(s *client.Session) *engine.Driver {
	trunks := newTrunks(s)
	return engine.Kind[api.TrunkResource, api.TrunkFilter, trunk]{
		// Some drivers cannot delete a trunk while its parent is bound.
		Traits: engine.Traits{Name: kind.Trunk, Uses: []string{kind.Port}, DeleteAfter: []string{kind.Server}},
		Fields: commonFields(trunks.common,
			engine.Scalar("portRef", engine.Replacement, func(t *trunk) *engine.Ref { return &t.Parent }),
			engine.OnByDefault("adminStateUp", engine.InPlace, func(t *trunk) *bool { return &t.Up }),
			engine.WithEntryImpacts(
				engine.Shared("subports", "subports", engine.Keep, func(t *trunk) *[]subport { return &t.Subports }, subport.entry),
				subportImpacts,
			).WithNote("a subport whose segmentation changes is removed and added again"),
		),
		Desired: desireTrunk, LateInitialize: lateInitTrunk, Identify: trunk.identify, Match: matchTrunk,
		List: trunks.list, Get: trunks.get, Create: trunks.create, Update: trunks.edit, Delete: trunks.remove,
		DeleteImpacts: trunkDeleteImpacts,
	}.Driver()
}

func desireTrunk(spec api.TrunkResource, r *engine.Resolver) trunk {
	t := trunk{
		common: desireCommon(r, spec.Name, spec.Description, spec.Tags, spec.ProjectRef),
		Parent: r.Ref("portRef", kind.Port, spec.PortRef), Up: kind.OrTrue(spec.AdminStateUp),
	}
	vlans := map[int]string{}
	for i, sub := range spec.Subports {
		at := fmt.Sprintf("subports[%d].", i)
		if sub.PortRef == spec.PortRef {
			r.Refuse(at+"portRef", "the parent cannot be a subport too; name another port")
		}
		if sub.SegmentationType == api.SegmentationVLAN {
			if other, taken := vlans[sub.SegmentationID]; taken {
				r.Refuse(at+"segmentationID", fmt.Sprintf("the subport %s has VLAN %d already; choose another id", other, sub.SegmentationID))
			}
			vlans[sub.SegmentationID] = sub.PortRef
		}
		t.Subports = append(t.Subports, subport{r.Ref(at+"portRef", kind.Port, sub.PortRef), sub.SegmentationType, sub.SegmentationID})
	}
	return t
}

// lateInitTrunk accepts what an inheriting subport got: Neutron shows its network's type and id, never "inherit".
func lateInitTrunk(want *trunk, have trunk) {
	for i, sub := range want.Subports {
		if sub.Type != api.SegmentationInherit {
			continue
		}
		if j := slices.IndexFunc(have.Subports, func(s subport) bool { return s.Port == sub.Port }); j >= 0 {
			want.Subports[i] = have.Subports[j]
		}
	}
}

func matchTrunk(f api.TrunkFilter, r *engine.Resolver) func(engine.Resource[trunk]) bool {
	matches := commonFilter{f.Name, f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	parent := r.Ref("portRef", kind.Port, f.PortRef)
	return func(t engine.Resource[trunk]) bool {
		return matches(t.State.common) && kind.Is(parent, t.State.Parent) && kind.IsSet(f.AdminStateUp, t.State.Up)
	}
}

type subportWire struct {
	PortID           string `json:"port_id"`
	SegmentationID   int    `json:"segmentation_id,omitempty"`
	SegmentationType string `json:"segmentation_type,omitempty"`
}

func (s subport) wire() subportWire { return subportWire{s.Port.ID, s.ID, string(s.Type)} }

type trunkWire struct {
	attributes
	PortID   string        `json:"port_id"`
	Up       bool          `json:"admin_state_up"`
	Subports []subportWire `json:"sub_ports"`
}

type trunkBody struct {
	commonBody
	PortID   *string        `json:"port_id,omitempty"`
	Up       *bool          `json:"admin_state_up,omitempty"`
	Subports *[]subportWire `json:"sub_ports,omitempty"`
}

type trunks struct {
	collection[trunkWire, trunk, trunkBody]
}

func newTrunks(s *client.Session) trunks {
	return trunks{collection[trunkWire, trunk, trunkBody]{
		session: s, path: "trunks", key: "trunk", extension: "trunk", optional: true,
		common:  func(t *trunk) *common { return &t.common },
		observe: func(w trunkWire) engine.Resource[trunk] { return observeTrunk(s, w) },
		body: func(t trunk, w request) trunkBody {
			return trunkBody{
				commonBody: w.commonBody, PortID: value(w, "portRef", t.Parent.ID), Up: flag(w, "adminStateUp", t.Up),
				Subports: pointerIf(w.creating(), kind.Map(t.Subports, subport.wire)),
			}
		},
	}}
}

func observeTrunk(s *client.Session, w trunkWire) engine.Resource[trunk] {
	o, c := w.observe(s)
	subports := kind.Sorted(w.Subports, func(s subportWire) string { return s.PortID })
	t := trunk{c, engine.RefTo(kind.Port, w.PortID), w.Up, kind.Map(subports, func(s subportWire) subport {
		return subport{engine.RefTo(kind.Port, s.PortID), api.SegmentationType(s.SegmentationType), s.SegmentationID}
	})}
	o.Phase, o.Uses = phaseOf(w.Status), []engine.Ref{t.Parent}
	o.Attached = kind.Map(t.Subports, func(s subport) engine.Ref { return s.Port })
	o.Status = &api.TrunkResourceStatus{
		Name: w.Name, Description: c.Description, ProjectID: w.ProjectID, TenantID: w.ProjectID, Status: w.Status, Tags: c.Tags,
		PortID: w.PortID, AdminStateUp: &w.Up, NeutronTimes: w.times(),
		Subports: kind.Map(subports, func(s subportWire) api.SubportStatus { return api.SubportStatus(s) }),
	}
	return engine.Resource[trunk]{Observed: o, State: t}
}

// edit writes the records first and the subports, which have calls of their own, after them.
func (c trunks) edit(ctx context.Context, e *engine.Edit[trunk]) error {
	if err := c.update(ctx, e); err != nil || !e.Changed("subports") {
		return err
	}
	removed := engine.Removed[subport](e, "subports")
	for _, added := range engine.Added[subport](e, "subports") {
		if added.Replaces != nil {
			removed = append(removed, *added.Replaces)
		}
	}
	if !e.State.Up || !e.Next.Up {
		if err := c.setUp(ctx, e.ID, true); err != nil {
			return err
		}
	}
	// The subports that are removed may hold the ports or the ids of those that are added.
	err := c.move(ctx, e.ID, "remove_subports", removed)
	if err == nil {
		err = c.move(ctx, e.ID, "add_subports", kind.AddedItems[subport](e, "subports"))
	}
	if !e.Next.Up {
		return errors.Join(err, c.setUp(ctx, e.ID, false))
	}
	return err
}

func (c trunks) move(ctx context.Context, id, action string, subports []subport) error {
	if len(subports) == 0 {
		return nil
	}
	return client.Put(ctx, c.session.Network, client.Path(c.path, id, action), "sub_ports", kind.Map(subports, subport.wire))
}

// setUp lifts or restores the lock: Neutron neither changes the subports of a disabled trunk nor deletes it.
func (c trunks) setUp(ctx context.Context, id string, up bool) error {
	return client.Put(ctx, c.session.Network, client.Path(c.path, id), c.key, trunkBody{Up: &up})
}

func (c trunks) remove(ctx context.Context, t engine.Resource[trunk]) error {
	if t.State.Up {
		return c.delete(ctx, t)
	}
	if err := c.setUp(ctx, t.ID, true); err != nil {
		return err
	}
	if err := c.delete(ctx, t); err != nil {
		return errors.Join(err, c.setUp(ctx, t.ID, false))
	}
	return nil
}
