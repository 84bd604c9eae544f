package engine

import (
	"fmt"
	"maps"
	"slices"
)

// massLoss is how many resources of a kind must vanish together, and be over half, for it to look like a wrong view.
const massLoss = 5

type losses struct{ gone, known int }

// vanishedImpacts returns the impacts of creating a resource again that someone else has deleted.
func (p *planner) vanishedImpacts(n *node) []Impact {
	if p.remembered(n) == "" {
		return nil
	}
	var impacts []Impact
	if n.kind.HoldsData && !p.memo(n).blank {
		impacts = n.dataIsGone("it has vanished from the cloud")
	}
	if count := p.lossesOf(n.Key.Kind); count.gone >= massLoss && 2*count.gone > count.known {
		impacts = requireApproval(impacts, Impact{
			Type: Destroys, Part: "many",
			Description: fmt.Sprintf("%d of %d resources of this kind have vanished at once, so this may be the wrong cloud", count.gone, count.known),
		})
	}
	return impacts
}

// dataIsGone needs no approval for a member of a group, which is expected to be replaced when it is lost.
func (n *node) dataIsGone(what string) []Impact {
	n.Vanished = true
	return []Impact{{Type: Destroys, Description: what + " and its data is gone; the new one would be empty", NeedsApproval: n.want.Member == ""}}
}

func (p *planner) lossesOf(kind string) losses {
	count, counted := p.losses[kind]
	if counted {
		return count
	}
	for _, other := range p.wanted {
		if other.Key.Kind == kind && other.Mode == Manage && p.remembered(other) != "" {
			count.known++
			if len(p.marked[ownedKey{p.owner, other.subject.key}]) == 0 {
				count.gone++
			}
		}
	}
	p.losses[kind] = count
	return count
}

// noticeVanishedAttachments finds out, with no memory of an earlier run, that a volume which is about to be created
// has existed before: its server still has the record of an attachment that no existing resource accounts for.
func (p *planner) noticeVanishedAttachments(n *node) {
	var holdingData []*node
	accountedFor, ambiguous, vanished := 0, false, false
	for _, w := range n.waits {
		missing := w.on
		switch m := p.memo(missing); {
		case missing.Action != Create || !n.attaches(Ref{Kind: missing.Key.Kind, Pending: missing.Key.Name}):
		case missing.lost != "" || m.deleted != "" || m.condemned != "":
			accountedFor++
			vanished = vanished || missing.Vanished
		case missing.kind.HoldsData:
			holdingData = append(holdingData, missing)
		default:
			ambiguous = true
		}
	}
	if len(holdingData) == 0 && !vanished {
		return
	}
	dangling := p.danglingRecords(n)
	// The records are the only evidence that a later run has, so they stay until the volume exists.
	for _, entry := range dangling {
		n.ledger.bookings = append(n.ledger.bookings, booking{Record: Record{Entry: entry}})
	}
	if len(dangling) <= accountedFor {
		return
	}
	for _, missing := range holdingData {
		missing.acts, missing.approved = nil, nil
		impacts := missing.dataIsGone(fmt.Sprintf("a %s of %s has vanished from the cloud", nounFor(missing.Key.Kind), n.Key))
		if ambiguous {
			// A record does not say which list it is about.
			impacts[0].Description = fmt.Sprintf("an attachment of %s has vanished from the cloud, and any data on it is gone; the new one would be empty", n.Key)
		}
		if !p.approve(missing, p.creation(missing, Create), impacts, missing.root) {
			missing.step = nil
		}
	}
}

func (n *node) attaches(ref Ref) bool {
	return slices.ContainsFunc(n.Diffs, func(d Diff) bool {
		adds := func(e EntryChange) bool { return e.new != nil && e.new.Ref == ref }
		return d.field != nil && d.field.list != nil && d.field.list.attachments && slices.ContainsFunc(d.Entries, adds)
	})
}

// danglingRecords returns the holder's records of entries that are not wanted, that this loop has not removed,
// and that do not name a resource which still exists.
func (p *planner) danglingRecords(n *node) []string {
	dangling := map[string]bool{}
	for _, record := range n.seen.Stamp.Records {
		if record.Manager == "" && !slices.Contains(p.memo(n).removed, record) {
			dangling[record.Entry] = true
		}
	}
	for _, b := range n.ledger.bookings {
		delete(dangling, b.Entry)
	}
	for i := range n.kind.fields {
		f := &n.kind.fields[i]
		if len(dangling) == 0 || f.list == nil || !f.list.attachments {
			continue
		}
		if wanted := f.list.entries(n.desired); len(wanted) > 0 {
			for _, r := range p.inOrder[wanted[0].Ref.Kind] {
				delete(dangling, f.recordOf(RefEntry(r.ref())))
			}
		}
	}
	return slices.Sorted(maps.Keys(dangling))
}
