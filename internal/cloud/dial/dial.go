// Package dial opens Plumb's connections to clouds and downloads, and keeps those that someone else has
// asked for away from the machine's own metadata service.
package dial

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"sync/atomic"
	"time"
)

// Timeout bounds the opening of a connection, and its TLS handshake.
const Timeout = 10 * time.Second

// Network is how hosts are found and reached. The zero value is the system's.
type Network struct {
	Connect func(ctx context.Context, network, address string) (net.Conn, error)
	LookUp  func(ctx context.Context, host string) ([]netip.Addr, error)
	// CheckWrite, if set, is called before each request that would change the cloud. An error stops the request.
	CheckWrite func() error

	guarded bool
}

// Guarded returns n for addresses that are not the operator's own. It refuses those that are link-local.
func (n Network) Guarded() Network {
	n.guarded = true
	return n
}

// Carry has a transport connect through n, and honour the environment's proxy settings.
func (n Network) Carry(t *http.Transport) *http.Transport {
	t.Proxy, t.DialContext, t.TLSHandshakeTimeout = n.proxy, n.dial, Timeout
	return t
}

// LinkLocalError is the refusal of a guarded Network.
type LinkLocalError struct{ Host string }

func (e *LinkLocalError) Error() string {
	return fmt.Sprintf("%s is or leads to a link-local address, where metadata services hand out credentials; use another", e.Host)
}

// awsMetadata does a link-local address's job without being one.
var awsMetadata = netip.MustParseAddr("fd00:ec2::254")

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func forbidden(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsLinkLocalUnicast() || addr.IsLinkLocalMulticast() || addr == awsMetadata
}

// CheckLiteral refuses a host that is written as a link-local address. It looks nothing up.
func CheckLiteral(host string) error {
	if addr, err := netip.ParseAddr(host); err == nil && forbidden(addr) {
		return &LinkLocalError{host}
	}
	return nil
}

// disguised matches what a resolver elsewhere may read as an address: one number, hexadecimal, or digits of another script.
var disguised = regexp.MustCompile(`(?i)(^|\.)(0x[0-9a-f]*|[0-9]+)\.?$|[^[:ascii:]]`)

// Vet is for a host that something else will connect to. A name that only that can resolve passes.
func (n Network) Vet(ctx context.Context, host string) error {
	if !n.guarded {
		return nil
	}
	if _, err := netip.ParseAddr(host); err != nil && disguised.MatchString(host) {
		return fmt.Errorf("%q is neither a plain address nor a name in ASCII, so it could hide a link-local one; spell it out", host)
	}
	addrs, _ := n.resolve(ctx, host)
	return checkAddresses(host, addrs)
}

func (n Network) proxy(request *http.Request) (*url.URL, error) {
	proxy, err := http.ProxyFromEnvironment(request)
	if proxy != nil {
		err = n.Vet(request.Context(), request.URL.Hostname())
	}
	return proxy, err
}

// dial connects to the very addresses that it has checked: a second look-up could give others.
func (n Network) dial(ctx context.Context, network, address string) (net.Conn, error) {
	connect := n.Connect
	if connect == nil {
		connect = (&net.Dialer{Timeout: Timeout}).DialContext
	}
	if !n.guarded {
		return connect(ctx, network, address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := n.resolve(ctx, host)
	if err = cmp.Or(err, checkAddresses(host, addrs)); err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		conn, failure := connect(ctx, network, net.JoinHostPort(addr.Unmap().String(), port))
		if failure == nil {
			return conn, nil
		}
		err = cmp.Or(err, failure)
	}
	return nil, cmp.Or[error](err, &net.DNSError{Name: host, Err: "no such host"})
}

func (n Network) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	if n.LookUp != nil {
		return n.LookUp(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func checkAddresses(host string, addrs []netip.Addr) error {
	if slices.ContainsFunc(addrs, forbidden) {
		return &LinkLocalError{host}
	}
	return nil
}

// WriteRefusedError says that Network.CheckWrite stopped a request before any of it was sent.
type WriteRefusedError struct{ Reason error }

func (e *WriteRefusedError) Error() string { return e.Reason.Error() }

// Write calls send, which must make one HTTP request with the context that it is given, if CheckWrite allows it.
// It checks again once the request has a connection, because connecting can take longer than a Lease lasts.
func (n Network) Write(ctx context.Context, send func(context.Context) error) error {
	if n.CheckWrite == nil {
		return send(ctx)
	}
	if err := n.CheckWrite(); err != nil {
		return &WriteRefusedError{err}
	}
	// The transport may try several connections. Only the last one says whether the request left.
	var refusal atomic.Pointer[WriteRefusedError]
	err := send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		refusal.Store(nil)
		if err := n.CheckWrite(); err != nil {
			refusal.Store(&WriteRefusedError{err})
			info.Conn.Close()
		}
	}}))
	if refused := refusal.Load(); refused != nil && err != nil {
		return refused
	}
	return err
}
