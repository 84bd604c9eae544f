package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// explainScalar says what is wrong with n, or returns "". Any value whose
// shape does not fit s comes here too.
func (c *checker) explainScalar(n *yamldoc.Node, s *schema.Node) string {
	switch {
	case (s.Type == schema.String || s.Type == schema.Quantity) && n.Shape == yamldoc.String:
		return explainText(n, s)
	case (s.Type == schema.Integer || s.Type == schema.Quantity) && n.Shape == yamldoc.Number:
		return explainInteger(n, s)
	case s.Type == schema.Boolean && n.Shape == yamldoc.Bool:
		return ""
	}
	return c.explainShape(n, s)
}

var (
	shapeNames = map[yamldoc.Shape]string{yamldoc.String: "text", yamldoc.Number: "a number", yamldoc.Bool: "true or false", yamldoc.List: "a list", yamldoc.Mapping: "a mapping"}
	typeShapes = map[string]yamldoc.Shape{
		schema.String: yamldoc.String, schema.Quantity: yamldoc.String, schema.Integer: yamldoc.Number, schema.Boolean: yamldoc.Bool, schema.Array: yamldoc.List, schema.Object: yamldoc.Mapping,
	}
)

func (c *checker) explainShape(n *yamldoc.Node, s *schema.Node) string {
	want := typeShapes[s.Type]
	wrong := fmt.Sprintf("must be %s, not %s", shapeNames[want], shapeNames[n.Shape])
	switch {
	case want == yamldoc.String && (n.Shape == yamldoc.Number || n.Shape == yamldoc.Bool):
		if c.redact {
			return wrong + "; put it in quotes"
		}
		if problem := explainEnum(n.Text, s); problem != "" {
			return problem
		}
		return fmt.Sprintf("%s reads as %s, but text is needed; quote it: %s", printable(n.Text), shapeNames[n.Shape], quote(n.Text))
	case want == yamldoc.String && n.Shape == yamldoc.List:
		return wrong + "; give one value, without brackets or a dash"
	case want == yamldoc.String:
		return wrong + "; give the value itself, in quotes if it holds a colon or braces"
	case n.Shape == yamldoc.String && yamldoc.PlainShape(n.Text) == want:
		return wrong + "; remove the quotes"
	case want == yamldoc.Number:
		return wrong + "; write a whole number in digits, without a unit"
	case want == yamldoc.Bool:
		return wrong + "; write true or false"
	case want == yamldoc.List && n.Shape == yamldoc.Mapping && len(s.Items.Required) > 0:
		return fmt.Sprintf("%s; start each item with a dash, and give it %s", wrong, strings.Join(s.Items.Required, " and "))
	case want == yamldoc.List:
		return wrong + "; put the items in [brackets], or start each with a dash"
	case len(s.Required) > 0:
		return fmt.Sprintf("%s; write {%s: …}", wrong, strings.Join(s.Required, ": …, "))
	}
	return wrong + "; write key: value pairs, with a space after each colon"
}

func explainInteger(n *yamldoc.Node, s *schema.Node) string {
	i, ok := n.Int()
	switch {
	case n.HasLeadingZero():
		return printable(n.Text) + " could be octal or decimal; drop the leading zeros"
	case !ok:
		return printable(n.Text) + " is not a whole number within range; write one in plain digits"
	case below(i, s.Minimum):
		return fmt.Sprintf("%d is too small; use at least %d", i, *s.Minimum)
	case above(i, s.Maximum):
		return fmt.Sprintf("%d is too large; use at most %d", i, *s.Maximum)
	}
	return explainEnum(strconv.Itoa(i), s)
}

func explainText(n *yamldoc.Node, s *schema.Node) string {
	if problem := explainEnum(n.Text, s); problem != "" {
		return problem
	}
	if explain := formats[s.Format]; explain != nil {
		if problem := explain(n.Text); problem != "" {
			return quote(n.Text) + " " + problem
		}
	}
	length := utf8.RuneCountInString(n.Text)
	switch {
	case below(length, s.MinLength):
		return "is empty; give a value, or leave it out"
	case !s.Matches(n.Text):
		return quote(n.Text) + " " + explainPattern(n.Text, s)
	case above(length, s.MaxLength):
		return fmt.Sprintf("has %d characters; shorten it to %d", length, *s.MaxLength)
	}
	for _, rule := range s.Rules {
		if len(ruleFuncs[rule.Message](n)) > 0 {
			return rule.Message
		}
	}
	return ""
}

func explainEnum(value string, s *schema.Node) string {
	if len(s.Enum) == 0 || slices.Contains(s.Enum, value) {
		return ""
	}
	return quote(value) + " is not allowed; " + spelling.Hint(value, s.Enum)
}

// choices ends the sentence that asks for a missing field.
func choices(s *schema.Node) string {
	if len(s.Enum) == 0 {
		return ""
	}
	return ", as one of " + strings.Join(s.Enum, ", ")
}
