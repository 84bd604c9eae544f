package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"plumb.dev/plumb/internal/text/textfile"
	"plumb.dev/plumb/internal/text/yamldoc"
)

const maxYAMLBytes = 256 << 10

var yamlSyntax = yamldoc.Options{MaxDepth: 32, MaxKeyBytes: 128, MaxAliasBytes: 4 << 20, RefuseNoBreakSpace: true}

// parseYAML returns the documents of a file that are not empty.
func parseYAML(name string, data []byte) (documents []*yamldoc.Node, err *textfile.Error) {
	if len(data) > maxYAMLBytes {
		message := fmt.Sprintf("the file is larger than the %d KiB that Plumb reads; check its path", maxYAMLBytes>>10)
		return nil, &textfile.Error{Position: textfile.Position{File: name}, Message: message}
	}
	text, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	for d, err := range yamlSyntax.Parse(name, text) {
		if err != nil {
			return nil, err
		}
		documents = append(documents, d.Root)
	}
	return documents, nil
}

// lastField returns the field that counts if a key is repeated. Its Value is nil if there is none.
func lastField(n *yamldoc.Node, key string) yamldoc.Field {
	for _, f := range slices.Backward(n.Entries()) {
		if f.Key == key {
			return f
		}
	}
	return yamldoc.Field{}
}

var plainName = regexp.MustCompile(`^[A-Za-z][\w.-]{0,63}$`)

// safeKey quotes a key unless it might be part of a secret, as in {password: a,b} or "password hunter2: x".
func safeKey(f yamldoc.Field) string {
	if f.Value.Is(yamldoc.Null) {
		return "(not shown)"
	}
	return safeName(f.Key)
}

func safeName(name string) string {
	if !plainName.MatchString(name) {
		return "(not shown)"
	}
	return strconv.Quote(name)
}
