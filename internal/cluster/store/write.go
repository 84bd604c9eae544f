package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

const cleanUpTimeout = 10 * time.Second

var errNotRead = errors.New("it was not read from the store under this name")

// Create stores a new cluster and generates its keys, or returns ErrExists or ErrKOps.
// It fills c.Owner if that is empty. Afterwards c can be saved.
func (s *Store) Create(ctx context.Context, c *Cluster) (err error) {
	defer s.wrapError(c.Name, &err)
	if err := s.checkWritable(ctx, c); err != nil {
		return err
	}
	if err := s.checkFree(ctx, c.Name); err != nil {
		return err
	}
	if err := s.hideFromGit(ctx, c.Name); err != nil {
		return err
	}
	created := *c
	created.Owner = cmp.Or(c.Owner, NewOwner())
	created.read = position{series: series{c.Name, randomID()}, number: 1}
	pointer, err := marshal(pointerObject{format, created.read.id})
	if err != nil {
		return err
	}
	unused := []string{created.read.keysKey(1), created.read.revisionKey(1)}
	if err := s.prepare(ctx, &created); err != nil {
		s.cleanUp(ctx, unused...)
		return err
	}
	// The pointer comes last, so that a cluster never exists without its keys.
	err = s.bucket.Claim(ctx, pointerKey(c.Name), pointer)
	if errors.Is(err, bucket.ErrPresent) {
		s.cleanUp(ctx, unused...)
		return ErrExists
	} else if err != nil {
		return err // the pointer may have been stored, so the rest has to stay
	}
	*c = created
	return nil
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

func (s *Store) checkFree(ctx context.Context, name string) error {
	existing, err := s.loadOwn(ctx, name)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case existing.read.removing:
		return unfinished{ErrExists}
	}
	return ErrExists
}

// prepare writes the keys and the first revision of a series that nothing points to yet.
func (s *Store) prepare(ctx context.Context, c *Cluster) error {
	revision, err := encodeRevision(c, false)
	if err != nil {
		return err
	}
	if err := s.createKeys(ctx, c.read.series, 1); err != nil {
		return err
	}
	return s.bucket.Create(ctx, c.read.revisionKey(1), revision)
}

// cleanUp deletes objects that belong to no cluster, even after an interrupt. One that stays does no harm.
func (s *Store) cleanUp(ctx context.Context, keys ...string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	for _, key := range keys {
		_ = s.bucket.Delete(ctx, key)
	}
}

// Save stores c as the next revision. It returns ErrConflict if anyone has saved or removed the cluster
// since c was read, or ErrKOps. Afterwards c can be saved again.
func (s *Store) Save(ctx context.Context, c *Cluster) (err error) {
	defer s.wrapError(c.Name, &err)
	if err := s.checkWritable(ctx, c); err != nil {
		return err
	}
	if c.read.removing {
		return unfinished{ErrConflict}
	}
	return s.advance(ctx, c, false)
}

// advance adds the revision after the one that c was read from.
func (s *Store) advance(ctx context.Context, c *Cluster, removing bool) error {
	if c.read.name != c.Name {
		return errNotRead
	}
	if c.Owner == "" {
		return errors.New("it has no owner")
	}
	data, err := encodeRevision(c, removing)
	if err != nil {
		return err
	}
	if err := s.checkKept(ctx, c.read); err != nil {
		return err
	}
	if err := s.hideFromGit(ctx, c.Name); err != nil {
		return err
	}
	next := c.read.revisionKey(c.read.number + 1)
	if err := s.bucket.Claim(ctx, next, data); errors.Is(err, bucket.ErrPresent) {
		return ErrConflict
	} else if err != nil {
		return err
	}
	// The number may have been free only because a removal has just cleared it. A removal goes
	// from the oldest revision to the newest, so in that case the one before has gone too.
	// A second removal need not care.
	if !removing {
		if err := s.checkKept(ctx, c.read); errors.Is(err, ErrConflict) {
			s.cleanUp(ctx, next)
			return err
		} else if err != nil {
			return fmt.Errorf("the change was written, but could not be confirmed: %w", err)
		}
	}
	c.read.number++
	c.read.removing = removing
	return nil
}

func (s *Store) checkKept(ctx context.Context, at position) error {
	found, err := s.has(ctx, at.revisionKey(at.number))
	if err == nil && !found {
		return ErrConflict
	}
	return err
}

// Remove deletes a cluster with its keys and all its revisions. It returns ErrConflict as Save does, or ErrKOps.
// If it is cut short, it can be repeated, with c or with what Load returns then.
func (s *Store) Remove(ctx context.Context, c *Cluster) (err error) {
	defer s.wrapError(c.Name, &err)
	if err := s.checkWritable(ctx, c); err != nil {
		return err
	}
	if c.read.name != c.Name {
		return errNotRead
	}
	// A last revision shuts out other writers, and stands for the cluster until the pointer has gone.
	if !c.read.removing {
		if err := s.advance(ctx, c, true); err != nil {
			return err
		}
	}
	for number := 1; number < c.read.number; number++ {
		if err := s.bucket.Delete(ctx, c.read.revisionKey(number)); err != nil {
			return err
		}
	}
	// A rotation creates its keys before it is recorded.
	for generation := c.Rotations + 2; generation >= 1; generation-- {
		if err := s.bucket.Delete(ctx, c.read.keysKey(generation)); err != nil {
			return err
		}
	}
	if err := s.removeLocks(ctx, c.read.series); err != nil {
		return err
	}
	// On a repeat, the name may belong to a new cluster.
	current, err := s.current(ctx, c.Name)
	if current == c.read.series {
		err = s.bucket.Delete(ctx, pointerKey(c.Name))
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if err := s.bucket.Delete(ctx, c.read.revisionKey(c.read.number)); err != nil {
		return err
	}
	s.removeClusterIgnore(ctx, c.Name)
	return nil
}

// unfinished reads as ErrRemoving, and is also the error that the call promises.
type unfinished struct{ promised error }

func (unfinished) Error() string     { return ErrRemoving.Error() }
func (u unfinished) Unwrap() []error { return []error{ErrRemoving, u.promised} }
