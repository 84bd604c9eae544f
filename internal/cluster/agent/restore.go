package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	etcdutl "go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.uber.org/zap"

	"plumb.dev/plumb/internal/cluster/backup"
)

// revisionsPerSecond is more than any etcd can write. A restore sets the revision to the time multiplied by it, which is
// above all that the cluster can have reached, whatever was restored before. Every watcher then has to list again.
const revisionsPerSecond = 100_000

// prepareForRestore leaves a volume ready for the restore that the server was created for, if any: empty, or on the
// first server, with the backup's data. It does so once, since the server may restart, or be replaced.
func (e EtcdMember) prepareForRestore(ctx context.Context, etcdIsRunning bool) error {
	restore := e.Config.Restore
	if restore.ID == "" {
		return nil
	}
	marker := e.DataDir + "-restore-" + restore.ID
	if _, err := os.Stat(marker); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := e.setDataAside(); err != nil {
		return err
	}
	if restore.IsFirst && !etcdIsRunning {
		e.Log.Print("restoring the backup ", restore.Backup)
		if err := e.restoreData(ctx); err != nil {
			return err
		}
	}
	syscall.Sync() // The marker must not reach the disk before what it stands for.
	if err := os.WriteFile(marker, nil, 0o600); err != nil {
		return err
	}
	syscall.Sync()
	return nil
}

// restoreData gives the volume the data of a new etcd cluster of one member, which the others then join.
func (e EtcdMember) restoreData(ctx context.Context) error {
	// The download stays off etcd's volume, which also has the data that was set aside.
	path, restored := filepath.Join(e.TempDir, "restoring.db"), e.DataDir+"-restoring"
	if err := errors.Join(os.RemoveAll(restored), os.MkdirAll(e.DataDir, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(restored)
	defer os.Remove(path)
	revision, err := e.download(ctx, path)
	if err != nil {
		return err
	}
	err = etcdutl.NewV3(zap.NewNop()).Restore(etcdutl.RestoreConfig{
		SnapshotPath: path, OutputDataDir: restored, Name: e.NodeName, PeerURLs: []string{e.peerURL()},
		InitialCluster: e.NodeName + "=" + e.peerURL(), InitialClusterToken: e.Config.Restore.ID,
		RevisionBump: uint64(max(1, time.Now().Unix()*revisionsPerSecond-revision)), MarkCompacted: true,
	})
	if err != nil {
		return fmt.Errorf("restoring the backup: %w", err)
	}
	return os.Rename(filepath.Join(restored, "member"), filepath.Join(e.DataDir, "member"))
}

// download saves the restore's snapshot, and returns its revision.
func (e EtcdMember) download(ctx context.Context, path string) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	session, err := logInWith(ctx, e.Config.Credential)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	archive, err := e.openArchive(ctx, session)
	if err != nil {
		return 0, err
	}
	backups, err := archive.List(ctx)
	if err != nil {
		return 0, err
	}
	i := slices.IndexFunc(backups, func(b backup.Backup) bool { return b.Name == e.Config.Restore.Backup })
	if i < 0 {
		return 0, fmt.Errorf("%s has no backup %s; run plumb restore cluster with another", archive.Repository, e.Config.Restore.Backup)
	}
	snapshot, err := archive.Fetch(ctx, backups[i])
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(file, snapshot.Content())
	return snapshot.Revision, errors.Join(err, file.Close())
}
