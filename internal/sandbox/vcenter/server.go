// Package vcenter is a stand-in for a vCenter: govmomi's simulator, made stricter, with guests that boot and with
// state that survives a restart.
package vcenter

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
)

const (
	loopback = "127.0.0.1"
	user     = "demo@vsphere.local"
	password = "sandbox-password"
	// AdminUser has the same password. Its sessions are neither counted nor expired.
	AdminUser = "administrator@vsphere.local"
)

// turn is held by whoever touches a simulator. It spans the process, since the simulator has global state, and it
// stands in for the simulator's own locks, which let a reader see a VM that is half created.
var turn sync.Mutex

// Options configure a Server.
type Options struct {
	// Dir, if set, keeps the state from one Server to the next. One Server at a time may use it.
	Dir string
	// Transition is how long a VM's task runs, and how long a guest takes to boot or to shut down.
	Transition time.Duration
	// Wrap, if set, stands between the clients and the vCenter.
	Wrap func(http.Handler) http.Handler
}

// Server is a vCenter on the loopback interface.
type Server struct {
	// URL is that of the SOAP API.
	URL string

	options Options
	store   *store
	http    *http.Server

	// The rest belongs to whoever has the turn.
	lab
	changes *changes
	// updated is closed, and replaced, after each locked operation that changed anything.
	updated chan struct{}
	// request is the context of the request that has the turn.
	request context.Context
	steps   []*step
	holds   map[string]int
	macs    map[string]bool
	leases  map[leaseKey]netip.Addr
	// broken is the failure to save that ended the Server's service.
	broken error
	closed bool
}

// Start serves a vCenter. If another Server has the Dir, the error is dirlock.ErrLocked.
func Start(options Options) (*Server, error) {
	store, err := openStore(options.Dir)
	if err != nil {
		return nil, err
	}
	s := &Server{
		options: options,
		store:   store,
		updated: make(chan struct{}),
		holds:   map[string]int{},
		macs:    map[string]bool{},
		leases:  map[leaseKey]netip.Addr{},
	}
	if err := s.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox's vCenter: %w", err), store.close())
	}
	return s, nil
}

func (s *Server) start() error {
	listener, err := s.store.listen()
	if err != nil {
		return err
	}
	s.URL = "https://" + listener.Addr().String() + "/sdk"

	turn.Lock()
	defer turn.Unlock()
	err = s.build()
	if err == nil {
		err = s.load()
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.changes.take()

	var handler http.Handler = http.HandlerFunc(s.serve)
	if s.options.Wrap != nil {
		handler = s.options.Wrap(handler)
	}
	// A client that distrusts the certificate says so itself.
	s.http = &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	secured := tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{s.store.certificate}})
	go func() { _ = s.http.Serve(secured) }() // ends with Close
	return nil
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body) // a slow client must not keep the turn
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if strings.HasPrefix(r.URL.Path, "/rest") || strings.HasPrefix(r.URL.Path, "/api") {
		s.serveREST(w, r)
		return
	}
	served := s.do(func() {
		s.request = r.Context()
		s.service.ServeMux.ServeHTTP(w, r)
	})
	if !served {
		http.Error(w, "the sandbox has stopped", http.StatusServiceUnavailable)
	}
}

// do runs f in a turn of its own, and saves and announces what comes of it. It reports false once the Server is done.
func (s *Server) do(f func()) bool {
	turn.Lock()
	defer turn.Unlock()
	if s.closed || s.broken != nil {
		return false
	}
	f()
	s.publish()
	return true
}

func (s *Server) publish() {
	s.settle()
	if changed := s.changes.take(); len(changed) > 0 && !s.closed {
		s.broken = errors.Join(s.broken, s.save(changed))
		s.announce()
	}
}

func (s *Server) announce() {
	close(s.updated)
	s.updated = make(chan struct{})
}

// Close stops serving. Tasks that are only taking their time are finished first.
func (s *Server) Close() error {
	err := s.http.Close()
	turn.Lock()
	defer turn.Unlock()
	if s.closed {
		return nil
	}
	s.runSteps(true)
	s.publish()
	s.closed = true
	return errors.Join(err, s.broken, s.store.close())
}

// Credentials are those of an ordinary user, with the certificate's thumbprint.
func (s *Server) Credentials() cloudconfig.VCenter {
	return cloudconfig.VCenter{
		Server:     loopback,
		Port:       s.store.identity.Port,
		User:       user,
		Password:   password,
		Thumbprint: soap.ThumbprintSHA256(s.store.certificate.Leaf),
	}
}

// Certificate returns the server's certificate in PEM. It is its own authority.
func (s *Server) Certificate() []byte { return []byte(s.store.identity.Certificate) }

// Conf returns the Credentials as a vsphere.conf.
func (s *Server) Conf() string {
	c := s.Credentials()
	return fmt.Sprintf(`global:
  port: %d
  user: %s
  password: %s
  thumbprint: %q
vcenter:
  sandbox:
    server: %s
    datacenters: [%s]
`, c.Port, c.User, c.Password, c.Thumbprint, c.Server, s.datacenter.Name)
}

// Sessions counts the live SOAP sessions.
func (s *Server) Sessions() (n int) {
	s.do(func() { n = len(s.sessionKeys(false)) })
	return n
}

// ExpireSessions ends every SOAP and REST session, as a restart of vCenter does.
func (s *Server) ExpireSessions() {
	s.do(func() {
		s.registry.SessionManager().TerminateSession(s.context(), &types.TerminateSession{SessionId: s.sessionKeys(false)})
		s.announce()
	})
	s.expireRESTSessions()
}

func (s *Server) sessionKeys(withAdmin bool) (keys []string) {
	manager := s.context().Session.Get(s.registry.SessionManager().Self).(*simulator.SessionManager)
	for _, session := range manager.SessionList {
		if withAdmin || session.UserName != AdminUser {
			keys = append(keys, session.Key)
		}
	}
	return keys
}

func listenOn(port int) (*net.TCPListener, error) {
	return net.ListenTCP("tcp4", &net.TCPAddr{IP: net.ParseIP(loopback), Port: port})
}
