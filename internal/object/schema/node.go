package schema

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The values of Node.Type.
const (
	Object  = "object"
	Array   = "array"
	String  = "string"
	Integer = "integer"
	Boolean = "boolean"
	// Quantity is Kubernetes' amount with a unit, such as 4Gi: a string that fits Pattern, or an integer.
	Quantity = "quantity"
)

// Node describes one value: the part of OpenAPI that Plumb's CRDs use. Nodes
// are shared, and must not be changed.
type Node struct {
	Type string `yaml:"type"`
	// Description is one unwrapped paragraph.
	Description string `yaml:"description"`

	// Properties are an object's fields. A map has Values instead.
	Properties    map[string]*Node `yaml:"properties"`
	Values        *Node            `yaml:"additionalProperties"`
	Required      []string         `yaml:"required"`
	MinProperties *int             `yaml:"minProperties"`
	MaxProperties *int             `yaml:"maxProperties"`

	Items    *Node `yaml:"items"`
	MinItems *int  `yaml:"minItems"`
	MaxItems *int  `yaml:"maxItems"`
	// ListType is "set" if items must differ, and "map" if they must differ in
	// their ListMapKeys.
	ListType    string   `yaml:"x-kubernetes-list-type"`
	ListMapKeys []string `yaml:"x-kubernetes-list-map-keys"`

	// Enum holds the allowed values, integers in decimal.
	Enum      []string `yaml:"enum"`
	Minimum   *int     `yaml:"minimum"`
	Maximum   *int     `yaml:"maximum"`
	MinLength *int     `yaml:"minLength"`
	MaxLength *int     `yaml:"maxLength"`
	// Format is OpenAPI's, or "ip" or "ip-or-cidr".
	Format  string `yaml:"format"`
	Pattern string `yaml:"pattern"`

	// IntOrString is how a CRD, which gives it no type, says Quantity.
	IntOrString bool `yaml:"x-kubernetes-int-or-string"`

	Rules []Rule `yaml:"x-kubernetes-validations"`

	pattern *regexp.Regexp
}

// Rule is a constraint that an API server evaluates in CEL.
type Rule struct {
	Expression string `yaml:"rule"`
	Message    string `yaml:"message"`
}

// Names returns the names of an object's fields, sorted.
func (n *Node) Names() []string {
	return slices.Sorted(maps.Keys(n.Properties))
}

// Matches reports whether text fits Pattern, if there is one.
func (n *Node) Matches(text string) bool {
	return n.pattern == nil || n.pattern.MatchString(text)
}

// Walk visits n and everything under it, parents first and fields by name. A
// path reads like "spec.resource.rules[].protocol".
func (n *Node) Walk(visit func(path string, n *Node)) { n.walk("", visit) }

func (n *Node) walk(path string, visit func(string, *Node)) {
	visit(path, n)
	for _, name := range n.Names() {
		n.Properties[name].walk(strings.TrimPrefix(path+"."+name, "."), visit)
	}
	for _, element := range []*Node{n.Items, n.Values} {
		if element != nil {
			element.walk(path+"[]", visit)
		}
	}
}

// celFormats are the formats that Kubernetes has no name for or reads loosely, by the rule that
// stands in for each in a CRD.
var celFormats = map[string]string{
	"isIP(self)":                 "ip",
	"isCIDR(self)":               "cidr",
	"isIP(self) || isCIDR(self)": "ip-or-cidr",
}

// prepare makes a freshly decoded node ready for use.
func (n *Node) prepare() {
	n.Description = strings.Join(strings.Fields(n.Description), " ")
	if n.IntOrString {
		n.Type = Quantity
	}
	if n.Pattern != "" {
		n.pattern = regexp.MustCompile(n.Pattern)
	}
	for i, rule := range n.Rules {
		if format, ok := celFormats[rule.Expression]; ok {
			n.Format, n.Rules = format, slices.Delete(n.Rules, i, i+1)
			break
		}
	}
}
