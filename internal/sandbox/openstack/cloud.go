// Package openstack is an HTTP stand-in for the parts of Keystone, Neutron, Nova,
// Cinder, Glance and Octavia that Plumb uses. It is seeded like the lab and behaves
// as hack/lab/api-facts.md describes, bugs included: where the two differ, the
// sandbox is wrong.
//
// Every request is a transaction on a set of indexed tables (table.go): it is
// undone if its handler fails, and else appended to a journal (journal.go).
// Nothing runs in the background. What a real cloud does later is a row with a
// due time (steps.go), carried out by the first request that arrives after it.
//
// A service is a [service] value with its routes, in files that bear its name.
package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"
)

// Options configure a Cloud. The zero value is a usable cloud in memory.
type Options struct {
	// Dir is where the state is kept between runs. If empty, nothing is kept.
	Dir string
	// Port is where Start listens. Zero means the last one used with Dir, or any that is free.
	Port int
	// Transition is how long each late step takes, such as a server's going
	// from BUILD to ACTIVE, or its port's following it. The default is 100ms.
	Transition time.Duration
	// PageSize caps every page of a list. The default is 1000.
	PageSize int
	// Shuffle reorders every unordered list in every reply.
	Shuffle bool
	// TokenLife is how long a token is valid. The default is an hour.
	TokenLife time.Duration
	// Latency delays every request.
	Latency time.Duration
	// NoServiceType names the services, by type, that are not set up to check access rules, and so refuse every token that has some.
	NoServiceType []string
	// SoftDelete has Nova keep a deleted server, with its ports and volumes, until the delete is forced.
	SoftDelete bool
	// DefaultProvider is Octavia's. The default is amphora.
	DefaultProvider string
	// Record keeps every request for [Cloud.Requests].
	Record bool
}

const (
	defaultTransition = 100 * time.Millisecond
	defaultPageSize   = 1000
	defaultTokenLife  = time.Hour
)

var errClosed = errors.New("the sandbox is closed")

// Cloud serves all the services from one handler, each under its own path
// prefix: /identity, /network, /compute, /volume, /image and /load-balancer.
// It is safe for concurrent use.
type Cloud struct {
	mux     *http.ServeMux
	latency time.Duration
	tap     tap

	mu      sync.Mutex
	state   *state
	journal *journal // nil without a Dir
	closed  bool
}

// New returns the cloud kept in opts.Dir, or a freshly seeded one. It fails if
// another Cloud, in any process, has that directory open.
func New(opts Options) (*Cloud, error) {
	opts.Transition = cmp.Or(opts.Transition, defaultTransition)
	opts.PageSize = cmp.Or(max(opts.PageSize, 0), defaultPageSize)
	opts.TokenLife = cmp.Or(opts.TokenLife, defaultTokenLife)
	c := &Cloud{mux: http.NewServeMux(), latency: opts.Latency, state: newState(opts)}
	c.tap.recording = opts.Record
	if opts.Dir != "" {
		var err error
		if c.journal, err = openJournal(opts.Dir, &c.state.database); err != nil {
			return nil, err
		}
		c.state.requeue()
	}
	if err := c.transact((*state).seed); err != nil {
		return nil, errors.Join(fmt.Errorf("seeding the sandbox: %w", err), c.Close())
	}
	for _, svc := range []service{keystone(), neutron(c.state), nova(), cinder(), glance(), octavia()} {
		maps.Copy(svc.routes, c.state.pluginRoutes[svc.prefix])
		c.mount(svc)
	}
	return c, nil
}

// Close saves the state and releases its directory. Later requests fail.
func (c *Cloud) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	wasClosed := c.closed
	c.closed = true
	if wasClosed || c.journal == nil {
		return nil
	}
	return c.journal.close()
}

// ServeHTTP answers a request to any of the services.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if pause(r, c.latency) {
		c.tap.serve(w, r, c.mux)
	}
}

// transact brings the cloud up to the present, then runs work on it: all of
// its changes stand, or none.
func (c *Cloud) transact(work func(*state) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errClosed
	}
	defer c.state.rollback()

	c.state.advance(time.Now())
	err := work(c.state)
	if err != nil {
		c.state.rollback()
	}
	c.state.commit()
	changed := c.state.unsaved
	c.state.unsaved = nil
	if c.journal != nil {
		return cmp.Or(c.journal.append(changed), err)
	}
	return err
}

// state is the whole cloud. Only a transaction may touch it.
type state struct {
	database
	options Options
	quotas  map[string]int
	// outsideRules outlasts the transactions that add to it, which fail.
	outsideRules []string

	// now is when the present request arrived or, during a late step, when
	// that step was due.
	now   time.Time
	steps *table[step]
	queue []step // the earliest first

	keystoneTables
	neutronTables
	novaTables
	cinderTables
	octaviaTables
	images       *table[image]
	imageData    imageData
	pluginRoutes map[string]routes // by service
}

func newState(opts Options) *state {
	s := &state{options: opts, quotas: map[string]int{}}
	db := &s.database
	db.tables = map[string]storedTable{}
	s.steps = newTable[step](db, "steps")
	s.keystoneTables = newKeystoneTables(db)
	s.neutronTables = newNeutronTables(db)
	s.novaTables = newNovaTables(db)
	s.cinderTables = newCinderTables(db)
	s.images = newTable[image](db, "images")
	s.imageData = imageData{dir: opts.Dir, inMemory: map[string][]byte{}}
	s.octaviaTables = newOctaviaTables(db)
	s.pluginRoutes = installPlugins(db)
	return s
}
