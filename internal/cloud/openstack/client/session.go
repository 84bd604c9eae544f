// Package client talks to OpenStack: one Session per credential, and a few generic calls over the
// caller's own wire structs.
//
// Every error is an *engine.Error whose class says what should happen next and whose message is one line
// with no secret in it. Reads are tried again after a transient fault. A write is sent again only when the
// cloud has said that it did nothing, so a create is never doubled here.
package client

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"golang.org/x/time/rate"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
)

const defaultTimeout = time.Minute

// Options tunes a Session. The zero value is ready to use.
type Options struct {
	// QPS limits requests per second over all services. Zero means no limit.
	QPS float64
	// UserAgent goes before gophercloud's own. It may be several words.
	UserAgent string
	// Observe, if set, is called for every request that was tried, logins and repeats included.
	// It is called from many goroutines.
	Observe func(Request)
	// Network carries every request.
	Network dial.Network
}

// Session is a login to one project in one region. It is safe for concurrent use.
type Session struct {
	ProjectID, ProjectName, Region, UserID string
	// KeystoneHost is the host, with any port, that the session logged in at.
	KeystoneHost string
	// Admin says that the token has the admin role, whose lists span projects.
	Admin bool
	// Roles names the token's roles, including those that others imply.
	Roles []string
	// CredentialID is that of the application credential that the token is from, if it is from one.
	CredentialID string
	// Delegated says that the token is a trust's or a restricted application credential's, and cannot create credentials.
	Delegated bool
	// AuthURL and ImageURL are where others reach Keystone and Glance. They end in the API's version, with no slash.
	// ImageURL follows an endpoint override only if the catalogue has no Glance.
	AuthURL, ImageURL string

	// The services are never nil. One that the cloud lacks fails each call with engine.NoService.
	Network, Compute, Volume, Image, Identity, LoadBalancer, ObjectStore *Service

	link    *link
	options Options
}

// link is what all services of a session share.
type link struct {
	provider *gophercloud.ProviderClient
	limiter  *rate.Limiter
	timeout  time.Duration
	observe  func(Request)
	network  dial.Network
	secrets  secrets
	terms    cloudconfig.Terms
	// throttled follows a 429, which is about the caller and so holds back every service.
	throttled pause
	// largeReplies are read one at a time, which bounds the memory that all of them take.
	largeReplies chan struct{}
}

// Connect logs in, with one request, and finds the services in the catalogue that comes with the token.
func Connect(ctx context.Context, config cloudconfig.OpenStack, options Options) (*Session, error) {
	link, err := newLink(config, options)
	if err != nil {
		return nil, err
	}
	session, err := link.open(ctx, config)
	if err != nil {
		link.provider.HTTPClient.CloseIdleConnections()
		return nil, err
	}
	session.options = options
	return session, nil
}

// Close drops the session's idle connections. Calls in flight are not disturbed.
func (s *Session) Close() { s.link.provider.HTTPClient.CloseIdleConnections() }

// Outside returns the way to what a manifest names, such as an image's source. No credential goes with it.
func (s *Session) Outside() dial.Network { return s.link.network.Guarded() }

func newLink(config cloudconfig.OpenStack, options Options) (*link, error) {
	httpClient, err := newHTTPClient(config, options.Network)
	if err != nil {
		return nil, err
	}
	l := &link{
		provider:     &gophercloud.ProviderClient{HTTPClient: httpClient},
		limiter:      rate.NewLimiter(rate.Inf, 0),
		timeout:      cmp.Or(config.Timeout, defaultTimeout),
		observe:      options.Observe,
		network:      options.Network,
		largeReplies: make(chan struct{}, 1),
		terms:        config.Terms(),
		secrets:      secrets{string(config.Password), string(config.ApplicationCredentialSecret), string(config.Token)},
	}
	if options.QPS > 0 {
		l.limiter = rate.NewLimiter(rate.Limit(options.QPS), int(math.Ceil(min(options.QPS, math.MaxInt32))))
	}
	if options.UserAgent != "" {
		l.provider.UserAgent.Prepend(options.UserAgent)
	}
	return l, nil
}

func (l *link) open(ctx context.Context, config cloudconfig.OpenStack) (*Session, error) {
	authURL, err := keystone.baseURL(config.AuthURL, "")
	if err != nil {
		return nil, err
	}
	auth := &authenticator{config: config, keystone: &Service{api: keystone, link: l, base: authURL}, lock: make(chan struct{}, 1)}
	grant, err := auth.login(ctx)
	if err != nil {
		return nil, err
	}
	auth.current.Store(grant)
	if err := grant.checkExpected(config); err != nil {
		return nil, err
	}
	catalogue, err := newCatalogue(grant, config)
	if err != nil {
		return nil, err
	}
	service := func(a *api) *Service {
		s := &Service{api: a, link: l, auth: auth, version: a.wanted}
		s.base, s.missing = catalogue.locate(a)
		return s
	}
	s := &Session{
		ProjectID:    grant.Project.ID,
		ProjectName:  grant.Project.Name,
		Region:       catalogue.region,
		UserID:       grant.User.ID,
		KeystoneHost: authURL.Host,
		Admin:        slices.ContainsFunc(grant.Roles, func(r tokens.Role) bool { return r.Name == "admin" }),
		Network:      service(neutron),
		Compute:      service(nova),
		Volume:       service(cinder),
		Image:        service(glance),
		Identity:     service(keystone),
		LoadBalancer: service(octavia),
		ObjectStore:  service(swift),
		link:         l,
		AuthURL:      strings.TrimSuffix(authURL.String(), "/"),
		Delegated:    grant.Trust != nil,
	}
	for _, role := range grant.Roles {
		s.Roles = append(s.Roles, role.Name)
	}
	if credential := grant.Credential; credential != nil {
		s.CredentialID, s.Delegated = credential.ID, credential.Restricted
	}
	catalogue.config.EndpointOverrides = nil
	listed, _ := catalogue.locate(glance) // s.Image reports the error.
	if base := cmp.Or(listed, s.Image.base); base != nil {
		s.ImageURL = strings.TrimSuffix(base.String(), "/")
	}
	return s, nil
}

// failf makes the only type of error that leaves this package.
func failf(class engine.Class, format string, args ...any) error {
	return &engine.Error{Class: class, Message: oneLine(fmt.Sprintf(format, args...))}
}

// Request describes one finished HTTP request.
type Request struct {
	// Service is the API's name, such as network, compute or identity.
	Service, Method string
	// Resource is the path without ids and names, such as "ports" or "pools/members", so it can label a metric.
	Resource string
	// One says that the path names one member of that collection.
	One bool
	// Status is zero if no answer came.
	Status int
	// Failed says that no complete answer came, or one that is not a success.
	Failed bool
	Took   time.Duration
}

// pathPrefixes group collections, and are none themselves.
var pathPrefixes = []string{"lbaas", "auth"}

// resourceOf relies on OpenStack's paths alternating between a collection and one of its members.
func resourceOf(path string) string {
	segments := strings.Split(path, "/")
	if slices.Contains(pathPrefixes, segments[0]) {
		segments = segments[1:]
	}
	var collections []string
	for pair := range slices.Chunk(segments, 2) {
		collections = append(collections, pair[0])
	}
	if resource := strings.Join(collections, "/"); resource != ".." {
		return cmp.Or(resource, "versions")
	}
	return "versions"
}

func namesOne(target string) bool {
	resource, last := resourceOf(target), path.Base(target)
	return resource != "versions" && last != "detail" && last != path.Base(resource)
}
