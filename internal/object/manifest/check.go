package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// checker walks one object beside its schema. It notes each problem and goes
// on, and writes what is valid as JSON, with null in place of what is not.
type checker struct {
	object Object
	// redact keeps values and keys out of messages. In a Secret even a key
	// may be secret: a line of a password file, indented wrongly.
	redact bool
	// tolerates says that a field which the schema lacks is ignored, and is not an error. It is optional.
	tolerates func(parent location, key string, s *schema.Node) bool
	// defers says that a problem at a path goes into the object's Refused. It is set with tolerates.
	defers func(path string) bool

	root     *schema.Node
	valid    []byte
	problems Problems
}

// location is where in an object a value is.
type location struct {
	path string
	line int
}

func (p location) field(f yamldoc.Field) location { return location{joinPath(p.path, f.Key), f.Line} }

func (p location) item(i int, n *yamldoc.Node) location {
	return location{p.path + "[" + strconv.Itoa(i) + "]", n.Line}
}

func joinPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func (c *checker) report(at location, format string, args ...any) {
	problem := c.problem(at, fmt.Sprintf(format, args...))
	if c.defers == nil || !c.defers(at.path) {
		c.problems = append(c.problems, problem)
	} else if len(c.object.Refused) <= maxProblems {
		c.object.Refused = append(c.object.Refused, problem)
	}
}

func (c *checker) problem(at location, message string) Problem {
	if at.path != "" {
		message = at.path + ": " + message
	}
	return Problem{Position{File: c.object.file, Line: at.line}, printable(c.object.String()), message}
}

// reportAt reports on the line of a field, without naming the field.
func (c *checker) reportAt(fieldPath, format string, args ...any) {
	c.report(location{line: c.object.Position(fieldPath).Line}, format, args...)
}

// check checks the whole object, and returns its valid part as JSON.
func (c *checker) check(s *schema.Node) []byte {
	c.root = s
	c.value(c.object.root, s, location{line: c.object.root.Line})
	return c.valid
}

// value checks n, and reports whether it could be passed on.
func (c *checker) value(n *yamldoc.Node, s *schema.Node, at location) bool {
	switch {
	case s == ignored, len(c.problems) > maxProblems:
		c.valid = append(c.valid, "null"...)
	case s.Type == schema.Object && n.Shape == yamldoc.Mapping:
		c.mapping(n, s, at)
	case s.Type == schema.Array && n.Shape == yamldoc.List:
		c.list(n, s, at)
	case s.Type == schema.Quantity && c.tolerates != nil && n.Shape == yamldoc.Number && strings.Contains(n.Text, "."):
		// kOps takes a fraction such as 0.1, which a custom resource could not hold.
		return c.value(&yamldoc.Node{Shape: yamldoc.String, Text: n.Text}, s, at)
	default:
		if problem := c.explainScalar(n, s); problem != "" {
			c.report(at, "%s", problem)
			c.valid = append(c.valid, "null"...)
			return false
		}
		c.valid = appendScalar(c.valid, n)
	}
	return true
}

func (c *checker) mapping(n *yamldoc.Node, s *schema.Node, at location) {
	// reported are the fields that already have a problem: wrong, misspelled or
	// misplaced. Whatever else depends on them would only repeat it.
	var reported []string
	lines := make(map[string]int, len(n.Fields))
	written := 0
	c.valid = append(c.valid, '{')
	for _, f := range n.Fields {
		if first, repeated := lines[f.Key]; repeated {
			c.repeatedKey(f, first, at)
			continue
		}
		lines[f.Key] = f.Line

		fieldSchema, fieldAt := s.Properties[f.Key], at.field(f)
		if s.Values != nil {
			fieldSchema, fieldAt = s.Values, c.entry(at, f)
		}
		if fieldSchema == nil && c.tolerates != nil && c.tolerates(at, f.Key, s) {
			c.keep(f.Value, fieldAt)
			continue
		}
		if fieldSchema == nil {
			reported = append(reported, c.unknownField(f, s, at))
			continue
		}
		if f.Value.Shape == yamldoc.Null {
			continue
		}
		written++
		if written > 1 {
			c.valid = append(c.valid, ',')
		}
		c.valid = append(appendString(c.valid, f.Key), ':')
		if !c.value(f.Value, fieldSchema, fieldAt) {
			reported = append(reported, f.Key)
		}
	}
	c.valid = append(c.valid, '}')

	for _, name := range s.Required {
		if !n.Has(name) && !slices.Contains(reported, name) {
			c.report(at, "%s is missing; add it%s", name, choices(s.Properties[name]))
		}
	}
	if len(reported) == 0 {
		c.fieldCount(written, s, at)
	}
	c.rules(n, s, at, reported)
}

