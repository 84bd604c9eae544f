package merge

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// wantedEntry is an entry as one manager wants it.
type wantedEntry struct {
	*Manager
	entry *engine.Entry
}

func (m *merger) mergeList() {
	wanted := map[string][]wantedEntry{}
	for i := range m.Managers {
		manager := &m.Managers[i]
		for _, e := range m.list.Shared.Entries(manager.Desired) {
			e.Manager = &manager.ID
			wanted[e.Identity()] = append(wanted[e.Identity()], wantedEntry{manager, &e})
		}
	}
	have := m.list.Shared.Entries(m.Resource.State)
	slices.SortFunc(have, func(a, b engine.Entry) int { return cmp.Compare(a.Identity(), b.Identity()) })
	for i := range have {
		switch e, wanters := &have[i], wanted[have[i].Identity()]; {
		case len(wanters) == 0:
			m.unwanted(e)
		case m.list.Shared.SelfMarked:
			m.keepSelfMarked(e, wanters)
		default:
			m.keep(e, wanters)
		}
	}
	for _, e := range have {
		delete(wanted, e.Identity())
	}
	for _, identity := range slices.Sorted(maps.Keys(wanted)) {
		first := wanted[identity][0]
		m.change(first.Root, engine.EntryChange{Want: first.entry})
		for _, w := range wanted[identity] {
			m.record(first.entry, w.ID, Record{Adds: first.entry})
		}
	}
}

// ReferenceManager returns the id of the root that owns an entry because it points at one of its resources, or "".
// An entry that says more than which resource it names is someone's own work.
func ReferenceManager(claimants Claimants, e engine.Entry) string {
	if e.Key != "" {
		return ""
	}
	return claimants.ManagerOfReferences(e.Ref)
}

// managersOf goes by the records before an entry's own mark: they say who has inherited it.
func (m *merger) managersOf(e *engine.Entry) []string {
	if manager := ReferenceManager(m.Claimants, *e); manager != "" {
		return []string{manager}
	}
	if recorded := m.recorded[EntryHash(m.list, *e)]; len(recorded) > 0 {
		return recorded
	}
	if e.Manager != nil {
		return []string{*e.Manager}
	}
	if manager, inherited := m.inherited[e.Key]; inherited {
		return []string{manager}
	}
	return nil
}

// record adds a record for an entry, unless its manager is clear without one.
func (m *merger) record(e *engine.Entry, manager string, r Record) {
	byAuthority := m.authority != nil && m.authority.ID == manager
	byOwnMark := m.list.Shared.SelfMarked && (r.Adds != nil || isMarkedBy(e, manager))
	if !byAuthority && !byOwnMark && ReferenceManager(m.Claimants, *e) == "" {
		r.Record = mark.Record{Entry: EntryHash(m.list, *e), Manager: manager}
		m.Records = append(m.Records, r)
	}
}

func isMarkedBy(e *engine.Entry, manager string) bool {
	return e.Manager != nil && *e.Manager == manager
}

func (m *merger) change(root *engine.Root, c engine.EntryChange) {
	if m.Changes == nil {
		m.Changes = map[string][]engine.EntryChange{}
	}
	c.Root = root.Key
	m.Changes[m.list.Name] = append(m.Changes[m.list.Name], c)
}

// keep deals with an entry that is present and wanted.
func (m *merger) keep(e *engine.Entry, wanters []wantedEntry) {
	// What the holder declares is its own. What a claim merely finds is not.
	hasManager := len(m.managersOf(e)) > 0
	takes := func(w wantedEntry) bool { return w.ID == "" || w.Want.Adopt || hasManager }
	for _, w := range wanters {
		if takes(w) {
			m.record(e, w.ID, Record{})
		}
	}
	if first := wanters[0]; e.Value != first.entry.Value && takes(first) {
		m.change(first.Root, engine.EntryChange{Have: e, Want: first.entry})
	}
}

func (m *merger) keepSelfMarked(e *engine.Entry, wanters []wantedEntry) {
	managers := m.managersOf(e)
	if len(managers) == 0 || m.rootOf(managers[0]) == nil {
		return
	}
	m.involve(m.rootOf(managers[0]))
	if managers[0] == engine.CloudManager {
		m.change(wanters[0].Root, engine.EntryChange{Have: e, Want: wanters[0].entry})
		return
	}
	// If its manager no longer wants it, the next to want it inherits it.
	next := wanters[max(0, slices.IndexFunc(wanters, func(w wantedEntry) bool { return w.ID == managers[0] }))]
	m.record(e, next.ID, Record{})
	if e.Value != next.entry.Value && isMarkedBy(e, next.ID) {
		m.change(next.Root, engine.EntryChange{Have: e, Want: next.entry, Risk: m.list.Note})
	}
}

// unwanted deals with an entry that is present and that no manager wants.
func (m *merger) unwanted(e *engine.Entry) {
	managers := m.managersOf(e)
	claimedByOthers := false
	for _, manager := range managers {
		if root := m.rootOf(manager); root != nil {
			m.involve(root)
		} else {
			claimedByOthers = true
		}
	}
	if len(managers) == 0 || claimedByOthers {
		m.foreign(e, claimedByOthers)
		return
	}
	root := m.rootOf(managers[0])
	m.change(root, engine.EntryChange{Have: e, Risk: root.Disruption.Losses[e.Ref.Kind]})
	for _, manager := range managers {
		m.record(e, manager, Record{Removes: e})
	}
}

// foreign applies the policy of the holder, or else of an authoritative claim. With neither, the entry is ignored.
func (m *merger) foreign(e *engine.Entry, claimedByOthers bool) {
	judge := m.holder
	if judge == nil && m.authority != nil && m.authority.Want.Lists.Foreign[m.list.List] != "" {
		judge = m.authority
	}
	if judge == nil {
		return
	}
	policy, pattern := PolicyFor(m.list, *e, judge.Want.Lists, m.Names)
	if policy == engine.Remove && !claimedByOthers && !e.Ref.IsZero() {
		m.JudgedByName = append(m.JudgedByName, e.Ref)
	}
	entry := engine.ForeignEntry{Field: m.list.Name, Entry: m.list.Shared.Label(*e, m.Names), Kept: true}
	switch {
	case claimedByOthers:
		entry.Why = "claimed by another object"
	case pattern != "":
		entry.Why = "matches " + pattern
	case judge.Want.Lists.Authoritative:
		entry.Kept, entry.Why = policy == engine.Keep, "not declared"
	default:
		entry.Kept, entry.Why = policy == engine.Keep, "foreign."+m.list.List+" is "+string(policy)
	}
	m.Foreign = append(m.Foreign, entry)
	if !entry.Kept {
		m.change(judge.Root, engine.EntryChange{Have: e, Foreign: true})
	}
}

// PolicyFor returns the policy for a list's foreign entries, and the pattern that keeps this one regardless, if any does.
func PolicyFor(list *engine.Field[engine.Erased], e engine.Entry, lists engine.ListPolicy, names engine.Names) (_ engine.Policy, pattern string) {
	policy := cmp.Or(lists.Foreign[list.List], list.Foreign)
	// Names are not paths: a star has to match the slash of a CIDR.
	flatten := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	for _, pattern := range slices.Concat(list.Shared.AlwaysKept, lists.Keep) {
		for _, name := range []string{e.Name(names), e.Value, e.Ref.ID} {
			if matched, _ := path.Match(flatten(pattern), flatten(name)); matched && name != "" {
				return policy, pattern
			}
		}
	}
	return policy, ""
}
