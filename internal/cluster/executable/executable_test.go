package executable

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cluster/executable/executabletest"
)

type stub = executabletest.Stub

func TestFind(t *testing.T) {
	const version = "v1.2.3"
	intel, arm := stub{Version: version}, stub{Version: version, Machine: elf.EM_AARCH64}
	for name, test := range map[string]struct {
		files          map[string]stub
		override, arch string
		// found is the file, or refused is a part of the error.
		found, refused string
	}{
		"beside plumb":             {files: map[string]stub{"bin/plumb-controller": intel}, found: "bin/plumb-controller"},
		"in an archive for arm64":  {files: map[string]stub{"bin/plumb-controller": arm, "bin/plumb-controller-linux-amd64": intel}, found: "bin/plumb-controller-linux-amd64"},
		"in a package":             {files: map[string]stub{"bin/plumb-controller": intel, "lib/plumb/plumb-controller-linux-arm64": arm}, arch: "arm64", found: "lib/plumb/plumb-controller-linux-arm64"},
		"after go install":         {files: map[string]stub{"bin/linux_amd64/plumb-controller": intel}, found: "bin/linux_amd64/plumb-controller"},
		"with local edits":         {files: map[string]stub{"bin/plumb-controller": {Version: version + "+dirty"}}, found: "bin/plumb-controller"},
		"by the variable":          {files: map[string]stub{"bin/plumb-controller": intel, "other": arm}, override: "other", found: "other"},
		"missing":                  {arch: "arm64", refused: "GOOS=linux GOARCH=arm64 go build"},
		"unfit at the variable":    {files: map[string]stub{"other": arm}, override: "other", arch: "amd64", refused: `-o "plumb-controller-linux-amd64"`},
		"missing at the variable":  {files: map[string]stub{"bin/plumb-controller": intel}, override: "other", refused: "PLUMB_CONTROLLER: "},
		"for another architecture": {files: map[string]stub{"other": arm}, override: "other", arch: "amd64", refused: "another architecture (AARCH64)"},
		"of another version":       {files: map[string]stub{"bin/plumb-controller": {Version: "v1.2.2"}}, refused: "version v1.2.2, and plumb from v1.2.3"},
		"of no version":            {files: map[string]stub{"bin/plumb-controller": {}}, refused: "version (devel)"},
		"dynamically linked":       {files: map[string]stub{"bin/plumb-controller": {Version: version, Dynamic: true}}, refused: "dynamically linked"},
		"another program":          {files: map[string]stub{"bin/plumb-controller": {Version: version, Package: "plumb.dev/plumb/cmd/plumb"}}, refused: "another program"},
		"no executable":            {override: "bin/plumb", refused: "not a whole Linux executable"},
	} {
		t.Run(name, func(t *testing.T) {
			root, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			for _, dir := range []string{"bin/linux_amd64", "lib/plumb"} {
				must(t, os.MkdirAll(filepath.Join(root, dir), 0o700))
			}
			for path, file := range test.files {
				file.Write(filepath.Join(root, path))
			}
			link := filepath.Join(t.TempDir(), "plumb")
			must(t, os.WriteFile(filepath.Join(root, "bin/plumb"), []byte("text"), 0o600))
			must(t, os.Symlink(filepath.Join(root, "bin/plumb"), link))
			if test.override != "" {
				test.override = filepath.Join(root, test.override)
			}

			f, err := find(link, version, test.override, test.arch)
			if test.refused != "" {
				if err == nil || !strings.Contains(err.Error(), test.refused) {
					t.Errorf("got the error %v, want one with %q", err, test.refused)
				}
				return
			}
			must(t, err)
			if f.Path != filepath.Join(root, test.found) {
				t.Errorf("found %s, want %s", f.Path, test.found)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
