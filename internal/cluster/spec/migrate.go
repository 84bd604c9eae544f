package spec

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// These stand in for what the parser refuses while a manifest is migrated. They are in a private-use area.
const (
	// letter goes before a symbol that cannot begin an unquoted value.
	letter = '\U0010FE00'
	// controls is added to a control character.
	controls = '\U0010FF00'
)

var valueFollows = regexp.MustCompile(`[:-] +$`)

// Migrate returns a stored manifest as valid YAML. The state store keeps the author's text, which could have a comment
// with no space before it, an unquoted value that begins with % or a comma, or a raw control character.
// Any other text is returned unchanged.
func Migrate(text string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\u0085", r) {
			return controls + r
		}
		return r
	}, text))
	var tree yaml.Node
	for {
		refused, isSyntax := errors.AsType[*yaml.LoadError](yaml.Load([]byte(string(runes)), &tree))
		if !isSyntax {
			break
		}
		switch at := refused.Mark.Index; {
		case at == 0 || at >= len(runes) || runes[at-1] == letter:
			return text
		case runes[at] == '#' && runes[at-1] != ' ':
			runes = slices.Insert(runes, at, ' ')
		case runes[at] == '%', runes[at] == ',' && valueFollows.MatchString(string(runes[:at])):
			runes = slices.Insert(runes, at, letter)
		default:
			return text
		}
	}
	if string(runes) == text {
		return text
	}
	restore(&tree)
	migrated, err := yamldoc.Encode(&tree)
	if err != nil {
		return text
	}
	return migrated
}

// restore undoes the substitutions. The encoder then quotes and escapes the values that need it.
func restore(n *yaml.Node) {
	value := strings.Map(func(r rune) rune {
		switch {
		case r == letter:
			return -1
		case r >= controls && unicode.IsControl(r-controls):
			return r - controls
		default:
			return r
		}
	}, n.Value)
	if value != n.Value {
		n.Value, n.Style = value, yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		restore(child)
	}
}
