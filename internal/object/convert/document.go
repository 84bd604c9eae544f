package convert

import (
	"encoding/json"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"plumb.dev/plumb/internal/object/manifest"
)

// document is one YAML document or JSON value, with the edits made to it.
type document struct {
	manifest.Document
	file   string
	isJSON bool

	tree yaml.Node
	// versions holds the new value of each apiVersion, and of any other scalar that changes by itself. Objects may share one through an anchor.
	versions map[*yaml.Node]string
	// rewritten is set once more than an apiVersion has changed.
	rewritten bool
	// converted holds the Kind/name of each object that is now Plumb's.
	converted map[string]bool
}

// jsonValues splits a series of JSON values, as kubectl and jq write them.
func jsonValues(source string) (values []manifest.Document, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(source))
	for offset, lines := 0, 0; ; {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return values, err == io.EOF
		}
		text := source[offset:decoder.InputOffset()]
		values = append(values, manifest.Document{Text: text, Offset: offset, Before: lines})
		offset, lines = offset+len(text), lines+strings.Count(text, "\n")
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// asYAML mends the few ways in which JSON is not YAML: escapes such as surrogate pairs, and tabs that indent.
func asYAML(source string) string {
	source = jsonString.ReplaceAllStringFunc(source, func(quoted string) string {
		var value string
		if json.Unmarshal([]byte(quoted), &value) != nil {
			return quoted
		}
		return strconv.Quote(value)
	})
	return strings.ReplaceAll(source, "\t", " ")
}

func (d *document) parse() manifest.Problems {
	d.versions, d.converted = map[*yaml.Node]string{}, map[string]bool{}
	if d.isJSON {
		d.Text = asYAML(d.Text)
	}
	if yaml.Unmarshal([]byte(d.Text), &d.tree) == nil && len(d.tree.Content) == 1 {
		return nil
	}
	// The loader words a mistake better, and never quotes a Secret.
	_, problems := manifest.Parse(manifest.File{Name: d.file, Text: d.Text})
	if len(problems) == 0 || problems[0].Object != "" {
		return manifest.Problems{{Position: d.at(1), Message: "the document that starts here is not valid YAML; check its indentation, quotes and brackets"}}
	}
	return manifest.Problems{{Position: d.at(problems[0].Position.Line), Message: problems[0].Message}}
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

// splice replaces the apiVersions in the text itself. That fails for one that is spelt with escapes.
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
	if d.isJSON {
		unquote(&d.tree)
	}
	var out strings.Builder
	if !d.isJSON && d.Offset > 0 {
		out.WriteString("\n") // This ends the line of its marker.
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(&d.tree); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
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
	pair(&d.tree, &again, 1)
	return func(line int) manifest.Position { return d.at(max(lines[line], 1)) }
}
