package convert

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/object/manifest"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func run(text string) Result { return Files([]manifest.File{{Name: "in", Text: text}}) }

func converts(t *testing.T, in, want string) Result {
	t.Helper()
	result := run(in)
	if len(result.Problems) > 0 {
		t.Fatal(result.Problems)
	}
	if diff := cmp.Diff(want, result.Text); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	return result
}

func TestAManifestChangesInItsAPIVersionAlone(t *testing.T) {
	in := read(t, "manifests.yaml")
	want := strings.NewReplacer(":   "+orcAPIVersion, ":   "+apiVersion, `"`+orcAPIVersion, `"`+apiVersion).Replace(in)
	result := converts(t, in, want)
	if implied := "delete routerinterfaces.openstack.k-orc.cloud shop-subnet\n"; !strings.Contains(result.Handover, implied) {
		t.Errorf("the handover forgets the subnet's interface:\n%s", result.Handover)
	}
}

func TestLiveObjectsTakeOverTheirResources(t *testing.T) {
	result := converts(t, read(t, "live.yaml"), read(t, "live.converted.yaml"))
	if diff := cmp.Diff(read(t, "live.handover.txt"), result.Handover); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestJSONBecomesYAMLWithTheSameMeaning(t *testing.T) {
	in, err := yaml.YAMLToJSON([]byte(read(t, "live.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Replace(read(t, "live.converted.yaml"), " # Ask before changing this.", "", 1)
	converts(t, string(in)+"\n"+string(in), want+"---\n"+want)
}

func TestASharedAPIVersionServesEveryItem(t *testing.T) {
	const list = `kind: List
items:
  - &base {apiVersion: VERSION, kind: Network, metadata: {name: a}, spec: {resource: {}}}
  - {<<: *base, metadata: {name: b}}
`
	result := converts(t, strings.Replace(list, "VERSION", orcAPIVersion, 1), strings.Replace(list, "VERSION", apiVersion, 1))
	if !strings.Contains(result.Handover, "networks.openstack.k-orc.cloud a b\n") {
		t.Errorf("the handover lacks an item:\n%s", result.Handover)
	}
}

func TestWhatIsReported(t *testing.T) {
	const head = "# one\n---\napiVersion: " + orcAPIVersion + "\n"
	long := strings.Repeat("x", 250)
	for _, c := range []struct{ name, in, problem, warning string }{
		{"a kind that Plumb lacks", "kind: User\nmetadata: {name: a}", "in:3: User/a: Plumb has no kind User", ""},
		{"a kind in the wrong case", "kind: network\nmetadata: {name: a}", `did you mean "Network"?`, ""},
		{"a managed project", "kind: Project\nmetadata: {name: a}\nspec: {resource: {}}", "in:6: Project/a", ""},
		{"bad YAML", "kind: [Network\nspec: {}", "not valid YAML", ""},
		{"a fault in a live object", "status: {id: x}\nkind: Network\nmetadata: {name: a}\nspec:\n  resource:\n    mtu: 1", "in:9: Network/a", ""},
		{"no direction", "kind: SecurityGroup\nmetadata: {name: a}\nspec:\n  resource: {rules: [{ethertype: IPv4}]}", "", "in:7: SecurityGroup/a: the rule has no direction"},
		{"a long description", "kind: Network\nmetadata: {name: a}\nspec:\n  resource: {description: " + long + "}", "", "in:7: Network/a: spec.resource.description"},
		{"a server group", "kind: ServerGroup\nmetadata: {name: a}\nspec: {resource: {policy: affinity}}", "", "never deletes it"},
		{"shared lists", "kind: Network\nmetadata: {name: a}\nspec: {resource: {}}", "", "spec.foreign"},
		{"no id", "kind: Network\nmetadata: {name: a}\nspec: {resource: {}}", "", "takes nothing over"},
		{"being deleted", "kind: Network\nmetadata: {name: a, uid: u, deletionTimestamp: now}", "", "is left out"},
		{"an owner", "kind: Network\nmetadata: {name: a, uid: u, ownerReferences: [{kind: Shop, name: b}]}\nspec: {resource: {}}", "", "belongs to Shop/b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := run(head + c.in + "\n")
			if got := result.Problems.Error(); !strings.Contains(got, c.problem) || c.problem == "" && got != "" {
				t.Errorf("want the problem %q, got %q", c.problem, got)
			}
			if got := result.Warnings.Error(); !strings.Contains(got, c.warning) {
				t.Errorf("want the warning %q, got %q", c.warning, got)
			}
		})
	}
}

func TestAMisspeltVersionIsNotPassedThroughInSilence(t *testing.T) {
	result := run(read(t, "manifests.yaml") + "---\napiVersion: \u00a0" + orcAPIVersion + "\nkind: Port\n")
	if !strings.Contains(result.Problems.Error(), `not "\u00a0`) {
		t.Errorf("got %q", result.Problems)
	}
}

func TestInputWithNothingToConvertIsAnError(t *testing.T) {
	if len(run("").Problems) == 0 {
		t.Error("a failed export would pass for an empty one")
	}
}
