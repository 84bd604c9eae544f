package store_test

import (
	"crypto/rand"
	"io"
	"testing"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/backup/backuptest"
	"plumb.dev/plumb/internal/cluster/store"
)

// holdsBackups stores a backup of two parts at a backupStore, reads it back and deletes it.
func holdsBackups(t *testing.T, backupStore string, session *client.Session, getenv func(string) string) {
	repository := must(backup.Location{Cluster: "a.example", Owner: "c-owner", Store: backupStore}.Open(t.Context(), session, getenv))(t)
	archive := backup.Archive{Repository: repository, Keys: []store.SymmetricKey{"key"}}
	large := make([]byte, 9<<20)
	rand.Read(large)
	content := backuptest.Snapshot(t, backuptest.Write{Key: "/large", Value: large})
	must(archive.Take(t.Context(), backup.Backup{Reason: backup.Manual, KeyGeneration: 1}, backuptest.Writer(content)))(t)

	listed := must(archive.List(t.Context()))(t)
	if len(listed) != 1 {
		t.Fatalf("the backups are %v", listed)
	}
	snapshot := must(archive.Fetch(t.Context(), listed[0]))(t)
	defer snapshot.Close()
	same(t, string(must(io.ReadAll(snapshot.Content()))(t)) == string(content), true)
	check(t, archive.DeleteAll(t.Context()), nil)
	same(t, len(must(archive.List(t.Context()))(t)), 0)
}

func locks(t *testing.T, p place) {
	c := p.create("a.example")
	for range 2 {
		_, unlock, err := p.Lock(t.Context(), c, "upgrade cluster", "alice@laptop")
		check(t, err, nil)
		_, _, err = p.Lock(t.Context(), c, "restore cluster", "bob@desk")
		says(t, err, "alice@laptop")
		unlock()
		check(t, p.CheckUnlocked(t.Context(), c), nil)
	}
}
