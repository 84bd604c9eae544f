package safefile

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	must(t, Write(path, []byte("old")))

	// A limit on the size of files stands in for a full disk.
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write(path, make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	if err == nil {
		t.Error("the write succeeded")
	}
	wantContent(t, path, "old")
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestALinkIsFollowedEvenIfItsTargetIsMissing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("dotfiles/kube", 0o700))
	must(t, os.Symlink("dotfiles/kube", ".kube"))
	must(t, os.Symlink("../real", ".kube/config"))
	for _, text := range []string{"first", "second"} {
		must(t, Write(".kube/config", []byte(text)))
		wantContent(t, "dotfiles/real", text)
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	if err := Write(path, nil); err == nil {
		t.Error("a pipe was replaced")
	}
}

func TestALockCoversALinkAndItsTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("real", "link"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, lock := range []string{"real.lock", "link.lock"} {
		must(t, os.WriteFile(lock, nil, 0o600))
		if _, err := Lock(ended, "link"); err == nil || !strings.Contains(err.Error(), lock) {
			t.Errorf("with %s held: %v", lock, err)
		}
		must(t, os.Remove(lock))
	}
	unlock, err := Lock(ended, "link")
	must(t, err)
	unlock()
	if left, _ := filepath.Glob("*.lock"); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}
