package diff

import (
	"fmt"
	"maps"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/merge"
)

// A volume that is about to be created may have existed before. With no history of an earlier run, the only evidence
// is that its server still has the record of an attachment that no existing resource accounts for.

// LostAttachment says that another item's create stands in for a resource that has vanished with its data.
type LostAttachment struct {
	Create   *Result
	Evidence string
}

// Recreate returns a create that needs approval for the data that was lost.
func (d Differ) Recreate(lost LostAttachment) Result {
	result, _ := d.build(*lost.Create, func(b *builder) {
		b.Acts, b.Approved = nil, nil
		agreed := b.approve(b.creation(engine.Create), b.dataIsGone(lost.Evidence), b.Root)
		if !agreed {
			b.Step = nil
		}
	})
	return result
}

// dataIsGone needs no approval for a member of a group, which is expected to be replaced when it is lost.
func (b *builder) dataIsGone(evidence string) []engine.Impact {
	b.Vanished = true
	return []engine.Impact{{Type: engine.Destroys, Description: evidence + "; the new one would be empty", NeedsApproval: b.Want.Member == ""}}
}

func (b *builder) findLostAttachments(needs []*Result) {
	added := map[engine.Ref]bool{}
	for _, c := range b.NewAttachments {
		added[c.Want.Ref] = true
	}
	var holdingData []*Result
	accountedFor, ambiguous, vanished := 0, false, false
	for _, need := range needs {
		switch past := b.History.Of(need.Subject); {
		case need.Action != engine.Create || !added[engine.PendingRef(need.Key)]:
		case need.LostID != "" || past.DeletedID != "" || past.DeletingID != "":
			accountedFor++
			vanished = vanished || need.Vanished
		case need.Kind.HoldsData:
			holdingData = append(holdingData, need)
		default:
			ambiguous = true
		}
	}
	if len(holdingData) == 0 && !vanished {
		return
	}
	// The records stay until the volume exists, for the sake of a later run.
	dangling := b.danglingRecords()
	for _, hash := range dangling {
		b.records = append(b.records, merge.Record{Record: mark.Record{Entry: hash}})
	}
	if len(dangling) <= accountedFor {
		return
	}
	for _, create := range holdingData {
		evidence := fmt.Sprintf("a %s of %s has vanished from the cloud and its data is gone", engine.Noun(create.Key.Kind), b.Key)
		if ambiguous {
			// A record does not say which list it is about.
			evidence = fmt.Sprintf("an attachment of %s has vanished from the cloud, and any data on it is gone", b.Key)
		}
		b.LostAttachments = append(b.LostAttachments, LostAttachment{create, evidence})
	}
}

// danglingRecords returns the hashes of the unmatched records that name no resource which still exists.
func (b *builder) danglingRecords() []string {
	dangling := map[string]bool{}
	for _, record := range b.UnmatchedRecords(b.History.Of(b.Subject)) {
		dangling[record.Entry] = true
	}
	for f := range b.Kind.Lists {
		if wanted := f.Shared.Entries(b.Desired); len(dangling) > 0 && f.Holds(engine.Attachments) && len(wanted) > 0 {
			for _, r := range b.All(wanted[0].Ref.Kind) {
				delete(dangling, merge.EntryHash(f, engine.RefEntry(r.Ref())))
			}
		}
	}
	return slices.Sorted(maps.Keys(dangling))
}

// UnmatchedRecords returns the want's own records that the next stamp drops, although this loop has not removed their
// entries. It is empty unless the kind has attachments, and the resource has been compared.
func (r *Result) UnmatchedRecords(past *history.Entry) []mark.Record {
	if !r.hasAttachments() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Resource.Stamp.Records), func(record mark.Record) bool {
		kept := slices.ContainsFunc(r.records, func(next merge.Record) bool { return next.Record == record })
		return record.Manager != "" || kept || slices.Contains(past.RemovedRecords, record)
	})
}

// RemovedRecords returns the records of the entries that the change removes, if the kind has attachments.
func (r *Result) RemovedRecords() (records []mark.Record) {
	for _, record := range r.records {
		if record.Removes != nil && r.hasAttachments() {
			records = append(records, record.Record)
		}
	}
	return records
}

func (r *Result) hasAttachments() bool {
	return r.Compared && slices.ContainsFunc(r.Kind.Fields, func(f field) bool { return f.Holds(engine.Attachments) })
}
