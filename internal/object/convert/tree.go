package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// maxMerges bounds the search through merge keys, since a mapping can merge itself.
const maxMerges = 8

// get returns the value at a path of keys, through aliases and merge keys, or nil if it is omitted or null.
func get(n *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		n = lookUp(n, key, maxMerges)
	}
	n = resolved(n)
	if n == nil || n.Tag == "!!null" {
		return nil
	}
	return n
}

func resolved(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func lookUp(n *yaml.Node, key string, merges int) *yaml.Node {
	n = resolved(n)
	if n == nil || n.Kind != yaml.MappingNode || merges < 0 {
		return nil
	}
	var bases []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch value := resolved(pair[1]); {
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

// set puts text at a path, and makes the mappings on the way.
func set(n *yaml.Node, value string, path ...string) {
	n = resolved(n)
	for _, key := range path {
		next := lookUp(n, key, 0)
		if next == nil {
			next = &yaml.Node{}
			n.Content = append(n.Content, scalar(key), next)
		}
		if next.Kind != yaml.MappingNode {
			*next = yaml.Node{Kind: yaml.MappingNode}
		}
		n = next
	}
	*n = *scalar(value)
}

// scalar quotes text just where kubectl would read it as something else.
func scalar(value string) *yaml.Node {
	var n yaml.Node
	if err := n.Encode(value); err != nil {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
	}
	n.Line = 0
	return &n
}

// remove takes keys out of a mapping.
func remove(n *yaml.Node, keys ...string) {
	if n == nil || n.Kind != yaml.MappingNode {
		return
	}
	var kept []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		if !slices.Contains(keys, pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	n.Content = kept
}

// dropEmptyLists removes those of the keys whose lists or mappings hold nothing.
func dropEmptyLists(n *yaml.Node, keys ...string) {
	for _, key := range keys {
		if len(items(n, key)) == 0 {
			remove(n, key)
		}
	}
}

func rename(n *yaml.Node, from, to string) {
	for pair := range slices.Chunk(n.Content, 2) {
		if n.Kind == yaml.MappingNode && pair[0].Value == from {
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

// unquote turns JSON's style into YAML's.
func unquote(n *yaml.Node) {
	n.Style = 0
	if n.Tag == "!!str" {
		n.Style = scalar(n.Value).Style
	}
	for _, child := range n.Content {
		unquote(child)
	}
}
