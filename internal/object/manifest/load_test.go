package manifest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/test/harness/spectest"
)

func load(source string) (*Set, Problems) { return Load([]string{"-"}, strings.NewReader(source)) }

func mustLoad(t *testing.T, source string) *Set {
	t.Helper()
	set, problems := load(source)
	if problems != nil {
		t.Fatalf("problems:\n%v", problems)
	}
	return set
}

// object writes a manifest named x, whose spec starts on line 4.
func object(kind, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: x}\nspec: %s\n", schema.APIVersion(kind), kind, spec)
}

func network(name string) string {
	return strings.Replace(object("Network", "{resource: {}}"), "name: x", "name: "+name, 1)
}

func names(set *Set) string {
	var all []string
	for _, o := range set.Objects {
		all = append(all, o.Name)
	}
	return strings.Join(all, " ")
}

func wantProblems(t *testing.T, got Problems, want string) {
	t.Helper()
	if text := strings.ReplaceAll(got.Error(), stdinName+":", ""); text != want {
		t.Errorf("got:\n%s\nwant:\n%s", text, want)
	}
}

// Every value must arrive as another decoder reads it.
func TestEveryKindDecodes(t *testing.T) {
	source, err := os.ReadFile("testdata/kinds.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range schema.Kinds() {
		if !strings.Contains(string(source), "\nkind: "+kind+"\n") {
			source = fmt.Appendf(source, "---\n{apiVersion: %s, kind: %s, metadata: {name: a, namespace: store}, spec: {%s}}\n",
				schema.APIVersion(kind), kind, spectest.Least(kind))
		}
	}
	set := mustLoad(t, string(source))
	if len(set.Objects) != len(schema.Kinds()) {
		t.Fatalf("%d objects for %d kinds", len(set.Objects), len(schema.Kinds()))
	}
	for i, document := range strings.Split(string(source), "---\n") {
		var got, want any
		gotJSON, _ := json.Marshal(set.Objects[i].Value)
		wantJSON, _ := yaml.YAMLToJSON([]byte(document))
		if json.Unmarshal(gotJSON, &got) != nil || json.Unmarshal(wantJSON, &want) != nil {
			t.Fatalf("%s: not JSON", set.Objects[i])
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", set.Objects[i], diff)
		}
	}
}

func TestAcceptedForms(t *testing.T) {
	const asJSON = `{"apiVersion":"openstack.plumb.dev/v1alpha1","kind":"Network","metadata":{"name":"%s"},"spec":{"resource":{}}}`
	a, b := network("a"), network("b")
	jsonA, jsonB := fmt.Sprintf(asJSON, "a"), fmt.Sprintf(asJSON, "b")
	both := a + "---\n" + b
	for name, source := range map[string]string{
		"empty documents":      "---\n---\n# nothing\n---\n" + a + "---\n---\nnull\n--- # next\n" + b + "---",
		"directive and ends":   "%YAML 1.2\n---\n" + a + "...\n%YAML 1.2\n---\n" + b + "...\n",
		"CRLF":                 strings.ReplaceAll(both, "\n", "\r\n"),
		"joined with marks":    "\uFEFF" + a + "\uFEFF---\n" + b,
		"UTF-16":               "\xFF\xFE" + strings.Join(strings.Split(both, ""), "\x00") + "\x00",
		"ORC's apiVersion":     strings.ReplaceAll(both, "plumb.dev", "k-orc.cloud"),
		"JSON values":          jsonA + "\n" + jsonB,
		"JSON array":           "[\n\t" + jsonA + ",\n\t" + jsonB + "\n]",
		"JSON documents":       jsonA + "\n--- " + jsonB,
		"List":                 "apiVersion: v1\nkind: List\nmetadata: {resourceVersion: ''}\nitems:\n- " + jsonA + "\n- " + jsonB,
		"typed list":           "apiVersion: openstack.plumb.dev/v1alpha1\nkind: NetworkList\nitems:\n- {metadata: {name: a}, spec: {resource: {}}}\n- " + jsonB,
		"anchors across items": "kind: List\nitems:\n- &a " + jsonA + "\n- <<: *a\n  metadata: {name: b}\n",
		"kubectl's output": network("a, uid: u, generation: 3, creationTimestamp: 2026-01-01T00:00:00Z, finalizers: [f], managedFields: [{fieldsV1: {'f:spec': {.: {}}}}]") +
			"status: {id: 7, whatever: [1]}\n---\n" + b,
	} {
		t.Run(name, func(t *testing.T) {
			set := mustLoad(t, source)
			if names(set) != "a b" {
				t.Fatalf("objects: %q", names(set))
			}
			for _, o := range set.Objects {
				if got, _ := json.Marshal(o.Value); string(got) != `{"kind":"Network","apiVersion":"openstack.plumb.dev/v1alpha1","metadata":{"name":"`+o.Name+`","namespace":"default"},"spec":{"resource":{}}}` {
					t.Errorf("value: %s", got)
				}
			}
		})
	}
}

