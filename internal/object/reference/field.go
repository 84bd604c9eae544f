package reference

import (
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/schema"
)

// Type describes the type of a field, such as "list of strings".
func (t Topic) Type() string {
	switch n := t.node; {
	case n.Items != nil:
		return "list of " + n.Items.Type + "s"
	case n.Values != nil:
		return "map of " + n.Values.Type + "s"
	default:
		return n.Type
	}
}

// Signature is the type, and says if the field is required.
func (t Topic) Signature() string {
	if t.Required {
		return t.Type() + ", required"
	}
	return t.Type()
}

var formats = map[string]string{
	"cidr":       "a CIDR",
	"date-time":  "a time in RFC 3339",
	"duration":   "a duration",
	"ip":         "an IP address",
	"ip-or-cidr": "an IP address or a CIDR",
	"mac":        "a MAC address",
	"uuid":       "a UUID",
}

// Values describes what a field, or each item of a list, may hold. It is empty if the type says enough.
func (t Topic) Values() string {
	n := t.node
	if n.Items != nil {
		n = n.Items
	}
	switch {
	case len(n.Enum) > 0:
		return strings.Join(n.Enum, ", ")
	case n.Type == schema.Integer:
		return between(n.Minimum, n.Maximum)
	default:
		return formats[n.Format]
	}
}

// Limits describes how long a text or a list may be. It is empty if there is no limit.
func (t Topic) Limits() string {
	n := t.node
	if size := between(n.MinItems, n.MaxItems); size != "" {
		return "items: " + size
	}
	if size := between(n.MinLength, n.MaxLength); size != "" {
		return "characters: " + size
	}
	return ""
}

// Rules returns what the schema says when each of its further constraints is broken.
func (t Topic) Rules() []string {
	var messages []string
	for n := t.node; n != nil; n = n.Items {
		for _, rule := range n.Rules {
			messages = append(messages, rule.Message)
		}
	}
	return messages
}

func between(least, most *int) string {
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf("%d to %d", *least, *most)
	case least != nil:
		return fmt.Sprintf("at least %d", *least)
	case most != nil:
		return fmt.Sprintf("at most %d", *most)
	default:
		return ""
	}
}

// Effect says how the field changes: in place, disruptive or replacement.
// It is empty for a field that is not the cloud's state, such as spec.import.
func (t Topic) Effect() string {
	if field, ok := object.Field(t.Kind, t.Path); ok {
		return field.Effect.String()
	}
	return ""
}

// Remarks returns what else the field table says about the field, each as a clause.
func (t Topic) Remarks() []string {
	field, ok := object.Field(t.Kind, t.Path)
	if !ok {
		return nil
	}
	var remarks []string
	if field.Note != "" {
		remarks = append(remarks, field.Note)
	}
	if field.Computed {
		remarks = append(remarks, "the cloud's choice if omitted")
	}
	if field.WriteOnly {
		remarks = append(remarks, "compared by digest, as the cloud never shows it")
	}
	if field.List != "" {
		remarks = append(remarks, fmt.Sprintf("owned entry by entry, with spec.foreign.%s (default %s) for the entries of others", field.List, field.Foreign))
	}
	return remarks
}
