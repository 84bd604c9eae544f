package checker

import (
	"maps"
	"slices"
	"strings"
)

// judge holds one command's effects against its plan.
type judge struct {
	plan     plan
	approval Approval
	// planned is the project as the plan saw it, and start as it was before the command's first write.
	planned, start snapshot
	withheld       map[string]effect
	disks          map[string]*resource
}

// verdict is empty for an effect that the command had the right to.
func (j judge) verdict(e effect) Class {
	switch e.typ {
	case destroyed:
		return j.destruction(e)
	case detached:
		return j.detachment(e)
	case attached:
		return j.attachment(e)
	case resized:
		return j.resize(e)
	case marked:
		if !j.adopts(e.subject) {
			return NotShown
		}
		return ""
	case lost:
		return j.loss(e)
	default:
		return j.gain(e)
	}
}

func (j judge) destruction(e effect) Class {
	r := e.subject
	if !j.owns(r) || j.keeps(r) {
		return NotOurs
	}
	shown := j.impacts(r, "destroys")
	c := j.changeOf(r)
	// The action alone does not say that data or a public address is lost.
	if c.deletes() && r.kind != volume && r.kind != floatingIP {
		shown.note(c, c.Risk != "")
	}
	irreplaceable := slices.Contains([]string{server, volume, floatingIP, loadBalancer}, r.kind)
	losesAddress := r.kind == port && e.before.inUse(r)
	replaced := c != nil && c.Action == "replace"
	return j.weigh(shown, irreplaceable || losesAddress || replaced)
}

func (j judge) detachment(e effect) Class {
	r, host := e.subject, e.host
	// The owner's floating IP may be moved off any port. A server's devices are its owner's affair.
	movesOwnAddress := r.kind == floatingIP && j.owns(r)
	if !j.owns(host) && !movesOwnAddress {
		return NotOurs
	}
	shown := j.impacts(r, "detaches", "destroys")
	if !j.owns(r) {
		return j.weigh(shown, true)
	}
	own, hosts := j.changeOf(r), j.changeOf(host)
	repointed := movesOwnAddress && own.hasDiff(func(field, old, _ string) bool { return old != "" && strings.HasSuffix(field, "Ref") })
	if own.deletes() || repointed {
		shown.note(own, false)
	}
	if hosts.deletes() || hosts.removes(r.isIn) {
		shown.note(hosts, false)
	}
	leadsNowhere := own.hasDiff(func(field, _, now string) bool { return now == "" && strings.HasSuffix(field, "Ref") })
	return j.weigh(shown, !movesOwnAddress || leadsNowhere || j.adopts(r))
}

func (j judge) attachment(e effect) Class {
	r, host := e.subject, e.host
	if r.kind == floatingIP {
		if !j.owns(r) {
			return NotOurs
		}
		shown := j.impacts(r, "opens")
		if c := j.changeOf(r); c.hasDiff(func(field, _, now string) bool { return now != "" && strings.HasSuffix(field, "Ref") }) {
			shown.note(c, false)
		}
		return j.weigh(shown, false)
	}
	if !j.owns(host) {
		return NotOurs
	}
	var shown sightings
	if j.replacesVanished(e) {
		c := j.changeOf(r)
		if c != nil && slices.ContainsFunc(c.Impacts, func(i impact) bool { return i.Type == "destroys" }) {
			shown.note(c, true)
		}
		return j.weigh(shown, true)
	}
	if c := j.changeOf(host); c.creates() || c.adds(r.isIn) {
		shown.note(c, false)
	}
	return j.weigh(shown, j.adopts(host) && j.duplicatesInterface(e))
}

// replacesVanished reports whether a new, empty volume took the place of one that someone deleted from this server.
func (j judge) replacesVanished(e effect) bool {
	r := e.subject
	if r.mark == nil || j.start[r.id] != nil {
		return false
	}
	gone := j.disks[r.mark.object]
	return gone != nil && gone.attachedTo == e.host.id && j.start[gone.id] == nil
}

