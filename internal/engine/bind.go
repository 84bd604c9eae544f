package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// bind finds the resource that a want is about. If it leaves neither that nor a standing, the resource is absent.
func (p *planner) bind(n *node) {
	if n.bound || n.Status != "" {
		return
	}
	n.bound = true
	if n.Mode == Import {
		p.bindImport(n)
		if n.seen != nil && n.root.Intent == Wanted {
			p.importers[n.seen.ref()] = n
		}
		return
	}
	if marked := p.marked[ownedKey{p.owner, n.subject.key}]; len(marked) > 0 {
		n.see(p.keeper(n, marked))
		if n.want.Sole && n.seen.ID != n.want.ID && n.root.Intent == Wanted {
			n.refuse("", fmt.Sprintf("it is declared to be %s, but its mark is on %s; declare that one", n.want.ID, n.seen.ID))
		}
	}
	if u := p.listed(n.Key.Kind, false, time.Time{}); u != nil {
		n.await(u)
	} else if n.seen == nil && n.root.Intent == Wanted && n.want.MissingInput == "" {
		p.bindUnmarked(n)
	}
	if n.seen != nil && n.root.Intent == Wanted && n.Mode == Manage {
		p.holders[n.seen.ref()] = n
		// Nothing keeps two commands apart, so each lists what it has made before it builds on it.
		if p.once {
			n.unconfirmed = cmp.Or(p.awaitSpare(n), p.listed(n.Key.Kind, false, p.memo(n).madeAt))
		}
	}
}

// bindUnmarked makes sure that a want with no marked resource may create one, or finds the one to take over.
func (p *planner) bindUnmarked(n *node) {
	desired, _ := p.declare(n, false)
	if u := p.listed(n.Key.Kind, false, p.memo(n).since); u != nil {
		n.await(u)
	}
	if u := p.veiled(n.kind, func() any { return desired }); u != nil {
		n.await(u)
	}
	if n.unresolved || n.Status != "" {
		return
	}
	id := cmp.Or(p.remembered(n), n.want.ID)
	if n.want.Sole || n.want.ID != "" && p.absent(RefTo(n.Key.Kind, id)) {
		id = n.want.ID
	}
	if id != "" {
		found, u := p.lookup(RefTo(n.Key.Kind, id))
		switch {
		case u != nil:
			n.await(u)
			return
		case found != nil && !found.in(n.scope, p.Scope):
			n.refuse("", fmt.Sprintf("%s belongs to another project, so it cannot be taken over; import it", id))
			return
		case found != nil && (p.mayAdopt(n, found) || id == n.want.ID && found.owner() == ""):
			p.adopt(n, found)
			return
		case found != nil && n.want.Sole:
			n.refuse("", fmt.Sprintf("%s is marked as %s of the owner %q, and is left alone; use that owner and name, or have it released", id, found.Stamp.Mark.Key, found.owner()))
			return
		case n.want.Sole:
			n.refuse("", fmt.Sprintf("the cloud has no %s with the id %s, and no other can take its place; restore it, or delete this and declare another", n.Key.Kind, id))
			return
		case found != nil && found.owner() == p.owner:
			n.refuse("", fmt.Sprintf("%s is marked as %s; to move it to this object, release that one first", id, found.Stamp.Mark.Key))
			return
		case found != nil:
			n.refuse("", fmt.Sprintf("%s exists but does not carry this object's mark, so it is neither changed nor made again; adopt it%s", id, n.kind.ifImportable(", or import it")))
			return
		case id == n.want.ID && id != p.remembered(n) && p.memo(n).deleted == "":
			n.refuse("", fmt.Sprintf("there is no %s with the id %s to take over", n.Key.Kind, id))
			return
		}
	}
	// A replacement that has deleted the old resource goes on to create the new one, whatever has its name by now.
	// So does a command that has begun to.
	m := p.memo(n)
	replacing := m.id != "" && (m.id == m.deleted || m.id == m.condemned)
	if retrying := p.once && m.id == "" && m.fault != nil; replacing || retrying {
		return
	}
	if theirs := p.marked[ownedKey{fit(n.root.AdoptFrom, ownerRoom), n.subject.key}]; len(theirs) > 0 {
		p.adopt(n, theirs[0])
	} else if identities := n.kind.identify(desired); len(identities) > 0 {
		p.bindNamesake(n, desired, p.identified(n.kind, identities[0]))
	}
	adopts := n.root.Adopt || n.want.Adopt
	if adopts && n.seen == nil && n.Status == "" && n.kind.resembles != nil {
		p.adoptAttached(n, desired)
	}
}

