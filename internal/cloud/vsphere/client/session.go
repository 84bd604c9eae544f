// Package client keeps one session with a vCenter, and one inventory of what it holds.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/pbm"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
	"golang.org/x/time/rate"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/sleep"
)

const (
	// keepAlivePeriod is well within the half hour after which vCenter ends an idle session.
	keepAlivePeriod = 5 * time.Minute
	logoutTimeout   = 5 * time.Second
)

// Options are the settings that do not come with the credentials.
type Options struct {
	UserAgent string
	// QPS limits the calls per second. Zero means no limit.
	QPS float64
	// Observe, if set, is called for every request.
	Observe func(method string, took time.Duration, failed bool)
	// Network carries every request to the vCenter.
	Network dial.Network
}

// Session is a login to a vCenter that renews itself. It is safe for concurrent use.
type Session struct {
	// Vim gives every call a time limit, and logs in again if the session has expired.
	Vim *vim25.Client
	// Server is the name under which the vCenter was configured, and InstanceUUID is the one that it gives itself.
	Server, InstanceUUID string
	// Datacenters are those that were configured. None means all.
	Datacenters []string

	config  cloudconfig.VCenter
	options Options
	limiter *rate.Limiter
	// direct is Vim without the second login, for the calls that make and end a session.
	direct    *vim25.Client
	soapLogin login
	rest      restSession
	collector *collector

	// life ends with Close, which then waits for the background.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	closeOnce  sync.Once
}

// Connect logs in. The session outlives ctx, and lasts until Close.
func Connect(ctx context.Context, config cloudconfig.VCenter, options Options) (*Session, error) {
	host := net.JoinHostPort(strings.Trim(config.Server, "[]"), strconv.Itoa(cmp.Or(config.Port, 443)))
	wire := soap.NewClient(&url.URL{Scheme: "https", Host: host, Path: vim25.Path}, false)
	wire.Namespace, wire.Version = "urn:"+vim25.Namespace, vim25.Version
	wire.UserAgent = cmp.Or(options.UserAgent, "plumb")
	if err := secure(options.Network.Carry(wire.DefaultTransport()), config); err != nil {
		return nil, err
	}
	wire.Transport = soapStatuses{wire.Transport}

	s := &Session{Server: config.Server, Datacenters: config.Datacenters, config: config, options: options}
	s.limiter = rate.NewLimiter(rate.Inf, 0)
	if options.QPS > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(options.QPS), max(1, int(options.QPS)))
	}
	s.direct = &vim25.Client{Client: wire, RoundTripper: bounded{s, wire}}
	var err error
	s.direct.ServiceContent, err = methods.GetServiceContent(ctx, s.direct)
	if err == nil {
		err = s.logIn(ctx)
	}
	if err != nil {
		wire.CloseIdleConnections()
		return nil, Explain(err)
	}

	s.InstanceUUID = s.direct.ServiceContent.About.InstanceUuid
	s.Vim = &vim25.Client{Client: wire, ServiceContent: s.direct.ServiceContent, RoundTripper: renewing{s, s.direct}}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.soapLogin.perform = s.logIn
	s.rest.prepare(s)
	s.collector = newCollector(s)
	s.background.Go(s.keepAlive)
	s.background.Go(s.collector.run)
	return s, nil
}

// StoragePolicies returns a client of the storage policy service, whose calls are guarded as Vim's are.
func (s *Session) StoragePolicies(ctx context.Context) (*pbm.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	policies, err := pbm.NewClient(ctx, s.Vim)
	if err != nil {
		return nil, Explain(err)
	}
	policies.Transport = soapStatuses{policies.Transport}
	policies.RoundTripper = borrowing{s, bounded{s, policies.Client}}
	return policies, nil
}

// keepAlive uses calls that need no privilege. It drops their errors, which the next real call meets too.
func (s *Session) keepAlive() {
	for sleep.For(s.life, keepAlivePeriod) == nil {
		_ = s.touch(s.life)
		if s.rest.login.count() > 0 {
			_, _ = s.rest.client.Session(s.life)
		}
	}
}

// touch keeps the session from going idle, or replaces it if it has expired.
func (s *Session) touch(ctx context.Context) error {
	_, err := methods.GetCurrentTime(ctx, s.Vim)
	return err
}

// Close logs out, since vCenter has room for only so many sessions.
func (s *Session) Close() (err error) {
	s.closeOnce.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
		defer cancel()
		s.rest.login.close(ctx)
		s.soapLogin.close(ctx)
		s.end()
		s.background.Wait()

		ctx, cancel = context.WithTimeout(context.Background(), logoutTimeout)
		defer cancel()
		s.collector.feed.cancelPoll(ctx)
		restErr := s.rest.logOut(ctx)
		_, err = methods.Logout(ctx, s.direct, &types.Logout{This: *s.direct.ServiceContent.SessionManager})
		if isExpiry(err) {
			err = nil
		}
		if err = errors.Join(Explain(err), Explain(restErr)); err != nil {
			err = fmt.Errorf("logging out of %s: %w", s.Server, err)
		}
		s.direct.CloseIdleConnections()
	})
	return err
}
