package manifest

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/text/yamldoc"
)

type excess struct {
	source func() string
	want   string
}

func repeat(text string, count int) func() string {
	return func() string { return strings.Repeat(text, count) }
}

var excesses = map[string]excess{
	"size":                {repeat("#", maxInputBytes+1), "larger than 64 MiB"},
	"brackets":            {repeat("[", maxInputBytes), "more than 4000000 tokens"},
	"JSON numbers":        {func() string { return "[" + strings.Repeat("0,", maxTokens) + "0]" }, "more than 4000000 tokens"},
	"one YAML document":   {repeat("- a\n", yamldoc.MaxDocumentTokens), "a YAML document has more than"},
	"objects":             {repeat("---\n"+network("a"), maxObjects+1), "more than 50000 objects"},
	"nesting in brackets": {func() string { return strings.Repeat("[", 190_000) + strings.Repeat("]", 190_000) }, "nested more than 100 deep"},
	"nesting in blocks":   {repeat("- ", 10_000), "values are nested"},
	"keys":                {repeat("a: b\n", yamldoc.MaxKeys+1), "more than 1000 keys"},
	"an open bracket":     {func() string { return "[" + strings.Repeat(`{"a":"b"},`, 30_000) }, "not valid YAML or JSON"},
	"a long list":         {func() string { return object("Network", "\n  resource: {tags: ["+strings.Repeat("1,", 100_000)+"1]}") }, "has 100001 items"},
	"a long text":         {func() string { return "a: " + strings.Repeat("a", yamldoc.MaxDocumentBytes) }, "a YAML document has more than 8 MiB"},
	"JSON cut short":      {func() string { return "[" + strings.Repeat(`{"a":"b"},`, 100_000) }, "cut short"},
	"aliases": {func() string {
		laughs := []string{"a0: &a0 [x]"}
		for i := range 30 {
			laughs = append(laughs, fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i))
		}
		return strings.Join(laughs, "\n")
	}, "aliases expand to too much"},
}

// TestLimits bounds all that is allocated on the way to a refusal, which is more than is ever held.
func TestLimits(t *testing.T) {
	for name, e := range excesses {
		source := e.source()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, problems := load(source)
		runtime.ReadMemStats(&after)
		if len(problems) != 1 || !strings.Contains(problems.Error(), e.want) {
			t.Errorf("%s: got %.200v, want %q", name, problems, e.want)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 512 {
			t.Errorf("%s: refusing it took %d MiB", name, allocated)
		}
	}
}

func TestThereIsAnEndToProblems(t *testing.T) {
	_, problems := load("[" + strings.Repeat("{},", 500_000) + "{}]")
	if len(problems) != maxProblems+1 || !strings.Contains(problems.Error(), "fix these first") {
		t.Errorf("got %d problems: %.200v", len(problems), problems)
	}
}

func BenchmarkRefusal(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(excesses)) {
		b.Run(name, func(b *testing.B) {
			source := excesses[name].source()
			b.ReportAllocs()
			for b.Loop() {
				_, _ = load(source)
			}
		})
	}
}

// BenchmarkGrowth loads each shape of input at two sizes, one ten times the other.
func BenchmarkGrowth(b *testing.B) {
	ports := func(n int, each string) (text string) {
		var all strings.Builder
		for i := range n {
			fmt.Fprintf(&all, each, i)
		}
		return all.String()
	}
	const port = `{"apiVersion": "openstack.plumb.dev/v1alpha1", "kind": "Port", "metadata": {"name": "p%d"}, "spec": {"resource": {"networkRef": "shop"}}}` + "\n"
	for _, shape := range []struct {
		name   string
		small  int
		source func(n int) string
	}{
		{"documents", 1000, func(n int) string { return ports(n, "---\n"+network("n%d")) }},
		{"List", 500, func(n int) string { return "kind: List\nitems:\n" + ports(n, "- "+port) }},
		{"JSON", 1000, func(n int) string { return ports(n, port) }},
		{"block of text", 10_000, func(n int) string { return secretHead + "stringData:\n  a: |\n" + ports(n, "    line-%d\n") }},
		{"keys", 99, func(n int) string { return secretHead + "stringData:\n" + ports(n, "  k%d: v\n") }},
	} {
		for _, n := range []int{shape.small, 10 * shape.small} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				source := shape.source(n)
				b.ReportAllocs()
				for b.Loop() {
					if _, problems := load(source); problems != nil {
						b.Fatal(problems[0])
					}
				}
			})
		}
	}
}
