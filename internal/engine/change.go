package engine

import (
	"slices"
	"strconv"

	"plumb.dev/plumb/internal/engine/mark"
)

// Action is what has to happen to a resource.
type Action string

// The actions.
const (
	None    Action = "none"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Release Action = "release"
)

// Status is how near a resource is to what is wanted of it. Package status derives it.
type Status string

const (
	// Settled needs nothing.
	Settled Status = "settled"
	// Due has a write that can start now.
	Due Status = "due"
	// Working has a write, a read or a transition in the cloud under way.
	Working Status = "working"
	// Waiting depends on another change that is making progress.
	Waiting Status = "waiting"
	// Held lacks consent.
	Held Status = "held"
	// Blocked depends on something that is not making progress.
	Blocked Status = "blocked"
	// Failing was refused by the cloud, or is broken there.
	Failing Status = "failed"
	// Unknown could not be read.
	Unknown Status = "unknown"
	// Invalid has Problems.
	Invalid Status = "invalid"
)

// Progressing reports whether the status will change without anyone's help.
func (s Status) Progressing() bool { return s == Due || s == Working || s == Waiting }

// Change is the plan for one resource. A resource that needs nothing has one too.
type Change struct {
	Key  Key
	Mode Mode
	// Root is zero for a resource that is only claimed.
	Root      Key
	Claimants []Key
	// Observed is nil while the resource is absent or unknown.
	Observed *Observed

	Action Action
	Diffs  []Diff
	// Acts are the parts of the change that were put to a Consent.
	Acts []Act
	// Adopts says that the resource is being taken over.
	Adopts bool
	// Adopting says that the resource is marked, and that the rest of its adoption awaits approval.
	Adopting bool
	// Impacts are what the change destroys, detaches, interrupts or opens.
	Impacts []Impact
	// Risk joins the descriptions of the impacts that need approval. It is empty if none does.
	Risk string
	// LostID is the id that the resource of a create had before someone else deleted it, if that is known.
	LostID string
	// Vanished says that a create stands in for a resource that held data, and that Plumb did not delete.
	Vanished bool
	Foreign  []ForeignEntry
	Notes    []string

	Status Status
	// Reason explains any status but Settled and Due, in the cloud's own words where it has any.
	Reason   string
	Problems []Problem
	// Err is the cloud's error behind the reason, if there is one.
	Err error
	// OutOfDate says that reading the resource keeps failing, so Observed is from an earlier read.
	OutOfDate bool
	// Provisional says that the change waits for a read without which there is nothing to report yet.
	Provisional bool
}

// Effect is the strongest effect among the change's diffs.
func (c *Change) Effect() Effect {
	if c.Action == Replace {
		return Replacement
	}
	effect := InPlace
	for _, d := range c.Diffs {
		effect = max(effect, d.Effect)
	}
	return effect
}

// MarkField is the Field of a Diff that changes only the stamp.
const MarkField = "mark"

// Diff is the change of one field. Its values are for people, with names in place of ids.
type Diff struct {
	Field    string
	Old, New string
	Effect   Effect
	Note     string
	// Entries details the change to a shared list.
	Entries []EntryChange
	// Itemised says that the entries give what Old and New only sum up.
	Itemised bool
	// Exact is the diff with ids, which tells it from any other.
	Exact string
}

// EntryChange adds an entry to a shared list, removes one, or with both Old and New changes its value.
type EntryChange struct {
	Old, New string
	// Have and Want are the entries behind Old and New. Both are nil in the diff of a create.
	Have, Want *Entry
	// Foreign says that Plumb did not add the entry that is removed.
	Foreign bool
	// Root is the root that asks for the change. It is zero in the diff of a create.
	Root Key
	// Risk, if set, is why the change needs approval whatever the kind's impacts say.
	Risk string
}

// IsRemoval reports whether the entry is removed and none takes its place.
func (c EntryChange) IsRemoval() bool { return c.Have != nil && c.Want == nil }

// IsAddition reports whether the entry is new to an existing resource.
func (c EntryChange) IsAddition() bool { return c.Have == nil && c.Want != nil }

// ForeignEntry is an entry of a shared list that the resource's own root did not add.
type ForeignEntry struct {
	Field, Entry string
	Kept         bool
	Why          string
}

// Fingerprint is equal for two changes exactly if they would do the same.
func (c *Change) Fingerprint() string {
	parts := []string{c.Key.String(), string(c.Action), strconv.FormatBool(c.Risk != ""), c.LostID}
	if c.Observed != nil {
		parts = append(parts, c.Observed.ID)
	}
	for _, d := range c.Diffs {
		parts = append(parts, d.Field, d.Exact)
	}
	for _, impact := range c.Impacts {
		parts = append(parts, impact.Identity())
	}
	return mark.Hash(16, parts...)
}

// Digest names what a set of changes would do. It differs if any resource, action, value or impact does.
func Digest(owner, scope string, changes []*Change) string {
	var fingerprints []string
	for _, c := range changes {
		if c.Action != None {
			fingerprints = append(fingerprints, c.Fingerprint())
		}
	}
	slices.Sort(fingerprints)
	return mark.Hash(12, append(fingerprints, owner, scope)...)
}
