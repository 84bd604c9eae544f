package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"plumb.dev/plumb/internal/text/textfile"
)

// The parser's cost grows with the square of a mapping's keys, and with the length of the path to each value.
const (
	maxFileBytes = 256 << 10
	maxTokens    = 15_000 // some 300 clouds
	maxKeyBytes  = 128
	maxDepth     = 32
	maxIndent    = 64
	maxMerged    = 100_000 // keys copied by <<, in one file
)

// node is a YAML value in which every scalar is still the text that was typed, so 007 is not 7.
// Aliases share their anchor's node, and a nil node is null.
type node struct {
	shape   shape
	text    string
	items   []*node
	members []member // a later one overrides an earlier one
}

type shape int

const (
	scalar shape = iota
	list
	mapping
)

type member struct {
	key    string
	origin string // file:line
	line   int
	value  *node
	merged bool // it came by <<, so overriding it is intended
}

func (n *node) is(s shape) bool { return n != nil && n.shape == s }

func (n *node) entries() []member {
	if n == nil {
		return nil
	}
	return n.members
}

func (n *node) find(key string) (member, bool) {
	for _, m := range slices.Backward(n.entries()) {
		if m.key == key {
			return m, true
		}
	}
	return member{}, false
}

func (n *node) get(key string) *node {
	m, _ := n.find(key)
	return m.value
}

// yamlError gives a line, and never any of the file's text.
type yamlError struct{ Finding }

func (e yamlError) Error() string { return e.String() }

// document is one that is not empty, with its first line.
type document struct {
	*node
	line int
}

// parseYAML reads a clouds.yaml, which is one YAML or JSON document.
func parseYAML(name string, data []byte) (*node, error) {
	documents, err := parseDocuments(name, data)
	switch {
	case err != nil || len(documents) == 0:
		return nil, err
	case !documents[0].is(mapping):
		return nil, yamlError{Finding{File: name, Line: documents[0].line, Message: "expected keys and values, beginning with clouds:"}}
	case len(documents) > 1:
		return nil, yamlError{Finding{File: name, Line: documents[1].line, Message: "a second YAML document begins; put all clouds under one clouds key"}}
	}
	return documents[0].node, nil
}

func parseDocuments(name string, data []byte) ([]document, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the %d KiB that Plumb reads", name, maxFileBytes>>10)
	}
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	b := builder{file: name, lines: strings.Split(string(data), "\n"), anchors: map[string]*node{}}
	tokens := lexer.Tokenize(string(data))
	if err := b.screen(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(withoutEmptyDocuments(tokens), 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, b.syntaxError(err)
	}
	var documents []document
	for _, source := range file.Docs {
		n, err := b.build(source.Body)
		if err != nil {
			return nil, err
		}
		if n != nil {
			documents = append(documents, document{n, lineOf(source.Body.GetToken())})
		}
	}
	return documents, nil
}

// withoutEmptyDocuments works around the parser, which drops all that follows two "---" in a row.
func withoutEmptyDocuments(tokens token.Tokens) token.Tokens {
	tokens = slices.DeleteFunc(tokens, func(t *token.Token) bool { return t.Type == token.CommentType })
	return slices.CompactFunc(tokens, func(a, b *token.Token) bool {
		return a.Type == token.DocumentHeaderType && b.Type == token.DocumentHeaderType
	})
}

type builder struct {
	file    string
	lines   []string
	anchors map[string]*node
	merged  int
}

func lineOf(t *token.Token) int {
	if t == nil {
		return 0
	}
	return t.Position.Line
}

func (b *builder) origin(t *token.Token) string {
	return Finding{File: b.file, Line: lineOf(t)}.Place()
}

func (b *builder) errorAt(t *token.Token, message string) error {
	return yamlError{Finding{File: b.file, Line: lineOf(t), Severity: Fatal, Message: message}}
}

func (b *builder) build(source ast.Node) (*node, error) {
	switch source := source.(type) {
	case nil, *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
		return nil, nil
	case *ast.TagNode:
		return b.build(source.Value)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.AnchorNode:
		n, err := b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = n
		return n, err
	case *ast.AliasNode:
		n, ok := b.anchors[source.Value.GetToken().Value]
		if !ok {
			return nil, b.errorAt(source.GetToken(), "an alias names no anchor; "+quoteIt)
		}
		return n, nil
	case *ast.LiteralNode:
		return &node{text: source.Value.Value}, nil
	case *ast.SequenceNode:
		return b.buildList(source.Values)
	case *ast.MappingNode:
		return b.buildMapping(source.Values)
	default:
		return &node{text: source.GetToken().Value}, nil
	}
}

func (b *builder) buildList(values []ast.Node) (*node, error) {
	n := &node{shape: list}
	for _, value := range values {
		item, err := b.build(value)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	return n, nil
}

func (b *builder) buildMapping(pairs []*ast.MappingValueNode) (*node, error) {
	var inherited, own []member
	for _, pair := range pairs {
		key, err := b.build(pair.Key)
		if err != nil {
			return nil, err
		}
		value, err := b.build(pair.Value)
		if err != nil {
			return nil, err
		}
		switch {
		case pair.Key.IsMergeKey():
			if inherited, err = b.merge(inherited, value, pair.Key.GetToken()); err != nil {
				return nil, err
			}
		case key.is(scalar):
			own = append(own, member{key: key.text, origin: b.origin(pair.Key.GetToken()), line: lineOf(pair.Key.GetToken()), value: value})
		default:
			return nil, b.errorAt(pair.Key.GetToken(), "a key must be a name; "+quoteIt)
		}
	}
	return &node{shape: mapping, members: append(inherited, own...)}, nil
}

// merge adds the members that << brings in. Of several sources, the first wins.
func (b *builder) merge(members []member, value *node, at *token.Token) ([]member, error) {
	sources := []*node{value}
	if value.is(list) {
		sources = value.items
	}
	for _, source := range slices.Backward(sources) {
		if !source.is(mapping) {
			return nil, b.errorAt(at, "<< must name keys and values to merge")
		}
		b.merged += len(source.members) + 1
		if b.merged > maxMerged {
			return nil, b.errorAt(at, fmt.Sprintf("<< copies more than %d keys", maxMerged))
		}
		for _, m := range source.members {
			m.merged = true
			members = append(members, m)
		}
	}
	return members, nil
}

var plainName = regexp.MustCompile(`^[A-Za-z][\w.-]{0,63}$`)

// label quotes a key unless it might be part of a secret, as in {password: a,b} or "password hunter2: x".
func (m member) label() string {
	if m.value == nil || !plainName.MatchString(m.key) {
		return "(not shown)"
	}
	return fmt.Sprintf("%q", m.key)
}
