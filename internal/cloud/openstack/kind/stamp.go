package kind

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// Layout is a stamp as Neutron and Octavia store it. It ends the description, which a create can set and one
// request can change together with a list. The mark has a copy in a tag, so either can be lost.
type Layout struct {
	Description string
	Copy        []string
	// Overflow holds the tags with the records that the description has no room for.
	Overflow []string
}

// Tags returns all the tags that the stamp takes.
func (l Layout) Tags() []string { return slices.Concat(l.Copy, l.Overflow) }

// IsStampTag distinguishes Plumb's tags from everyone else's.
func IsStampTag(tag string) bool { return strings.HasPrefix(tag, mark.Format) }

// LayOut places a stamp after the user's text.
func LayOut(text string, stamp engine.Stamp) Layout {
	head, records := stamp.Parts()
	l := Layout{Description: text}
	if stamp.Mark != nil {
		l.Copy = []string{strings.Join(head, " ")}
	}
	if room := TextRoom - utf8.RuneCountInString(mark.AppendWords(text, head)); room >= 0 {
		for ; len(records) > 0 && len(records[0]) < room; records = records[1:] {
			head, room = append(head, records[0]), room-1-len(records[0])
		}
		l.Description = mark.AppendWords(text, head)
	}
	l.Overflow = Lines(records)
	return l
}

// ReadStamp separates the user's text and tags from the stamp. The description is written first, so its mark counts.
func ReadStamp(description string, tags []string) (text string, own []string, stamp engine.Stamp, stored Layout) {
	text, words := mark.CutWords(description)
	stored.Description = description
	for _, tag := range SortedText(tags) {
		if IsStampTag(tag) {
			stored.Overflow = append(stored.Overflow, tag)
			words = append(words, strings.Fields(tag)...)
		} else {
			own = append(own, tag)
		}
	}
	return text, own, mark.ParseStamp(words), stored
}

// Equal reports whether two layouts are stored alike.
func (l Layout) Equal(other Layout) bool {
	return l.Description == other.Description && slices.Equal(SortedText(l.Tags()), SortedText(other.Tags()))
}

// noteRoom is what a description keeps free for the one note that a stamp may have here.
const noteRoom = len(" valueSpecs=0123456789")

// DescriptionRoom is how many characters the description of a resource with this mark leaves for the user's text.
func DescriptionRoom(mark engine.Mark) int {
	return TextRoom - utf8.RuneCountInString(" ["+mark.String()+"]") - noteRoom
}

// CheckDescription refuses a description that is longer than room, or that would be taken for a stamp.
func CheckDescription(r *engine.Resolver, field, text string, room int) {
	if length := utf8.RuneCountInString(text); length > room {
		r.Refuse(field, fmt.Sprintf("the description has %d characters, and Plumb's mark leaves room for %d; shorten it", length, room))
	}
	CheckNoMark(r, field, text)
}

// CheckName is CheckDescription for a kind whose mark ends its name.
func CheckName(r *engine.Resolver, name string) {
	if over := utf8.RuneCountInString(mark.AppendWords(name, []string{r.Mark().String()})) - TextRoom; over > 0 {
		r.Refuse("name", fmt.Sprintf("the name leaves no room for Plumb's mark; shorten it by %d characters", over))
	}
	CheckNoMark(r, "name", name)
}

// CheckNoMark refuses a text that is to end in a stamp, and holds what would be taken for one.
func CheckNoMark(r *engine.Resolver, field, text string) {
	if strings.Contains(text, "["+mark.Format) {
		r.Refuse(field, "this holds what looks like one of Plumb's marks; take out the part in brackets")
	}
}
