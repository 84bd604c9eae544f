package store_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// place is an empty store, and the bucket under it, through which a test works behind its back.
type place struct {
	*store.Store
	t   *testing.T
	raw bucket.Bucket
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err, nil)
		return value
	}
}

func check(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func says(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one that says %q", err, words)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(store.Cluster{}), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func cluster(name string) *store.Cluster {
	return &store.Cluster{Name: name, ProjectDigest: "home", Documents: []store.Document{{Kind: "Cluster", Name: name, Text: "kind: Cluster\n"}}}
}

func (p place) create(name string) *store.Cluster {
	p.t.Helper()
	c := cluster(name)
	check(p.t, p.Create(p.t.Context(), c), nil)
	return c
}

func (p place) load(name string) *store.Cluster {
	p.t.Helper()
	return must(p.Load(p.t.Context(), name))(p.t)
}

func (p place) keys(c *store.Cluster) store.Keys {
	p.t.Helper()
	return must(p.Keys(p.t.Context(), c))(p.t)[0]
}

func (p place) names() []string {
	p.t.Helper()
	return must(p.Names(p.t.Context()))(p.t)
}

func (p place) put(key, text string) {
	p.t.Helper()
	check(p.t, p.raw.Delete(p.t.Context(), key), nil)
	check(p.t, p.raw.Create(p.t.Context(), key, []byte(text)), nil)
}

// objects returns the text of everything in a folder and below it.
func (p place) objects(folder string) map[string]string {
	p.t.Helper()
	all := map[string]string{}
	for _, name := range must(p.raw.List(p.t.Context(), folder))(p.t) {
		if !strings.HasSuffix(name, "/") {
			all[folder+name] = string(must(p.raw.Get(p.t.Context(), folder+name))(p.t))
			continue
		}
		maps.Copy(all, p.objects(folder+name))
	}
	delete(all, ".gitignore") // It belongs to a local folder, and to no cluster.
	return all
}

// find returns the key of an object by how it ends.
func (p place) find(suffix string) (key, text string) {
	p.t.Helper()
	for key, text := range p.objects("") {
		if strings.HasSuffix(key, suffix) {
			return key, text
		}
	}
	p.t.Fatalf("no object ends in %s", suffix)
	return "", ""
}