// absent reports whether the cloud has confirmed that a resource does not exist.
func (p *planner) absent(ref Ref) bool {
	found, u := p.lookup(ref)
	return found == nil && u == nil
}

// veiled returns nil unless a resource whose stamp cannot be read may prove to be that of a want with this state.
func (p *planner) veiled(kind *Driver, desired func() any) *unread {
	for _, r := range p.unstamped[kind.Name] {
		switch {
		case r.Name != "" && !slices.Contains(p.identified(kind, kind.identify(desired())[0]), r):
		case r.Phase == Failed:
			return p.unread(&fault{err: &Error{Class: Refused, Message: r.Reason}})
		default:
			// What it turns into may have another id, which only a list shows.
			p.demand.list(kind.Name, Query{Scopes: p.scopes}, r.readAt.Add(p.Timing.poll(p.now.Sub(r.movedAt))))
			p.demand.open = true
			return &unread{why: r.Reason}
		}
	}
	return nil
}

// bindNamesake deals with resources that a person would take for the declared one. A name is no proof of ownership.
func (p *planner) bindNamesake(n *node, desired any, namesakes []*resource) {
	var unmarked, adoptable []*resource
	for _, r := range namesakes {
		switch {
		case !r.in(n.scope, p.Scope):
		case n.kind.elsewhere(desired, r.state):
			if r.owner() != p.owner {
				n.Notes = append(n.Notes, r.Path+" has the same name in another place, and is left alone")
			}
		case n.kind.ImmutableMark && r.owner() != p.owner && p.usedByOwner(n, r):
			p.adopt(n, r)
			return
		case p.mayAdopt(n, r):
			adoptable = append(adoptable, r)
		case r.owner() == "":
			unmarked = append(unmarked, r)
		case n.kind.UniqueNames:
			n.refuse("name", fmt.Sprintf("the name %q is taken by %s of the owner %q, and must be unique; choose another, or import that one", r.Label(), r.Stamp.Mark.Key, r.owner()))
			return
		case r.owner() != p.owner:
			n.Notes = append(n.Notes, fmt.Sprintf("the owner %q has one of the same name (%s), which is left alone", r.owner(), r.ID))
		}
	}
	switch {
	case len(adoptable) == 1:
		n.Notes = nil
		p.adopt(n, adoptable[0])
	case len(adoptable) > 1:
		n.refuse("", fmt.Sprintf("%d resources match (%s), so none can be adopted; give the id of the one that is meant in the annotation plumb.dev/adopt, or rename the others", len(adoptable), ids(adoptable)))
	case len(unmarked) > 0:
		cure := "take it over with " + cmp.Or(p.AdoptHint, "--adopt") + n.kind.ifImportable(", import it") + ", or choose another name"
		n.refuse("", fmt.Sprintf("the cloud already has such %s (%s), which Plumb did not make; %s", withArticle(n.Key.Kind), ids(unmarked), cmp.Or(p.NamesakeCure, cure)))
	}
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "AEIOU") {
		return "an " + kind
	}
	return "a " + kind
}

func (t Traits) ifImportable(advice string) string {
	if t.NoImport {
		return ""
	}
	return advice
}

func (p *planner) mayAdopt(n *node, r *resource) bool {
	if r.owner() == "" {
		return n.root.Adopt || n.want.Adopt
	}
	return r.owner() != p.owner && r.owner() == fit(n.root.AdoptFrom, ownerRoom)
}

func (p *planner) usedByOwner(n *node, r *resource) bool {
	p.awaitUsers(n)
	return slices.ContainsFunc(p.mentioners[r.ref()], func(user *resource) bool { return user.owner() == p.owner })
}

// adopt takes a resource over. One whose mark cannot change is only borrowed: it is found again by its name
// and by the owner's resources that were made with it.
func (p *planner) adopt(n *node, r *resource) {
	if other := p.holders[r.ref()]; other != nil {
		n.refuse("", fmt.Sprintf("%s would adopt %s too; give one of them another name", other.Key, r.ID))
		return
	}
	n.see(r)
	if n.kind.ImmutableMark {
		n.Mode = Import
		n.Notes = append(n.Notes, fmt.Sprintf("the cloud cannot change the mark of a %s, so %s is used as it is, and is never changed or deleted", r.kind, r.ID))
		return
	}
	n.Adopts = true
}

