package engine

import (
	"cmp"
	"slices"
	"strings"
)

// ImpactType says what sort of harm an Impact is.
type ImpactType string

const (
	// Destroys is the permanent loss of data, an address, a rule or a whole resource.
	Destroys ImpactType = "destroys"
	// Detaches unplugs something that continues to exist.
	Detaches ImpactType = "detaches"
	// Interrupts stops a service, for a moment or until the change is undone.
	Interrupts ImpactType = "interrupts"
	// Opens widens access.
	Opens ImpactType = "opens"
)

// Impact is one thing that a change destroys, detaches, interrupts or opens, directly or because the cloud cascades.
// Kinds declare impacts, plans print them, and approval covers only the impacts that were printed.
//
// An impact that Destroys another resource, or an entry of one, is a cascade. A step with a cascade is blocked
// unless the same plan deletes what the cascade reaches, so a kind that can prevent a cascade should do that instead.
type Impact struct {
	Type ImpactType
	// Resource is what is affected. If a kind leaves it zero, it is the resource that is being changed.
	Resource Ref
	// Part identifies an address, a disk or a list entry within Resource. It is empty for the whole resource.
	// For an entry of another resource's shared list, it is the entry's [Entry.Identity].
	Part string
	// Description is a concrete statement in the present tense, such as "deletes volume db-root, 40 GiB".
	Description   string
	NeedsApproval bool
	// Remedy tells the user what to do if this cascade blocks the step.
	Remedy string
	// Inherent says that the act cannot be done without this, and that it destroys nothing of anyone else's. Consent to the act
	// then covers it even if the plan could not show it, as for a machine that was still starting.
	Inherent bool
}

// identity stays the same for as long as the impact does, even if a name in its description changes.
func (i Impact) identity() string {
	return strings.Join([]string{string(i.Type), i.Resource.Kind, i.Resource.ID, i.Part}, " ")
}

// WithImpacts declares what changing a field in place destroys, detaches, interrupts or opens.
func (f Field[S]) WithImpacts(impacts func(have Resource[S], want S, cloud Inventory) []Impact) Field[S] {
	f.impacts = func(have *resource, want any, cloud Inventory) []Impact {
		return impacts(typed[S](have), *want.(*S), cloud)
	}
	return f
}

// WithEntryImpacts declares the impacts of removing an entry from a shared list, or of changing it.
// The replacement is nil if the entry is removed.
func WithEntryImpacts[S, T any](f Field[S], impacts func(have Resource[S], item T, replacement *T, cloud Inventory) []Impact) Field[S] {
	f.list.impacts = func(have *resource, change *EntryChange, cloud Inventory) []Impact {
		var replacement *T
		if change.new != nil {
			replacement = new(change.new.item.(T))
		}
		return impacts(typed[S](have), change.old.item.(T), replacement, cloud)
	}
	return f
}

// deleteImpacts asks the kind what is lost when n's resource is deleted.
func (p *planner) deleteImpacts(n *node) []Impact {
	return n.kind.deleteImpacts(n.seen, Inventory{p, n})
}

// ImpactsOfDeleting returns what deleting each of these resources would do, by the loop's latest reads.
// It is for a caller that goes on to delete them in steps of its own. The loop must not be running.
func (l *Loop) ImpactsOfDeleting(refs []Ref) map[Ref][]Impact {
	p := &planner{inputs: inputs{Options: l.options, kinds: l.kinds, view: l.view}, index: newIndex(l.view, l.options.Scope), demand: newDemand()}
	impacts := map[Ref][]Impact{}
	for _, ref := range refs {
		if r := p.kindView(ref.Kind).resources[ref.ID]; r != nil {
			n := p.newNode(Key{Kind: ref.Kind}, nil)
			n.see(r)
			impacts[ref] = p.deleteImpacts(n)
		}
	}
	return impacts
}

// diffImpacts returns the impacts of changing one field that is not a shared list.
func (p *planner) diffImpacts(n *node, d *Diff) []Impact {
	var impacts []Impact
	if d.field.impacts != nil {
		impacts = n.root.waive(n.Key.Kind, d.field.impacts(n.seen, n.desired, Inventory{p, n}))
	}
	if d.Effect == Disruptive {
		impacts = requireApproval(impacts, Impact{Type: Interrupts, Part: d.Field, Description: cmp.Or(d.Note, "it is interrupted")})
	}
	if disruptive(impacts) {
		d.Effect = Disruptive
	}
	if n.adopting() && d.field.takesAway(n.seen.state, n.desired) {
		impacts = requireApproval(impacts, takenAtAdoption(d.Field, d.Old))
	}
	return impacts
}

