package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// Edit applies --unset PATH and then --set PATH=VALUE to a manifest. As in kOps, setting a list adds to it.
// The result has yet to be checked.
func Edit(kind, text string, set, unset []string) (string, error) {
	if len(set)+len(unset) == 0 {
		return text, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) != 1 || hasAlias(&document) {
		return "", errors.New("the manifest has aliases, through which --set and --unset could change other fields; use the editor")
	}
	top := cursor{kind: kind, node: document.Content[0], schema: manifest.StoredSchema(kind)}
	prefix := strings.ToLower(kind) + "."
	for _, path := range unset {
		if err := top.walk(strings.TrimPrefix(path, prefix), nil); err != nil {
			return "", fmt.Errorf("--unset %s: %w", path, err)
		}
	}
	for _, assignment := range set {
		path, value, hasValue := strings.Cut(assignment, "=")
		if !hasValue {
			return "", fmt.Errorf("--set %s has no value; write --set PATH=VALUE", assignment)
		}
		if err := top.walk(strings.TrimPrefix(path, prefix), &value); err != nil {
			return "", fmt.Errorf("--set %s: %w", path, err)
		}
	}
	return yamldoc.Encode(&document)
}

func hasAlias(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, hasAlias)
}

// cursor is a place in a manifest. Its schema is nil within a field that only kOps has.
type cursor struct {
	kind   string
	node   *yaml.Node
	schema *schema.Node
	// path has no indexes.
	path string
}

// walk follows a path, and at its end sets the value, or with none removes what is there.
func (c cursor) walk(path string, value *string) error {
	if strings.HasPrefix(path, "[") {
		return c.walkList(path, value)
	}
	key := path[:strings.IndexAny(path+".", ".[")]
	next := cursor{kind: c.kind}
	switch {
	case c.schema == nil:
	case c.schema.Values != nil:
		// The key of a label may have dots of its own.
		key, next.schema = path, c.schema.Values
	case c.schema.Type != schema.Object:
		return fmt.Errorf("%s has no fields; if it is a list, choose an item as in [0]", c.path)
	default:
		next.schema = c.schema.Properties[key]
	}
	if key == "" {
		return errors.New("this is not a path; write it like spec.minSize or spec.subnets[0].cidr")
	}
	if next.schema == nil {
		next.schema, _ = manifest.KOpsField(c.kind, c.path, key)
	}
	rest := strings.TrimPrefix(path[len(key):], ".")
	next.path = strings.TrimPrefix(c.path+"."+key, ".")

	isSet := yamldoc.Child(c.node, key) != nil
	switch {
	case value == nil && !isSet && next.schema == nil:
		return c.notSet(key)
	case value == nil && (!isSet || rest == ""):
		yamldoc.Remove(c.node, key)
		return nil
	}
	next.node = yamldoc.Ensure(c.node, key)
	return next.follow(rest, value)
}

// follow goes on along the rest of a path, or sets the value if the path ends here.
func (c cursor) follow(rest string, value *string) error {
	if rest == "" {
		return c.set(*value)
	}
	return c.walk(rest, value)
}

func (c cursor) notSet(key string) error {
	if c.schema != nil {
		if likely := spelling.Suggest(key, c.schema.Names()); likely != "" {
			return fmt.Errorf("there is no field %q; did you mean %q?", key, likely)
		}
	}
	return fmt.Errorf("%q is not set; check its spelling", key)
}

// walkList takes an index, or * for every item. The index after the last adds an item.
func (c cursor) walkList(path string, value *string) error {
	index, rest, _ := strings.Cut(path[1:], "]")
	rest = strings.TrimPrefix(rest, ".")
	if c.schema != nil && c.schema.Type != schema.Array {
		return fmt.Errorf("%s is not a list", c.path)
	}
	yamldoc.EnsureKind(c.node, yaml.SequenceNode)
	first, end := 0, len(c.node.Content)
	if index != "*" {
		i, err := strconv.Atoi(index)
		if err != nil || i < 0 || i > end || (i == end && value == nil) {
			return fmt.Errorf("%s has no item [%s]; it has %d, counted from 0", c.path, index, end)
		} else if i == end {
			c.node.Content = append(c.node.Content, &yaml.Node{})
		}
		first, end = i, i+1
	}
	if value == nil && rest == "" {
		c.node.Content = slices.Delete(c.node.Content, first, end)
		return nil
	}
	for _, item := range c.node.Content[first:end] {
		if err := c.item(item).follow(rest, value); err != nil {
			return err
		}
	}
	return nil
}

func (c cursor) item(n *yaml.Node) cursor {
	c.node = n
	if c.schema != nil {
		c.schema = c.schema.Items
	}
	return c
}

func (c cursor) set(value string) error {
	var wanted string
	if c.schema != nil {
		wanted = c.schema.Type
	} else if c.node.Kind == yaml.SequenceNode {
		wanted = schema.Array
	} else if _, err := strconv.Atoi(value); err != nil && value != "true" && value != "false" {
		// Left to YAML, the version 1.30 would become 1.3.
		wanted = schema.String
	}
	switch wanted {
	case schema.Array:
		return c.extend(value)
	case schema.Object:
		key, entry, isPair := strings.Cut(value, "=")
		if isPair && c.schema.Values != nil {
			return c.walk(key, &entry)
		} else if value != "" && value != "{}" {
			return fmt.Errorf("%s has fields; set one of those", c.path)
		}
		yamldoc.EnsureKind(c.node, yaml.MappingNode)
	case schema.String:
		text := yamldoc.Scalar(value)
		text.LineComment = c.node.LineComment
		*c.node = *text
	default:
		*c.node = yaml.Node{Kind: yaml.ScalarNode, Value: value, LineComment: c.node.LineComment}
	}
	return nil
}

func (c cursor) extend(values string) error {
	if values == "" {
		return errors.New("setting a list adds to it, so this would do nothing; to empty it, use --unset")
	}
	yamldoc.EnsureKind(c.node, yaml.SequenceNode)
	for value := range strings.SplitSeq(values, ",") {
		value = strings.TrimSpace(value)
		if !slices.ContainsFunc(c.node.Content, func(n *yaml.Node) bool { return n.Value == value }) {
			item := &yaml.Node{}
			if err := c.item(item).set(value); err != nil {
				return err
			}
			c.node.Content = append(c.node.Content, item)
		}
	}
	return nil
}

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
