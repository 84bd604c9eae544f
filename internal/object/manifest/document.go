package manifest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// typeMeta is what the items of a typed list are, unless they say otherwise.
type typeMeta struct {
	apiVersion, kind string
}

type identity struct {
	kind, namespace, name string
}

// document loads an object, a Secret, or a list of them.
func (l *loader) document(file string, root *yamldoc.Node, implied typeMeta) {
	if len(l.problems) > maxProblems {
		return
	}
	if root.Shape == yamldoc.List {
		for _, item := range root.Items {
			l.document(file, item, implied)
		}
		return
	}
	l.objects++
	if l.objects > maxObjects {
		if l.objects == maxObjects+1 {
			l.problems.add(Position{File: file, Line: root.Line}, "%v", errTooManyObjects)
		}
		return
	}
	if root.Shape != yamldoc.Mapping {
		l.problems.add(Position{File: file, Line: root.Line}, "this is not an object; a manifest has apiVersion, kind, metadata and spec")
		return
	}

	apiVersion := cmp.Or(root.TextOf("apiVersion"), implied.apiVersion)
	c := &checker{object: Object{
		Kind:      cmp.Or(root.TextOf("kind"), implied.kind),
		Namespace: cmp.Or(root.Get("metadata").TextOf("namespace"), metav1.NamespaceDefault),
		Name:      root.Get("metadata").TextOf("name"),
		file:      file,
		root:      root,
	}}
	kind := c.object.Kind
	itemKind, isList := strings.CutSuffix(kind, "List")
	switch {
	case isList && (itemKind == "" || isKnown(itemKind)):
		c.redact = true
		c.check(listSchema)
		for _, item := range root.ItemsOf("items") {
			l.document(file, item, typeMeta{apiVersion, itemKind})
		}
	case kind == secretKind:
		c.redact = true
		l.declare(c, apiVersion)
		l.set.Secrets[SecretName{c.object.Namespace, c.object.Name}] = c.secret()
	case isStored(root):
		c.reportAt("kind", "this belongs in a cluster's state store; put it there with plumb create -f, or take it out with plumb delete cluster or plumb delete ig")
	case isKnown(kind):
		l.declare(c, apiVersion)
		l.set.Objects = append(l.set.Objects, c.decode())
	default:
		c.reportAt("kind", "%s", explainKind(kind, apiVersion))
	}
	l.problems = append(l.problems, c.problems...)
}

// declare checks what identifies an object, and that no other shares it.
func (l *loader) declare(c *checker, apiVersion string) {
	o := c.object
	if problem := explainAPIVersion(o.Kind, apiVersion); problem != "" {
		c.reportAt("apiVersion", "%s", problem)
	}
	if len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		c.reportAt("metadata.namespace", "metadata.namespace: %s is not a valid namespace; use at most 63 lower-case letters, digits and inner '-'", quote(o.Namespace))
	}
	if o.Name == "" {
		return
	}
	if len(validation.IsDNS1123Subdomain(o.Name)) > 0 {
		c.reportAt("metadata.name", "metadata.name: %s is not a valid object name; %s", quote(o.Name), nameHint(o.Name))
	}
	id := identity{o.Kind, o.Namespace, o.Name}
	if first, taken := l.declared[id]; taken {
		c.reportAt("metadata.name", "already declared at %s; rename or remove one of the two", first)
	} else {
		l.declared[id] = o.Position("metadata.name")
	}
}

var notInNames = regexp.MustCompile(`[^a-z0-9.]+`)

func nameHint(name string) string {
	const rule = "use at most 253 lower-case letters, digits and inner '-' or '.'"
	example := strings.Trim(notInNames.ReplaceAllString(strings.ToLower(name), "-"), "-.")
	if len(validation.IsDNS1123Subdomain(example)) > 0 {
		return rule
	}
	return fmt.Sprintf("%s, as in %q", rule, example)
}

// decode checks an object of one of Plumb's kinds and fills in its Value.
func (c *checker) decode() Object {
	o := &c.object
	k := kinds()[o.Kind]
	c.decodeInto(k.newValue(), k.schema())
	if o.Kind == "Subnet" {
		c.checkPools(o.root.Get("spec").Get("resource"))
	}
	o.Value.GetObjectKind().SetGroupVersionKind(k.id)
	o.Value.SetNamespace(o.Namespace)
	o.Invalid = len(c.problems) > 0
	return *o
}

// decodeInto checks the object against a schema, and decodes what is valid into its Value.
func (c *checker) decodeInto(value Value, s *schema.Node) {
	if err := json.Unmarshal(c.check(s), value); err != nil {
		c.reportAt("", "cannot be decoded: %v", err)
	}
	value.SetName(c.object.Name)
	c.object.Value, c.object.Invalid = value, len(c.problems) > 0
}

// The schemas that no CRD gives.
var (
	// ignored takes any value, and passes none on.
	ignored   = &schema.Node{}
	anyText   = &schema.Node{Type: schema.String}
	textByKey = &schema.Node{Type: schema.Object, Values: anyText}

	metadataSchema = &schema.Node{
		Type:     schema.Object,
		Required: []string{"name"},
		Properties: map[string]*schema.Node{
			"name":        {Type: schema.String, MinLength: new(1)},
			"namespace":   anyText,
			"labels":      textByKey,
			"annotations": textByKey,
			// These mean something only inside a Kubernetes cluster.
			"creationTimestamp": ignored, "deletionGracePeriodSeconds": ignored, "deletionTimestamp": ignored,
			"finalizers": ignored, "generateName": ignored, "generation": ignored, "managedFields": ignored,
			"ownerReferences": ignored, "resourceVersion": ignored, "selfLink": ignored, "uid": ignored,
		},
	}

	listSchema = &schema.Node{
		Type: schema.Object,
		Properties: map[string]*schema.Node{
			"apiVersion": ignored, "kind": ignored, "metadata": ignored,
			"items": {Type: schema.Array, Items: ignored},
		},
	}
)

const secretKind = "Secret"

var secretSchema = &schema.Node{
	Type:     schema.Object,
	Required: []string{"metadata"},
	Properties: map[string]*schema.Node{
		"apiVersion": ignored, "kind": ignored, "type": ignored, "immutable": ignored,
		"metadata":   metadataSchema,
		"data":       textByKey,
		"stringData": textByKey,
	},
}

// secret checks a Secret and returns its data. As in Kubernetes, stringData
// wins over data.
func (c *checker) secret() map[string][]byte {
	c.check(secretSchema)
	data := map[string][]byte{}
	for _, f := range textFields(c.object.root.Get("data")) {
		value, err := base64.StdEncoding.DecodeString(f.Value.Text)
		if err != nil {
			c.report(location{"data", f.Line}, "a value is not base64; encode it, or move it to stringData")
			value = nil
		}
		data[f.Key] = value
	}
	for _, f := range textFields(c.object.root.Get("stringData")) {
		data[f.Key] = []byte(f.Value.Text)
	}
	return data
}

func textFields(n *yamldoc.Node) []yamldoc.Field {
	return slices.DeleteFunc(slices.Clone(n.Entries()), func(f yamldoc.Field) bool { return f.Value.Shape != yamldoc.String })
}
