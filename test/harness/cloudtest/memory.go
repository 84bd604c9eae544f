package cloudtest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

const (
	memoryURL = "http://cloud.test"
	// ImageURL serves a small disk image to a program that uses a cloud in memory.
	ImageURL = "http://images.test/disk.raw"
)

// Step is how long each of the cloud's transitions takes in memory.
const Step = 1500 * time.Millisecond

// InMemory is NewSandbox with no socket, and with transitions as slow as a real cloud's. It is for tests that run
// in a [testing/synctest] bubble, where waiting takes no time. The program under test must use the cloud's Network.
func InMemory(t T, role Role, options ...Option) *Cloud {
	t.Helper()
	settings := sandbox.Options{Transition: Step, TokenLife: 1000 * time.Hour}
	for _, option := range options {
		option(&settings)
	}
	cloud, err := sandbox.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	c := enter(t, &sandbox.Server{Cloud: cloud, URL: memoryURL}, &http.Client{Transport: direct{cloud}}, role)
	c.Proxy = newProxy(t)

	hosts := http.NewServeMux()
	hosts.Handle("cloud.test/", c.Proxy.record(cloud))
	hosts.HandleFunc("images.test/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4096)) })
	server, pipes := &http.Server{Handler: hosts}, pipes{make(chan net.Conn), make(chan struct{})}
	go func() { _ = server.Serve(pipes) }() // ends with Close
	t.Cleanup(func() {
		_ = server.Close()
		time.Sleep(time.Hour) // for whatever a fault is still holding
	})
	c.Network.Connect = pipes.dial
	c.Network.LookUp = func(context.Context, string) ([]netip.Addr, error) { return []netip.Addr{netip.IPv6Loopback()}, nil }
	return c
}

// direct hands requests to a handler.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	d.ServeHTTP(reply, r)
	return reply.Result(), nil
}

// pipes is a listener to which every address leads.
type pipes struct {
	accepted chan net.Conn
	closed   chan struct{}
}

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.accepted <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p pipes) Close() error {
	close(p.closed)
	return nil
}

func (pipes) Addr() net.Addr { return &net.TCPAddr{} }
