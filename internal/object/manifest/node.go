package manifest

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

type shape uint8

const (
	null shape = iota
	text
	number
	boolean
	list
	mapping
)

// node is a value as it was written, in YAML or JSON. Its methods treat a nil
// node as an omitted value, so that lookups can be chained.
type node struct {
	shape shape
	line  int
	// text is a scalar's spelling, without quotes.
	text string
	// items leaves out nulls, since null is the same as omitted.
	items []*node
	// fields keeps nulls and repeated keys, so that they can be reported.
	fields []field
}

type field struct {
	key   string
	line  int
	value *node
}

func (n *node) field(key string) *field {
	if n == nil {
		return nil
	}
	for i := range n.fields {
		if n.fields[i].key == key {
			return &n.fields[i]
		}
	}
	return nil
}

// get returns a field's value, or nil if it is omitted or null.
func (n *node) get(key string) *node {
	if f := n.field(key); f != nil && f.value.shape != null {
		return f.value
	}
	return nil
}

func (n *node) has(key string) bool { return n.get(key) != nil }

// elements returns the items of the list under key.
func (n *node) elements(key string) []*node {
	if value := n.get(key); value != nil {
		return value.items
	}
	return nil
}

// spelled returns the scalar under key as it was written, or "".
func (n *node) spelled(key string) string {
	if value := n.get(key); value != nil {
		return value.text
	}
	return ""
}

func (n *node) isTrue() bool { return n != nil && n.shape == boolean && booleans[n.text] }

// integer refuses leading zeros: 010 is ten to some parsers and eight to others.
func (n *node) integer() (int, bool) {
	if n == nil || n.shape != number || leadingZero.MatchString(n.text) {
		return 0, false
	}
	i, err := strconv.ParseInt(strings.TrimSuffix(n.text, ".0"), 0, 0)
	return int(i), err == nil
}

// address returns the IP address under key, if there is a valid one.
func (n *node) address(key string) (netip.Addr, bool) { return parseAddress(n.spelled(key)) }

// prefix returns the CIDR under key, if there is a valid one.
func (n *node) prefix(key string) (netip.Prefix, bool) { return parsePrefix(n.spelled(key)) }

// booleans are YAML 1.1's, because kubectl reads them so, and a manifest must
// mean the same to it as to Plumb.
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

// plainShape says what an unquoted YAML scalar is.
func plainShape(spelling string) shape {
	switch spelling {
	case "", "~", "null", "Null", "NULL":
		return null
	}
	if _, ok := booleans[spelling]; ok {
		return boolean
	}
	if spelling[0] <= '9' && numeric.MatchString(spelling) {
		return number
	}
	return text
}
