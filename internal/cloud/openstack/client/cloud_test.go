package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
)

const password = "canary-password"

type thing struct {
	ID string `json:"id"`
}

// cloud is a Keystone that issues token-1, token-2 and so on, in front of one handler for all other services.
type cloud struct {
	*httptest.Server
	logins, calls atomic.Int32
	loginStatus   atomic.Int32 // if set, what logins fail with
	lastLogin     atomic.Value
	project       atomic.Value

	lifetime time.Duration
	catalog  string // with @ for the server's URL
}

func entry(serviceType, region, face, url string) string {
	return fmt.Sprintf(`{"type":%q,"endpoints":[{"region_id":%q,"interface":%q,"url":%q}]}`, serviceType, region, face, url)
}

func unstartedCloud(t *testing.T, handler http.HandlerFunc) *cloud {
	c := &cloud{lifetime: time.Hour, catalog: strings.Join([]string{
		entry("network", "one", "public", "@/neutron"),
		entry("compute", "one", "public", "@/nova/v2.1"),
		entry("volumev3", "one", "public", "@/cinder/v3/p1"),
		entry("image", "one", "public", "@/glance/"),
	}, ",")}
	c.project.Store("p1")
	c.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v3/auth/tokens" {
			c.login(w, r)
			return
		}
		c.calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(c.Close)
	return c
}

func newCloud(t *testing.T, handler http.HandlerFunc) *cloud {
	c := unstartedCloud(t, handler)
	c.Start()
	return c
}

// startInMemory is Start for a synctest bubble. It returns the network on which the cloud is reached.
func (c *cloud) startInMemory() dial.Network {
	conns := make(chan net.Conn)
	c.Listener = pipeListener{c.Listener, conns}
	c.Start()
	return dial.Network{Connect: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		conns <- far
		return near, nil
	}}
}

// pipeListener has the address of a real listener, but accepts its connections from a channel.
type pipeListener struct {
	net.Listener
	conns chan net.Conn
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	err := l.Listener.Close()
	if err == nil { // a second Close fails
		close(l.conns)
	}
	return err
}

func (c *cloud) login(w http.ResponseWriter, r *http.Request) {
	n := c.logins.Add(1)
	body, _ := io.ReadAll(r.Body)
	c.lastLogin.Store(r.Method + " " + string(body))
	if status := c.loginStatus.Load(); status != 0 {
		answer(int(status), `{"error":{"message":"`+keystoneSaysNothing+`"}}`)(w, r)
		return
	}
	issued := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC) // a clock far from ours
	w.Header().Set("X-Subject-Token", fmt.Sprint("token-", n))
	fmt.Fprintf(w, `{"token":{"issued_at":%q,"expires_at":%q,"user":{"id":"u1"},"project":{"id":%q,"name":"demo"},"catalog":[%s]}}`,
		issued.Format(time.RFC3339Nano), issued.Add(c.lifetime).Format(time.RFC3339Nano), c.project.Load(), strings.ReplaceAll(c.catalog, "@", c.URL))
}

func (c *cloud) config() cloudconfig.OpenStack {
	return cloudconfig.OpenStack{AuthURL: c.URL, Username: "demo", UserDomain: cloudconfig.Domain{ID: "default"}, Password: password, ProjectID: "p1"}
}

func (c *cloud) connect(t *testing.T) *Session { return connect(t, c.config(), Options{}) }

func connect(t *testing.T, config cloudconfig.OpenStack, options Options) *Session {
	t.Helper()
	s, err := Connect(t.Context(), config, options)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// inTurn uses each handler once, and the last from then on.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var n atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) { handlers[min(int(n.Add(1)), len(handlers))-1](w, r) }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, class engine.Class, text string) engine.Error {
	t.Helper()
	e, ok := errors.AsType[*engine.Error](err)
	if !ok || e.Class != class || !strings.Contains(e.Message, text) {
		t.Fatalf("got %#v, want class %d with %q", err, class, text)
	}
	return *e
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
