package backup

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/internal/cluster/backup/backuptest"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func newArchive(t *testing.T) (_ Archive, folder string) {
	folder = t.TempDir()
	return Archive{Repository: objects{bucket.Folder(folder), "a folder"}, Keys: []store.SymmetricKey{"first", "second"}, TempDir: t.TempDir()}, folder
}

func TestABackupComesBackWholeAndIsUnreadableWithoutItsKey(t *testing.T) {
	archive, folder := newArchive(t)
	large := make([]byte, partSize+1000)
	rand.Read(large)
	content := backuptest.Snapshot(t,
		backuptest.Write{Key: nodesPrefix + "gone", Value: []byte("node")}, backuptest.Write{Key: nodesPrefix + "kept", Value: []byte("node")},
		backuptest.Write{Key: "/large", Value: large}, backuptest.Write{Key: nodesPrefix + "gone"})
	taken := must(archive.Take(t.Context(), Backup{Reason: Manual, KeyGeneration: 2}, backuptest.Writer(content)))

	listed := must(archive.List(t.Context()))
	if len(listed) != 1 || listed[0].Name != taken.Name || listed[0].Revision != 5 {
		t.Fatalf("the backups are %+v", listed)
	}
	snapshot := must(archive.Fetch(t.Context(), listed[0]))
	defer snapshot.Close()
	if !bytes.Equal(must(io.ReadAll(snapshot.Content())), content) || len(snapshot.Nodes) != 1 || !snapshot.Nodes["kept"] {
		t.Errorf("the snapshot has changed, or has the wrong Nodes: %v", snapshot.Nodes)
	}
	if left := must(os.ReadDir(archive.TempDir)); len(left) > 0 {
		t.Errorf("a process that is killed now would leave %v", left)
	}

	first, second := filepath.Join(folder, partKey(taken.Name, 0)), filepath.Join(folder, partKey(taken.Name, partSize))
	if bytes.Contains(must(os.ReadFile(first)), large[100:140]) {
		t.Error("the stored backup is not encrypted")
	}
	stranger := archive
	stranger.Keys = []store.SymmetricKey{"first", "another"}
	_, err := stranger.Fetch(t.Context(), listed[0])
	wantError(t, err, "incorrect passphrase")
	stranger.Keys = stranger.Keys[:1]
	_, err = stranger.Fetch(t.Context(), listed[0])
	wantError(t, err, "generation 2")

	damaged := must(os.ReadFile(second))
	damaged[10]++
	must(0, os.WriteFile(second, damaged, 0o600))
	_, err = archive.Fetch(t.Context(), listed[0])
	wantError(t, err, "authenticate")
}

func TestBackupsInQuickSuccessionHaveNamesOfTheirOwn(t *testing.T) {
	archive, _ := newArchive(t)
	content := backuptest.Snapshot(t, backuptest.Write{Key: "/key", Value: []byte("value")})
	var last Backup
	for range 4 {
		last = must(archive.Take(t.Context(), Backup{Reason: Manual, KeyGeneration: 1}, backuptest.Writer(content)))
	}
	if listed := must(archive.List(t.Context())); len(listed) != 4 || listed[0].Name != last.Name {
		t.Errorf("the last was %s, and the backups are %+v", last.Name, listed)
	}
}

func TestADamagedSnapshotIsNotStored(t *testing.T) {
	good := backuptest.Snapshot(t, backuptest.Write{Key: "/key", Value: bytes.Repeat([]byte("value"), 5000)})
	withChecksum := func(content []byte) []byte {
		sum := sha256.Sum256(content)
		return append(content, sum[:]...)
	}
	pagesLost := slices.Clone(good[:len(good)-sha256.Size])
	clear(pagesLost[2*os.Getpagesize():])
	for want, content := range map[string][]byte{
		"cut short": nil, "does not match its checksum": good[:len(good)-100],
		"database is damaged: invalid": withChecksum(make([]byte, 1<<16)), "database is damaged": withChecksum(pagesLost),
	} {
		archive, folder := newArchive(t)
		_, err := archive.Take(t.Context(), Backup{Reason: Manual, KeyGeneration: 1}, backuptest.Writer(content))
		wantError(t, err, want)
		if stored := must(os.ReadDir(folder)); len(stored) > 0 {
			t.Errorf("%s: %v was stored", want, stored)
		}
	}
}

func TestAnUploadThatFailedIsHiddenAndDeletedLater(t *testing.T) {
	archive, folder := newArchive(t)
	underWay, abandoned := time.Now().UTC().Format(nameTime)+"-scheduled", "20200101-000000-scheduled"
	for _, key := range []string{partKey(underWay, 0), partKey(abandoned, 0), "notes/of-someone-else"} {
		must(0, bucket.Folder(folder).Create(t.Context(), key, []byte("data")))
	}
	if listed := must(archive.List(t.Context())); len(listed) > 0 {
		t.Errorf("%+v is listed", listed)
	}
	must(0, archive.Thin(t.Context(), 30, ""))
	if left := must(bucket.Folder(folder).List(t.Context(), "")); !slices.Equal(left, []string{underWay + "/", "notes/"}) {
		t.Errorf("%v is left", left)
	}
}

// The files in testdata are never edited.
func TestFormat1OpensWhole(t *testing.T) {
	archive := Archive{Repository: objects{bucket.Folder("testdata/format1"), "testdata"}, Keys: []store.SymmetricKey{"first", "second"}}
	listed := must(archive.List(t.Context()))
	if len(listed) != 1 || listed[0].Reason != Scheduled || listed[0].KubernetesVersion != "1.34.3" || listed[0].ServiceRange != "100.64.0.0/13" || listed[0].CertificatesExpire.Year() != 2028 {
		t.Fatalf("the backups are %+v", listed)
	}
	snapshot := must(archive.Fetch(t.Context(), listed[0]))
	defer snapshot.Close()
	if !snapshot.Nodes["kept"] {
		t.Errorf("the snapshot has the Nodes %v", snapshot.Nodes)
	}
}
