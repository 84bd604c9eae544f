package yamldoc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	invalid       = "not valid YAML or JSON: "
	checkNearby   = "check the indentation, quotes and brackets here and on the line before"
	unknownAnchor = "the alias has no anchor earlier in this document; define one, or quote text that starts with *"
	unknownTag    = "this YAML tag is not supported; remove it, or quote text that starts with !"
	noBreakSpace  = "a no-break space stands where a space is needed; type the spaces again"
	tabIndent     = invalid + "a tab is used to indent; use spaces"
	badEscape     = invalid + `inside double quotes a backslash begins an escape; put the value in single quotes, as in 'DOMAIN\user'`
)

// pasteErrors are what gets into a file by copying and pasting. The parser fails lines later, or does not name them.
var pasteErrors = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile("(?m)^```"), "a Markdown code fence is not YAML; remove the line"},
	{regexp.MustCompile(`(?m)^[ \t]*//`), "// starts no comment in YAML or JSON; use #"},
	{regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{A0}`), noBreakSpace},
	{regexp.MustCompile(`[^\P{Cc}\t\n\x{85}]`), "there is a control character; remove it, or write it as an escape inside double quotes"},
}

// parserErrors replace the parser's messages, which are never shown because some quote the input.
var parserErrors = []struct{ phrase, message string }{
	{"unknown anchor", unknownAnchor},
	{" tag", unknownTag},
	{"tab character", tabIndent},
	{"escape", badEscape},
	{"hexadecimal", badEscape},
	{"comment without", invalid + "a comment needs a space before its #"},
	{"quoted scalar", invalid + "a quote is not closed; " + checkNearby},
	{"',' or ']'", invalid + "a comma or ] is missing; " + checkNearby},
	{"',' or '}'", invalid + "a comma or } is missing; " + checkNearby},
	{"expected ':'", invalid + "a key needs a colon and a space after it; " + checkNearby},
	{"mapping values", invalid + `a key cannot start here; check its indentation and the colons and brackets above it, and quote a value that holds ": "`},
}

// explainSyntax returns the line of a parser's error, and a message for the document's author.
func (o Options) explainSyntax(err error, document string) (line int, message string) {
	for _, pasted := range pasteErrors {
		if at := pasted.pattern.FindStringIndex(document); at != nil {
			return lineAt(document, at[0]), pasted.message
		}
	}
	cause, _ := errors.AsType[*yaml.LoadError](err)
	cause = cmp.Or(cause, &yaml.LoadError{})
	// What is never closed or completed is found only later, so report where it began.
	lines := strings.Split(strings.TrimRight(document, " \n"), "\n")
	line = min(max(cause.Mark.Line, 1), len(lines))
	atEnd := cause.Mark.Index >= utf8.RuneCountInString(document)
	if atEnd || strings.Contains(cause.ContextMsg, "simple key") {
		line = min(line, cmp.Or(cause.ContextMark.Line, line))
	}

	switch {
	case strings.Contains(cause.Message, "max depth"):
		return line, o.tooDeep()
	case cause.Stage == yaml.ScannerStage && cause.ContextMark == cause.Mark && strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t"):
		return line, tabIndent
	}
	message = invalid + checkNearby + "; a value that begins with a symbol such as ! * & @ or % needs quotes"
	for _, known := range parserErrors {
		if strings.Contains(cause.ContextMsg+": "+cause.Message, known.phrase) {
			message = known.message
			break
		}
	}
	if strings.Contains(document, "{{") {
		message += "; if this is a template, render it first"
	}
	return line, message
}

// explainSize is explainSyntax for a document that is too large to parse. JSON comes here only if something is wrong with it.
func (o Options) explainSize(document string) (line int, message string) {
	if start := strings.TrimSpace(document); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return 1, fmt.Sprintf("a YAML document has more than %d MiB, or %d tokens; put --- between its objects, or give it as JSON",
			MaxDocumentBytes>>20, MaxDocumentTokens)
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(document), new(json.RawMessage))); ok {
		return lineAt(document, int(broken.Offset)), "not valid JSON; the file is cut short or damaged here, or nested too deep"
	}
	return 1, fmt.Sprintf("a mapping has more than %d keys, or %s", MaxKeys, o.tooDeep())
}

func (o Options) tooDeep() string {
	return fmt.Sprintf("values are nested more than %d deep; check that this is the right file", o.MaxDepth)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
