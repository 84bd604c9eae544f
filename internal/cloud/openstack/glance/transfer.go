package glance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/sleep"
)

const (
	// stallLimit is how long a transfer may move no byte, and storeLimit how long Glance may take after the last.
	stallLimit = 2 * time.Minute
	storeLimit = 30 * time.Minute
	maxUploads = 7

	// An import is polled ever more slowly. One that is still queued after importStartLimit has failed unseen.
	firstImportPoll  = 100 * time.Millisecond
	slowImportPoll   = 10 * time.Second
	importStartLimit = time.Minute
)

var errStalled = errors.New("it stalled")

// transfers are those that this process has begun. A finished one stays until its image is deleted,
// because a read that began before its end may still show the image empty.
type transfers struct {
	mu   sync.Mutex
	byID map[string]*transfer
	// failed carries the count of attempts from a deleted image to its successor.
	failed map[engine.Key]int
}

func newTransfers() *transfers {
	return &transfers{byID: map[string]*transfer{}, failed: map[engine.Key]int{}}
}

func (ts *transfers) add(id string, t *transfer) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.byID[id] = t
}

func (ts *transfers) of(id string) *transfer {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.byID[id]
}

func (ts *transfers) drop(id string) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t := ts.byID[id]; t != nil {
		t.cancel()
		delete(ts.byID, id)
	}
}

func (ts *transfers) failures(mark engine.Mark) int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.failed[mark.Key]
}

func (ts *transfers) setFailures(mark engine.Mark, n int) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.failed[mark.Key] = n
	if n == 0 {
		delete(ts.failed, mark.Key)
	}
}

// A transfer gets an image's data into Glance. If it fails, the image shows as failed and empty, so the engine replaces it
// after its usual backoff.
type transfer struct {
	source  source
	network dial.Network
	cancel  context.CancelFunc

	importing atomic.Bool
	// broken says that the latest upload ended short. A proxy may have passed it on as if it were whole.
	broken   atomic.Bool
	download atomic.Pointer[download]
	failure  atomic.Pointer[string]
}

func (t *transfer) phase() (engine.Phase, string) {
	if reason := t.failure.Load(); reason != nil {
		return engine.Failed, *reason
	}
	if d := t.download.Load(); d != nil {
		return engine.Busy, fmt.Sprintf("downloading %s: %s", t.source, d.progress())
	}
	if t.importing.Load() {
		return engine.Busy, fmt.Sprintf("Glance is downloading %s", t.source)
	}
	return engine.Busy, fmt.Sprintf("transferring %s", t.source)
}

func (t *transfer) run(ctx context.Context, glance *client.Service, id string, createUnclear bool) {
	defer t.cancel()
	// Glance would fetch whatever it is told to.
	if err := t.network.Vet(ctx, t.source.url.Hostname()); err != nil {
		t.failure.Store(new(err.Error()))
		return
	}
	if t.source.plain() && offersWebDownload(ctx, glance) && t.delegate(ctx, glance, id) {
		return
	}
	if err := t.streamWithRetries(ctx, glance, id, createUnclear); err != nil {
		t.failure.Store(new(fmt.Sprintf("the transfer from %s failed: %v", t.source, err)))
	}
	t.download.Store(nil) // a decompressor's window is large
}

// streamWithRetries streams the data until Glance has it, or the source or Glance has said why not.
func (t *transfer) streamWithRetries(ctx context.Context, glance *client.Service, id string, lookFirst bool) (err error) {
	for attempt := range maxUploads {
		if attempt > 0 || lookFirst {
			switch w, unread := stored(ctx, glance, id); {
			case w.Status == "active" && !t.broken.Load():
				return nil
			case w.Status != "queued":
				err = cmp.Or(err, unread, errors.New("Glance shows "+w.Status))
				if unread == nil || sleep.For(ctx, time.Second<<attempt) != nil {
					return err
				}
				continue
			}
		}
		err = t.stream(ctx, glance, id)
		if err != nil && (!retryable(err) || sleep.For(ctx, time.Second<<attempt) != nil) {
			return err
		}
	}
	return cmp.Or(err, errors.New("Glance took the data and does not show it"))
}