func (p *planner) bindImport(n *node) {
	switch want := n.want; {
	case want.MissingInput != "":
		n.stand(Blocked, want.MissingInput)
	case want.ID != "":
		p.importID(n, want.ID, "id", fmt.Sprintf("these credentials see no %s with the id %s; check the id, and the project", n.Key.Kind, want.ID))
	case want.Lookup != "":
		p.importNamed(n, want.Lookup)
	case want.LastID != "":
		p.importID(n, want.LastID, "id", fmt.Sprintf(
			"the imported %s %s no longer exists; to import another, edit the filter or name its id", n.Key.Kind, want.LastID))
	default:
		p.importMatching(n)
	}
}

func (p *planner) importID(n *node, id, field, absent string) {
	found, u := p.lookup(RefTo(n.Key.Kind, id))
	if found != nil {
		n.see(found)
	}
	if u != nil {
		n.await(u)
	} else if found == nil {
		n.refuse(field, absent)
		n.Err = &Error{Class: NotFound, Message: absent}
	}
}

func (p *planner) importMatching(n *node) {
	u := p.listed(n.Key.Kind, true, p.memo(n).since)
	_, matches := p.declare(n, true)
	var found []*resource
	for _, r := range p.inOrder[n.Key.Kind] {
		if (r.in(n.scope, p.Scope) || r.Public && n.scope == "") && !r.Partial && matches(r) {
			found = append(found, r)
		}
	}
	if len(found) == 1 {
		n.see(found[0])
	}
	switch {
	case u != nil:
		n.await(u)
	case len(found) == 1:
	case len(n.waits) > 0:
		n.unresolved = true
	case len(found) == 0:
		n.refuse("", fmt.Sprintf("no %s in the cloud matches; make it first, or mend the filter", n.Key.Kind))
		n.Err = &Error{Class: NotFound, Message: n.Reason}
	default:
		n.refuse("", fmt.Sprintf("%d resources match (%s); name the one that is meant by its id", len(found), ids(found)))
	}
}

func (p *planner) importNamed(n *node, name string) {
	var found []*resource
	for _, r := range p.inOrder[n.Key.Kind] {
		if r.ID == name {
			found = []*resource{r}
			break
		}
		if r.Name == name && (r.in("", p.Scope) || r.Public) {
			found = append(found, r)
		}
	}
	if len(found) == 1 {
		n.see(found[0])
		p.demand.pinned[n.seen.ref()] = true
	}
	if u := p.listed(n.Key.Kind, false, p.memo(n).since); u != nil {
		n.await(u)
		return
	}
	maker := p.makerOf(n.Key, name)
	switch {
	case len(found) > 1:
		n.refuse("", fmt.Sprintf("%d resources of the kind %s are named %q (%s); write the id of the one that is meant", len(found), n.Key.Kind, name, ids(found)))
	case len(found) == 1 && maker != nil && maker.seen == nil:
		n.refuse("", fmt.Sprintf("%q names both %s and %s, which is about to be made; refer to the one that is meant by its id or as an object", name, found[0].ID, maker.Key))
	case maker != nil && (maker.seen == nil || maker.replacing):
		n.standIn = maker
	case len(found) == 0:
		p.importID(n, name, "", fmt.Sprintf("the project has no %s with the name or id %q; make it first, or mend the name", n.Key.Kind, name))
	}
}

// makerOf returns the want of the same kind and namespace that gives a resource this name, if there is one.
func (p *planner) makerOf(like Key, name string) *node {
	for _, other := range p.managed[like.Kind] {
		if other.Key.Namespace != like.Namespace {
			continue
		}
		p.decide(other)
		if other.desired != nil && slices.Contains(other.kind.identify(other.desired), name) {
			return other
		}
	}
	return nil
}

func ids(resources []*resource) string {
	const most = 3
	var ids []string
	for _, r := range resources[:min(most, len(resources))] {
		ids = append(ids, strings.TrimSpace(r.Path+" "+r.ID))
	}
	if len(resources) > most {
		ids = append(ids, "…")
	}
	return strings.Join(ids, ", ")
}
