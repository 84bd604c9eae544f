package manifest

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// builder turns the YAML syntax trees of one file into nodes, resolving
// aliases and merge keys. Its errors never quote the source: an unquoted
// password can look like an alias or a tag.
type builder struct {
	// before is the number of lines ahead of the current document.
	before  int
	anchors map[string]anchor
	// weight is roughly the bytes built so far, had aliases been written out,
	// and allowance is what further aliases may add to it.
	weight, allowance int
}

type anchor struct {
	value  *node
	weight int
}

// nodeWeight is what a node counts for besides its text.
const nodeWeight = 16

func (b *builder) node(s shape, spelling string, at *token.Token) *node {
	b.weight += nodeWeight + len(spelling)
	return &node{shape: s, text: spelling, line: b.before + at.Position.Line}
}

func (b *builder) build(syntax ast.Node) (*node, error) {
	switch syntax := syntax.(type) {
	case nil:
		return &node{}, nil
	case *ast.MappingNode:
		return b.mapping(syntax)
	case *ast.SequenceNode:
		return b.list(syntax)
	case *ast.MappingKeyNode:
		return b.build(syntax.Value)
	case *ast.AnchorNode:
		return b.anchor(syntax)
	case *ast.AliasNode:
		return b.alias(syntax)
	case *ast.TagNode:
		return b.tagged(syntax)
	case *ast.LiteralNode:
		return b.node(text, syntax.Value.Value, syntax.Start), nil
	case ast.ScalarNode:
		t := syntax.GetToken()
		switch t.Type {
		case token.SingleQuoteType, token.DoubleQuoteType:
			return b.node(text, t.Value, t), nil
		case token.ImplicitNullType:
			return b.node(null, "", t), nil
		}
		return b.node(plainShape(t.Value), t.Value, t), nil
	}
	return nil, syntaxErrorf(syntax.GetToken(), "a value is expected here; if this is text, quote it")
}

func (b *builder) list(syntax *ast.SequenceNode) (*node, error) {
	n := b.node(list, "", syntax.Start)
	for _, value := range syntax.Values {
		item, err := b.build(value)
		if err != nil {
			return nil, err
		}
		if item.shape != null {
			n.items = append(n.items, item)
		}
	}
	return n, nil
}

func (b *builder) mapping(syntax *ast.MappingNode) (*node, error) {
	n := b.node(mapping, "", syntax.Start)
	n.fields = make([]field, 0, len(syntax.Values))
	var bases []*node
	for _, pair := range syntax.Values {
		key, err := b.build(pair.Key)
		if err != nil {
			return nil, err
		}
		value, err := b.build(pair.Value)
		switch {
		case err != nil:
			return nil, err
		case key.shape == list || key.shape == mapping:
			return nil, syntaxErrorf(pair.Start, "a key must be text; quote it")
		case !pair.Key.IsMergeKey():
			n.fields = append(n.fields, field{key.text, key.line, value})
		case value.shape == mapping:
			bases = append(bases, value)
		case value.shape == list && !slices.ContainsFunc(value.items, func(n *node) bool { return n.shape != mapping }):
			bases = append(bases, value.items...)
		default:
			return nil, syntaxErrorf(pair.Start, "<< merges only mappings; give it an alias of one, or a list of such")
		}
	}
	n.inherit(bases)
	return n, nil
}

// inherit adds the fields that n lacks, each from the first base that has it.
func (n *node) inherit(bases []*node) {
	if len(bases) == 0 {
		return
	}
	taken := map[string]bool{}
	checked := 0
	for _, base := range bases {
		for ; checked < len(n.fields); checked++ {
			taken[n.fields[checked].key] = true
		}
		for _, f := range base.fields {
			if !taken[f.key] {
				n.fields = append(n.fields, f)
			}
		}
	}
}

func (b *builder) anchor(syntax *ast.AnchorNode) (*node, error) {
	start := b.weight
	value, err := b.build(syntax.Value)
	b.anchors[syntax.Name.GetToken().Value] = anchor{value, b.weight - start}
	return value, err
}

func (b *builder) alias(syntax *ast.AliasNode) (*node, error) {
	target, ok := b.anchors[syntax.Value.GetToken().Value]
	if !ok {
		return nil, syntaxErrorf(syntax.Start, "the alias has no anchor earlier in this document; define one, or quote text that starts with *")
	}
	if target.weight > b.allowance {
		return nil, syntaxErrorf(syntax.Start, "aliases expand to too much data; use fewer aliases of aliases")
	}
	b.allowance -= target.weight
	b.weight += target.weight
	here := *target.value
	here.line = b.before + syntax.Start.Position.Line
	return &here, nil
}

func (b *builder) tagged(syntax *ast.TagNode) (*node, error) {
	n, err := b.build(syntax.Value)
	if err != nil {
		return nil, err
	}
	switch token.ReservedTagKeyword(syntax.Start.Value) {
	case token.StringTag:
		if n.shape != list && n.shape != mapping {
			n.shape = text
		}
	case token.IntegerTag, token.FloatTag, token.BooleanTag, token.NullTag:
		if n.shape == text {
			n.shape = plainShape(n.text)
		}
	case token.MappingTag, token.SequenceTag, token.MergeTag:
	default:
		return nil, syntaxErrorf(syntax.Start, "this YAML tag is not supported; remove it, or quote text that starts with !")
	}
	return n, nil
}
