// Package ini reads the INI dialect of Kubernetes' cloud providers, which is that of gcfg, against a table of keys.
// What gcfg accepts means the same here. What it refuses or drops is a finding with a line, and reading goes on.
// The package knows no cloud.
package ini

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"plumb.dev/plumb/internal/text/textfile"
)

// block is a header and the lines under it. The first block of a file has no header, and so line 0.
type block struct {
	// name is empty if the header cannot be read. label is the "x" of [Name "x"].
	name, label string
	line        int
	// malformed marks a header whose meaning is plain, though gcfg would refuse it.
	malformed bool
	// text is the line of a header that cannot be read. It must reach no finding.
	text    string
	entries []entry
}

// entry is a line that is neither a header, a comment nor blank.
type entry struct {
	key, value string
	line       int
	// text is the whole line. It must reach no finding.
	text string
	// bare means that there is no "=".
	bare bool
	// quoted means that the value ends in a closing quote, and commented that a comment follows it.
	quoted, commented bool
	// continued means that a backslash joined the next line to it.
	continued bool
	// problem says why the line cannot be read. It holds nothing of the line.
	problem error
}

var (
	errNoKey     = errors.New("is neither key=value, a [Section] nor a comment")
	errNoEquals  = errors.New("needs = between the key and its value")
	errOpenQuote = errors.New(`has a double quote that is not closed on the same line (write \" for the character itself)`)
	errBackslash = errors.New(`has a backslash that escapes nothing (write \\ inside double quotes for the character itself)`)
	errEncoding  = errors.New("is not UTF-8 text (save the file as UTF-8)")
)

const (
	blanks = " \t\r"
	word   = `\pL[\pL\p{Nd}_-]*`
	gap    = `[ \t\r]*`
	ending = gap + `(?:[#;].*)?$`
)

var (
	keyPattern      = regexp.MustCompile(`^` + word)
	header          = regexp.MustCompile(`^\[` + gap + `(` + word + `)` + gap + `(?:"((?:[^"\\]|\\["\\])+)")?` + gap + `\]` + ending)
	malformedHeader = regexp.MustCompile(`^\[` + gap + `(` + word + `)(?:[ \t]+["'“‘]?([\pL\d_.-]+)["'”’]?)?` + gap + `\]?` + ending)

	unescapeLabel = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	escapes       = map[byte]byte{'\\': '\\', '"': '"', 'n': '\n', 't': '\t'}
)

// scanner hands out the lines of a file.
type scanner struct {
	lines []string
	line  int // the number of the line that next returned
}

func (s *scanner) more() bool { return s.line < len(s.lines) }

func (s *scanner) next() string {
	s.line++
	return s.lines[s.line-1]
}

func parse(name string, data []byte) ([]block, *textfile.Error) {
	// A file with plain line ends is taken byte for byte: gcfg skips a stray CR, and a comment may be in any encoding.
	source := string(data)
	if strings.Contains(source, "\x00") || !strings.Contains(source, "\n") {
		var err *textfile.Error
		if source, err = textfile.Decode(name, data); err != nil {
			return nil, err
		}
	}
	s := scanner{lines: strings.Split(source, "\n")}
	blocks := []block{{}}
	for s.more() {
		// Files that were joined can have a byte order mark on any line.
		switch text := strings.TrimLeft(s.next(), blanks+"\uFEFF\u00A0"); {
		case endsHere(text):
		case text[0] == '[':
			blocks = append(blocks, parseHeader(text, s.line))
		default:
			last := &blocks[len(blocks)-1]
			last.entries = append(last.entries, s.entry(text))
		}
	}
	return blocks, nil
}

func endsHere(text string) bool { return text == "" || text[0] == '#' || text[0] == ';' }

func parseHeader(text string, line int) block {
	if match := header.FindStringSubmatch(text); match != nil {
		return block{name: match[1], label: unescapeLabel.Replace(match[2]), line: line}
	}
	if match := malformedHeader.FindStringSubmatch(text); match != nil {
		return block{name: match[1], label: match[2], line: line, malformed: true}
	}
	return block{line: line, text: text}
}

func (s *scanner) entry(text string) entry {
	e := entry{key: keyPattern.FindString(text), line: s.line, text: text}
	switch rest := strings.TrimLeft(text[len(e.key):], blanks+"\u00A0"); {
	case e.key == "":
		e.problem = errNoKey
	case endsHere(rest):
		e.bare = true
	case rest[0] != '=':
		e.problem = errNoEquals
	default:
		e.problem = s.value(&e, strings.TrimLeft(rest[1:], blanks))
	}
	return e
}

// value reads what follows "=", and the lines that continue it.
func (s *scanner) value(e *entry, text string) error {
	var value []byte
	kept, inQuotes := 0, false // blanks beyond kept are dropped if nothing follows them
	for text = strings.ReplaceAll(text, "\r", ""); text != "" && (inQuotes || !endsHere(text)); {
		c := text[0]
		text = text[1:]
		switch {
		case c == '"':
			inQuotes = !inQuotes
		case c != '\\':
			value = append(value, c)
		case text == "" && !inQuotes && s.more():
			text, e.continued = strings.ReplaceAll(s.next(), "\r", ""), true
		case text != "" && (text[0] == '"' || (inQuotes && escapes[text[0]] != 0)):
			value = append(value, escapes[text[0]])
			text = text[1:]
		default:
			return errBackslash
		}
		if inQuotes || (c != ' ' && c != '\t') {
			kept, e.quoted = len(value), c == '"'
		}
	}
	switch {
	case inQuotes:
		return errOpenQuote
	case !utf8.Valid(value):
		return errEncoding
	}
	e.value, e.commented = string(value[:kept]), text != ""
	return nil
}
