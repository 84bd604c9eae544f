package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/object/schema"
)

// checker walks one object beside its schema. It notes each problem and goes
// on, and writes what is sound as JSON, with null in place of what is not.
type checker struct {
	object Object
	// discreet keeps values and keys out of messages. In a Secret even a key
	// may be secret: a line of a password file, indented wrongly.
	discreet bool
	// tolerates says that a field which the schema lacks is passed over, and no mistake. It is optional.
	tolerates func(parent place, key string, s *schema.Node) bool

	root     *schema.Node
	sound    []byte
	problems Problems
}

// place is where in an object a value is.
type place struct {
	path string
	line int
}

func (p place) field(f field) place { return place{joinPath(p.path, f.key), f.line} }

func (p place) item(i int, n *node) place { return place{p.path + "[" + strconv.Itoa(i) + "]", n.line} }

func joinPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func (c *checker) report(at place, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if at.path != "" {
		message = at.path + ": " + message
	}
	c.problems = append(c.problems, Problem{Position{c.object.file, at.line}, printable(c.object.String()), message})
}

// reportAt reports on the line of a field, without naming the field.
func (c *checker) reportAt(fieldPath, format string, args ...any) {
	c.report(place{line: c.object.Position(fieldPath).Line}, format, args...)
}

// check checks the whole object, and returns its sound part as JSON.
func (c *checker) check(s *schema.Node) []byte {
	c.root = s
	c.value(c.object.root, s, place{line: c.object.root.line})
	return c.sound
}

// value checks n, and reports whether it could be passed on.
func (c *checker) value(n *node, s *schema.Node, at place) bool {
	switch {
	case s == ignored, len(c.problems) > maxProblems:
		c.sound = append(c.sound, "null"...)
	case s.Type == schema.Object && n.shape == mapping:
		c.mapping(n, s, at)
	case s.Type == schema.Array && n.shape == list:
		c.list(n, s, at)
	default:
		if mistake := c.explainScalar(n, s); mistake != "" {
			c.report(at, "%s", mistake)
			c.sound = append(c.sound, "null"...)
			return false
		}
		c.sound = appendScalar(c.sound, n)
	}
	return true
}

func (c *checker) mapping(n *node, s *schema.Node, at place) {
	// doubtful are the fields already complained about: wrong, misspelled or
	// misplaced. Whatever else depends on them would only repeat the complaint.
	var doubtful []string
	lines := make(map[string]int, len(n.fields))
	written := 0
	c.sound = append(c.sound, '{')
	for _, f := range n.fields {
		if first, repeated := lines[f.key]; repeated {
			c.repeatedKey(f, first, at)
			continue
		}
		lines[f.key] = f.line

		fieldSchema, fieldAt := s.Properties[f.key], at.field(f)
		if s.Values != nil {
			fieldSchema, fieldAt = s.Values, c.entry(at, f)
		}
		if fieldSchema == nil && c.tolerates != nil && c.tolerates(at, f.key, s) {
			if f.value.shape != null {
				c.object.Unsupported = append(c.object.Unsupported, printable(fieldAt.path))
			}
			continue
		}
		if fieldSchema == nil {
			doubtful = append(doubtful, c.unknownField(f, s, at))
			continue
		}
		if f.value.shape == null {
			continue
		}
		written++
		if written > 1 {
			c.sound = append(c.sound, ',')
		}
		c.sound = append(appendString(c.sound, f.key), ':')
		if !c.value(f.value, fieldSchema, fieldAt) {
			doubtful = append(doubtful, f.key)
		}
	}
	c.sound = append(c.sound, '}')

	for _, name := range s.Required {
		if !n.has(name) && !slices.Contains(doubtful, name) {
			c.report(at, "%s is missing; add it%s", name, choices(s.Properties[name]))
		}
	}
	if len(doubtful) == 0 {
		c.fieldCount(written, s, at)
	}
	c.rules(n, s, at, doubtful)
}

// entry is the place of a value in a map, whose keys are the author's own.
func (c *checker) entry(at place, f field) place {
	if c.discreet {
		return place{at.path, f.line}
	}
	return place{joinPath(at.path, printable(f.key)), f.line}
}

func (c *checker) repeatedKey(f field, first int, at place) {
	key, cure := "the key "+quote(f.key), "keep one of the two"
	if at.path == "" && (f.key == "apiVersion" || f.key == "kind") {
		cure = "if another object starts here, put a line with --- before it"
	} else if c.discreet {
		key = "this key"
	}
	c.report(place{at.path, f.line}, "%s is already on line %d; %s", key, first, cure)
}

func (c *checker) fieldCount(count int, s *schema.Node, at place) {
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

func (c *checker) list(n *node, s *schema.Node, at place) {
	// The items of a list that is far too long are not worth a line each.
	if above(len(n.items)/2, s.MaxItems) {
		c.report(at, "has %d items; keep at most %d", len(n.items), *s.MaxItems)
		c.sound = append(c.sound, "null"...)
		return
	}
	c.sound = append(c.sound, '[')
	for i, item := range n.items {
		if i > 0 {
			c.sound = append(c.sound, ',')
		}
		c.value(item, s.Items, at.item(i, item))
	}
	c.sound = append(c.sound, ']')

	if below(len(n.items), s.MinItems) {
		c.report(at, "has %d items; give at least %d", len(n.items), *s.MinItems)
	}
	if above(len(n.items), s.MaxItems) {
		c.report(at, "has %d items; keep at most %d", len(n.items), *s.MaxItems)
	}
	if s.ListType == "set" || s.ListType == "map" {
		c.repeatedItems(n, s, at)
	}
	c.rules(n, s, at, nil)
}

func (c *checker) repeatedItems(n *node, s *schema.Node, at place) {
	lines := make(map[string]int, len(n.items))
	for i, item := range n.items {
		id, label := item.text, ""
		if len(s.ListMapKeys) > 0 {
			id, label = item.spelled(s.ListMapKeys[0]), s.ListMapKeys[0]+" "
		}
		if first, repeated := lines[id]; repeated {
			c.report(at.item(i, item), "%s%s is already listed on line %d; keep one of the two", label, quote(id), first)
		} else if id != "" {
			lines[id] = item.line
		}
	}
}

func below(value int, bound *int) bool { return bound != nil && value < *bound }

func above(value int, bound *int) bool { return bound != nil && value > *bound }

func appendScalar(out []byte, n *node) []byte {
	switch n.shape {
	case number:
		i, _ := n.integer()
		return strconv.AppendInt(out, int64(i), 10)
	case boolean:
		return strconv.AppendBool(out, n.isTrue())
	default:
		return appendString(out, n.text)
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
