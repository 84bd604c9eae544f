package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"plumb.dev/plumb/internal/cluster/store/bucket"
	"plumb.dev/plumb/internal/sleep"
)

// No object is ever replaced, and a listing may be out of date, so a lock is made of objects whose keys can be worked
// out. Each acquisition claims the next number, and that object stays. While the holder runs, it keeps an object for
// the current interval of time. A lock whose number has no such object for a recent interval has expired.
const (
	heartbeatInterval = 20 * time.Second
	// LockLifetime is how long a lock outlasts a holder that has died. Clocks must agree to well within it.
	LockLifetime = 2 * time.Minute
)

// Holder describes who has a cluster's lock.
type Holder struct {
	// Operation is the command, and User has the form USER@HOST.
	Operation string    `yaml:"operation"`
	User      string    `yaml:"user"`
	Since     time.Time `yaml:"since"`
	// Machine is the same for two processes only if each could see the other under its PID.
	Machine string `yaml:"machine"`
	PID     int    `yaml:"pid"`
}

type lockObject struct {
	Format int `yaml:"format"`
	// Write is random, so that two claimants can tell whose object was stored.
	Write  string `yaml:"write"`
	Holder `yaml:",inline"`
}

// LockedError says that another operation is running.
type LockedError struct{ Holder }

func (e *LockedError) Error() string {
	return fmt.Sprintf("%s has been running plumb %s since %s (process %d); wait for it to end, or if it has died, %.0f minutes for its lock to expire",
		e.User, e.Operation, e.Since.Format(time.RFC3339), e.PID, LockLifetime.Minutes())
}

// ErrLockLost ends the context of an operation whose lock has expired.
var ErrLockLost = errors.New("the cluster's lock could not be renewed, so someone else may have it now; run the command again")

func (s series) locksFolder() string { return s.folder() + "locks/" }

func (s series) lockKey(number int) string { return fmt.Sprintf("%s%08d", s.locksFolder(), number) }

func (s series) heartbeatKey(number int, at time.Time) string {
	return fmt.Sprint(s.lockKey(number), "-", at.Truncate(heartbeatInterval).Unix())
}

func thisMachine() string {
	// Only Linux has the last two, and elsewhere the name is enough.
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(boot, name, namespace)))
}

// hasEnded reports whether the holder is known to be a process of this machine that no longer exists.
func (h Holder) hasEnded() bool {
	if h.Machine != thisMachine() {
		return false
	}
	process, err := os.FindProcess(h.PID)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// CheckUnlocked returns a [LockedError] if an operation holds the cluster's lock. It writes nothing.
func (s *Store) CheckUnlocked(ctx context.Context, c *Cluster) (err error) {
	defer s.wrapError(c.Name, &err)
	_, err = s.lastFreeLock(ctx, c.read.series)
	return err
}

// lastFreeLock returns the number of the newest lock, or 0, unless that lock is held.
func (s *Store) lastFreeLock(ctx context.Context, of series) (int, error) {
	number, err := s.lastNumber(ctx, of.locksFolder(), 0, of.lockKey, func(file string) int {
		number, _ := strconv.Atoi(file) // A heartbeat is no number.
		return number
	})
	if err != nil || number == 0 {
		return 0, err
	}
	lock, err := read[lockObject](ctx, s.bucket, of.lockKey(number))
	if err != nil {
		return 0, err
	}
	if released, err := s.has(ctx, of.lockKey(number)+releasedSuffix); released || err != nil || lock.hasEnded() {
		return number, err
	}
	now := time.Now()
	held := now.Sub(lock.Since) < LockLifetime
	for at := now.Add(heartbeatInterval); !held && now.Sub(at) < LockLifetime; at = at.Add(-heartbeatInterval) {
		held, err = s.has(ctx, of.heartbeatKey(number, at))
		if err != nil {
			return 0, err
		}
	}
	if held {
		return 0, &LockedError{lock.Holder}
	}
	return number, nil
}

const releasedSuffix = "-released"

// Lock takes the cluster's lock, or returns a [LockedError]. The context that it returns ends with [ErrLockLost] if the
// lock cannot be kept. The caller calls unlock.
func (s *Store) Lock(ctx context.Context, c *Cluster, operation, user string) (_ context.Context, unlock func(), err error) {
	defer s.wrapError(c.Name, &err)
	if err := s.hideFromGit(ctx, c.Name); err != nil {
		return nil, nil, err
	}
	of, number := c.read.series, 0
	holder := Holder{Operation: operation, User: user, Since: time.Now().UTC().Truncate(time.Second), Machine: thisMachine(), PID: os.Getpid()}
	data, err := marshal(lockObject{format, randomID(), holder})
	if err != nil {
		return nil, nil, err
	}
	for claimed := false; !claimed; {
		last, err := s.lastFreeLock(ctx, of)
		if err != nil {
			return nil, nil, err
		}
		number = last + 1
		err = s.bucket.Claim(ctx, of.lockKey(number), data)
		if err != nil && !errors.Is(err, bucket.ErrPresent) {
			return nil, nil, err
		}
		claimed = err == nil
	}

	locked, cancel := context.WithCancelCause(ctx)
	heartbeats := make(chan []string)
	go func() { heartbeats <- s.keepLock(locked, of, number, cancel) }()
	return locked, func() {
		cancel(nil)
		left := <-heartbeats
		releasing, stop := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer stop()
		_ = s.bucket.Create(releasing, of.lockKey(number)+releasedSuffix, nil) // If this fails, the lock expires.
		s.cleanUp(ctx, left...)
	}, nil
}

// keepLock writes heartbeats until ctx ends, and returns the keys of those that it has not deleted.
func (s *Store) keepLock(ctx context.Context, of series, number int, lose func(error)) (heartbeats []string) {
	// The monotonic clock stands still while a laptop sleeps, and others go by the wall clock.
	renewed := time.Now().Round(0)
	for sleep.For(ctx, heartbeatInterval) == nil {
		now := time.Now().Round(0)
		renewing, cancel := context.WithTimeout(ctx, heartbeatInterval)
		superseded, err := s.has(renewing, of.lockKey(number+1))
		if err == nil && !superseded {
			err = s.bucket.Create(renewing, of.heartbeatKey(number, now), nil)
		}
		cancel()
		if superseded || time.Since(renewed) > LockLifetime-2*heartbeatInterval {
			lose(ErrLockLost)
			break
		}
		if err == nil {
			renewed, heartbeats = now, append(heartbeats, of.heartbeatKey(number, now))
		}
		// Two stay, so that a reader who goes from the newest interval to the oldest always meets one.
		if len(heartbeats) > 2 {
			s.cleanUp(ctx, heartbeats[0])
			heartbeats = heartbeats[1:]
		}
	}
	return heartbeats
}

func (s *Store) removeLocks(ctx context.Context, of series) error {
	files, err := s.bucket.List(ctx, of.locksFolder())
	for _, file := range files {
		err = errors.Join(err, s.bucket.Delete(ctx, of.locksFolder()+file))
	}
	return err
}
