package mark

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// These spellings are in users' clouds. A test here may be added to, never changed.
func TestStoredStampsAreReadAndWrittenAsReleased(t *testing.T) {
	port, group := Key{"Port", "default", "workers-1"}, Key{"InstanceGroup", "default", "workers"}
	for text, want := range map[string]Stamp{
		"[plumb1:prod:default:Port:workers-1]":      {Mark: &Mark{Owner: "prod", Key: port, Root: port}},
		"[plumb1:prod:default:Port:workers-1:keep]": {Mark: &Mark{Owner: "prod", Key: port, Root: port, Retain: true}},
		"[plumb1:prod:default:Port:workers-1:InstanceGroup:workers userData=abcdefghij +3odgdk +3odgdk.x2y3z4]": {
			Mark:    &Mark{Owner: "prod", Key: port, Root: group},
			Notes:   map[string]string{"userData": "abcdefghij"},
			Records: []Record{{Entry: "3odgdk"}, {Entry: "3odgdk", Manager: "x2y3z4"}},
		},
		"[plumb1 +3odgdk.x2y3z4]": {Records: []Record{{Entry: "3odgdk", Manager: "x2y3z4"}}},
	} {
		_, words := CutWords(text)
		if diff := cmp.Diff(want, ParseStamp(words)); diff != "" {
			t.Errorf("reading %s (-want +got):\n%s", text, diff)
		}
		if got := AppendWords("", want.Words()); got != text {
			t.Errorf("wrote %s, want %s", got, text)
		}
	}

	long := Key{"Port", "default", strings.Repeat("a", 40)}
	got := []string{long.Marked().Name, EntryHash("securityGroupRefs", "1234"), Hash(10, "userData", "#cloud-config")}
	if want := []string{"aaaaaaaaaaaaaaaaaaaaaaa~4m6n7hd7", "ndelum", "jpn7ppwmsx"}; !slices.Equal(got, want) {
		t.Errorf("hashes are %q, want %q", got, want)
	}
}

func TestAMarkSurvivesAnyNameAndText(t *testing.T) {
	name := rapid.OneOf(rapid.StringMatching(`[a-z0-9]([a-z0-9.-]{0,250}[a-z0-9])?`), rapid.Just(retainFlag))
	rapid.Check(t, func(t *rapid.T) {
		key := Key{"RouterInterface", name.Draw(t, "namespace"), name.Draw(t, "name")}
		root := rapid.SampledFrom([]Key{key, {"InstanceGroup", key.Namespace, name.Draw(t, "root")}}).Draw(t, "which")
		mark := New(name.Draw(t, "owner"), key, root)
		mark.Retain = rapid.Bool().Draw(t, "retain")
		text := rapid.String().Filter(func(s string) bool { return !strings.Contains(s, "["+Format) }).Draw(t, "text")

		gotText, words := CutWords(AppendWords(text, Stamp{Mark: &mark}.Words()))
		if got := ParseStamp(words).Mark; gotText != text || got == nil || *got != mark {
			t.Fatalf("got %q and %v, want %q and %v", gotText, got, text, mark)
		}
		if mark.Key.Marked() != mark.Key || len(mark.String()) > 160 {
			t.Fatalf("%s is too long, or changes when it is stored again", mark)
		}
	})
}

func TestLongNamesThatShareAPrefixGetDifferentMarks(t *testing.T) {
	stem := strings.Repeat("workers-", 8)
	if a, b := (Key{Name: stem + "1"}).Marked(), (Key{Name: stem + "2"}).Marked(); a == b {
		t.Errorf("both are %v", a)
	}
}

func TestTextAfterAMarkIsTheUsers(t *testing.T) {
	text, words := CutWords("db [plumb1:prod:default:Port:db] do not delete")
	if text != "db do not delete" || ParseStamp(words).Mark == nil {
		t.Errorf("got %q and %q", text, words)
	}
}

// Anyone can write a description, so whatever is read as a stamp must be written back as the same one.
func FuzzStamp(f *testing.F) {
	f.Add("text [plumb1:shop:default:Port:web:InstanceGroup:web:keep userData=abc +abcdef +ghijkl.mnopqr] more")
	f.Fuzz(func(t *testing.T, description string) {
		_, words := CutWords(description)
		first := ParseStamp(words).Words()
		text, words := CutWords(AppendWords("text", first))
		if second := ParseStamp(words).Words(); text != "text" || !slices.Equal(first, second) {
			t.Errorf("%q came back as %q and %q", first, text, second)
		}
	})
}
