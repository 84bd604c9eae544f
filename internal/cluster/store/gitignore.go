package store

import (
	"bytes"
	"context"
	"errors"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// folderIgnore names only the files of the layout, because the folder may hold a repository's other files too.
const folderIgnore = `# Plumb's state holds the private keys of its clusters.
/*/plumb/current.yaml
/*/plumb/deleted-*.yaml
/*/plumb/*/keys*.yaml
/*/plumb/*/locks/*
/*/plumb/*/revisions/*.yaml
.writing-*
`

// clusterIgnore is for a cluster's own folder, which holds nothing but its state.
const clusterIgnore = `# Plumb's state holds the private keys of this cluster.
*
`

func clusterIgnoreKey(name string) string { return name + "/plumb/.gitignore" }

// hideFromGit keeps a cluster in a local folder from being committed. It never changes a .gitignore that exists:
// if the folder has one of the user's, the cluster gets its own.
func (s *Store) hideFromGit(ctx context.Context, name string) error {
	if _, isLocal := s.bucket.(bucket.Folder); !isLocal {
		return nil
	}
	if text, err := s.getOrCreate(ctx, ".gitignore", folderIgnore); err == nil && bytes.Contains(text, []byte(folderIgnore)) {
		return nil
	}
	_, err := s.getOrCreate(ctx, clusterIgnoreKey(name), clusterIgnore)
	return err
}

func (s *Store) getOrCreate(ctx context.Context, key, text string) ([]byte, error) {
	existing, err := s.bucket.Get(ctx, key)
	if !errors.Is(err, bucket.ErrAbsent) {
		return existing, err
	}
	if err := s.bucket.Claim(ctx, key, []byte(text)); err != nil && !errors.Is(err, bucket.ErrPresent) {
		return nil, err
	}
	return s.bucket.Get(ctx, key)
}

// removeClusterIgnore deletes the .gitignore of a removed cluster, unless it still has something to hide.
func (s *Store) removeClusterIgnore(ctx context.Context, name string) {
	if _, isLocal := s.bucket.(bucket.Folder); !isLocal {
		return
	}
	if left, err := s.bucket.List(ctx, name+"/plumb/"); err == nil && len(left) == 1 {
		s.cleanUp(ctx, clusterIgnoreKey(name))
	}
}
