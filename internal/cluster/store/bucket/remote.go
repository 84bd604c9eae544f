package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/sleep"
)

const (
	// minSettleTime is how long a claim waits, at least, for another writer's request that passed the same check.
	minSettleTime = 500 * time.Millisecond
	maxSettleTime = 5 * time.Second
	maxPages      = 1000
)

// server is what Swift and S3 each do in their own way. Its keys are whole, with the store's prefix.
type server interface {
	get(ctx context.Context, key string) ([]byte, error)
	// put sends If-None-Match: *, and returns ErrPresent if the server objects.
	put(ctx context.Context, key string, data []byte) error
	delete(ctx context.Context, key string) error
	// page returns keys and folders, and the marker of the next page if there may be one.
	page(ctx context.Context, folder, marker string) (keys []string, next string, err error)
	checkPrivate(ctx context.Context, key string) error
}

// remote is a Bucket on a server whose replies can be lost, and whose conditions may not hold.
type remote struct {
	server server
	prefix string
	// atomic says that the server is known to let only one of two simultaneous puts through.
	atomic bool
}

func (r remote) Get(ctx context.Context, key string) ([]byte, error) {
	return r.server.get(ctx, r.prefix+key)
}

func (r remote) Delete(ctx context.Context, key string) error {
	return r.server.delete(ctx, r.prefix+key)
}

func (r remote) CheckPrivate(ctx context.Context, key string) error {
	return r.server.checkPrivate(ctx, r.prefix+key)
}

// Create believes what it reads back, and not the answer to the write.
func (r remote) Create(ctx context.Context, key string, data []byte) error {
	for tries := 2; ; tries-- { // the key is seen to be free before the second
		refusal := r.server.put(ctx, r.prefix+key, data)
		err := r.confirm(ctx, key, data)
		if refusal == nil || !errors.Is(err, errNotKept) {
			return err
		}
		if tries == 1 || errors.Is(refusal, ErrPresent) {
			return refusal
		}
	}
}

func (r remote) Claim(ctx context.Context, key string, data []byte) error {
	start := time.Now()
	// A server that ignores the condition would overwrite.
	if _, err := r.Get(ctx, key); err == nil {
		return ErrPresent
	} else if !errors.Is(err, ErrAbsent) {
		return err
	}
	if err := r.Create(ctx, key, data); err != nil || r.atomic {
		return err
	}
	// Swift checks the condition when an upload begins, so two can pass, and the later one stays.
	// Another writer that passed before this write landed has most likely landed too after the wait.
	took := time.Since(start)
	_ = sleep.For(ctx, minSettleTime+min(took, maxSettleTime)) // If ctx has ended, the next request fails.
	if err := r.confirm(ctx, key, data); err != nil || took < minSettleTime {
		return err
	}
	// Another writer may not have waited for so slow a write. That matters if the server lets the same write through again.
	if r.server.put(ctx, r.prefix+key, data) == nil {
		return fmt.Errorf("%s was written, but slowly and to a server that ignores If-None-Match, "+
			"so it may have replaced what someone else wrote at that moment; check with them", key)
	}
	return nil
}

var errNotKept = errors.New("the server took the write, but does not have the object")

func (r remote) confirm(ctx context.Context, key string, data []byte) error {
	stored, err := r.Get(ctx, key)
	switch {
	case errors.Is(err, ErrAbsent):
		return fmt.Errorf("cannot write %s: %w", key, errNotKept)
	case err != nil:
		return fmt.Errorf("cannot tell whether %s was written, so look before you try again: %w", key, err)
	case !bytes.Equal(stored, data):
		return ErrPresent
	}
	return nil
}

func (r remote) List(ctx context.Context, folder string) ([]string, error) {
	folder = r.prefix + folder
	var names []string
	var marker string
	for range maxPages {
		keys, next, err := r.server.page(ctx, folder, marker)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			if name, inside := strings.CutPrefix(key, folder); inside && name != "" {
				names = append(names, name)
			}
		}
		if next == "" {
			slices.Sort(names)
			return slices.Compact(names), nil
		}
		if next == marker {
			break
		}
		marker = next
	}
	return nil, fmt.Errorf("the server's listing of %q does not end", folder)
}

func succeeded(status int) bool {
	return status >= http.StatusOK && status < http.StatusMultipleChoices
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}
