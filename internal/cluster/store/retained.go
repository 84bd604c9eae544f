package store

import (
	"context"
	"errors"
	"strings"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// Retained is what stays in the store of a cluster whose backups or volumes were kept: enough to find them, and to
// decrypt the backups. It has no CA's key.
type Retained struct {
	Name          string     `yaml:"name"`
	Owner         string     `yaml:"owner"`
	ProjectDigest string     `yaml:"home"`
	BackupStores  []string   `yaml:"backupStores,omitempty"`
	Keys          []DataKeys `yaml:"keys"`
}

type retainedObject struct {
	Format   int `yaml:"format"`
	Retained `yaml:",inline"`
}

const deletedPrefix = "deleted-"

func (d Retained) key() string { return d.Name + "/plumb/" + deletedPrefix + d.Owner + ".yaml" }

// Retain stores the record of a cluster that is about to be removed, unless an earlier try has.
func (s *Store) Retain(ctx context.Context, d Retained) (err error) {
	defer s.wrapError(d.Name, &err)
	if found, err := s.has(ctx, d.key()); found || err != nil {
		return err
	}
	data, err := marshal(retainedObject{format, d})
	if err != nil {
		return err
	}
	if err := s.hideFromGit(ctx, d.Name); err != nil {
		return err
	}
	if err := s.createPrivately(ctx, d.key(), data); err != nil {
		s.cleanUp(ctx, d.key())
		return err
	}
	return nil
}

// ListRetained returns the records of the deleted clusters that had a name.
func (s *Store) ListRetained(ctx context.Context, name string) (all []Retained, err error) {
	defer s.wrapError(name, &err)
	if err := checkName(name); err != nil {
		return nil, err
	}
	folder := name + "/plumb/"
	files, err := s.bucket.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !strings.HasPrefix(file, deletedPrefix) || !strings.HasSuffix(file, ".yaml") {
			continue
		}
		switch object, err := read[retainedObject](ctx, s.bucket, folder+file); {
		case errors.Is(err, bucket.ErrAbsent): // deleted, and still listed
		case err != nil:
			return nil, err
		case object.key() != folder+file:
			return nil, damaged(folder + file)
		default:
			all = append(all, object.Retained)
		}
	}
	return all, nil
}

// ForgetRetained removes such a record.
func (s *Store) ForgetRetained(ctx context.Context, d Retained) (err error) {
	defer s.wrapError(d.Name, &err)
	if err := s.bucket.Delete(ctx, d.key()); err != nil {
		return err
	}
	s.removeClusterIgnore(ctx, d.Name)
	return nil
}
