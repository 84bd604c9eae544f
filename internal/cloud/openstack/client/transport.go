package client

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
)

const (
	maxReplyBytes   = 64 << 20 // some 50,000 ports in one page
	largeReplyBytes = 2 << 20
	maxFaultBytes   = 1 << 20
	maxRedirects    = 5

	idleConnectionsPerHost = 32

	// A server may close an idle connection just as a request sets out on it. A read is simply sent again,
	// but a write's outcome would be unclear. So writes have a pool of their own, which lets a connection go
	// before any common server would: gunicorn waits 2 s, Apache 5 s.
	readIdleTimeout  = 90 * time.Second
	writeIdleTimeout = time.Second
)

func newHTTPClient(config cloudconfig.OpenStack, network dial.Network) (http.Client, error) {
	tlsConfig, err := newTLSConfig(config)
	if err != nil {
		return http.Client{}, err
	}
	pool := func(idleTimeout time.Duration) *http.Transport {
		return network.Carry(&http.Transport{TLSClientConfig: tlsConfig.Clone(), MaxIdleConnsPerHost: idleConnectionsPerHost, IdleConnTimeout: idleTimeout})
	}
	return http.Client{
		Transport:     &transport{reads: pool(readIdleTimeout), writes: pool(writeIdleTimeout)},
		CheckRedirect: stayOnEndpoint,
	}, nil
}

func newTLSConfig(config cloudconfig.OpenStack) (*tls.Config, error) {
	c := &tls.Config{InsecureSkipVerify: config.Insecure, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if len(config.CACert) > 0 {
		c.RootCAs = x509.NewCertPool()
		if !c.RootCAs.AppendCertsFromPEM(config.CACert) {
			return nil, failf(engine.Refused, "the CA bundle holds no certificate; cacert or OS_CACERT must name a PEM file")
		}
	}
	if len(config.ClientCert) > 0 || len(config.ClientKey) > 0 {
		pair, err := tls.X509KeyPair(config.ClientCert, config.ClientKey)
		if err != nil {
			return nil, failf(engine.Refused, "the client certificate cannot be used (%v); cert and key must name a matching pair of PEM files", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

// stayOnEndpoint follows a redirect only if the token stays where the catalogue sent it,
// and a write stays a write: after a 302, Go would turn it into a GET that seems to succeed.
func stayOnEndpoint(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// transport picks a request's pool and bounds its reply.
type transport struct{ reads, writes *http.Transport }

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	pool := t.writes
	if request.Method == http.MethodGet {
		pool = t.reads
	}
	response, err := pool.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	limit := int64(maxReplyBytes)
	if response.StatusCode >= http.StatusMultipleChoices {
		limit = maxFaultBytes
	}
	response.Body = http.MaxBytesReader(nil, response.Body, limit)
	return response, nil
}

func (t *transport) CloseIdleConnections() {
	t.reads.CloseIdleConnections()
	t.writes.CloseIdleConnections()
}
