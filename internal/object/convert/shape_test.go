package convert

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/text/yamldoc"
)

func TestAValueOfTheWrongShapeNeverCrashes(t *testing.T) {
	for _, name := range []string{"capv.yaml", "live.yaml", "manifests.yaml"} {
		for source := range yamldoc.Split(read(t, name)) {
			var root yaml.Node
			if err := yaml.Unmarshal([]byte(source.Text), &root); err != nil {
				t.Fatal(err)
			}
			misshape(&root, func() {
				in, err := yaml.Marshal(&root)
				if err != nil {
					t.Fatal(err)
				}
				defer func() {
					if fault := recover(); fault != nil {
						t.Errorf("%v, on:\n%s", fault, in)
					}
				}()
				run(string(in))
			})
		}
	}
}

// misshape calls try with each value below n replaced in turn by a scalar, a list, a mapping and null.
func misshape(n *yaml.Node, try func()) {
	for i, value := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		for _, wrong := range []*yaml.Node{
			yamldoc.Scalar("a"), {Kind: yaml.SequenceNode, Content: []*yaml.Node{yamldoc.Scalar("a")}}, {Kind: yaml.MappingNode}, {Kind: yaml.ScalarNode, Value: "null"},
		} {
			n.Content[i] = wrong
			try()
		}
		n.Content[i] = value
		misshape(value, try)
	}
}

func TestASpecThatIsNoMappingIsReportedWithItsLine(t *testing.T) {
	for _, spec := range []string{"0", "[a]"} {
		got := run("apiVersion: " + capvGroup + "/v1beta1\nkind: VSphereMachine\nmetadata: {name: a}\nspec: " + spec + "\n").Problems.Error()
		if !strings.Contains(got, "in:4: VSphereMachine/a: spec") {
			t.Errorf("spec: %s gave %q", spec, got)
		}
	}
}
