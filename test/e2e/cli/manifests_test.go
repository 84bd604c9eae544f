package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

type mapping = map[string]any

// manifests are the objects that a user has declared, by Kind/name.
type manifests struct {
	t       *testing.T
	objects map[string]mapping
	// verbatim edits the finished text, for values that the YAML encoder would not write faithfully.
	verbatim *strings.Replacer
}

func newManifests(t *testing.T) *manifests {
	return &manifests{t, map[string]mapping{}, strings.NewReplacer()}
}

// load declares the objects in a file under testdata.
func (m *manifests) load(name string) {
	m.t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		m.t.Fatal(err)
	}
	m.read(text)
}

func (m *manifests) read(text []byte) {
	m.t.Helper()
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var object mapping
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			m.t.Fatal(err)
		}
		m.objects[fmt.Sprint(object["kind"], "/", object["metadata"].(mapping)["name"])] = object
	}
}

// declare adds or replaces objects. They are written in short, as a mapping
// from Kind/name to the spec, or for a Secret to its stringData.
func (m *manifests) declare(format string, args ...any) {
	m.t.Helper()
	objects, _ := m.parse(format, args...).(mapping)
	for key, content := range objects {
		kind, name, _ := strings.Cut(key, "/")
		apiVersion, section := "openstack.plumb.dev/v1alpha1", "spec"
		switch kind {
		case "InstanceGroup":
			apiVersion = "plumb.dev/v1alpha1"
		case "Secret":
			apiVersion, section = "v1", "stringData"
		}
		m.objects[key] = mapping{"apiVersion": apiVersion, "kind": kind, "metadata": mapping{"name": name}, section: content}
	}
}

// set gives a value, in YAML, to a path in an object's spec. An empty one drops the field.
func (m *manifests) set(key, path, format string, args ...any) {
	m.t.Helper()
	m.put(key, path, m.parse(format, args...))
}

func (m *manifests) put(key, path string, value any) {
	m.t.Helper()
	at, ok := m.objects[key]
	if !ok {
		m.t.Fatalf("%s is not declared", key)
	}
	steps := strings.Split("spec."+path, ".")
	field := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		if at[step] == nil {
			at[step] = mapping{}
		}
		at = at[step].(mapping)
	}
	if value == nil {
		delete(at, field)
	} else {
		at[field] = value
	}
}

// forget takes objects out of the manifests.
func (m *manifests) forget(keys ...string) {
	for _, key := range keys {
		delete(m.objects, key)
	}
}

func (m *manifests) parse(format string, args ...any) any {
	m.t.Helper()
	var value any
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), &value); err != nil {
		m.t.Fatalf("the test's YAML is wrong: %v", err)
	}
	return value
}

// text is the manifests as one file. Its order is the alphabet's, and so not that of their dependencies.
func (m *manifests) text() []byte {
	m.t.Helper()
	var documents [][]byte
	for _, key := range slices.Sorted(maps.Keys(m.objects)) {
		document, err := yaml.Marshal(m.objects[key])
		if err != nil {
			m.t.Fatal(err)
		}
		documents = append(documents, document)
	}
	return []byte(m.verbatim.Replace(string(bytes.Join(documents, []byte("---\n")))))
}
