package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// group is what the hand-written files of one API package declare.
type group struct {
	// Kinds are declared by markers, and Roots names those as well as the kinds whose types are written by hand.
	Kinds []kind
	Roots []string
	// Declared holds the names of the struct types.
	Declared map[string]bool
	// SharedLists holds the fields of type ForeignPolicy, by the name of their struct.
	SharedLists map[string][]sharedList
}

type kind struct {
	Name, Description string
	StatusColumn      bool
	SharedLists       []sharedList
}

// sharedList is a field of spec.foreign. Default is only known for one that is declared by a marker.
type sharedList struct{ Field, JSON, Default string }

func parseGroup(dir string) (*group, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	g := &group{Declared: map[string]bool{}, SharedLists: map[string][]sharedList{}}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		if ast.IsGenerated(file) || strings.HasSuffix(path, "_test.go") {
			continue
		}
		for _, comment := range file.Comments {
			if err := g.addKind(comment.Text()); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				g.addType(spec)
			}
		}
	}
	slices.SortFunc(g.Kinds, func(a, b kind) int { return strings.Compare(a.Plural(), b.Plural()) })
	slices.Sort(g.Roots)
	return g, nil
}

// addKind adds the kind that a comment declares, if it has any of apigen's markers.
func (g *group) addKind(comment string) error {
	parts := strings.Split("\n"+comment, "\n+plumb:")
	if len(parts) == 1 {
		return nil
	}
	k := kind{Description: strings.ReplaceAll(parts[0], "\n", "\n// ")}
	for _, marker := range parts[1:] {
		switch name, value, _ := strings.Cut(strings.TrimSpace(marker), "="); name {
		case "kind":
			k.Name = value
		case "sharedList":
			list, policy, _ := strings.Cut(value, ",")
			if list == "" || (policy != "Keep" && policy != "Remove") {
				return fmt.Errorf("cannot read +plumb:sharedList=%s; write it like routes,Keep or rules,Remove", value)
			}
			k.SharedLists = append(k.SharedLists, sharedList{strings.ToUpper(list[:1]) + list[1:], list, policy})
		case "statusColumn":
			k.StatusColumn = true
		default:
			return fmt.Errorf("unknown marker +plumb:%s; use kind, sharedList or statusColumn", name)
		}
	}
	if !token.IsExported(k.Name) {
		return fmt.Errorf("the comment %q needs a marker such as +plumb:kind=Router", comment)
	}
	g.Kinds, g.Roots = append(g.Kinds, k), append(g.Roots, k.Name)
	if k.Foreign() == k.Name+"Foreign" {
		g.SharedLists[k.Foreign()] = k.SharedLists
	}
	return nil
}

func (g *group) addType(spec *ast.TypeSpec) {
	definition, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return
	}
	name := spec.Name.Name
	g.Declared[name] = true
	for _, field := range definition.Fields.List {
		switch types.ExprString(field.Type) {
		case "metav1.TypeMeta":
			g.Roots = append(g.Roots, name)
		case "ForeignPolicy", "openstack.ForeignPolicy":
			json, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
			g.SharedLists[name] = append(g.SharedLists[name], sharedList{Field: field.Names[0].Name, JSON: json})
		}
	}
}

// Plural is the kind's resource name in the Kubernetes API.
func (k kind) Plural() string {
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: k.Name})
	return plural.Resource
}

// Foreign is the type of the kind's spec.foreign, or empty if it has none.
func (k kind) Foreign() string {
	switch {
	case len(k.SharedLists) == 0:
		return ""
	case slices.Equal(k.SharedLists, []sharedList{{"Tags", "tags", "Keep"}}):
		return "TagsForeign"
	default:
		return k.Name + "Foreign"
	}
}

var capitalized = regexp.MustCompile(`[A-Z][a-z]+`)

// prose turns a name in camel case into words, such as "floating IP".
func prose(name string) string {
	spaced := capitalized.ReplaceAllStringFunc(name, func(word string) string { return " " + strings.ToLower(word) + " " })
	return strings.Join(strings.Fields(spaced), " ")
}
