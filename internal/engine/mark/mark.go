// Package mark is the stored format of what Plumb writes on a resource about itself. It is released, and must not change.
package mark

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Format begins every mark, and names the version of its format.
const Format = "plumb1"

const retainFlag = "keep"

// Mark is the proof of ownership that a resource carries in the cloud.
// Its parts are as they are stored: one that is too long is shortened and ends in a hash.
type Mark struct {
	Owner     string
	Key, Root Key
	// Retain says that the resource outlives its object. It is stored because pruning has no manifest to ask.
	Retain bool
}

// New returns the mark of the resource that a root wants under this key.
func New(owner string, key, root Key) Mark {
	return Mark{Owner: StoredOwner(owner), Key: key.Marked(), Root: root.Marked()}
}

var ownerPattern = regexp.MustCompile(`^[a-z0-9.-]{1,63}$`)

// CheckOwner refuses a name that marks cannot carry.
func CheckOwner(name string) error {
	if !ownerPattern.MatchString(name) {
		return fmt.Errorf("%q cannot name an owner; use at most 63 lower-case letters, digits, hyphens and dots", name)
	}
	return nil
}

// String gives plumb1:OWNER:NAMESPACE:KIND:NAME[:ROOTKIND:ROOTNAME][:keep].
func (m Mark) String() string {
	parts := []string{Format, m.Owner, m.Key.Namespace, m.Key.Kind, m.Key.Name}
	if m.Root != m.Key {
		parts = append(parts, m.Root.Kind, m.Root.Name)
	}
	if m.Retain {
		parts = append(parts, retainFlag)
	}
	return strings.Join(parts, ":")
}

func parseMark(word string) (Mark, bool) {
	parts := strings.Split(word, ":")
	var m Mark
	if len(parts)%2 == 0 && parts[len(parts)-1] == retainFlag {
		m.Retain, parts = true, parts[:len(parts)-1]
	}
	if (len(parts) != 5 && len(parts) != 7) || parts[0] != Format {
		return Mark{}, false
	}
	m.Owner, m.Key = parts[1], Key{parts[3], parts[2], parts[4]}
	m.Root = m.Key
	if len(parts) == 7 {
		m.Root = Key{parts[5], parts[2], parts[6]}
	}
	return m, true
}

// Record says who added one entry of a shared list.
type Record struct {
	// Entry is a hash of the list's name and the entry's key.
	Entry string
	// Manager is a hash of the claiming owner and root. It is empty for whoever holds the resource's mark,
	// so that a resource changes hands together with its entries.
	Manager string
}

func (r Record) String() string { return strings.TrimSuffix("+"+r.Entry+"."+r.Manager, ".") }

// EntryHash returns the Entry of the record for an entry of a shared list.
func EntryHash(list, identity string) string { return Hash(6, list, identity) }

// ManagerOf returns the Manager of the records for a root's claims.
func ManagerOf(owner string, root Key) string {
	return Hash(6, StoredOwner(owner), root.Marked().String())
}

// Stamp is all that Plumb writes on a resource about itself.
type Stamp struct {
	// Mark is nil on a resource that is only claimed.
	Mark    *Mark
	Records []Record
	// Notes hold what cannot be read back from the cloud, such as a digest of user data.
	Notes map[string]string
}

// Parts writes the stamp in a fixed order: the mark and the notes, then the records. An empty stamp has no words.
func (s Stamp) Parts() (head, records []string) {
	if s.Mark == nil && len(s.Records) == 0 {
		return nil, nil
	}
	head = []string{Format}
	if s.Mark != nil {
		head[0] = s.Mark.String()
	}
	for _, name := range slices.Sorted(maps.Keys(s.Notes)) {
		head = append(head, name+"="+s.Notes[name])
	}
	for _, record := range s.Records {
		records = append(records, record.String())
	}
	slices.Sort(records)
	return head, slices.Compact(records)
}

// Words is Parts in one list.
func (s Stamp) Words() []string {
	head, records := s.Parts()
	return append(head, records...)
}

// WithNote returns a copy of s with one more note.
func (s Stamp) WithNote(name, value string) Stamp {
	notes := make(map[string]string, len(s.Notes)+1)
	maps.Copy(notes, s.Notes)
	notes[name] = value
	s.Notes = notes
	return s
}

// WithoutNote returns a copy of s that lacks a note.
func (s Stamp) WithoutNote(name string) Stamp {
	if _, noted := s.Notes[name]; noted {
		s.Notes = maps.Clone(s.Notes)
		delete(s.Notes, name)
	}
	return s
}

// ParseStamp reads the words of a stamp, in any order. Of several marks, the first counts.
func ParseStamp(words []string) Stamp {
	var s Stamp
	for _, word := range words {
		if record, ok := strings.CutPrefix(word, "+"); ok {
			entry, by, _ := strings.Cut(record, ".")
			s.Records = append(s.Records, Record{entry, by})
		} else if name, value, ok := strings.Cut(word, "="); ok {
			s = s.WithNote(name, value)
		} else if mark, ok := parseMark(word); ok && s.Mark == nil {
			s.Mark = &mark
		}
	}
	return s
}

// AppendWords ends a user's text, such as a description, with a stamp's words in brackets.
func AppendWords(text string, words []string) string {
	if len(words) == 0 {
		return text
	}
	if text != "" {
		text += " "
	}
	return text + "[" + strings.Join(words, " ") + "]"
}

var bracketedWords = regexp.MustCompile(` ?\[(` + Format + `(?:[: ][^\[\]]*)?)\]`)

// CutWords undoes AppendWords, even if someone has since written more after the brackets.
func CutWords(marked string) (text string, words []string) {
	at := bracketedWords.FindStringSubmatchIndex(marked)
	if at == nil {
		return marked, nil
	}
	return marked[:at[0]] + marked[at[1]:], strings.Fields(marked[at[2]:at[3]])
}