func TestValues(t *testing.T) {
	for written, want := range map[string]openstack.NetworkResource{
		`{name: null, tags: ~, mtu: , shared: }`:       {},
		`{tags: [a, null, b]}`:                         {Tags: []string{"a", "b"}},
		`{name: "0123", description: '1.10'}`:          {Name: "0123", Description: "1.10"},
		`{name: !!str 0123, description: "null"}`:      {Name: "0123", Description: "null"},
		`{name: 12:34:56, description: 2026-01-01}`:    {Name: "12:34:56", Description: "2026-01-01"},
		`{shared: yes, adminStateUp: Off, mtu: 1_500}`: {Shared: new(true), AdminStateUp: new(false), MTU: 1500},
		`{tags: [role:web, 2001:db8::1, ::1, 1:2]}`:    {Tags: []string{"role:web", "2001:db8::1", "::1", "1:2"}},
		"{name: \"a\tb\", description: c}":             {Name: "a\tb", Description: "c"},
		`{mtu: 1500.0}`:                                {MTU: 1500},
		`{name: &n shop, description: *n}`:             {Name: "shop", Description: "shop"},
		`{name: own, mtu: null, <<: [{name: a, mtu: 99, description: first}, {description: second}]}`: {Name: "own", Description: "first"},
	} {
		set := mustLoad(t, object("Network", "{resource: "+written+"}"))
		if diff := cmp.Diff(&want, set.Objects[0].Value.(*openstack.Network).Desired()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", written, diff)
		}
	}
}

func TestBlockKeepsTrailingSpaces(t *testing.T) {
	set := mustLoad(t, object("Network", "\n  resource:\n    description: |- # note\n      a \n      b  \n\n    name: z"))
	if got := set.Objects[0].Value.(*openstack.Network).Desired().Description; got != "a \nb  " {
		t.Errorf("description: %q", got)
	}
}

func TestInvalidObjectIsStillDecoded(t *testing.T) {
	set, _ := load(object("Port", "{resyncPeriod: soon, resource: {networkRef: a, bogus: 1, securityGroupRefs: [1, b]}}"))
	o := set.Objects[0]
	want := &openstack.PortResource{NetworkRef: "a", SecurityGroupRefs: []string{"", "b"}}
	if diff := cmp.Diff(want, o.Value.(*openstack.Port).Desired()); diff != "" || !o.Invalid {
		t.Errorf("Invalid is %v (-want +got):\n%s", o.Invalid, diff)
	}
}