// stored reads an image once Glance has done with the data that it was sent.
func stored(ctx context.Context, glance *client.Service, id string) (imageWire, error) {
	for began := time.Now(); ; {
		if w, err := read(ctx, glance, id); w.Status != "saving" || time.Since(began) > storeLimit || sleep.For(ctx, slowImportPoll) != nil {
			return w, err
		}
	}
}

// retryable reports whether Glance, or the way to it, caused the error, so that a retry may succeed.
func retryable(err error) bool {
	e, fromGlance := errors.AsType[*engine.Error](err)
	return errors.Is(err, errStalled) || fromGlance && e.Class != engine.Refused && e.Class != engine.OverQuota && e.Class != engine.NotFound
}

func offersWebDownload(ctx context.Context, glance *client.Service) bool {
	type methods struct {
		Value []string `json:"value"`
	}
	offered, err := client.Get[methods](ctx, glance, "info/import", "import-methods")
	return err == nil && slices.Contains(offered.Value, "web-download")
}

// delegate has Glance fetch the data, and reports whether that worked. Its reasons are dropped: they quote
// the whole URL, and a Glance that may not or cannot reach the source can still be sent the data.
func (t *transfer) delegate(ctx context.Context, glance *client.Service, id string) bool {
	type method struct {
		Name string `json:"name"`
		URI  string `json:"uri"`
	}
	err := client.Post(ctx, glance, client.Path("images", id, "import"), "method", method{"web-download", t.source.url.String()})
	if err != nil && engine.ClassOf(err) != engine.Unclear {
		return false
	}
	t.importing.Store(true)
	defer t.importing.Store(false)
	for asked, pause := time.Now(), firstImportPoll; ; pause = min(2*pause, slowImportPoll) {
		if sleep.For(ctx, pause) != nil {
			return false
		}
		switch w, err := read(ctx, glance, id); {
		case engine.ClassOf(err) == engine.NotFound:
			return false
		case err != nil, w.Status == "importing", w.Status == "uploading":
		case w.Status != "queued":
			return w.Status == "active"
		case w.FailedImport != "", w.ImportingTo == "" && time.Since(asked) > importStartLimit:
			return false
		}
	}
}

// stream sends the data through this process, and holds none of it.
func (t *transfer) stream(ctx context.Context, glance *client.Service, id string) error {
	moving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watchdog := time.AfterFunc(stallLimit, func() { stop(errStalled) })
	defer watchdog.Stop()

	d, err := t.source.open(moving, t.network, func(finished bool) {
		if finished {
			watchdog.Reset(storeLimit)
		} else {
			watchdog.Reset(stallLimit)
		}
	})
	if err == nil {
		defer d.close()
		t.download.Store(d)
		t.broken.Store(false)
		err = glance.Upload(moving, client.Path("images", id, "file"), d)
		cut := engine.ClassOf(err) == engine.Unclear
		if fault := d.fault.Load(); fault != nil {
			err, cut = *fault, true
		}
		// An upload that Glance turned away says nothing about the data that the image has.
		if cut && !d.finished.Load() {
			t.broken.Store(true)
			discardIfActive(ctx, glance, id)
		}
	}
	if err != nil && errors.Is(context.Cause(moving), errStalled) {
		return errStalled
	}
	return err
}

// discardIfActive is for a proxy in front of Glance that passes on a broken upload as if it were whole.
func discardIfActive(ctx context.Context, glance *client.Service, id string) {
	if w, err := read(ctx, glance, id); err == nil && w.Status == "active" {
		_ = discard(ctx, glance, id, w.Protected) // the transfer has failed either way
	}
}
