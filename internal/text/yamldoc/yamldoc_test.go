package yamldoc

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubeyaml "sigs.k8s.io/yaml"
)

var options = Options{MaxDepth: 10, MaxKeyBytes: 100, MaxAliasBytes: 1000}

func parseOne(t *testing.T, source string) *Node {
	t.Helper()
	for d, err := range options.Parse("f", source) {
		if err != nil {
			t.Fatalf("%q: %v", source, err)
		}
		return d.Root
	}
	t.Fatalf("%q has no document", source)
	return nil
}

// plain returns a tree as encoding/json would decode it.
func plain(n *Node) any {
	switch n.Shape {
	case String:
		return n.Text
	case Number:
		i, _ := n.Int()
		return float64(i)
	case Bool:
		return n.IsTrue()
	case List:
		items := []any{}
		for _, item := range n.Items {
			items = append(items, plain(item))
		}
		return items
	case Mapping:
		fields := map[string]any{}
		for _, f := range n.Fields {
			fields[f.Key] = plain(f.Value)
		}
		return fields
	}
	return nil
}

func TestValuesMeanWhatTheyMeanToKubectl(t *testing.T) {
	for _, source := range []string{
		"a: [no, 'no', On, ~, '~', 1_000, 0x10, 12:30, 2026-01-01, !!str 1, !!int '1']",
		"a: |+\n  b \n\nc: >-\n  d\n  e\n",
		"a: \"b\tc\"\t# d\n",
		"a: &a {b: 1, c: 1}\nd: &d {c: 2, e: 2}\nf: {<<: [*a, *d], b: 3}\ng: {<<: *a, <<: *d}\n'<<': h",
		"a: &a 1\nb: &a 2\nc: *a",
		"? a\n: [b, null, {}]",
		`{"a": [1, null, true, "no"]}`,
	} {
		var want any
		if text, err := kubeyaml.YAMLToJSON([]byte(source)); err != nil || json.Unmarshal(text, &want) != nil {
			t.Fatalf("%q: %v", source, err)
		}
		root := parseOne(t, source)
		if diff := cmp.Diff(want, plain(root)); diff != "" {
			t.Errorf("%q (-kubectl +got):\n%s", source, diff)
		}
		written, _ := Encode(root.Tree())
		if diff := cmp.Diff(want, plain(parseOne(t, written))); diff != "" {
			t.Errorf("%q, written as %q (-kubectl +got):\n%s", source, written, diff)
		}
	}
}

func TestWhatEditorsLeaveBehindIsIgnored(t *testing.T) {
	for _, source := range []string{
		"a:\t\n  b: c\t\n", "a:\n  b:\tc\n", "a:\n\t\n  b: c\n\t\n", "a:\n  b: c\n  \t\n", "a:\n  b: 'c'\n\t\n", "a:\n\t# d\n  b: c\n\t# e\n",
		"\t\n# d\n\t\na: {b: c}", "a: {\n\tb: c\n}\n", "{\n\t\"a\": {\"b\": \"c\",},\n}",
	} {
		t.Run("", func(t *testing.T) {
			if got := parseOne(t, source).Get("a").TextOf("b"); got != "c" {
				t.Errorf("%q: got %q", source, got)
			}
		})
	}
}

func TestErrorsGiveTheLineAndTheCauseAndQuoteNothing(t *testing.T) {
	const head = "a: b\n---\nc:\n  d: é\n" // Each case starts on line 5.
	for source, want := range map[string]string{
		" e: secret\n":                      "f:5: " + invalid + "check the indentation",
		"   e: secret\n":                    "f:5: " + invalid + "a key cannot start here",
		"  e: secret: f\n":                  "f:5: " + invalid + "a key cannot start here",
		"  e:secret\n\n  f: g\n":            "f:5: " + invalid + "a key needs a colon",
		"  - secret\n":                      "f:5: " + invalid + "check the indentation",
		"  e: 'secret\n  f: g\n  h: i\n":    "f:5: " + invalid + "a quote is not closed",
		"  e: [secret,\n    f\n\n":          "f:5: " + invalid + "a comma or ] is missing",
		"  e: {f: secret\n  g: h\n  i: j\n": "f:6: " + invalid + "a comma or } is missing",
		"  e: \"\\secret\"\n":               "f:5: " + badEscape,
		"  e: 'secret'# f\n":                "f:5: " + invalid + "a comment needs a space",
		"  e: @secret\n":                    "f:5: " + invalid + "check the indentation",
		"  e: sec\x1bret\n  f: g\n":         "f:5: there is a control character",
		"  e: *secret\n":                    "f:5: " + unknownAnchor,
		"  e: &secret [*secret]\n":          "f:5: " + unknownAnchor,
		"  e: !secret\n":                    "f:5: " + unknownTag,
		"  e: !sec!ret\n":                   "f:5: " + unknownTag,
		"  e: !se{cret\n":                   "f:5: " + unknownTag,
		"  e:\n\tf: secret\n":               "f:6: " + tabIndent,
		"\te: secret\n":                     "f:5: " + tabIndent,
		"  e: [[[[[[[[[[secret]]]]]]]]]]":   "f:5: values are nested more than 10 deep",
	} {
		var got []string
		for _, err := range options.Parse("f", head+source) {
			if err != nil {
				got = append(got, err.Error())
			}
		}
		if len(got) != 1 || !strings.HasPrefix(got[0], want) || strings.Contains(got[0], "cret") {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestEditsKeepCommentsAndOtherFields(t *testing.T) {
	tree, err := options.Load("f", Document{Text: "# top\na: 1 # kept\nb:\nc: {d: 2, e: 3}\n"})
	if err != nil {
		t.Fatal(err)
	}
	root := tree.Content[0]
	*Ensure(root, "b", "f", "g") = *Scalar("no")
	Remove(Child(root, "c"), "d", "absent")
	if got, _ := Encode(tree); got != "# top\na: 1 # kept\nb:\n  f:\n    g: \"no\"\nc: {e: 3}\n" {
		t.Errorf("got:\n%s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &a {b: [c, 'd']}\ne:\n  <<: *a\n---\n- |\n  f\n")
	f.Fuzz(func(t *testing.T, source string) {
		for d, err := range options.Parse("f", source) {
			if err == nil && d.Root == nil {
				t.Error("neither a document nor an error")
			}
			if err != nil && (err.Line < 1 || strings.Contains(fmt.Sprint(err), "\n")) {
				t.Errorf("got %q", err)
			}
		}
	})
}