func TestPosition(t *testing.T) {
	const asYAML = "---\n# a port\napiVersion: openstack.plumb.dev/v1alpha1\nkind: Port\nmetadata: {name: x}\n" +
		"spec:\n  resource:\n    description: |\n      text\n    networkRef: n1\n    securityGroupRefs:\n    - a\n    - b\n"
	const asJSON = "\n\n{\"apiVersion\": \"openstack.plumb.dev/v1alpha1\",\n\"kind\": \"Port\",\n\"metadata\": {\"name\": \"x\"},\n" +
		"\"spec\": {\n\"resource\": {\n\"description\":\n\"text\",\n\"networkRef\": \"n1\",\n\"securityGroupRefs\": [\n\"a\",\n\"b\"]}}}"
	for _, source := range []string{asYAML, asJSON} {
		o := mustLoad(t, source).Objects[0]
		for path, want := range map[string]int{
			"":                                     3,
			"status":                               3,
			"spec.resource.networkRef":             10,
			"spec.resource.securityGroupRefs[1]":   13,
			"spec.resource.securityGroupRefs[2]":   11,
			"spec.resource.addresses[0].subnetRef": 7,
		} {
			if got := o.Position(path); got != (Position{File: stdinName, Line: want}) {
				t.Errorf("Position(%q) = %v, want line %d, in:\n%s", path, got, want, source)
			}
		}
	}
}

func TestPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"d/2.yml": network("two"), "d/1.yaml": network("one"), "d/3.JSON": "[]",
		"d/notes.txt": "{", "d/.#1.yaml": "{", "d/sub.yaml/4.yaml": "{",
		"empty/README": "", "again.txt": network("one"),
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	set, problems := Load([]string{"d", "./d/1.yaml", "missing", "-", "empty", "-", "again.txt"}, strings.NewReader(network("piped")))
	if got := names(set); got != "one two piped one" {
		t.Errorf("objects: %q", got)
	}
	wantProblems(t, problems, "again.txt:3: Network/one: already declared at "+filepath.Join("d", "1.yaml")+`:3; rename or remove one of the two
empty: the directory has no .yaml, .yml or .json file; name each subdirectory that is to be read
missing: no such file or directory; check the path`)
}

const secretHead = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"

func TestSecret(t *testing.T) {
	set := mustLoad(t, secretHead+"type: Opaque\ndata: {a: AP8=, b: b2xk}\nstringData:\n  b: new\n  value: |\n    #cloud-config\n    ---\n\n      a: b\n")
	got, ok := set.Secret("default", "s")
	want := map[string][]byte{"a": {0, 0xFF}, "b": []byte("new"), "value": []byte("#cloud-config\n---\n\n  a: b\n")}
	if diff := cmp.Diff(want, got); !ok || diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, ok := set.Secret("other", "s"); ok {
		t.Error("the Secret crosses namespaces")
	}
}

func TestProblemsNeverQuoteASecret(t *testing.T) {
	for _, body := range []string{
		"data: {a: 424242!}", "stringData: {a: 424242}", "stringData: {a: [424242]}", "stringData: x424242",
		"stringData: {a: *424242}", "stringData:\n  a: !424242 b", "stringData:\n  a: |424242\n", `stringData: {a: "424242`,
		"stringData:\n  a: |\nx424242: b", "stringData:\n  x424242: [b]", "stringData: {x424242: a, x424242: b}",
	} {
		_, problems := load(secretHead + body)
		if problems == nil || strings.Contains(problems.Error(), "4242") {
			t.Errorf("%q: %v", body, problems)
		}
	}
}

func FuzzLoad(f *testing.F) {
	kinds, err := os.ReadFile("testdata/kinds.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for document := range strings.SplitSeq(string(kinds), "---\n") {
		f.Add(document)
	}
	f.Add(secretHead + "data: {a: YQ==}\nstringData:\n  b: >-\n    c\n")
	f.Add("kind: List\nitems:\n- &a {kind: Port, ? spec : !!map {}}\n- <<: [*a]\n")
	f.Add(`{"kind": "NetworkList", "items": [{"spec": {"resource": {"mtu": 1e3}}}, null]}`)
	f.Fuzz(func(t *testing.T, source string) {
		set, problems := load(source)
		for _, p := range problems {
			if strings.Contains(p.Error(), "\n") || strings.Contains(p.Message, "cannot be decoded") {
				t.Errorf("problem: %q", p.Error())
			}
		}
		// What was accepted must be accepted again as Plumb prints it.
		for _, o := range set.Objects {
			if printed, _ := json.Marshal(o.Value); !o.Invalid {
				mustLoad(t, string(printed))
			}
		}
	})
}
