// Package yamldoc reads YAML and JSON into a tree that keeps each value's line and spelling, and edits YAML
// without losing its comments. Its errors never quote the input, which may be secret.
package yamldoc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/text/textfile"
)

// Shape is the type of a value, as kubectl would read it.
type Shape uint8

// The shapes of a Node.
const (
	Null Shape = iota
	String
	Number
	Bool
	List
	Mapping
)

// Node is a value with its aliases and merge keys resolved. Its methods treat a nil Node as null,
// so that lookups can be chained.
type Node struct {
	Shape Shape
	Line  int
	// Text is a scalar as it was typed, without quotes, so 007 is not 7.
	Text  string
	Items []*Node
	// Fields keeps nulls and repeated keys, so that they can be reported. Merged fields come first.
	Fields []Field
}

// Field is one key of a mapping, and its value.
type Field struct {
	Key   string
	File  string
	Line  int
	Value *Node
}

// Position returns where the key is written.
func (f Field) Position() textfile.Position { return textfile.Position{File: f.File, Line: f.Line} }

// Is reports whether n has one of the shapes.
func (n *Node) Is(shapes ...Shape) bool {
	if n == nil {
		return slices.Contains(shapes, Null)
	}
	return slices.Contains(shapes, n.Shape)
}

// IsScalar reports whether n is a single value other than null.
func (n *Node) IsScalar() bool { return n.Is(String, Number, Bool) }

// Entries returns the fields of a mapping, and none for anything else.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Field returns the first field with the key, or nil.
func (n *Node) Field(key string) *Field {
	if i := slices.IndexFunc(n.Entries(), func(f Field) bool { return f.Key == key }); i >= 0 {
		return &n.Fields[i]
	}
	return nil
}

// Get returns a field's value, or nil if it is omitted or null.
func (n *Node) Get(key string) *Node {
	if f := n.Field(key); f != nil && f.Value.Shape != Null {
		return f.Value
	}
	return nil
}

// Has reports whether a field has a value other than null.
func (n *Node) Has(key string) bool { return n.Get(key) != nil }

// ItemsOf returns the items of the list under key.
func (n *Node) ItemsOf(key string) []*Node {
	if value := n.Get(key); value != nil {
		return value.Items
	}
	return nil
}

// TextOf returns the scalar under key, or "".
func (n *Node) TextOf(key string) string {
	if value := n.Get(key); value != nil {
		return value.Text
	}
	return ""
}

// IsTrue reports whether n is an unquoted true, in any of its spellings.
func (n *Node) IsTrue() bool { return n.Is(Bool) && booleans[n.Text] }

// Int returns a whole number. It refuses one with a leading zero.
func (n *Node) Int() (int, bool) {
	if !n.Is(Number) || n.HasLeadingZero() {
		return 0, false
	}
	i, err := strconv.ParseInt(strings.TrimSuffix(n.Text, ".0"), 0, 0)
	return int(i), err == nil
}

// HasLeadingZero reports whether a number is ambiguous: 010 is ten to some parsers and eight to others.
func (n *Node) HasLeadingZero() bool { return leadingZero.MatchString(n.Text) }

// booleans are those of YAML 1.1, which kubectl follows. A manifest must mean the same to kubectl as to Plumb.
var booleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	"yes": true, "Yes": true, "YES": true, "no": false, "No": false, "NO": false,
	"on": true, "On": true, "ON": true, "off": false, "Off": false, "OFF": false,
	"y": true, "Y": true, "n": false, "N": false,
}

var (
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]`)
	numeric     = regexp.MustCompile(`^[-+]?(0[xX][0-9a-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+|` +
		`(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF|nan|NaN|NAN))$`)
)

// PlainShape returns the shape of an unquoted scalar.
func PlainShape(text string) Shape {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	}
	if _, ok := booleans[text]; ok {
		return Bool
	}
	if text[0] <= '9' && numeric.MatchString(text) {
		return Number
	}
	return String
}
