package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func sorted(resources []cloudtest.Resource, text func(cloudtest.Resource) string) []string {
	var texts []string
	for _, r := range resources {
		texts = append(texts, text(r))
	}
	slices.Sort(texts)
	return texts
}

func ids(resources ...cloudtest.Resource) []string { return sorted(resources, cloudtest.Resource.ID) }

func names(resources []cloudtest.Resource) []string {
	return sorted(resources, cloudtest.Resource.Name)
}

// inventory is equal for two lists exactly if they hold the same resources.
func inventory(resources []cloudtest.Resource) []string {
	return sorted(resources, func(r cloudtest.Resource) string { return r.String() + " " + r.ID() })
}

// countByKind counts resources by kind.
func countByKind(resources []cloudtest.Resource) map[string]int {
	counts := map[string]int{}
	for _, r := range resources {
		counts[r.Kind.Name]++
	}
	return counts
}

const markPrefix = "plumb1"

var markInText = regexp.MustCompile(` ?\[` + markPrefix + `[^\]]*\]`)

// unmarked returns texts without Plumb's marks, be they whole tags or the end of a description.
func unmarked(texts ...string) []string {
	var kept []string
	for _, text := range texts {
		if !strings.HasPrefix(text, markPrefix) {
			kept = append(kept, markInText.ReplaceAllString(text, ""))
		}
	}
	return kept
}
