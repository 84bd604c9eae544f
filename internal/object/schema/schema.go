// Package schema gives the schemas of the generated CRDs as a small typed
// tree, for validating manifests and explaining fields. A kind is parsed when
// it is first asked for, so a command pays only for the kinds that it uses.
package schema

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/deploy/crds"
)

// Kinds returns the names of all kinds, sorted.
func Kinds() []string {
	return slices.Sorted(maps.Keys(definitions()))
}

// Of returns the schema of a whole object of the kind.
func Of(kind string) (*Node, bool) {
	d, ok := definitions()[kind]
	if !ok {
		return nil, false
	}
	return d.root(), true
}

// APIVersion returns the kind's group and version, or "" if there is no such
// kind.
func APIVersion(kind string) string {
	return definitions()[kind].apiVersion
}

type definition struct {
	apiVersion string
	root       func() *Node
}

// Stored returns the schema of a kind that a cluster's state store keeps, or nil if there is no such kind.
func Stored(kind string) *Node {
	if d, ok := storedDefinitions()[kind]; ok {
		return d.root()
	}
	return nil
}

//go:embed cluster/*.yaml
var storedFiles embed.FS

var (
	definitions       = sync.OnceValue(func() map[string]definition { return index(crds.Files, "*.yaml") })
	storedDefinitions = sync.OnceValue(func() map[string]definition { return index(storedFiles, "cluster/*.yaml") })
)

// index does not parse the CRDs, which controller-gen's fixed layout allows.
func index(files embed.FS, pattern string) map[string]definition {
	byKind := map[string]definition{}
	for _, name := range must(fs.Glob(files, pattern)) {
		crd := must(files.ReadFile(name))
		byKind[restOfLine(crd, "    kind: ")] = definition{
			apiVersion: restOfLine(crd, "  group: ") + "/v" + restOfLine(crd, "    name: v"),
			root:       sync.OnceValue(func() *Node { return must(parse(crd)) }),
		}
	}
	return byKind
}

func parse(crd []byte) (*Node, error) {
	var decoded struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					Root *Node `yaml:"openAPIV3Schema"`
				} `yaml:"schema"`
			} `yaml:"versions"`
		} `yaml:"spec"`
	}
	if err := yaml.Unmarshal(crd, &decoded); err != nil {
		return nil, err
	}
	root := decoded.Spec.Versions[0].Schema.Root
	root.Walk(func(_ string, n *Node) { n.prepare() })
	return root, nil
}

// restOfLine returns what follows prefix on the first line that starts with it.
func restOfLine(text []byte, prefix string) string {
	_, rest, _ := bytes.Cut(text, []byte("\n"+prefix))
	rest, _, _ = bytes.Cut(rest, []byte("\n"))
	return string(rest)
}

// must guards reads of the embedded files, which only a broken build can fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("schema: embedded CRDs: %v", err))
	}
	return value
}
