package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// Changes says, a field a line, how one text of a manifest differs from another.
func Changes(before, after string) (lines []string) {
	old, next := fieldsOf(before), fieldsOf(after)
	all := maps.Clone(old)
	maps.Copy(all, next)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if old[path] != next[path] {
			lines = append(lines, fmt.Sprintf("%s: %s → %s", path, shown(old[path]), shown(next[path])))
		}
	}
	return lines
}

// shown keeps scripts and files, which may hold secrets, off the screen.
func shown(value string) string {
	if strings.Contains(value, "\n") {
		return fmt.Sprintf("(%d characters)", len(value))
	}
	return cmp.Or(value, "(none)")
}

func fieldsOf(text string) map[string]string {
	fields := map[string]string{}
	var visit func(path string, n *yaml.Node)
	visit = func(path string, n *yaml.Node) {
		switch {
		case n.Kind == yaml.MappingNode && len(n.Content) == 0:
			fields[path] = "{}"
		case n.Kind == yaml.MappingNode:
			for _, pair := range yamldoc.Pairs(n) {
				visit(strings.TrimPrefix(path+"."+pair[0].Value, "."), pair[1])
			}
		case n.Kind == yaml.SequenceNode:
			for i, item := range n.Content {
				if item.Kind == yaml.ScalarNode {
					fields[path] = strings.TrimPrefix(fields[path]+", "+item.Value, ", ")
				} else {
					visit(fmt.Sprintf("%s[%d]", path, i), item)
				}
			}
		case strings.HasSuffix(path, ".content"):
			fields[path] = n.Value + "\n"
		default:
			fields[path] = n.Value
		}
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) == 1 {
		visit("", document.Content[0])
	}
	return fields
}