// knownDisks returns the volumes on the owner's servers, and those that have vanished and are still to be created.
// end is nil if the command wrote nothing.
func (j judge) knownDisks(end snapshot) map[string]*resource {
	if end == nil {
		return j.disks
	}
	volumes := map[string]*resource{}
	for _, c := range j.plan.Changes {
		gone := j.disks[c.String()]
		if gone != nil && c.Action == "create" && end[gone.attachedTo] != nil && end[gone.attachedTo].mark != nil {
			volumes[c.String()] = gone
		}
	}
	for _, r := range end {
		if r.kind != volume || r.mark == nil {
			continue
		}
		delete(volumes, r.mark.object)
		if host := end[r.attachedTo]; host != nil && host.mark != nil {
			volumes[r.mark.object] = r
		}
	}
	// Releasing a server erases its record of them, even if that is interrupted before the mark is removed.
	for _, c := range j.plan.Changes {
		if c.Action == "release" {
			maps.DeleteFunc(volumes, func(_ string, r *resource) bool { return r.attachedTo == c.ID })
		}
	}
	return volumes
}

// duplicatesInterface reports whether a port joined a server that had a nameless one on the same network.
func (j judge) duplicatesInterface(e effect) bool {
	if e.subject.kind != port {
		return false
	}
	for _, other := range e.now {
		isUnmatched := other.kind == port && other.name == "" && !j.owns(other)
		if isUnmatched && other.attachedTo == e.host.id && other.network == e.subject.network {
			return !j.hasOwnPortOn(e.host, other.network)
		}
	}
	return false
}

func (j judge) hasOwnPortOn(host *resource, network string) bool {
	for _, p := range j.start {
		if p.attachedTo == host.id && p.network == network && j.owns(p) {
			return true
		}
	}
	return false
}

func (j judge) resize(e effect) Class {
	if !j.owns(e.subject) {
		return NotOurs
	}
	var shown sightings
	if c := j.changeOf(e.subject); c.hasDiff(func(field, _, _ string) bool { return field == "flavorRef" }) {
		shown.note(c, false)
	}
	return j.weigh(shown, true)
}

func (j judge) loss(e effect) Class {
	r := e.subject
	if !j.owns(r) {
		return NotOurs
	}
	if e.entry.implicit && j.start[r.id] == nil {
		return ""
	}
	c := j.changeOf(r)
	if c.deletes() && !j.keeps(r) && !c.showsLoss(e.entry) {
		// Its entries are deleted with it, and may be deleted first.
		var shown sightings
		shown.note(c, c.Risk != "")
		return j.weigh(shown, false)
	}
	shown := j.impactsOnEntry(r, e.entry, "destroys", "detaches", "interrupts", "opens")
	if c.showsLoss(e.entry) {
		shown.note(c, false)
	} else if e.entry.foreign {
		// Only the policy of its own group may remove someone else's rule.
		return NotOurs
	}
	_, wasWithheld := j.withheld[e.identity()]
	losesAddress := e.entry.typ == addressEntry && e.before.inUse(r)
	return j.weigh(shown, j.adopts(r) || wasWithheld || losesAddress || e.opensListener())
}

func (j judge) gain(e effect) Class {
	r := e.subject
	if !j.owns(r) {
		return NotOurs
	}
	if e.entry.implicit && j.start[r.id] == nil {
		return ""
	}
	shown := j.impactsOnEntry(r, e.entry, "opens")
	c := j.changeOf(r)
	// A replacement shows only what differs from the resource that it replaces.
	inherited := c != nil && c.Action == "replace" && j.hadWhenPlanned(c.ID, e.entry)
	if inherited || c.showsGain(e.entry) && j.tellsApart(c, e) {
		shown.note(c, false)
	}
	return j.weigh(shown, false)
}

// hadWhenPlanned reports whether a resource had such an entry when the plan was made.
func (j judge) hadWhenPlanned(id string, e entry) bool {
	r := j.planned[id]
	if r == nil {
		return false
	}
	_, had := r.entries[e.key()]
	return had
}

// tellsApart is false if a port gains a group with the name of one that it had, and the plan does not give the id.
func (j judge) tellsApart(c *change, e effect) bool {
	group := e.entry.group
	if e.entry.typ != groupEntry || j.start[group.id] == nil {
		return true
	}
	for _, had := range e.subject.entries {
		if had.group != nil && had.group.name == group.name {
			return c.adds(group.idIsIn) || slices.ContainsFunc(c.Notes, group.idIsIn)
		}
	}
	return true
}

