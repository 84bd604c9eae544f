package engine

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Inventory lets a kind look at other resources while it works out a change's impacts.
// If an answer depends on a list that has not been read, the change waits for that list.
type Inventory struct {
	p *planner
	n *node
}

// Name returns a resource's name, or its id if it has none. It never holds up the change.
func (i Inventory) Name(ref Ref) string { return i.p.nameOf(ref) }

// Describe words a resource for a plan, as in "volume db-root, 40 GiB". It never holds up the change.
func (i Inventory) Describe(ref Ref) string {
	name := i.Name(ref)
	text := nounFor(ref.Kind) + " " + name
	if r := i.p.kindView(ref.Kind).resources[ref.ID]; r != nil && r.Detail != "" && r.Detail != name {
		text += ", " + r.Detail
	}
	return text
}

var wordInKind = regexp.MustCompile(`[A-Z][a-z]+`)

// nounFor turns SecurityGroup into "security group", and FloatingIP into "floating IP".
func nounFor(kind string) string {
	return strings.TrimSpace(wordInKind.ReplaceAllStringFunc(kind, func(word string) string { return strings.ToLower(word) + " " }))
}

// Referrers returns the resources of a kind that use or mention ref.
func (i Inventory) Referrers(kind string, ref Ref) []*Observed {
	i.await(kind)
	var found []*Observed
	listed := map[*resource]bool{}
	for _, r := range slices.Concat(i.p.users[ref], i.p.mentioners[ref]) {
		if r.kind == kind && !listed[r] {
			listed[r] = true
			found = append(found, &r.Observed)
		}
	}
	return found
}

// Owns reports whether a resource carries the mark of this loop's owner.
func (i Inventory) Owns(ref Ref) bool { return i.p.owned(ref) }

// LetsGo reports whether the plan deletes a resource, or makes it stop referring to target, and has consent to.
func (i Inventory) LetsGo(ref, target Ref) bool {
	other := i.p.holders[ref]
	if other == nil || other.step == nil || other.refused {
		return false
	}
	return other.deletes() || other.replacing || slices.ContainsFunc(other.Diffs, func(d Diff) bool {
		if d.field == nil || d.field.WriteOnly {
			return false
		}
		dropped, _ := d.changedRefs(other)
		return slices.Contains(dropped, target)
	})
}

// Find returns a resource whose state has the type S, if the list of its kind has it.
func Find[S any](i Inventory, ref Ref) (Resource[S], bool) {
	i.await(ref.Kind)
	r := i.p.kindView(ref.Kind).resources[ref.ID]
	if r == nil {
		return Resource[S]{}, false
	}
	return typed[S](r), true
}

func (i Inventory) await(kind string) {
	if i.p.kinds[kind] == nil {
		return
	}
	if u := i.p.listed(kind, false, time.Time{}); u != nil && !u.noService() {
		i.n.await(u)
	}
}

// Label returns the resource's name, or its id if it has none.
func (o *Observed) Label() string { return cmp.Or(o.Name, o.ID) }
