// Package reference says what each field of each kind means and how it changes, for plumb explain and for
// docs/fields.md. The meaning comes from the CRD schemas and the rest from the field tables that plans are made
// from, so neither can drift from what Plumb does.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	cluster "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
)

// Topic is a kind, or one of its fields.
type Topic struct {
	Kind string
	// Path reads like spec.resource.rules[].protocol, and is empty for the kind itself.
	Path     string
	Required bool

	node *schema.Node
}

// Kinds returns a topic for each kind, by name.
func Kinds() []Topic {
	var kinds []Topic
	for _, kind := range schema.Kinds() {
		node, _ := schema.Of(kind)
		kinds = append(kinds, Topic{Kind: kind, node: node})
	}
	return kinds
}

// Find returns the topic that KIND[.field] names. Case does not matter, the kind may be plural, and a leading
// spec or spec.resource may be left out.
func Find(query string) (Topic, error) {
	steps := strings.FieldsFunc(query, func(r rune) bool { return r == '.' })
	if len(steps) == 0 {
		return Topic{}, fmt.Errorf("%q names no kind; use one of %s", query, strings.Join(schema.Kinds(), ", "))
	}
	topic, err := findKind(steps[0])
	for _, step := range steps[1:] {
		if err != nil {
			break
		}
		name, _, _ := strings.Cut(step, "[")
		topic, err = topic.field(name)
	}
	return topic, err
}

func findKind(name string) (Topic, error) {
	for _, kind := range append(schema.Kinds(), cluster.KindCluster) {
		if strings.EqualFold(name, kind) || strings.EqualFold(name, kind+"s") {
			node, installed := schema.Of(kind)
			if !installed {
				node = schema.Stored(kind)
			}
			return Topic{Kind: kind, node: node}, nil
		}
	}
	return Topic{}, fmt.Errorf("there is no kind %q; %s", name, spelling.Hint(name, schema.Kinds()))
}

func (t Topic) field(name string) (Topic, error) {
	var names []string
	for _, f := range t.reachable() {
		if strings.EqualFold(f.Name(), name) {
			return f, nil
		}
		names = append(names, f.Name())
	}
	if len(names) == 0 {
		return Topic{}, fmt.Errorf("%s has no fields, as its type is %s", t, t.Type())
	}
	return Topic{}, fmt.Errorf("%s has no field %q; %s", t, name, spelling.Hint(name, names))
}

// reachable returns the fields that may follow t in a query, the nearest first.
func (t Topic) reachable() []Topic {
	fields := t.Fields()
	for _, f := range t.Fields() {
		if f.Path == "spec" || f.Path == "spec.resource" {
			fields = append(fields, f.reachable()...)
		}
	}
	return fields
}

// Complete returns the queries that a partly typed one could become, one step further.
func Complete(partial string) []string {
	prefix, names := "", schema.Kinds()
	if dot := strings.LastIndex(partial, "."); dot >= 0 {
		parent, err := Find(partial[:dot])
		if err != nil {
			return nil
		}
		prefix, names = partial[:dot+1], nil
		for _, f := range parent.reachable() {
			names = append(names, f.Name())
		}
	}
	var queries []string
	for _, name := range names {
		if strings.HasPrefix(strings.ToLower(prefix+name), strings.ToLower(partial)) {
			queries = append(queries, prefix+name)
		}
	}
	return queries
}

// String gives the query that names t in full.
func (t Topic) String() string { return strings.TrimSuffix(t.Kind+"."+t.Path, ".") }

// Name is the last step of the path, or else the kind.
func (t Topic) Name() string { return t.String()[strings.LastIndex(t.String(), ".")+1:] }

// APIVersion is the kind's group and version.
func (t Topic) APIVersion() string { return cmp.Or(schema.APIVersion(t.Kind), cluster.APIVersion) }

// Description says what the kind or field means, in one paragraph.
func (t Topic) Description() string { return t.node.Description }

// Fields returns the fields of an object, or of a list's items. Those that every kind has are left out.
func (t Topic) Fields() []Topic {
	node, prefix := t.node, t.Path
	for ; node.Items != nil; node = node.Items {
		prefix += "[]"
	}
	var fields []Topic
	for _, name := range node.Names() {
		if t.Path == "" && name != "spec" && name != "status" {
			continue
		}
		path := strings.TrimPrefix(prefix+"."+name, ".")
		fields = append(fields, Topic{t.Kind, path, slices.Contains(node.Required, name), node.Properties[name]})
	}
	return fields
}
