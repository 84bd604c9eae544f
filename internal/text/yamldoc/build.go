package yamldoc

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/text/textfile"
)

// builder turns the parser's trees for one file into Nodes.
type builder struct {
	Options
	file string
	// before is the number of lines ahead of the current document.
	before  int
	anchors map[*yaml.Node]anchor
	// size is roughly the bytes built so far, had aliases been written out. aliased is the part that aliases added.
	size, aliased int
}

type anchor struct {
	value *Node
	size  int
}

// nodeSize is what a node counts for besides its text.
const nodeSize = 16

func (b *builder) errorAt(source *yaml.Node, message string) *textfile.Error {
	return &textfile.Error{Position: textfile.Position{File: b.file, Line: b.before + source.Line}, Message: message}
}

func (b *builder) build(source *yaml.Node, depth int) (n *Node, err *textfile.Error) {
	if source.Kind == yaml.AliasNode {
		return b.alias(source)
	}
	start := b.size
	b.size += nodeSize + len(source.Value)
	n = &Node{Text: source.Value, Line: b.before + source.Line}
	switch {
	case depth > b.MaxDepth:
		err = b.errorAt(source, b.tooDeep())
	case source.Style&yaml.TaggedStyle != 0 && !slices.Contains(knownTags, source.Tag):
		err = b.errorAt(source, unknownTag)
	case source.Kind == yaml.SequenceNode:
		err = b.list(n, source, depth)
	case source.Kind == yaml.MappingNode:
		err = b.mapping(n, source, depth)
	case source.Style != 0 && source.Tag == "!!str": // quoted, a block, or tagged
		n.Shape = String
	case b.RefuseNoBreakSpace && (strings.HasPrefix(n.Text, "\u00A0") || strings.Contains(n.Text, ":\u00A0")):
		err = b.errorAt(source, noBreakSpace)
	default:
		n.Shape = PlainShape(n.Text)
	}
	if source.Anchor != "" {
		b.anchors[source] = anchor{n, b.size - start}
	}
	return n, err
}

// knownTags are the only ones allowed. Any other is more likely the start of an unquoted password.
var knownTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}

func (b *builder) alias(source *yaml.Node) (*Node, *textfile.Error) {
	target, ok := b.anchors[source.Alias]
	if !ok { // The alias is inside its own anchor.
		return nil, b.errorAt(source, unknownAnchor)
	}
	if b.aliased+target.size > b.MaxAliasBytes {
		return nil, b.errorAt(source, "aliases expand to too much data; use fewer aliases of aliases")
	}
	b.aliased += target.size
	b.size += target.size
	here := *target.value
	here.Line = b.before + source.Line
	return &here, nil
}

func (b *builder) list(n *Node, source *yaml.Node, depth int) *textfile.Error {
	n.Shape = List
	for _, child := range source.Content {
		item, err := b.build(child, depth+1)
		if err != nil {
			return err
		}
		if item.Shape != Null || !b.DropNullItems {
			n.Items = append(n.Items, item)
		}
	}
	return nil
}

func (b *builder) mapping(n *Node, source *yaml.Node, depth int) *textfile.Error {
	if len(source.Content) > 2*MaxKeys {
		return b.errorAt(source.Content[2*MaxKeys], fmt.Sprintf("a mapping has more than %d keys; check its indentation, or put --- between objects", MaxKeys))
	}
	n.Shape, n.Fields = Mapping, make([]Field, 0, len(source.Content)/2)
	var bases []*Node
	for pair := range slices.Chunk(source.Content, 2) {
		key, err := b.build(pair[0], depth+1)
		if err != nil {
			return err
		}
		value, err := b.build(pair[1], depth+1)
		switch {
		case err != nil:
			return err
		case key.Is(List, Mapping):
			return b.errorAt(pair[0], "a key must be text; if this is a template, render it first; else quote it")
		case len(key.Text) > b.MaxKeyBytes:
			return b.errorAt(pair[0], fmt.Sprintf("a key is longer than %d bytes", b.MaxKeyBytes))
		case pair[0].Tag != "!!merge":
			n.Fields = append(n.Fields, Field{key.Text, b.file, key.Line, value})
		case value.Is(Mapping):
			bases = slices.Insert(bases, 0, value)
		case value.Is(List) && !slices.ContainsFunc(value.Items, func(item *Node) bool { return !item.Is(Mapping) }):
			bases = slices.Insert(bases, 0, value.Items...)
		default:
			return b.errorAt(pair[0], "<< merges only mappings; give it an alias of one, or a list of such")
		}
	}
	if len(bases) > 0 {
		n.Fields = merge(append([]*Node{n}, bases...))
	}
	return nil
}

// merge takes each key from the first mapping that has it. The fields of the first mapping come last,
// so that they also win where two different keys set the same thing.
func merge(mappings []*Node) (fields []Field) {
	owners := map[string]int{}
	for i, m := range mappings {
		for _, f := range slices.Backward(m.Fields) {
			if owner, taken := owners[f.Key]; !taken || owner == i {
				owners[f.Key], fields = i, append(fields, f)
			}
		}
	}
	slices.Reverse(fields)
	return fields
}
