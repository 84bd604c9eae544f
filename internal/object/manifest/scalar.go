package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
)

// explainScalar says what is wrong with n, or returns "". Any value whose
// shape does not fit s comes here too.
func (c *checker) explainScalar(n *node, s *schema.Node) string {
	switch {
	case (s.Type == schema.String || s.Type == schema.Quantity) && n.shape == text:
		return explainText(n, s)
	case (s.Type == schema.Integer || s.Type == schema.Quantity) && n.shape == number:
		return explainInteger(n, s)
	case s.Type == schema.Boolean && n.shape == boolean:
		return ""
	}
	return c.explainShape(n, s)
}

var (
	shapeNames = map[shape]string{text: "text", number: "a number", boolean: "true or false", list: "a list", mapping: "a mapping"}
	typeShapes = map[string]shape{
		schema.String: text, schema.Quantity: text, schema.Integer: number, schema.Boolean: boolean, schema.Array: list, schema.Object: mapping,
	}
)

func (c *checker) explainShape(n *node, s *schema.Node) string {
	want := typeShapes[s.Type]
	wrong := fmt.Sprintf("must be %s, not %s", shapeNames[want], shapeNames[n.shape])
	switch {
	case want == text && (n.shape == number || n.shape == boolean):
		if c.discreet {
			return wrong + "; put it in quotes"
		}
		if mistake := explainEnum(n.text, s); mistake != "" {
			return mistake
		}
		return fmt.Sprintf("%s reads as %s, but text is needed; quote it: %s", printable(n.text), shapeNames[n.shape], quote(n.text))
	case want == text && n.shape == list:
		return wrong + "; give one value, without brackets or a dash"
	case want == text:
		return wrong + "; give the value itself, in quotes if it holds a colon or braces"
	case n.shape == text && plainShape(n.text) == want:
		return wrong + "; remove the quotes"
	case want == number:
		return wrong + "; write a whole number in digits, without a unit"
	case want == boolean:
		return wrong + "; write true or false"
	case want == list && n.shape == mapping && len(s.Items.Required) > 0:
		return fmt.Sprintf("%s; start each item with a dash, and give it %s", wrong, strings.Join(s.Items.Required, " and "))
	case want == list:
		return wrong + "; put the items in [brackets], or start each with a dash"
	case len(s.Required) > 0:
		return fmt.Sprintf("%s; write {%s: …}", wrong, strings.Join(s.Required, ": …, "))
	}
	return wrong + "; write key: value pairs, with a space after each colon"
}

func explainInteger(n *node, s *schema.Node) string {
	i, ok := n.integer()
	switch {
	case leadingZero.MatchString(n.text):
		return printable(n.text) + " could be octal or decimal; drop the leading zeros"
	case !ok:
		return printable(n.text) + " is not a whole number within range; write one in plain digits"
	case below(i, s.Minimum):
		return fmt.Sprintf("%d is too small; use at least %d", i, *s.Minimum)
	case above(i, s.Maximum):
		return fmt.Sprintf("%d is too large; use at most %d", i, *s.Maximum)
	}
	return explainEnum(strconv.Itoa(i), s)
}

func explainText(n *node, s *schema.Node) string {
	if mistake := explainEnum(n.text, s); mistake != "" {
		return mistake
	}
	if explain := formats[s.Format]; explain != nil {
		if mistake := explain(n.text); mistake != "" {
			return quote(n.text) + " " + mistake
		}
	}
	length := utf8.RuneCountInString(n.text)
	switch {
	case below(length, s.MinLength):
		return "is empty; give a value, or leave it out"
	case !s.Matches(n.text):
		return quote(n.text) + " " + explainPattern(n.text, s)
	case above(length, s.MaxLength):
		return fmt.Sprintf("has %d characters; shorten it to %d", length, *s.MaxLength)
	}
	for _, rule := range s.Rules {
		if len(twins[rule.Message](n)) > 0 {
			return rule.Message
		}
	}
	return ""
}

func explainEnum(value string, s *schema.Node) string {
	if len(s.Enum) == 0 || slices.Contains(s.Enum, value) {
		return ""
	}
	if likely := spelling.Suggest(value, s.Enum); likely != "" {
		return fmt.Sprintf("%s is not allowed; did you mean %q?", quote(value), likely)
	}
	return fmt.Sprintf("%s is not allowed; use one of %s", quote(value), strings.Join(s.Enum, ", "))
}

// choices ends the sentence that asks for a missing field.
func choices(s *schema.Node) string {
	if len(s.Enum) == 0 {
		return ""
	}
	return ", as one of " + strings.Join(s.Enum, ", ")
}
