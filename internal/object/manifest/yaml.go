package manifest

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

var errUnparsable = errors.New("the document cannot be parsed")

// syntaxError is why a document could not be parsed.
type syntaxError struct {
	line    int
	message string
}

func (e *syntaxError) Error() string { return e.message }

func syntaxErrorf(at *token.Token, format string, args ...any) *syntaxError {
	line := 1
	if at != nil {
		line = at.Position.Line
	}
	return &syntaxError{line, fmt.Sprintf(format, args...)}
}

func parseYAML(source string) (documents []*node, mistakes []*syntaxError) {
	b := builder{allowance: aliasAllowance}
	for document := range Documents(source) {
		root, err := b.document(document.Text, document.Before)
		if err != nil {
			mistake := explainSyntax(err, document.Text)
			mistake.line += document.Before
			mistakes = append(mistakes, mistake)
			if len(mistakes) > maxProblems {
				break
			}
		} else if root != nil && root.shape != null {
			documents = append(documents, root)
		}
	}
	return documents, mistakes
}

// Document is one document of a YAML stream, without its markers.
type Document struct {
	Text string
	// Offset and Before count the bytes and the whole lines ahead of it.
	Offset, Before int
}

// Documents yields each document that holds more than comments.
// YAML allows its markers nowhere else at the start of a line, so this needs
// no parsing, and one broken document hides no other. The parser's own
// splitting would also drop all that follows an empty document.
func Documents(source string) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		var start, before, offset, lines int
		blank := true
		for line := range strings.Lines(source) {
			switch {
			case isMarker(line):
				if !blank && !yield(Document{source[start:offset], start, before}) {
					return
				}
				start, before, blank = offset+len("---"), lines, isBlank(line[len("---"):])
			case blank && (strings.HasPrefix(line, "%YAML") || strings.HasPrefix(line, "%TAG")):
				start, before = offset+len(line), lines+1
			default:
				blank = blank && isBlank(line)
			}
			offset += len(line)
			lines++
		}
		if !blank {
			yield(Document{source[start:], start, before})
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

// document parses one document, which starts after the given number of lines.
func (b *builder) document(source string, before int) (root *node, err error) {
	defer func() {
		// A fault in the parser must not hide the problems of other documents.
		if recover() != nil {
			root, err = nil, errUnparsable
		}
	}()
	tokens, err := tokenize(source)
	if err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, err
	}
	if len(file.Docs) != 1 {
		return nil, errUnparsable
	}
	b.before, b.anchors = before, map[string]anchor{}
	return b.build(file.Docs[0].Body)
}

var (
	mentionsSecret = regexp.MustCompile(`(?i)kind\W*secret|stringData`)

	// strays are what gets into a manifest by copying and pasting. The parser
	// trips over them lines later, or in words that do not name them.
	strays = []struct {
		pattern *regexp.Regexp
		message string
	}{
		{regexp.MustCompile("(?m)^```"), "a Markdown code fence is not part of a manifest; remove the line"},
		{regexp.MustCompile(`(?m)^[ \t]*//`), "// starts no comment in YAML or JSON; use #"},
		{regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{A0}`), "a no-break space stands where a space is needed; type the spaces again"},
	}
)

// explainSyntax words an error for the author of document.
func explainSyntax(err error, document string) *syntaxError {
	if own, ok := errors.AsType[*syntaxError](err); ok {
		return own
	}
	for _, stray := range strays {
		if at := stray.pattern.FindStringIndex(document); at != nil {
			return &syntaxError{1 + strings.Count(document[:at[0]], "\n"), stray.message}
		}
	}
	// The parser's Error method is never called: it prints the source, and
	// takes minutes over a long line.
	mistake := &syntaxError{1, errUnparsable.Error()}
	if detailed, ok := errors.AsType[yaml.Error](err); ok {
		mistake = syntaxErrorf(detailed.GetToken(), "%s", detailed.GetMessage())
	}
	cure := "check the indentation, quotes and brackets here and on the line before"
	switch {
	case strings.Contains(document, "{{"):
		cure = "if this is a template, render it first; else " + cure
	case strings.Contains(mistake.message, "tab character"), strings.Contains(mistake.message, "'\t'"):
		mistake.message, cure = "a tab is used to indent", "use spaces"
	}
	// The parser's messages can quote the source.
	if mentionsSecret.MatchString(document) {
		mistake.message = "not valid YAML or JSON; " + cure
	} else {
		mistake.message = fmt.Sprintf("not valid YAML or JSON: %s; %s", mistake.message, cure)
	}
	return mistake
}
