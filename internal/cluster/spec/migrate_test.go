package spec

import "testing"

func TestManifestsThatOnlyTheFirstReleaseCouldParseStillOpen(t *testing.T) {
	for stored, want := range map[string]string{
		"a:   'x' # as it is\n":          "a:   'x' # as it is\n",
		"a: 'é'#note\nb: [1]#more\n":     "a: 'é' #note\nb: [1] #more\n",
		"a: %team # note\nb: ,c, d\n":    "a: \"%team\" # note\nb: \",c, d\"\n",
		"a: [%x, z]\n":                   "a: [\"%x\", z]\n",
		"a: |\n  \x1b[1mbold\nb: kept\n": "a: \"\\e[1mbold\\n\"\nb: kept\n",
		"a: [never closed\n":             "a: [never closed\n",
	} {
		if got := Migrate(stored); got != want {
			t.Errorf("%q opens as %q, want %q", stored, got, want)
		}
	}
}
