package operator

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// allowedReads puts the promise that status follows within 2 s without a clock: the first poll
// to show the change must be enough. Two reads before it may be in vain, and are repeated at
// once: one overtaken by the operator's own write, and one by a change of the server.
const allowedReads = 3

// readCounter stands between the operator and the cloud during a scenario. It varies the
// timing, and holds back any read beyond those allowed until the object shows what they said.
type readCounter struct {
	u *tenant
	// stale holds back a reply that shows a transition until that is over.
	stale atomic.Bool

	mu      sync.Mutex
	reads   map[expectedStatus]int
	random  *rand.Rand
	longest time.Duration
}

// expectedStatus is a status that an object's resource is about to have.
type expectedStatus struct{ key, id, status string }

func newReadCounter(u *tenant) *readCounter {
	w := &readCounter{u: u}
	u.cloud.Proxy.Intercept(w.serve)
	return w
}

// expect replaces the statuses that are watched for.
func (w *readCounter) expect(all ...expectedStatus) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.reads = map[expectedStatus]int{}
	for _, n := range all {
		w.reads[n] = 0
	}
}

// delay makes each request, and each reply, take a random time.
func (w *readCounter) delay(seed uint64, longest time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.random, w.longest = rand.New(rand.NewPCG(seed, 0)), longest
}

func (w *readCounter) lag() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.random == nil {
		return 0
	}
	return time.Duration(w.random.Int64N(int64(w.longest)))
}

func (w *readCounter) serve(out http.ResponseWriter, r *http.Request, cloud http.Handler) {
	ask := func() *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		cloud.ServeHTTP(reply, r)
		return reply
	}
	time.Sleep(w.lag())
	reply := ask()
	time.Sleep(w.lag())

	if r.Method == http.MethodGet {
		for now := reply; w.stale.Load() && w.u.t.Context().Err() == nil && inTransition(polled(now)); now = ask() {
			time.Sleep(quick.PollInterval)
		}
		for _, n := range w.overdue(polled(reply)) {
			if _, err := w.u.watchFor(n.key, shows(n.status)); err != nil && w.u.t.Context().Err() == nil {
				w.u.t.Errorf("%s does not show %s after %d reads that said so", n.key, n.status, allowedReads)
			}
		}
	}
	maps.Copy(out.Header(), reply.Header())
	out.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(out) // a client that has gone away misses nothing
}

// overdue counts the expected statuses in a reply, and returns those that have been read often enough already.
func (w *readCounter) overdue(r cloudtest.JSON) (overdue []expectedStatus) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for n := range w.reads {
		if r.Text("id") == n.id && r.Text("status") == n.status {
			w.reads[n]++
			if w.reads[n] > allowedReads {
				overdue = append(overdue, n)
			}
		}
	}
	return overdue
}

// polled returns the port or volume that was read by its id, if any. Lists do not count:
// other kinds read them too, so there is no telling for whom one was made.
func polled(reply *httptest.ResponseRecorder) cloudtest.JSON {
	var body struct{ Port, Volume cloudtest.JSON }
	if json.Unmarshal(reply.Body.Bytes(), &body) != nil {
		return nil
	}
	if body.Port != nil {
		return body.Port
	}
	return body.Volume
}

func inTransition(r cloudtest.JSON) bool {
	switch r.Text("status") {
	case "DOWN":
		return r.Text("device_id") != ""
	case "ACTIVE":
		return r.Text("device_id") == ""
	default:
		return slices.Contains([]string{"reserved", "attaching", "detaching"}, r.Text("status"))
	}
}
