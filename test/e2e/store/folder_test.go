package store_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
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
	same(t, must(fs.Glob(os.DirFS(p.String()), "*"))(t), []string{".gitignore"})
}

func TestGitSeesNoStateAndAllOtherFiles(t *testing.T) {
	for name, own := range map[string]string{"no .gitignore": "", "the user's .gitignore": "*.log\n"} {
		t.Run(name, func(t *testing.T) {
			p := inFolder(t)
			git := func(args ...string) []string {
				args = append([]string{"-C", p.String(), "-c", "core.excludesFile="}, args...)
				return strings.Fields(string(must(exec.CommandContext(t.Context(), "git", args...).Output())(t)))
			}
			write := func(name, text string) {
				check(t, bucket.Folder(p.String()).Create(t.Context(), name, []byte(text)), nil)
			}
			old := p.create("old.example")
			ignore := filepath.Join(p.String(), ".gitignore")
			check(t, os.Remove(ignore), nil) // as in a folder that an earlier release wrote
			if own != "" {
				write(".gitignore", own)
			}
			write("cmd/plumb/main.go", "")
			git("init")

			check(t, p.Save(t.Context(), old), nil)
			created := p.create("new.example")
			same(t, git("ls-files", "--others", "--exclude-standard"), []string{".gitignore", "cmd/plumb/main.go"})
			if own != "" {
				same(t, string(must(os.ReadFile(ignore))(t)), own)
			}
			check(t, p.Remove(t.Context(), created), nil)
			_, err := os.Stat(filepath.Join(p.String(), created.Name))
			check(t, err, fs.ErrNotExist)
		})
	}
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
