package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// Load returns the newest revision of a cluster, or ErrNotFound.
func (s *Store) Load(ctx context.Context, name string) (_ *Cluster, err error) {
	defer s.wrapError(name, &err)
	if err := checkName(name); err != nil {
		return nil, err
	}
	if c, err := s.loadFromKOps(ctx, name); !errors.Is(err, ErrNotFound) {
		return c, err
	}
	return s.loadOwn(ctx, name)
}

func (s *Store) loadOwn(ctx context.Context, name string) (*Cluster, error) {
	// A removal can take a revision away between the listing and the read. The next try sees further.
	for tries := 3; ; tries-- {
		current, err := s.current(ctx, name)
		if err != nil {
			return nil, err
		}
		c, err := s.newest(ctx, current)
		if !errors.Is(err, bucket.ErrAbsent) {
			return c, err
		}
		if tries == 1 {
			return nil, damaged(current.revisionsFolder())
		}
	}
}

// current returns the series that has a name now, or ErrNotFound.
func (s *Store) current(ctx context.Context, name string) (series, error) {
	pointer, err := read[pointerObject](ctx, s.bucket, pointerKey(name))
	switch {
	case errors.Is(err, bucket.ErrAbsent):
		return series{}, ErrNotFound
	case err != nil:
		return series{}, err
	case !validID.MatchString(pointer.ID):
		return series{}, damaged(pointerKey(name))
	}
	return series{name, pointer.ID}, nil
}

// lastNumber returns the highest in a row of numbered objects, and no less than least. It takes the listing as a hint
// only, and reads on until an object is absent.
func (s *Store) lastNumber(ctx context.Context, folder string, least int, keyOf func(int) string, numberOf func(file string) int) (int, error) {
	files, err := s.bucket.List(ctx, folder)
	if err != nil {
		return 0, err
	}
	number := least
	for _, file := range files {
		number = max(number, numberOf(file))
	}
	for {
		if found, err := s.has(ctx, keyOf(number+1)); !found {
			return number, err
		}
		number++
	}
}

func (s *Store) newest(ctx context.Context, of series) (*Cluster, error) {
	number, err := s.lastNumber(ctx, of.revisionsFolder(), 1, of.revisionKey, revisionNumber)
	if err != nil {
		return nil, err
	}
	revision, err := read[revisionObject](ctx, s.bucket, of.revisionKey(number))
	if err != nil {
		return nil, err
	}
	if revision.Owner == "" {
		return nil, damaged(of.revisionKey(number))
	}
	return revision.cluster(of, number), nil
}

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
