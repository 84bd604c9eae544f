// Package merge compares a resource's shared lists, entry by entry, with what several managers want of them.
//
// It is server-side apply for lists. A manager is the want that has its mark on the resource, or a claim. The stamp
// records who added each entry, and a manager removes only the entries that it added. An entry with no manager is
// foreign, and a policy decides whether it stays.
package merge

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// Manager is a want with a say in a resource's shared lists.
type Manager struct {
	// ID is as records store it. It is empty for the want that has its mark on the resource.
	ID      string
	Root    *engine.Root
	Want    *engine.Want
	Desired engine.Erased
}

// Claimants identifies the loop's roots that claim entries.
type Claimants interface {
	// Claimant returns the root that has this manager id, or nil if the id is another program's.
	Claimant(id string) *engine.Root
	// ManagerOfReferences returns the id of the root that takes all references to a resource for its own, or "".
	ManagerOfReferences(engine.Ref) string
}

// Input is one resource and all that is wanted of its lists.
type Input struct {
	Kind     *engine.Driver
	Resource *engine.Resource[engine.Erased]
	// Managers begins with the want that has its mark on the resource, if the loop has one.
	Managers []Manager
	// Unresolved holds the ids of the managers whose claims cannot be resolved yet. What they have added stays.
	Unresolved map[string]bool
	Claimants  Claimants
	Names      engine.Names
}

// Result is what has to change.
type Result struct {
	// Changes holds the changes to entries by field. Their Old and New are left empty.
	Changes map[string][]engine.EntryChange
	Foreign []engine.ForeignEntry
	Records Records
	// Roots are those with a say in the result, in the order of the managers.
	Roots []*engine.Root
	// JudgedByName holds the resources whose names decided whether a foreign entry stays.
	JudgedByName []engine.Ref
}

// Record is a record for the next stamp. It is written once Adds has been added, or until Removes has been removed,
// or with neither, always.
type Record struct {
	mark.Record
	Adds, Removes *engine.Entry
}

// Records are all that the next stamp may have.
type Records []Record

// After returns the records for when these changes to entries have been carried out.
func (rs Records) After(done map[*engine.Entry]bool) (records []mark.Record) {
	for _, r := range rs {
		added, removed := r.Adds == nil || done[r.Adds], r.Removes != nil && done[r.Removes]
		if added && !removed {
			records = append(records, r.Record)
		}
	}
	return records
}

// EntryHash returns the hash by which records refer to an entry of a list.
func EntryHash(list *engine.Field[engine.Erased], e engine.Entry) string {
	return mark.EntryHash(list.Name, e.Identity())
}

// Apply returns the entries that a list has after some changes.
func Apply(have []engine.Entry, changes []engine.EntryChange) []engine.Entry {
	removed := map[string]bool{}
	var added []engine.Entry
	for _, c := range changes {
		if c.Have != nil {
			removed[c.Have.Identity()] = true
		}
		if c.Want != nil {
			added = append(added, *c.Want)
		}
	}
	return append(slices.DeleteFunc(slices.Clone(have), func(e engine.Entry) bool { return removed[e.Identity()] }), added...)
}

// Lists merges all shared lists of a resource.
func Lists(in Input) Result {
	m := merger{Input: in, recorded: map[string][]string{}, inherited: map[string]string{}, involved: map[*engine.Root]bool{}}
	for i, manager := range in.Managers {
		m.involve(manager.Root)
		if manager.ID == "" {
			m.holder = &in.Managers[i]
		}
		if manager.Want.Lists.Authoritative {
			m.authority = &in.Managers[i]
		}
		for _, key := range manager.Want.Lists.Inherited {
			m.inherited[key] = manager.ID
		}
	}
	for _, record := range in.Resource.Stamp.Records {
		m.recorded[record.Entry] = append(m.recorded[record.Entry], record.Manager)
		if root := m.rootOf(record.Manager); root != nil {
			m.involve(root)
		} else {
			m.Records = append(m.Records, Record{Record: record})
		}
	}
	for m.list = range in.Kind.Lists {
		m.mergeList()
	}
	return m.Result
}

type merger struct {
	Input
	Result
	// holder has its mark on the resource, and authority has an authoritative claim. Either may be nil.
	holder, authority *Manager
	// recorded gives the managers of an entry by its hash, and inherited its manager by its key.
	recorded  map[string][]string
	inherited map[string]string
	involved  map[*engine.Root]bool
	// list is the one that is being merged.
	list *engine.Field[engine.Erased]
}

func (m *merger) involve(root *engine.Root) {
	if !m.involved[root] {
		m.involved[root], m.Roots = true, append(m.Roots, root)
	}
}

// rootOf returns the root that can give up a manager's entries, or nil if the loop has none.
func (m *merger) rootOf(manager string) *engine.Root {
	isHolder := manager == "" || manager == engine.CloudManager
	switch {
	case isHolder && m.holder != nil:
		return m.holder.Root
	case isHolder, m.Unresolved[manager]:
		return nil
	default:
		return m.Claimants.Claimant(manager)
	}
}
