package schema_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/object/schema"
)

func validator(t *testing.T, described *schema.JSON) func(document string) error {
	t.Helper()
	decode := func(text []byte, err error) any {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("plumb.json", decode(json.Marshal(described))); err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("plumb.json")
	return func(document string) error { return compiled.Validate(decode(yaml.YAMLToJSON([]byte(document)))) }
}

func TestTheJSONSchemaTakesEveryExample(t *testing.T) {
	validate := validator(t, schema.ForManifests())
	paths, _ := filepath.Glob("../../../examples/*/*.yaml")
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			if err := validate(document); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestTheJSONSchemaFindsMistakes(t *testing.T) {
	const head = "apiVersion: openstack.plumb.dev/v1alpha1\nmetadata: {name: a}\n"
	const cluster = "apiVersion: plumb.dev/v1alpha1\nmetadata: {name: a}\n"
	manifests, store := validator(t, schema.ForManifests()), validator(t, schema.ForStore())
	for _, c := range []struct {
		validate       func(string) error
		document, want string
	}{
		{manifests, head + "kind: Net\nspec: {}", "/kind"},
		{manifests, head + "kind: Network\nspec: {resource: {mut: 1400}}", "'mut' not allowed"},
		{manifests, head + "kind: Network\nspec: {resource: {mtu: big}}", "/spec/resource/mtu"},
		{manifests, head + "kind: AddressScope\nspec: {resource: {ipVersion: 5}}", "/spec/resource/ipVersion"},
		{manifests, head + "kind: Port\nspec: {resource: {}}", "networkRef"},
		{manifests, head + "kind: InstanceGroup\nspec: {minSize: 1}", "/apiVersion"},
		{store, cluster + "kind: Cluster\nspec: {kubernetesVersoin: 1.34.3}", "'kubernetesVersoin' not allowed"},
	} {
		if err := c.validate(c.document); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngot %v, want %s", c.document, err, c.want)
		}
	}
}
