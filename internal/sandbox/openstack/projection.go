package openstack

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
)

// projection is a view narrowed to the fields asked for, if any were.
type projection[V any] struct {
	view   V
	fields []string
}

func (p projection[V]) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(p.view)
	if err != nil || len(p.fields) == 0 {
		return data, err
	}
	var kept [][]byte
	for pair := range pairsOf(data) {
		name, _, _ := bytes.Cut(pair[1:], []byte(`"`))
		if slices.Contains(p.fields, string(name)) {
			kept = append(kept, pair)
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(kept, []byte(",")), []byte("}")), nil
}

// pairsOf yields each "name":value of an object that json.Marshal wrote.
// Decoding the object instead would be most of the cost of a long list.
func pairsOf(object []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth, quoted := 1, 0, false
		for i := start; i < len(object); i++ {
			switch b := object[i]; {
			case b == '\\':
				i++
			case b == '"':
				quoted = !quoted
			case quoted:
			case depth == 0 && (b == ',' || b == '}'):
				if i == start || !yield(object[start:i]) {
					return
				}
				start = i + 1
			case b == '{' || b == '[':
				depth++
			case b == '}' || b == ']':
				depth--
			}
		}
	}
}
