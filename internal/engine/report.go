package engine

import (
	"slices"
	"time"
)

// Plan is what would bring the cloud in line with the wants, and how far each part of that has got.
type Plan struct {
	// Changes has an entry for each want and for each resource that is to be removed, ordered by key.
	Changes []*Change
	// Leftovers are the owner's resources under roots that the loop has not been given. They are left alone.
	Leftovers []*Change
	// ListErrors holds, by kind, why a list is failing.
	ListErrors map[string]error
	// Incomplete says that the plan awaits a read.
	Incomplete bool
}

// Progressing reports whether anything is still under way that needs nobody's help.
func (p *Plan) Progressing() bool {
	return p.Incomplete || slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Status.Progressing() })
}

// ByRoot groups the changes by the roots that they concern.
func (p *Plan) ByRoot() map[Key][]*Change {
	changes := map[Key][]*Change{}
	for _, c := range p.Changes {
		changes[c.Root] = append(changes[c.Root], c)
		for _, root := range c.Claimants {
			changes[root] = append(changes[root], c)
		}
	}
	return changes
}

// Report is the part of a plan that concerns one root.
type Report struct {
	Root       Key
	Intent     Intent
	Generation int64
	// Changes covers the root's wants, what it is removing, and the resources on which it has claims.
	Changes []*Change
	// Proposal is what there is to approve while one of the root's changes is held for its risk: the root's changes
	// as they would be with consent, and all changes of other roots that would follow from them.
	Proposal []*Change
}

// Settled reports whether nothing is left to do. For a root that is being removed, that means it is gone.
func (r Report) Settled() bool {
	return !slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Status != Settled })
}

// Write is a step that the loop has taken.
type Write struct {
	Change *Change
	// Step is Create, Update or Delete.
	Step Action
	// Diffs are those of the change that the step went towards.
	Diffs []Diff
	Err   error
}

// Impacts returns what a delete has destroyed or detached. An update may take several steps, and its Diffs say what this one did.
func (w Write) Impacts() []Impact {
	if w.Step != Delete {
		return nil
	}
	return Approved(w.Change.Impacts)
}

// Snapshot is what is known of the watched kinds. Nothing in it may be changed.
type Snapshot map[string]*Listing

// Listing is one kind of a Snapshot. It stays the same pointer until something of the kind is read again.
type Listing struct {
	// Resources has the oldest first.
	Resources []*Observed
	// ListedAt is when the latest complete list began, or zero if there has been none.
	ListedAt time.Time
	// Err says why the list is failing. Resources are then from an earlier one.
	Err error
}