// entry is the place of a value in a map, whose keys are the author's own.
func (c *checker) entry(at location, f yamldoc.Field) location {
	if c.redact {
		return location{at.path, f.Line}
	}
	return location{joinPath(at.path, printable(f.Key)), f.Line}
}

func (c *checker) repeatedKey(f yamldoc.Field, first int, at location) {
	key, hint := "the key "+quote(f.Key), "keep one of the two"
	if at.path == "" && (f.Key == "apiVersion" || f.Key == "kind") {
		hint = "if another object starts here, put a line with --- before it"
	} else if c.redact {
		key = "this key"
	}
	c.report(location{at.path, f.Line}, "%s is already on line %d; %s", key, first, hint)
}

func (c *checker) fieldCount(count int, s *schema.Node, at location) {
	tooFew, tooMany := below(count, s.MinProperties), above(count, s.MaxProperties)
	switch {
	case tooMany && s.Values != nil:
		c.report(at, "has %d entries; keep at most %d", count, *s.MaxProperties)
	case tooMany, tooFew && s.MaxProperties != nil:
		c.report(at, "set exactly one of %s", strings.Join(s.Names(), " and "))
	case tooFew:
		c.report(at, "is empty; set at least one of %s", strings.Join(s.Names(), ", "))
	}
}

func (c *checker) list(n *yamldoc.Node, s *schema.Node, at location) {
	// The items of a list that is far too long are not worth a line each.
	if above(len(n.Items)/2, s.MaxItems) {
		c.report(at, "has %d items; keep at most %d", len(n.Items), *s.MaxItems)
		c.valid = append(c.valid, "null"...)
		return
	}
	c.valid = append(c.valid, '[')
	for i, item := range n.Items {
		if i > 0 {
			c.valid = append(c.valid, ',')
		}
		c.value(item, s.Items, at.item(i, item))
	}
	c.valid = append(c.valid, ']')

	if below(len(n.Items), s.MinItems) {
		c.report(at, "has %d items; give at least %d", len(n.Items), *s.MinItems)
	}
	if above(len(n.Items), s.MaxItems) {
		c.report(at, "has %d items; keep at most %d", len(n.Items), *s.MaxItems)
	}
	if s.ListType == "set" || s.ListType == "map" {
		c.repeatedItems(n, s, at)
	}
	c.rules(n, s, at, nil)
}

func (c *checker) repeatedItems(n *yamldoc.Node, s *schema.Node, at location) {
	lines := make(map[string]int, len(n.Items))
	for i, item := range n.Items {
		id, label := item.Text, ""
		if len(s.ListMapKeys) > 0 {
			id, label = item.TextOf(s.ListMapKeys[0]), s.ListMapKeys[0]+" "
		}
		if first, repeated := lines[id]; repeated {
			c.report(at.item(i, item), "%s%s is already listed on line %d; keep one of the two", label, quote(id), first)
		} else if id != "" {
			lines[id] = item.Line
		}
	}
}

func below(value int, bound *int) bool { return bound != nil && value < *bound }

func above(value int, bound *int) bool { return bound != nil && value > *bound }

func appendScalar(out []byte, n *yamldoc.Node) []byte {
	switch n.Shape {
	case yamldoc.Number:
		i, _ := n.Int()
		return strconv.AppendInt(out, int64(i), 10)
	case yamldoc.Bool:
		return strconv.AppendBool(out, n.IsTrue())
	default:
		return appendString(out, n.Text)
	}
}

func appendString(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	return append(out, quoted...)
}

// quote shows the author's text in a message, on one line of bounded length.
func quote(s string) string {
	const longest = 64
	if cut := fmt.Sprintf("%.*s", longest, s); cut != s {
		s = cut + "…"
	}
	return strconv.Quote(s)
}

// printable is quote for names, which go without quotes if they need none.
func printable(s string) string {
	const longest = 300
	if len(s) > longest || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return quote(s)
	}
	return s
}
