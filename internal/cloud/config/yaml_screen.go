package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"
)

const singleQuoteIt = `inside double quotes a backslash begins an escape; put the value in single quotes, as in 'DOMAIN\user'`

var (
	doubleQuoted = regexp.MustCompile(`^"([^"\\]|\\.)*`)
	soundEscapes = regexp.MustCompile(`^([^\\]|\\[^xuU]|\\x[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8})*$`)
)

func (b *builder) lineAt(t *token.Token) string {
	return b.lines[min(max(lineOf(t), 1), len(b.lines))-1]
}

// hasFalseEscape looks at the source, because the lexer takes any four characters after \u for a number, and drops them.
func (b *builder) hasFalseEscape(t *token.Token) bool {
	if !strings.Contains(t.Origin, `\`) {
		return false
	}
	line := []rune(b.lineAt(t))
	start := min(max(t.Position.Column-1, 0), len(line))
	return !soundEscapes.MatchString(doubleQuoted.FindString(string(line[start:])))
}

const quoteIt = "a value that begins with a symbol such as ! * & @ or %, or holds \": \", needs quotes"

// screen refuses, before the parser sees them, shapes that would make it slow, spaces that only look
// like spaces, and tags that are more likely the start of an unquoted password.
func (b *builder) screen(tokens token.Tokens) error {
	brackets := 0
	for _, t := range tokens {
		column := 0
		switch t.Type {
		case token.SequenceEntryType, token.MappingKeyType:
			column = t.Position.Column
		case token.MappingValueType:
			if t.Prev != nil {
				if len(t.Prev.Value) > maxKeyBytes {
					return b.errorAt(t, fmt.Sprintf("a key is longer than %d bytes", maxKeyBytes))
				}
				column = t.Prev.Position.Column
			}
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.StringType:
			if strings.HasPrefix(t.Value, "\u00a0") || strings.Contains(t.Value, ":\u00a0") {
				return b.errorAt(t, "a no-break space, as in text copied from a web page, stands where YAML needs a plain one")
			}
		case token.DoubleQuoteType, token.InvalidType:
			if strings.HasPrefix(b.lineAt(t), "```") {
				return b.errorAt(t, "not valid YAML: remove the ``` lines, which are Markdown's")
			}
			if b.hasFalseEscape(t) {
				return b.errorAt(t, "not valid YAML: "+singleQuoteIt)
			}
		case token.TagType:
			if _, standard := token.ReservedTagKeywordMap[token.ReservedTagKeyword(t.Value)]; !standard {
				return b.errorAt(t, "not valid YAML; "+quoteIt)
			}
		}
		if brackets > maxDepth || brackets == 0 && column > maxIndent {
			return b.errorAt(t, fmt.Sprintf("nested more than %d deep", maxDepth))
		}
	}
	if len(tokens) > maxTokens {
		return fmt.Errorf("%s has more keys and values than Plumb reads; keep it to about 300 clouds", b.file)
	}
	return nil
}

// syntaxError keeps only the position of the parser's error, whose words can quote the file.
func (b *builder) syntaxError(err error) error {
	syntax, ok := errors.AsType[yaml.Error](err)
	switch {
	case !ok:
		return b.errorAt(nil, "not valid YAML")
	case strings.Contains(syntax.GetMessage(), "\t") || strings.Contains(syntax.GetMessage(), "tab character"):
		return b.errorAt(syntax.GetToken(), "YAML does not allow tabs here; indent with spaces")
	case strings.Contains(syntax.GetMessage(), "escape"):
		return b.errorAt(syntax.GetToken(), "not valid YAML: "+singleQuoteIt)
	default:
		return b.errorAt(syntax.GetToken(), "not valid YAML; check the indentation and the quotes: "+quoteIt)
	}
}
