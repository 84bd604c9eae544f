package store_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"plumb.dev/plumb/internal/store"
	"plumb.dev/plumb/internal/store/bucket"
)

func inFolder(t *testing.T) place {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "state")
	return place{must(store.Open(t.Context(), folder, store.Options{}))(t), t, bucket.Folder(folder)}
}

func TestTheStoreInAFolder(t *testing.T) { conform(t, inFolder) }

func TestAFolderIsPrivateAndLeftEmpty(t *testing.T) {
	p := inFolder(t)
	c := p.create("a.example")
	check(t, filepath.Walk(p.String(), func(_ string, info fs.FileInfo, err error) error {
		check(t, err, nil)
		same(t, info.Mode().Perm(), map[bool]fs.FileMode{true: 0o700, false: 0o600}[info.IsDir()])
		return nil
	}), nil)
	same(t, must(must(store.Open(t.Context(), "file://"+p.String(), store.Options{}))(t).Load(t.Context(), c.Name))(t), c)
	check(t, p.Remove(t.Context(), c), nil)
	same(t, len(must(os.ReadDir(p.String()))(t)), 0)
}

func TestAnyTextComesBack(t *testing.T) {
	p := inFolder(t)
	c := p.create("a.example")
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("a \t\n\n\r#:-|>'\"\\\u0085\u2028\ufeff")))
	rapid.Check(t, func(r *rapid.T) {
		c.Documents = nil
		for _, text := range rapid.SliceOf(rapid.OneOf(awkward, rapid.String())).Draw(r, "texts") {
			c.Documents = append(c.Documents, store.Document{Kind: text, Name: text, Text: text})
		}
		check(t, p.Save(t.Context(), c), nil)
		same(t, p.load(c.Name), c)
	})
}

// No case here has credentials, so none gets as far as a request.
func TestBadLocations(t *testing.T) {
	for location, words := range map[string]string{
		"": "is empty", "file://": "is empty", "doc.go": "not a folder", "gs://state": "cannot be at gs://",
		"s3://": "is empty", "swift://state/../other": `".."`, "s3://key:secret@state": "no host, credentials",
		"s3://state": "needs both S3_ACCESS_KEY_ID", "swift://state": "needs credentials",
	} {
		_, err := store.Open(t.Context(), location, store.Options{Getenv: func(string) string { return "" }})
		says(t, err, words)
	}
}
