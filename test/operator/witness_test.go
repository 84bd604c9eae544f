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

	"plumb.dev/plumb/test/cloudtest"
)

// allowedReads puts the promise that status follows within 2 s without a clock: the first poll
// to show the change must be enough. Two reads before it may be in vain, and are repeated at
// once: one overtaken by the operator's own write, and one by news of the server.
const allowedReads = 3

// witness stands between the operator and the cloud while the story is told. It varies the
// timing, and holds back any read beyond those allowed until the object shows what they said.
type witness struct {
	u *tenant
	// stale holds back a reply that shows a transition until that is over.
	stale atomic.Bool

	mu      sync.Mutex
	told    map[news]map[string]int // by URL, since a read of a server also lists its ports
	random  *rand.Rand
	longest time.Duration
}

// news is a status that an object's resource is about to have.
type news struct{ key, id, status string }

func newWitness(u *tenant) *witness {
	w := &witness{u: u}
	u.cloud.Proxy.Intercept(w.serve)
	return w
}

// expect replaces the news that is watched for.
func (w *witness) expect(all ...news) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.told = map[news]map[string]int{}
	for _, n := range all {
		w.told[n] = map[string]int{}
	}
}

// delay makes each request, and each reply, take a random time.
func (w *witness) delay(seed uint64, longest time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.random, w.longest = rand.New(rand.NewPCG(seed, 0)), longest
}

func (w *witness) lag() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.random == nil {
		return 0
	}
	return time.Duration(w.random.Int64N(int64(w.longest)))
}

func (w *witness) serve(out http.ResponseWriter, r *http.Request, cloud http.Handler) {
	ask := func() *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		cloud.ServeHTTP(reply, r)
		return reply
	}
	time.Sleep(w.lag())
	reply := ask()
	time.Sleep(w.lag())

	if r.Method == http.MethodGet {
		for now := reply; w.stale.Load() && w.u.t.Context().Err() == nil && slices.ContainsFunc(portsAndVolumes(now), inTransition); now = ask() {
			time.Sleep(quick.Pace)
		}
		for _, n := range w.overdue(r.URL.String(), portsAndVolumes(reply)) {
			if _, err := w.u.watchFor(n.key, shows(n.status)); err != nil && w.u.t.Context().Err() == nil {
				w.u.t.Errorf("%s does not show %s after %d reads that said so", n.key, n.status, allowedReads)
			}
		}
	}
	maps.Copy(out.Header(), reply.Header())
	out.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(out) // a client that has gone away misses nothing
}

// overdue counts the news in a reply, and returns what has been told often enough already.
func (w *witness) overdue(url string, resources []cloudtest.JSON) (overdue []news) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for n := range w.told {
		if slices.ContainsFunc(resources, func(r cloudtest.JSON) bool { return r.Text("id") == n.id && r.Text("status") == n.status }) {
			if w.told[n][url]++; w.told[n][url] > allowedReads {
				overdue = append(overdue, n)
			}
		}
	}
	return overdue
}

func portsAndVolumes(reply *httptest.ResponseRecorder) []cloudtest.JSON {
	var body cloudtest.JSON
	if json.Unmarshal(reply.Body.Bytes(), &body) != nil {
		return nil
	}
	return slices.Concat(body.Objects("port"), body.Objects("ports"), body.Objects("volume"), body.Objects("volumes"))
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