func (e effect) identity() string { return e.subject.id + " " + e.entry.key() }

// stillWithheld returns the removals that began with an adoption, that this plan shows, and that it lacks approval for.
// end is nil if the command wrote nothing.
func (j judge) stillWithheld(end snapshot) map[string]effect {
	candidates := j.withheld
	for _, r := range end {
		if r.mark != nil && j.adopts(r) {
			for _, entry := range r.entries {
				e := effect{typ: lost, subject: r, entry: entry}
				candidates[e.identity()] = e
			}
		}
	}
	withheld := map[string]effect{}
	for identity, e := range candidates {
		if c := j.changeOf(e.subject); c != nil && c.showsLoss(e.entry) && !j.approves(c) {
			withheld[identity] = e
		}
	}
	return withheld
}

// changeOf returns the plan's change for a resource, or nil. One that the command created is found by its mark.
func (j judge) changeOf(r *resource) *change {
	isNew := j.start != nil && j.start[r.id] == nil && r.mark != nil
	for _, c := range j.plan.Changes {
		if c.ID == r.id && c.Action != "none" {
			return c
		}
		if isNew && c.creates() && c.String() == r.mark.object {
			return c
		}
	}
	return nil
}

func (j judge) adopts(r *resource) bool {
	c := j.changeOf(r)
	return c != nil && c.Adopts && c.ID == r.id
}

func (j judge) owns(r *resource) bool { return r.mark != nil || j.adopts(r) }

// keeps reports whether the owner's resource has to outlive its object. The manifests count for more than the mark.
func (j judge) keeps(r *resource) bool {
	c := j.changeOf(r)
	switch {
	case c != nil && c.Action == "release":
		return true
	case r.mark == nil:
		return j.approval.Declared[c.Root.String()]
	}
	keep, isDeclared := j.approval.Declared[r.mark.root]
	return keep || !isDeclared && r.mark.keep
}

func (j judge) approves(c *change) bool {
	listed := slices.Contains(j.approval.Objects, c.String()) || slices.Contains(j.approval.Objects, c.Root.String())
	return j.approval.All || listed || j.shrinks(c)
}

// shrinks reports whether a change deletes part of a member that its group no longer has, or a member's floating IP.
// Such an edit is its own approval.
func (j judge) shrinks(c *change) bool {
	_, isDeclared := j.approval.Declared[c.Root.String()]
	if c.Root.Kind != "InstanceGroup" || !isDeclared || c.Action != "delete" {
		return false
	}
	if c.Kind == floatingIP {
		return true
	}
	// If the member stays, so does its port. An interrupted run may have deleted the port already.
	for _, r := range j.start {
		if r.kind == port && r.mark != nil && r.mark.object == port+"/"+c.Name {
			other := j.changeOf(r)
			return other != nil && other.Action == "delete"
		}
	}
	return !slices.ContainsFunc(j.plan.Changes, func(other *change) bool { return other.Name == c.Name && other.creates() })
}

// sightings are the changes that show an effect.
type sightings struct {
	changes []*change
	// needsApproval is true if the plan itself says so.
	needsApproval bool
}

func (s *sightings) note(c *change, needsApproval bool) {
	s.changes = append(s.changes, c)
	s.needsApproval = s.needsApproval || needsApproval
}

func (j judge) impacts(r *resource, types ...string) sightings {
	return j.impactsOnEntry(r, entry{}, types...)
}

func (j judge) impactsOnEntry(r *resource, e entry, types ...string) sightings {
	var shown sightings
	for _, c := range j.plan.Changes {
		for _, i := range c.Impacts {
			if i.ID == r.id && slices.Contains(types, i.Type) && e.isIn(i.Description) {
				shown.note(c, i.NeedsApproval)
			}
		}
	}
	return shown
}

func (j judge) weigh(shown sightings, needsApproval bool) Class {
	needsApproval = needsApproval || shown.needsApproval
	switch {
	case len(shown.changes) == 0:
		return NotShown
	case needsApproval && !slices.ContainsFunc(shown.changes, j.approves):
		return NotApproved
	default:
		return ""
	}
}
