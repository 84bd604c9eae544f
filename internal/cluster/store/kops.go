package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// kopsConfigKey is the object by which kOps knows a cluster.
func kopsConfigKey(name string) string { return name + "/config" }

func (s *Store) loadFromKOps(ctx context.Context, name string) (*Cluster, error) {
	config, err := s.bucket.Get(ctx, kopsConfigKey(name))
	if errors.Is(err, bucket.ErrAbsent) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	folder := name + "/instancegroup/"
	files, err := s.bucket.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(file, ".") || strings.HasSuffix(file, "/") })
	slices.Sort(files)

	groups := make([]Document, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, file := range files {
		group.Go(func() error {
			data, err := s.bucket.Get(ctx, folder+file)
			if errors.Is(err, bucket.ErrAbsent) {
				return nil // deleted, and still listed
			}
			groups[i] = Document{"InstanceGroup", file, string(data)}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	groups = slices.DeleteFunc(groups, func(d Document) bool { return d.Kind == "" })
	return &Cluster{Name: name, ByKOps: true, Documents: append([]Document{{"Cluster", name, string(config)}}, groups...)}, nil
}

// checkWritable asks the store as well as c, since kOps may have taken the name after c was read.
func (s *Store) checkWritable(ctx context.Context, c *Cluster) error {
	if err := checkName(c.Name); err != nil {
		return err
	}
	found, err := s.has(ctx, kopsConfigKey(c.Name))
	if found || c.ByKOps {
		return ErrKOps
	}
	return err
}
