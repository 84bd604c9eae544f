package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/merge"
)

// claim is a want of the mode Claim.
type claim struct {
	*want
	manager string
	// further counts the resources beyond the first to which it will add entries, once it has stopped waiting.
	further int
}

// claimIndex holds what the roots claim.
type claimIndex struct {
	// on gives the claims on each resource.
	on map[engine.Ref][]*claim
	// claimants gives the roots that claim, or may have, by their ids as managers.
	claimants map[string]*engine.Root
	// references gives the manager that takes all references to a resource for its own. See [engine.AllReferences].
	references map[engine.Ref]string
}

func (p *planner) indexClaims() claimIndex {
	index := claimIndex{on: map[engine.Ref][]*claim{}, claimants: map[string]*engine.Root{}, references: map[engine.Ref]string{}}
	for _, root := range p.Roots {
		claims := root.Claims != engine.WhileClaiming
		for i := range root.Wants {
			w := &root.Wants[i]
			claims = claims || w.Mode == engine.Claim
			if w.Mode == engine.Claim && root.Intent == engine.Wanted {
				c := &claim{want: p.newWant(w, root), manager: root.manager}
				for _, ref := range engine.RefsTo(w.Key.Kind, w.Locator.Values) {
					index.on[ref] = append(index.on[ref], c)
				}
			}
		}
		if claims && root.Intent != engine.Released {
			index.claimants[root.manager] = &root.Root
		}
	}
	for marking, resources := range p.AllMarked() {
		for _, r := range resources {
			root := p.roots[r.Stamp.Mark.Root]
			if marking.Owner == p.Owner && root != nil && root.Claims == engine.AllReferences && root.Intent != engine.Released {
				index.references[r.Ref()] = root.manager
			}
		}
	}
	return index
}

// Claimant is part of [diff.Others].
func (p *planner) Claimant(id string) *engine.Root { return p.claims.claimants[id] }

// ManagerOfReferences is part of [diff.Others].
func (p *planner) ManagerOfReferences(ref engine.Ref) string { return p.claims.references[ref] }

// claimsOn resolves the claims on a resource. One that has to wait gets a change of its own,
// so that it holds up nobody else's write to the resource.
func (p *planner) claimsOn(r *cache.Resource) (claims diff.Claims) {
	for _, c := range p.claims.on[r.Ref()] {
		if c.progress == notStarted {
			p.resolveClaim(c, r)
		}
		if c.Desired != nil && !c.Unresolved {
			claims.Managers = append(claims.Managers, merge.Manager{ID: c.manager, Root: c.Root, Want: c.Want, Desired: c.Desired})
			continue
		}
		if claims.Unresolved == nil {
			claims.Unresolved = map[string]bool{}
		}
		claims.Unresolved[c.manager] = true
		if c.Desired != nil {
			p.showWaitingClaim(c, r)
		}
	}
	return claims
}

func (p *planner) resolveClaim(c *claim, r *cache.Resource) {
	c.progress, c.Resource = diffed, r
	c.Desired = p.resolve(c.want, true).Desired
	if len(c.Want.Locator.Values) == 1 && c.Kind.LateInitialize != nil {
		c.Kind.LateInitialize(&c.Desired, r.State)
	}
	if len(c.Needs) > 0 || c.HasBlockers() {
		c.Unresolved = true
		p.tasks.All = append(p.tasks.All, c.Task)
	}
}

// showWaitingClaim shows what a claim will add: in full for the first resource that lacks any of it.
func (p *planner) showWaitingClaim(c *claim, r *cache.Resource) {
	diffs, found := p.differ.Lacking(c.Result, r)
	c.Add(found)
	switch {
	case len(diffs) == 0:
	case c.Action == engine.None:
		c.Resource, c.Action, c.Diffs = r, engine.Update, diffs
	default:
		c.further++
		c.Notes = []string{fmt.Sprintf("%d more of this kind change likewise", c.further)}
	}
}

// planClaims plans for the claimed resources that no want has compared, and for claims that were dropped.
func (p *planner) planClaims() {
	byID := func(a, b engine.Ref) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID)) }
	for _, ref := range slices.SortedFunc(maps.Keys(p.claims.on), byID) {
		answer := p.Lookup(ref)
		p.found.Request(answer.Freshness.Read)
		for _, c := range p.claims.on[ref] {
			if c.progress != notStarted {
				continue
			}
			c.Require(answer.Freshness)
			if answer.Presence == cache.Absent && len(c.Want.Locator.Values) == 1 {
				c.Reject(&c.Item, "", fmt.Sprintf("there is no %s with the id %s", ref.Kind, ref.ID))
			}
			if c.HasBlockers() {
				c.progress = diffed
				p.tasks.All = append(p.tasks.All, c.Task)
			}
		}
	}
	for _, kind := range p.CachedKinds() {
		for _, r := range p.All(kind) {
			holder := p.tasks.Holders[r.Ref()]
			compared := holder != nil && holder.Compared
			if !compared && !r.Partial && (len(p.claims.on[r.Ref()]) > 0 || p.hasClaimedEntries(r)) {
				p.planClaimed(r)
			}
		}
	}
}

func (p *planner) planClaimed(r *cache.Resource) {
	item := p.newItem(engine.Key{Kind: r.Kind, Name: r.Label()}, nil)
	item.Mode, item.Resource, item.Subject = engine.Claim, r, history.Subject{Key: engine.Key{Kind: r.Kind}, ID: r.ID}
	t := p.addTask(p.differ.Claimed(item, p.claimsOn(r)))
	t.Require(p.Lookup(r.Ref()).Freshness)
	if p.tasks.Holders[r.Ref()] == nil {
		p.tasks.Holders[r.Ref()] = t
	}
}

// hasClaimedEntries reports whether one of the loop's roots has an entry in a resource.
func (p *planner) hasClaimedEntries(r *cache.Resource) bool {
	if slices.ContainsFunc(r.Stamp.Records, func(record mark.Record) bool { return p.Claimant(record.Manager) != nil }) {
		return true
	}
	isClaimed := func(e engine.Entry) bool {
		return (e.Manager != nil && p.Claimant(*e.Manager) != nil) || merge.ReferenceManager(p, e) != ""
	}
	for f := range p.Kinds[r.Kind].Lists {
		mayLackRecords := f.Shared.SelfMarked || len(p.claims.references) > 0
		if mayLackRecords && slices.ContainsFunc(f.Shared.Entries(r.State), isClaimed) {
			return true
		}
	}
	return false
}
