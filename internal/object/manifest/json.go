package manifest

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
)

// parseJSON reads a series of JSON objects or arrays. It gives up on anything
// else, and leaves the explaining to the YAML parser.
func parseJSON(source string) ([]*node, bool) {
	r := jsonReader{source: source, decoder: json.NewDecoder(strings.NewReader(source)), line: 1}
	r.decoder.UseNumber()
	var documents []*node
	for r.decoder.More() {
		root := r.value(0)
		if root == nil || root.shape != mapping && root.shape != list {
			return nil, false
		}
		documents = append(documents, root)
	}
	_, err := r.decoder.Token()
	return documents, err == io.EOF
}

type jsonReader struct {
	source  string
	decoder *json.Decoder
	// line is the line at offset.
	offset, line int
}

// value returns the next value, or nil if it is malformed.
func (r *jsonReader) value(depth int) *node {
	token, err := r.decoder.Token()
	if err != nil || depth > maxDepth {
		return nil
	}
	end := int(r.decoder.InputOffset())
	r.line += strings.Count(r.source[r.offset:end], "\n")
	r.offset = end

	n := &node{line: r.line}
	switch token := token.(type) {
	case string:
		n.shape, n.text = text, token
	case json.Number:
		n.shape, n.text = number, token.String()
	case bool:
		n.shape, n.text = boolean, strconv.FormatBool(token)
	case json.Delim:
		if !r.collection(n, token, depth) {
			return nil
		}
	}
	return n
}

func (r *jsonReader) collection(n *node, opening json.Delim, depth int) bool {
	n.shape = list
	if opening == '{' {
		n.shape = mapping
	}
	for r.decoder.More() {
		next := r.value(depth + 1)
		switch {
		case next == nil, len(n.fields) == maxKeys:
			return false
		case n.shape == mapping:
			value := r.value(depth + 1)
			if value == nil {
				return false
			}
			n.fields = append(n.fields, field{next.text, next.line, value})
		case next.shape != null:
			n.items = append(n.items, next)
		}
	}
	_, err := r.decoder.Token()
	return err == nil
}
