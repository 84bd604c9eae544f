package store

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCluster(t *testing.T) (*Store, *Cluster) {
	s, c := must(Open(t.Context(), t.TempDir(), Options{})), &Cluster{Name: "shop.example"}
	must(0, s.Create(t.Context(), c))
	return s, c
}

// failing stands for a store that its holder can no longer reach.
type failing struct {
	bucket.Bucket
	isDown *atomic.Bool
}

func (f failing) Create(ctx context.Context, key string, data []byte) error {
	if f.isDown.Load() {
		return errors.New("the network is down")
	}
	return f.Bucket.Create(ctx, key, data)
}

func TestALockNamesItsHolderAndLastsWhileThatRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := newCluster(t)
		var isDown atomic.Bool
		own := &Store{location: s.location, bucket: failing{s.bucket, &isDown}}
		locked, unlock, err := own.Lock(t.Context(), c, "upgrade cluster", "alice@laptop")
		must(0, err)
		for range 100 {
			time.Sleep(37 * time.Second)
			if _, _, err := s.Lock(t.Context(), c, "restore cluster", "bob@desk"); err == nil || !strings.Contains(err.Error(), "alice@laptop has been running plumb upgrade cluster") {
				t.Fatalf("a second lock ends with %v", err)
			}
		}
		synctest.Wait()
		if files := must(s.bucket.List(t.Context(), c.read.locksFolder())); len(files) > 4 {
			t.Errorf("the heartbeats pile up: %v", files)
		}

		t.Log("A holder that cannot renew the lock stops before anyone else can take it.")
		isDown.Store(true)
		for began := time.Now(); s.CheckUnlocked(t.Context(), c) != nil; time.Sleep(time.Second) {
			if time.Since(began) > LockLifetime+heartbeatInterval {
				t.Fatal("the lock does not expire")
			}
		}
		if !errors.Is(context.Cause(locked), ErrLockLost) {
			t.Error("the lock has expired, and its holder is still running")
		}
		unlock()

		_, unlock, err = s.Lock(t.Context(), c, "restore cluster", "bob@desk")
		must(0, err)
		unlock()
		must(0, s.CheckUnlocked(t.Context(), c))
		must(0, s.Remove(t.Context(), c))
		if left := must(s.bucket.List(t.Context(), c.Name+"/")); len(left) > 0 {
			t.Errorf("%v is left of the cluster", left)
		}
	})
}

func TestOnlyOneOfManyGetsTheLock(t *testing.T) {
	s, c := newCluster(t)
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, unlock, err := s.Lock(t.Context(), c, "rotate ca", "someone"); err == nil {
				holders.Add(1)
				t.Cleanup(unlock)
			}
		})
	}
	group.Wait()
	if holders.Load() != 1 {
		t.Errorf("%d have the lock", holders.Load())
	}
}

func TestTheLockOfAProcessThatWasKilledHereIsFree(t *testing.T) {
	ended := exec.Command("true")
	must(0, ended.Run())
	for machine, wantFree := range map[string]bool{thisMachine(): true, "another": false} {
		s, c := newCluster(t)
		lock := must(marshal(lockObject{Format: format, Holder: Holder{Since: time.Now(), Machine: machine, PID: ended.Process.Pid}}))
		must(0, s.bucket.Create(t.Context(), c.read.lockKey(1), lock))
		if err := s.CheckUnlocked(t.Context(), c); (err == nil) != wantFree {
			t.Errorf("on the machine %s: %v", machine, err)
		}
	}
}
