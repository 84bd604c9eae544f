package yamldoc

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
)

// ParseJSON reads a series of JSON objects or arrays. It gives up on anything else, which the YAML parser then explains.
func (o Options) ParseJSON(file, source string) (documents []Document, ok bool) {
	r := jsonReader{Options: o, file: file, source: source, decoder: json.NewDecoder(strings.NewReader(source)), line: 1}
	r.decoder.UseNumber()
	for r.decoder.More() {
		root := r.value(0)
		if !root.Is(Mapping, List) {
			return nil, false
		}
		documents = append(documents, Document{Root: root})
	}
	_, err := r.decoder.Token()
	return documents, err == io.EOF
}

type jsonReader struct {
	Options
	file, source string
	decoder      *json.Decoder
	// line is the line at offset.
	offset, line int
}

// value returns the next value, or nil if it is malformed.
func (r *jsonReader) value(depth int) *Node {
	token, err := r.decoder.Token()
	if err != nil || depth > r.MaxDepth {
		return nil
	}
	end := int(r.decoder.InputOffset())
	r.line += strings.Count(r.source[r.offset:end], "\n")
	r.offset = end

	n := &Node{Line: r.line}
	switch token := token.(type) {
	case nil:
		n.Text = "null"
	case string:
		n.Shape, n.Text = String, token
	case json.Number:
		n.Shape, n.Text = Number, token.String()
	case bool:
		n.Shape, n.Text = Bool, strconv.FormatBool(token)
	case json.Delim:
		if !r.collection(n, token, depth) {
			return nil
		}
	}
	return n
}

func (r *jsonReader) collection(n *Node, opening json.Delim, depth int) bool {
	n.Shape = List
	if opening == '{' {
		n.Shape = Mapping
	}
	for r.decoder.More() {
		next := r.value(depth + 1)
		switch {
		case next == nil, len(n.Fields) == MaxKeys:
			return false
		case n.Shape == Mapping:
			value := r.value(depth + 1)
			if value == nil || len(next.Text) > r.MaxKeyBytes {
				return false
			}
			n.Fields = append(n.Fields, Field{next.Text, r.file, next.Line, value})
		case next.Shape != Null || !r.DropNullItems:
			n.Items = append(n.Items, next)
		}
	}
	_, err := r.decoder.Token()
	return err == nil
}