// entryImpacts returns the impacts of adding, changing or removing one entry of a shared list.
func (p *planner) entryImpacts(n *node, d *Diff, e *EntryChange) []Impact {
	var impacts []Impact
	list := d.field.list
	if list.impacts != nil && e.old != nil {
		impacts = e.root.waive(n.Key.Kind, list.impacts(n.seen, e, Inventory{p, n}))
	}
	if e.risk != "" {
		impacts = append(impacts, Impact{Type: Interrupts, Part: d.Field + " " + e.old.Identity(), Description: e.risk, NeedsApproval: true})
	}
	if disruptive(impacts) {
		d.Effect = Disruptive
	}
	switch {
	case !n.adopting() || e.root != n.root:
	case e.old != nil:
		impacts = requireApproval(impacts, takenAtAdoption(d.Field, e.Old))
	case list.attachments:
		impacts = requireApproval(impacts, Impact{
			Type: Interrupts, Part: d.Field + " " + e.New, Description: "attaches " + e.New + ", which it did not have before adoption",
		})
	}
	return impacts
}

func takenAtAdoption(field, value string) Impact {
	return Impact{Type: Destroys, Part: field + " " + value, Description: "takes away what it had before adoption: " + field + " " + value}
}

func needsApproval(impacts []Impact) bool {
	return slices.ContainsFunc(impacts, func(i Impact) bool { return i.NeedsApproval })
}

func disruptive(impacts []Impact) bool {
	return slices.ContainsFunc(impacts, func(i Impact) bool { return i.NeedsApproval && i.Type != Opens })
}

// requireApproval adds a general reason for approval, unless the impacts already give a concrete one.
func requireApproval(impacts []Impact, reason Impact) []Impact {
	if needsApproval(impacts) {
		return impacts
	}
	reason.NeedsApproval, reason.Inherent = true, true
	return append(impacts, reason)
}

// approvedAlready is for impacts that the user has asked for in so many words, as by deleting an object.
func approvedAlready(impacts []Impact) []Impact {
	for i := range impacts {
		impacts[i].NeedsApproval = false
	}
	return impacts
}

// waive applies [Root.ApprovedByEdit] to the impacts of a change to a resource of this kind.
func (r *Root) waive(kind string, impacts []Impact) []Impact {
	if slices.Contains(r.ApprovedByEdit, kind) {
		return approvedAlready(impacts)
	}
	return impacts
}

// approve adds an act and its impacts to n's change, and reports whether one of the roots consents to all of them.
// Each impact is an act of its own, so one that appears after the plan was shown has no consent.
func (p *planner) approve(n *node, act Act, impacts []Impact, roots ...*Root) bool {
	act.Risky = needsApproval(impacts)
	approved := p.allows(n, act, roots...)
	for i := range impacts {
		impact := &impacts[i]
		if impact.Resource.IsZero() && n.seen != nil {
			impact.Resource = n.seen.ref()
		}
		n.addImpact(*impact)
		act.Impact = impact.identity()
		if impact.Inherent {
			// It counts as shown, since a later plan may no longer find it inherent.
			n.acts = append(n.acts, act)
		} else if !p.allows(n, act, roots...) {
			approved = false
		}
	}
	if approved {
		n.approved = append(n.approved, impacts...)
	}
	return approved
}

func (n *node) addImpact(impact Impact) {
	if n.impactAt == nil {
		n.impactAt = map[Impact]int{}
	}
	wording := Impact{Resource: impact.Resource, Description: impact.Description}
	switch i, known := n.impactAt[wording]; {
	case !known:
		n.impactAt[wording] = len(n.Impacts)
		n.Impacts = append(n.Impacts, impact)
	case impact.NeedsApproval && !n.Impacts[i].NeedsApproval:
		n.Impacts[i] = impact
	default:
		return
	}
	if impact.NeedsApproval {
		n.Risk = strings.TrimPrefix(n.Risk+"; "+impact.Description, "; ")
	}
}

// omitRedundantImpacts keeps a plan from saying that it detaches what it deletes anyway.
func (p *planner) omitRedundantImpacts(n *node) {
	n.Impacts = slices.DeleteFunc(n.Impacts, func(i Impact) bool {
		other := p.holders[i.Resource]
		deleted := other != nil && other != n && other.Action == Delete && other.Status.Progressing()
		return deleted && i.Type == Detaches && !i.NeedsApproval
	})
}
