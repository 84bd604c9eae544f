package convert

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// maxMerges bounds the search through merge keys, since a mapping can merge itself.
const maxMerges = 8

// get returns the value at a path of keys, through aliases and merge keys, or nil if it is omitted or null.
func get(n *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		n = lookUp(n, key, maxMerges)
	}
	n = yamldoc.Resolve(n)
	if n == nil || n.ShortTag() == "!!null" {
		return nil
	}
	return n
}

func lookUp(n *yaml.Node, key string, merges int) *yaml.Node {
	if merges < 0 {
		return nil
	}
	var bases []*yaml.Node
	for _, pair := range yamldoc.Pairs(n) {
		switch value := yamldoc.Resolve(pair[1]); {
		case pair[0].Value == key:
			return value
		case pair[0].Value != "<<":
		case value.Kind == yaml.SequenceNode:
			bases = append(bases, value.Content...)
		default:
			bases = append(bases, value)
		}
	}
	for _, base := range bases {
		if value := lookUp(base, key, merges-1); value != nil {
			return value
		}
	}
	return nil
}

// text returns the scalar at a path, or "".
func text(n *yaml.Node, path ...string) string {
	if value := get(n, path...); value != nil {
		return value.Value
	}
	return ""
}

// items returns the content of the collection at a path.
func items(n *yaml.Node, path ...string) []*yaml.Node {
	if value := get(n, path...); value != nil {
		return value.Content
	}
	return nil
}

// set puts text at a path, and creates the mappings on the way.
func set(n *yaml.Node, value string, path ...string) {
	*yamldoc.Ensure(n, path...) = *yamldoc.Scalar(value)
}

// dropEmptyLists removes those of the keys whose lists or mappings hold nothing.
func dropEmptyLists(n *yaml.Node, keys ...string) {
	for _, key := range keys {
		if len(items(n, key)) == 0 {
			yamldoc.Remove(n, key)
		}
	}
}

func rename(n *yaml.Node, from, to string) {
	for _, pair := range yamldoc.Pairs(n) {
		if pair[0].Value == from {
			pair[0].Value = to
		}
	}
}

// retain filters a list, and reports whether it lost anything.
func retain(list *yaml.Node, keep func(*yaml.Node) bool) (shrunk bool) {
	if list == nil || list.Kind != yaml.SequenceNode {
		return false
	}
	before := len(list.Content)
	list.Content = slices.DeleteFunc(list.Content, func(n *yaml.Node) bool { return !keep(n) })
	return len(list.Content) < before
}
