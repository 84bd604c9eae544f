package backup

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"
)

// A snapshot is etcd's bbolt database, followed by its SHA-256. The database has every revision of every key in one
// bucket. An entry's own key there begins with the revision, and has an extra byte if it records a delete.
var revisionsBucket = []byte("key")

const (
	revisionKeySize = 17
	nodesPrefix     = "/registry/minions/"
	volumesPrefix   = "/registry/persistentvolumes/"
)

// Snapshot is a snapshot of etcd that has been verified, in a temporary file.
type Snapshot struct {
	// Revision is the highest that it has.
	Revision int64
	// Nodes and PersistentVolumes have the names of those objects.
	Nodes, PersistentVolumes map[string]bool

	file *os.File
	size int64
	db   *bbolt.DB
}

// Content returns the snapshot as etcd's tools take it.
func (s *Snapshot) Content() io.Reader { return io.NewSectionReader(s.file, 0, s.size) }

// Close frees the file.
func (s *Snapshot) Close() {
	if s.db != nil {
		_ = s.db.Close() // It was only read.
	}
	s.file.Close()
}

func (a Archive) newSnapshot(write func(io.Writer) error) (*Snapshot, error) {
	file, err := newTempFile(a.TempDir)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{file: file, Nodes: map[string]bool{}, PersistentVolumes: map[string]bool{}}
	err = write(file)
	if err == nil {
		s.size, err = file.Seek(0, io.SeekCurrent)
	}
	if err == nil {
		err = s.verify()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// openDatabase takes the file over.
func openDatabase(file *os.File, readOnly bool) (*bbolt.DB, error) {
	return bbolt.Open(file.Name(), 0o600, &bbolt.Options{
		ReadOnly: readOnly, NoSync: true, OpenFile: func(string, int, os.FileMode) (*os.File, error) { return file, nil },
	})
}

// verify checks the checksum, and reads every revision of every key.
func (s *Snapshot) verify() (err error) {
	hash, stored := sha256.New(), make([]byte, sha256.Size)
	if _, err := s.file.ReadAt(stored, s.size-sha256.Size); err != nil {
		return errors.New("the snapshot is cut short")
	}
	if _, err := io.Copy(hash, io.NewSectionReader(s.file, 0, s.size-sha256.Size)); err != nil {
		return err
	}
	if !bytes.Equal(hash.Sum(nil), stored) {
		return errors.New("the snapshot does not match its checksum")
	}

	// The checksum also matches a database that was damaged on etcd's disk, and bbolt panics on those.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("etcd's database is damaged: %v", problem)
		}
	}()
	s.db, err = openDatabase(s.file, true)
	if err != nil {
		return fmt.Errorf("etcd's database is damaged: %w", err)
	}
	return s.db.View(func(tx *bbolt.Tx) error {
		revisions := tx.Bucket(revisionsBucket)
		if revisions == nil {
			return errors.New("the snapshot is not one of etcd")
		}
		return revisions.ForEach(s.readEntry)
	})
}

func (s *Snapshot) readEntry(revision, value []byte) error {
	var entry mvccpb.KeyValue
	if len(revision) < revisionKeySize || proto.Unmarshal(value, &entry) != nil {
		return errors.New("etcd's database has an entry that cannot be read")
	}
	s.Revision = int64(binary.BigEndian.Uint64(revision))
	isDelete := len(revision) > revisionKeySize
	track := func(prefix string, names map[string]bool) {
		if name, found := bytes.CutPrefix(entry.Key, []byte(prefix)); found && isDelete {
			delete(names, string(name))
		} else if found {
			names[string(name)] = true
		}
	}
	track(nodesPrefix, s.Nodes)
	track(volumesPrefix, s.PersistentVolumes)
	return nil
}
