package ini

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/gcfg.v1"
	"pgregory.net/rapid"
)

// sample is a file that both readers fill: gcfg by reflection, and this package by a table.
type sample struct {
	Main struct {
		Text string `gcfg:"some-text"`
		List []string
		Flag bool
		N    int
	}
	Class map[string]*class
}

type class struct {
	Text string `gcfg:"some-text"`
}

func (s *sample) table() Table {
	return Table{Predecessor: "the old one", Sections: []Section{
		{Name: "Main", Keys: []Key{
			{Name: "some-text", Value: String(&s.Main.Text)},
			{Name: "list", Value: List(&s.Main.List)},
			{Name: "flag", Value: Bool(&s.Main.Flag)},
			{Name: "n", Value: Int(&s.Main.N, math.MinInt, math.MaxInt)},
		}},
		{Name: "Class", Labelled: func(label string) []Key {
			if s.Class == nil {
				s.Class = map[string]*class{}
			}
			s.Class[label] = &class{}
			return []Key{{Name: "some-text", Value: String(&s.Class[label].Text)}}
		}},
	}}
}

func oneOf(texts ...string) *rapid.Generator[string] { return rapid.SampledFrom(texts) }

func inOrder(parts ...*rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) (text string) {
		for _, part := range parts {
			text += part.Draw(t, "part")
		}
		return text
	})
}

func some(most int, part *rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(part, 0, most), func(parts []string) string { return strings.Join(parts, "") })
}

// files are mostly valid, and dense in the characters that the dialect gives a meaning to.
func files() *rapid.Generator[string] {
	blank := oneOf("", "", " ", "\t", "\r")
	quoted := inOrder(oneOf(`"`), some(4, oneOf("a", " ", "#", ";", `\\`, `\"`, `\n`, `\t`, "\r", "=")), oneOf(`"`))
	text := some(5, rapid.OneOf(quoted, oneOf("a", "é", " ", "\t", "\r", "'", "=", "[", "\u00A0", `\"`, "\\\n", "\\\r\n", "#", ";")))
	line := rapid.OneOf(
		inOrder(oneOf("["), blank, oneOf("Main", "main", `Main "x"`, "Other", `Class "a"`, `CLASS"A"`, `class "a\"#\\ b"`), blank, oneOf("]")),
		inOrder(oneOf("some-text", "Some-Text", "list", "LIST", "unknown-2"), blank, oneOf("="), text),
		inOrder(oneOf("some-text", "list"), blank, oneOf("="), text),
		inOrder(oneOf("flag="), blank, oneOf("true", "False", "YES", "no", "on", "off", "1", "0", `"on"`)),
		inOrder(oneOf("n="), oneOf("", "-", "+"), oneOf("7", "010", "0x1f", "0", `"3 "`)),
		oneOf("flag", "list", "", `# "`, `;\`),
	)
	return inOrder(oneOf("[Main]\n"), some(8, inOrder(blank, line, blank, oneOf("\n", "\n", "\r\n", " # c\n", ";\n"))), oneOf("", "list=x", "list="))
}

// agree reports whether gcfg accepts the file, and fails if it then reads something else.
func agree(t rapid.TB, file string) bool {
	var want, got sample
	r := got.table().Read("f", []byte(file))
	if gcfg.FatalOnly(gcfg.ReadStringInto(&want, file)) != nil {
		return false
	}
	if diff := cmp.Diff(want, got); diff != "" || r.Findings.Err() != nil {
		t.Fatalf("%q (-gcfg +ini):\n%s%v", file, diff, r.Findings)
	}
	return true
}

func TestWhatGcfgAcceptsMeansTheSame(t *testing.T) {
	var tried, accepted int
	rapid.Check(t, func(t *rapid.T) {
		for _, file := range rapid.SliceOfN(files(), 20, 20).Draw(t, "files") {
			tried++
			if agree(t, file) {
				accepted++
			}
		}
	})
	if accepted < tried/2 {
		t.Errorf("gcfg accepted only %d of %d files, so little was compared", accepted, tried)
	}
}

func TestADamagedFileMeansTheSameOrGcfgRefusesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := files().Draw(t, "file")
		for range 20 {
			at := rapid.IntRange(len("[Main]\n"), len(file)).Draw(t, "at")
			agree(t, file[:at]+oneOf(`"`, `\`, "\n", "]", "[", "=", "#", " ", "_", "\xff").Draw(t, "damage")+file[at:])
		}
	})
}
