package yamldoc

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/text/textfile"
)

// The limits that hold for every file. The first two are for YAML only, whose parser holds
// a whole document at once, at a hundred bytes or more for each token.
const (
	MaxDocumentBytes  = 8 << 20
	MaxDocumentTokens = 400_000
	// MaxKeys bounds one mapping, since a key is looked up by a linear search.
	MaxKeys = 1000
)

// Options are what differs from one kind of file to another.
type Options struct {
	MaxDepth, MaxKeyBytes int
	// MaxAliasBytes is roughly how much the file may grow by having its aliases written out.
	MaxAliasBytes int
	// DropNullItems leaves nulls out of lists.
	DropNullItems bool
	// RefuseNoBreakSpace makes it an error to have one ahead of an unquoted value, even in valid YAML.
	RefuseNoBreakSpace bool
}

// Document is one document of a stream.
type Document struct {
	// Text is without the document's markers. It is empty for JSON.
	Text string
	// Offset and Before count the bytes and the whole lines ahead of Text.
	Offset, Before int
	// Root is set by Parse and ParseJSON.
	Root *Node
}

// Parse yields each document of a file that is not empty, or else the error that is in it.
// YAML includes JSON, but a JSON parser is many times faster, and also reads one value after another, as jq writes them.
func (o Options) Parse(file, source string) iter.Seq2[Document, *textfile.Error] {
	return func(yield func(Document, *textfile.Error) bool) {
		if documents, ok := o.ParseJSON(file, source); ok {
			for _, d := range documents {
				if !yield(d, nil) {
					return
				}
			}
			return
		}
		b := builder{Options: o, file: file}
		for d := range Split(source) {
			tree, err := o.Load(file, d)
			if err == nil {
				b.before, b.anchors = d.Before, map[*yaml.Node]anchor{}
				d.Root, err = b.build(tree.Content[0], 0)
			}
			isEmpty := err == nil && d.Root.Is(Null)
			if !isEmpty && !yield(d, err) {
				return
			}
		}
	}
}

// Load returns a document as the library's own tree, which has its comments and aliases, for editing.
func (o Options) Load(file string, d Document) (*yaml.Node, *textfile.Error) {
	var tree yaml.Node
	var line int
	var message string
	if len(d.Text) > MaxDocumentBytes || CountTokens(d.Text) > MaxDocumentTokens {
		line, message = o.explainSize(d.Text)
	} else if err := yaml.Load([]byte(d.Text), &tree); err != nil {
		line, message = o.explainSyntax(err, d.Text)
	} else {
		return &tree, nil
	}
	return nil, &textfile.Error{Position: textfile.Position{File: file, Line: d.Before + line}, Message: message}
}

// Split yields each document that holds more than comments. YAML allows its markers nowhere else
// at the start of a line, so this needs no parsing, and one broken document hides no other.
func Split(source string) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		var start, before, offset, lines int
		blank := true
		for line := range strings.Lines(source) {
			isDirective := strings.HasPrefix(line, "%YAML") || strings.HasPrefix(line, "%TAG")
			switch {
			case isMarker(line):
				if !blank && !yield(Document{Text: source[start:offset], Offset: start, Before: before}) {
					return
				}
				start, before, blank = offset+len("---"), lines, isBlank(line[len("---"):])
			case blank && isDirective:
				start, before = offset+len(line), lines+1
			default:
				blank = blank && isBlank(line)
			}
			offset += len(line)
			lines++
		}
		if !blank {
			yield(Document{Text: source[start:], Offset: start, Before: before})
		}
	}
}

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) &&
		(len(line) == 3 || strings.ContainsRune(" \t\n", rune(line[3])))
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// CountTokens counts words and punctuation, which gives an upper bound on a parser's tokens without parsing.
func CountTokens(text string) (count int) {
	inWord := false
	for i := range len(text) {
		switch text[i] {
		case '[', ']', '{', '}', ',', ':', '"', '\'', '\n':
			count, inWord = count+1, false
		case ' ', '\t':
			inWord = false
		default:
			if !inWord {
				count, inWord = count+1, true
			}
		}
	}
	return count
}
