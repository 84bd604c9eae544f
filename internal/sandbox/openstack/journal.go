package openstack

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"plumb.dev/plumb/internal/sandbox/dirlock"
)

const (
	stateFile = "state.jsonl"
	lockFile  = "lock"

	// formatVersion rises when an older state file can no longer be read.
	formatVersion = 1

	// minGrowth keeps a small journal from being rewritten all the time.
	minGrowth = 1 << 20
)

// ErrLocked means that another Cloud is using [Options.Dir].
var ErrLocked = dirlock.ErrLocked

// journal keeps a database in a file: a header line, then one line of changed
// rows per transaction. A line is written before its request is answered, so
// killing the process loses nothing that a client was told. Once the file has
// doubled it is rewritten, which keeps the cost of a write constant on average.
type journal struct {
	db   *database
	path string
	lock *os.File
	file *os.File // nil after a failed write, until a rewrite succeeds

	rewritten, appended int // bytes
}

type journalHeader struct {
	Format int `json:"format"`
}

type journalEntry struct {
	Table string          `json:"table"`
	Key   string          `json:"key"`
	Row   json.RawMessage `json:"row,omitempty"` // absent if it was removed
}

// openJournal locks dir and loads what it holds into db.
func openJournal(dir string, db *database) (*journal, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("creating the sandbox's directory: %w", err)
	}
	lock, err := dirlock.Acquire(filepath.Join(dir, lockFile))
	if err != nil {
		return nil, fmt.Errorf("the sandbox in %s: %w", dir, err)
	}
	j := &journal{db: db, path: filepath.Join(dir, stateFile), lock: lock}
	err = j.load()
	if err == nil {
		err = j.rewrite()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return j, nil
}

func (j *journal) load() error {
	data, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("loading the sandbox: %w", err)
	}
	if err := j.replay(data); err != nil {
		return fmt.Errorf("%s: %w; delete the file to start afresh", j.path, err)
	}
	return nil
}

func (j *journal) replay(data []byte) error {
	lines := bytes.Split(data, []byte("\n"))
	var header journalHeader
	if json.Unmarshal(lines[0], &header) != nil || header.Format == 0 || len(lines) < 2 {
		return errors.New("not a sandbox's state")
	}
	if header.Format != formatVersion {
		return fmt.Errorf("it has format %d, and this version reads format %d", header.Format, formatVersion)
	}
	// What follows the last newline is a write that was cut short.
	for i, line := range lines[1 : len(lines)-1] {
		if err := j.replayLine(line); err != nil {
			return fmt.Errorf("line %d is damaged: %w", i+2, err)
		}
	}
	return nil
}

func (j *journal) replayLine(line []byte) error {
	var entries []journalEntry
	if err := json.Unmarshal(line, &entries); err != nil {
		return err
	}
	for _, e := range entries {
		t, ok := j.db.tables[e.Table]
		if !ok {
			return fmt.Errorf("unknown table %q", e.Table)
		}
		if err := t.restore(e.Key, e.Row); err != nil {
			return err
		}
	}
	return nil
}

// line returns the present content of some rows as a line of the journal.
func (j *journal) line(refs ...rowRef) ([]byte, error) {
	var entries []journalEntry
	seen := map[rowRef]bool{}
	for _, ref := range refs {
		if seen[ref] {
			continue
		}
		seen[ref] = true
		data, err := j.db.tables[ref.table].dump(ref.key)
		if err != nil {
			return nil, err
		}
		entries = append(entries, journalEntry{ref.table, ref.key, data})
	}
	line, err := json.Marshal(entries)
	return append(line, '\n'), err
}

// append saves the rows that one transaction changed.
func (j *journal) append(changed []rowRef) error {
	if len(changed) == 0 {
		return nil
	}
	if j.file != nil && j.appended < j.rewritten+minGrowth {
		line, err := j.line(changed...)
		if err == nil {
			_, err = j.file.Write(line)
		}
		if err == nil {
			j.appended += len(line)
			return nil
		}
		// Half a line may be in the file now, so nothing can follow it.
	}
	return j.rewrite()
}

// rewrite atomically replaces the file by one that has each row once.
func (j *journal) rewrite() error {
	j.closeFile()
	draft := j.path + ".new"
	err := j.writeAll(draft)
	if err == nil {
		err = os.Rename(draft, j.path)
	}
	if err == nil {
		j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err != nil {
		return fmt.Errorf("saving the sandbox: %w", err)
	}
	return nil
}

func (j *journal) writeAll(path string) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	out := bufio.NewWriter(file)
	if err := json.NewEncoder(out).Encode(journalHeader{formatVersion}); err != nil {
		return err
	}
	j.rewritten, j.appended = 0, 0
	for _, name := range slices.Sorted(maps.Keys(j.db.tables)) {
		for _, key := range j.db.tables[name].keys() {
			line, err := j.line(rowRef{name, key})
			if err != nil {
				return err
			}
			_, _ = out.Write(line) // Flush reports a failure
			j.rewritten += len(line)
		}
	}
	return errors.Join(out.Flush(), file.Sync())
}

// closeFile is only called next to a rewrite, which makes its error moot.
func (j *journal) closeFile() {
	if j.file != nil {
		_ = j.file.Close()
		j.file = nil
	}
}

func (j *journal) close() error {
	err := j.rewrite()
	j.closeFile()
	return errors.Join(err, j.lock.Close())
}
