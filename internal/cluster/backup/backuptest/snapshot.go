// Package backuptest writes snapshots in etcd's format, for tests that have no etcd.
package backuptest

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"testing"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"
)

// Write is one change to etcd. A nil value deletes the key.
type Write struct {
	Key   string
	Value []byte
}

// Snapshot returns the snapshot of an etcd that has seen these writes, at revisions from 2 on.
func Snapshot(t *testing.T, writes ...Write) []byte {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "db")
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true})
	must(err)
	must(db.Update(func(tx *bbolt.Tx) error {
		revisions, err := tx.CreateBucket([]byte("key"))
		must(err)
		for i, write := range writes {
			revision := binary.BigEndian.AppendUint64(append(binary.BigEndian.AppendUint64(nil, uint64(i+2)), '_'), 0)
			if write.Value == nil {
				revision = append(revision, 't')
			}
			entry, err := proto.Marshal(&mvccpb.KeyValue{Key: []byte(write.Key), Value: write.Value})
			must(err)
			must(revisions.Put(revision, entry))
		}
		return nil
	}))
	must(db.Close())
	content, err := os.ReadFile(path)
	must(err)
	sum := sha256.Sum256(content)
	return append(content, sum[:]...)
}

// Writer returns what backup.Archive.Take wants.
func Writer(snapshot []byte) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := to.Write(snapshot)
		return err
	}
}
