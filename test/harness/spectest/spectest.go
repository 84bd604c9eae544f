// Package spectest derives sample specs from the CRDs, so that tests which walk every kind need no entry for a new one.
package spectest

import (
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/object/schema"
)

// ImportByID is the least spec of a kind that can only be imported.
const ImportByID = "managementPolicy: unmanaged, import: {id: 6f1c2a9e-0b7d-4c55-9a31-2d8e5f40c7b6}"

// Least returns the fields of a spec that has only what the kind's schema requires, in YAML's flow style and without
// the outer braces. It ignores formats, patterns and CEL rules: a kind whose required fields have those needs its own sample.
func Least(kind string) string {
	root, _ := schema.Of(kind)
	spec := root.Properties["spec"]
	switch {
	case spec.Properties["resource"] != nil:
		return "resource: " + leastValue(spec.Properties["resource"])
	case spec.Properties["import"] != nil:
		return ImportByID
	default:
		return requiredFields(spec)
	}
}

func requiredFields(object *schema.Node) string {
	var fields []string
	for _, name := range object.Required {
		fields = append(fields, name+": "+leastValue(object.Properties[name]))
	}
	return strings.Join(fields, ", ")
}

func leastValue(n *schema.Node) string {
	switch {
	case len(n.Enum) > 0:
		return n.Enum[0]
	case n.Type == schema.Object:
		return "{" + requiredFields(n) + "}"
	case n.Type == schema.Array:
		return "[" + leastValue(n.Items) + "]"
	case n.Type == schema.Boolean:
		return "true"
	case n.Minimum != nil:
		return strconv.Itoa(*n.Minimum)
	case n.Type == schema.Integer:
		return "1"
	default:
		return "a"
	}
}
