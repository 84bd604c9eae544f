package convert

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/text/textfile"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// document is one YAML document or JSON value, with the edits made to it.
type document struct {
	yamldoc.Document
	file   string
	isJSON bool

	// tree is nil if the document cannot be parsed, and err then says why.
	tree *yaml.Node
	err  *textfile.Error
	// versions holds the new value of each apiVersion, and of any other scalar that changes by itself. Objects may share one through an anchor.
	versions map[*yaml.Node]string
	// rewritten is set once more than an apiVersion has changed.
	rewritten bool
	// converted holds the Kind/name of each object that is now Plumb's.
	converted map[string]bool
}

// documentsOf parses a YAML stream, or a series of JSON values as kubectl and jq write them.
func documentsOf(file manifest.File) (documents []*document, isJSON bool) {
	syntax := manifest.Syntax
	syntax.DropNullItems = false // Other programs' objects pass through unchanged.
	sources, isJSON := syntax.ParseJSON(file.Name, file.Text)
	if !isJSON {
		sources = slices.Collect(yamldoc.Split(file.Text))
	}
	for _, source := range sources {
		d := &document{Document: source, file: file.Name, isJSON: isJSON, versions: map[*yaml.Node]string{}, converted: map[string]bool{}}
		if isJSON {
			d.tree = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{source.Root.Tree()}}
		} else {
			d.tree, d.err = syntax.Load(file.Name, source)
		}
		documents = append(documents, d)
	}
	return documents, isJSON
}

func (d *document) root() *yaml.Node { return d.tree.Content[0] }

// at returns the place in the file of one of the document's lines.
func (d *document) at(line int) manifest.Position {
	return manifest.Position{File: d.file, Line: d.Before + line}
}

// retype gives an object Plumb's apiVersion when the document is rendered.
func (d *document) retype(object *yaml.Node, to string) {
	if version := get(object, "apiVersion"); version != nil {
		d.versions[version] = to
	}
}

// splice replaces the apiVersions in the text itself. That fails for one that is written with escapes.
func (d *document) splice() (text string, ok bool) {
	starts := map[int]*yaml.Node{}
	for version := range d.versions {
		start := d.offsetOf(version)
		i := strings.Index(d.Text[start:], version.Value)
		if i < 0 {
			return "", false
		}
		starts[start+i] = version
	}
	var out strings.Builder
	done := 0
	for _, start := range slices.Sorted(maps.Keys(starts)) {
		out.WriteString(d.Text[done:start] + d.versions[starts[start]])
		done = start + len(starts[start].Value)
	}
	return out.String() + d.Text[done:], true
}

func (d *document) offsetOf(n *yaml.Node) int {
	line, column := 1, 1
	for offset, r := range d.Text {
		if line == n.Line && column == n.Column {
			return offset
		}
		column++
		if r == '\n' {
			line, column = line+1, 1
		}
	}
	return len(d.Text)
}

func (d *document) render() (string, error) {
	if !d.isJSON && !d.rewritten {
		if text, ok := d.splice(); ok {
			return text, nil
		}
	}
	d.rewritten = true
	for version, to := range d.versions {
		version.Value = to
	}
	text, err := yamldoc.Encode(d.tree)
	if d.Offset > 0 {
		text = "\n" + text // This ends the line of its marker.
	}
	return text, err
}

// origins returns a function from a line of the rendered text to the place in the file that it came from.
func (d *document) origins(rendered string) func(line int) manifest.Position {
	var again yaml.Node
	if !d.rewritten || yaml.Unmarshal([]byte(rendered), &again) != nil {
		return d.at
	}
	lines := map[int]int{}
	var pair func(was, is *yaml.Node, near int)
	pair = func(was, is *yaml.Node, near int) {
		// A node that was added has no line, and takes its parent's.
		near = max(was.Line, near)
		lines[is.Line] = near
		for i := range min(len(was.Content), len(is.Content)) {
			pair(was.Content[i], is.Content[i], near)
		}
	}
	pair(d.tree, &again, 1)
	return func(line int) manifest.Position { return d.at(max(lines[line], 1)) }
}
