package neutron

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/kind"
)

// layout is a stamp as Neutron stores it. It ends the description, which a create can set and one guarded
// request can change together with a list. The mark has a copy in a tag, so either can be lost.
type layout struct {
	description string
	copy        []string
	// overflow holds the tags with the records that the description has no room for.
	overflow []string
}

func (l layout) tags() []string { return slices.Concat(l.copy, l.overflow) }

func isStampTag(tag string) bool { return strings.HasPrefix(tag, engine.Format) }

func layOut(text string, stamp engine.Stamp) layout {
	head, records := stamp.Parts()
	l := layout{description: text}
	if stamp.Mark != nil {
		l.copy = []string{strings.Join(head, " ")}
	}
	if room := kind.TextRoom - utf8.RuneCountInString(engine.AppendWords(text, head)); room >= 0 {
		for ; len(records) > 0 && len(records[0]) < room; records = records[1:] {
			head, room = append(head, records[0]), room-1-len(records[0])
		}
		l.description = engine.AppendWords(text, head)
	}
	l.overflow = kind.Lines(records)
	return l
}

// readStamp parts the user's text and tags from the stamp. The description is written first, so its mark counts.
func readStamp(description string, tags []string) (text string, own []string, stamp engine.Stamp, stored layout) {
	text, words := engine.CutWords(description)
	stored.description = description
	for _, tag := range kind.SortedText(tags) {
		if isStampTag(tag) {
			stored.overflow = append(stored.overflow, tag)
			words = append(words, strings.Fields(tag)...)
		} else {
			own = append(own, tag)
		}
	}
	return text, own, engine.ParseStamp(words), stored
}

func (l layout) equal(other layout) bool {
	return l.description == other.description && slices.Equal(kind.SortedText(l.tags()), kind.SortedText(other.tags()))
}

// noteRoom is what a description keeps free for the one note that a stamp may have here.
const noteRoom = len(" valueSpecs=0123456789")

// describable refuses a description that cannot be stored with these words after it.
func describable(r *engine.Resolver, field, text string, words ...string) {
	length := utf8.RuneCountInString(text)
	if over := utf8.RuneCountInString(engine.AppendWords(text, words)) - kind.TextRoom; over > 0 {
		r.Refuse(field, fmt.Sprintf("the description has %d characters, and Plumb's mark leaves room for %d; shorten it", length, length-over))
	}
	if strings.Contains(text, "["+engine.Format) {
		r.Refuse(field, "the description holds what looks like one of Plumb's marks; take out the part in brackets")
	}
}
