package engine

import "slices"

// HasClaimed reports whether a resource bears the record of an entry that the root claimed, now or in an earlier run.
func (l *Loop) HasClaimed(root Key, resource *Observed) bool {
	claimant := l.claimantOf(root)
	return slices.ContainsFunc(resource.Stamp.Records, func(r Record) bool { return r.Manager == claimant })
}

// HasClaimedEntry is HasClaimed for one entry of a shared list.
func (l *Loop) HasClaimedEntry(root Key, resource *Observed, list string, entry Entry) bool {
	return slices.Contains(resource.Stamp.Records, Record{Entry: recordIn(list, entry), Manager: l.claimantOf(root)})
}

func (l *Loop) claimantOf(root Key) string {
	return hash(6, fit(l.options.Owner, ownerRoom), root.Marked().String())
}
