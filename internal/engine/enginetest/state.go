package enginetest

import (
	"cmp"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

// Spec is the spec and the import filter of every kind: values by field name, with commas between a list's items.
type Spec map[string]string

// State is the state of every kind. Each uses a few of the fields.
type State struct {
	Name, Size, Zone, Secret    string
	Project, Network, Port, Key engine.Ref
	Groups, Ports, Volumes      []engine.Ref
	Tags, Routes, Servers       []string
	Rules                       []Rule
	// Resizing says that a change of size has yet to be confirmed.
	Resizing bool
}

// Rule is an entry that carries its own manager. A spec gives it as NAME[@GROUP][~COMMENT].
type Rule struct {
	Name, Comment string
	Remote        engine.Ref
	Manager       *string
}

func (r Rule) entry() engine.Entry {
	return engine.Entry{Key: r.Name, Ref: r.Remote, Value: r.Comment, Manager: r.Manager}
}

// resolveFunc turns the name of an object, or the id of a resource, into a reference.
type resolveFunc func(field, kind, name string) engine.Ref

// set overwrites the fields that the spec has.
func (s *State) set(spec Spec, resolve resolveFunc) {
	for field, to := range map[string]*string{"name": &s.Name, "size": &s.Size, "zone": &s.Zone, "secret": &s.Secret} {
		*to = cmp.Or(spec[field], *to)
	}
	for field, to := range map[string]*[]string{"tags": &s.Tags, "routes": &s.Routes, "servers": &s.Servers} {
		if value, given := spec[field]; given {
			*to = items(value)
		}
	}
	one := func(field, kind string, to *engine.Ref) {
		if name, given := spec[field]; given {
			*to = resolve(field, kind, name)
		}
	}
	many := func(field, kind string, to *[]engine.Ref) {
		if names, given := spec[field]; given {
			*to = nil
			for _, name := range items(names) {
				*to = append(*to, resolve(field, kind, name))
			}
		}
	}
	one("project", Project, &s.Project)
	one("network", Network, &s.Network)
	one("port", Port, &s.Port)
	one("key", Key, &s.Key)
	many("groups", Group, &s.Groups)
	many("ports", Port, &s.Ports)
	many("volumes", Volume, &s.Volumes)
	if rules, given := spec["rules"]; given {
		s.Rules = nil
		for _, text := range items(rules) {
			text, comment, _ := strings.Cut(text, "~")
			name, remote, _ := strings.Cut(text, "@")
			s.Rules = append(s.Rules, Rule{Name: name, Comment: comment, Remote: resolve("rules", Group, remote)})
		}
	}
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func (s State) uses() []engine.Ref {
	return slices.DeleteFunc(append([]engine.Ref{s.Network}, s.Groups...), engine.Ref.IsZero)
}

func (s State) attachments() []engine.Ref { return slices.Concat(s.Ports, s.Volumes) }

func (s State) mentions() []engine.Ref {
	refs := []engine.Ref{s.Key, s.Port}
	for _, rule := range s.Rules {
		refs = append(refs, rule.Remote)
	}
	return slices.DeleteFunc(refs, engine.Ref.IsZero)
}
