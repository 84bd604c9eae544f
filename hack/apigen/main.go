// Command apigen generates the code and the RBAC rules that follow from the API types. hack/generate runs it from
// the repository's root, before controller-gen.
//
// An OpenStack kind is declared by a comment that stands by itself in the kind's file, and becomes the kind's description:
//
//	// Router forwards traffic between subnets, and to an external network.
//	// +plumb:kind=Router
//	// +plumb:sharedList=tags,Keep
//	// +plumb:sharedList=routes,Keep
//	// +plumb:statusColumn
//
// Each sharedList adds a field to spec.foreign. Its policy only goes into the description: the field table holds the
// default, and a test compares the two. statusColumn makes kubectl show status.resource.status. Both are optional.
//
// The file declares RouterResource, RouterFilter and RouterResourceStatus; a kind with no Resource can only be imported.
// apigen adds the types Router, RouterSpec, RouterImport, RouterForeign and RouterStatus, and their methods. To depart from
// the usual Spec, Import or Status, declare that type by hand. A kind that declares its Spec also declares its methods.
//
// In every group, apigen adds a list type for each kind, the scheme registration, and a Resolve method for each
// struct that has fields of type ForeignPolicy.
package main

import (
	"bytes"
	"embed"
	"fmt"
	"go/format"
	"log"
	"os"
	"strings"
	"text/template"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"comment": comment, "prose": prose}).ParseFS(templateFiles, "templates/*"))

// outputs lists the generated files, each with the API package that it is derived from.
var outputs = []struct{ source, template, path string }{
	{"api/openstack/v1alpha1", "group.go.tmpl", "api/openstack/v1alpha1/zz_generated.kinds.go"},
	{"api/openstack/v1alpha1", "names.go.tmpl", "internal/cloud/openstack/kind/zz_generated.names.go"},
	{"api/openstack/v1alpha1", "bindings.go.tmpl", "internal/object/zz_generated.bindings.go"},
	{"api/openstack/v1alpha1", "rbac.yaml.tmpl", "deploy/rbac.yaml"},
	{"api/vsphere/v1alpha1", "group.go.tmpl", "api/vsphere/v1alpha1/zz_generated.kinds.go"},
	{"api/v1alpha1", "group.go.tmpl", "api/v1alpha1/zz_generated.kinds.go"},
}

func main() {
	for _, output := range outputs {
		if err := generate(output.source, output.template, output.path); err != nil {
			log.Fatalf("%s: %v", output.path, err)
		}
	}
}

func generate(source, templateName, path string) error {
	g, err := parseGroup(source)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, templateName, g); err != nil {
		return err
	}
	content := text.Bytes()
	if strings.HasSuffix(path, ".go") {
		content, err = format.Source(content)
		if err != nil {
			return err
		}
	}
	return os.WriteFile(path, content, 0o644)
}

// comment formats a text as a Go comment, wrapped as the hand-written ones in the API are.
func comment(format string, args ...any) string {
	const width = 76
	lines := []string{"//"}
	for word := range strings.FieldsSeq(fmt.Sprintf(format, args...)) {
		if len(lines[len(lines)-1])+1+len(word) > width {
			lines = append(lines, "//")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}
