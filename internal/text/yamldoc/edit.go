package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// Tree returns n as the library's tree, in block style and with the same lines.
func (n *Node) Tree() *yaml.Node {
	tree := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	switch n.Shape {
	case List:
		tree.Kind = yaml.SequenceNode
		for _, item := range n.Items {
			tree.Content = append(tree.Content, item.Tree())
		}
	case Mapping:
		tree.Kind = yaml.MappingNode
		for _, f := range n.Fields {
			key := Scalar(f.Key)
			key.Line = f.Line
			tree.Content = append(tree.Content, key, f.Value.Tree())
		}
	case String:
		tree = Scalar(n.Text)
	}
	tree.Line = n.Line
	return tree
}

// Scalar returns text, quoted if kubectl would read it as something else.
func Scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if PlainShape(text) != String {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Encode writes a tree as kubectl and kOps indent theirs.
func Encode(tree *yaml.Node) (string, error) {
	text, err := yaml.Dump(tree, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithCompactSeqIndent(true), yaml.WithLineWidth(-1))
	return string(text), err
}

// Resolve returns what an alias stands for, and any other node as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Pairs returns each key of a mapping with its value, and nothing for any other node.
func Pairs(n *yaml.Node) [][]*yaml.Node {
	n = Resolve(n)
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	return slices.Collect(slices.Chunk(n.Content, 2))
}

// Child returns the value of a mapping's own key, or nil. It does not look through merge keys.
func Child(n *yaml.Node, key string) *yaml.Node {
	for _, pair := range Pairs(n) {
		if pair[0].Value == key {
			return Resolve(pair[1])
		}
	}
	return nil
}

// Ensure returns the node at a path of keys, for the caller to overwrite. It creates what is missing on the way.
func Ensure(n *yaml.Node, path ...string) *yaml.Node {
	n = Resolve(n)
	for _, key := range path {
		child := Child(n, key)
		if child == nil {
			EnsureKind(n, yaml.MappingNode)
			child = &yaml.Node{}
			n.Content = append(n.Content, Scalar(key), child)
		}
		n = child
	}
	return n
}

// EnsureKind empties a node that is of another kind, such as a null. An empty node gets the block style.
func EnsureKind(n *yaml.Node, kind yaml.Kind) {
	if n.Kind != kind || len(n.Content) == 0 {
		*n = yaml.Node{Kind: kind, Anchor: n.Anchor}
	}
}

// Remove takes keys out of a mapping.
func Remove(n *yaml.Node, keys ...string) {
	if pairs := Pairs(n); pairs != nil {
		kept := slices.DeleteFunc(pairs, func(pair []*yaml.Node) bool { return slices.Contains(keys, pair[0].Value) })
		Resolve(n).Content = slices.Concat(kept...)
	}
}
