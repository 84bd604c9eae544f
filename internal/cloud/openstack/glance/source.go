package glance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/dial"
)

const (
	vetTimeout   = 30 * time.Second
	maxRedirects = 10
)

// source is where an image's data comes from.
type source struct {
	url                            url.URL
	compression, algorithm, digest string
}

func newSource(spec api.ImageDownload) (source, error) {
	// The parser's error would quote the URL.
	u, err := url.Parse(spec.URL)
	if err != nil || u.Hostname() == "" {
		return source{}, errors.New("it is not a valid URL; give a host, and escape special characters")
	}
	s := source{url: *u, compression: spec.Decompress}
	if spec.Hash != nil {
		s.algorithm, s.digest = spec.Hash.Algorithm, strings.ToLower(spec.Hash.Value)
	}
	return s, dial.CheckLiteral(u.Hostname())
}

// String leaves out the credentials and the query, which may be a signature.
func (s source) String() string {
	return (&url.URL{Scheme: s.url.Scheme, Host: s.url.Host, Path: s.url.Path}).String()
}

// identity leaves out the credentials, so that a new password replaces no image.
func (s source) identity() string {
	s.url.User = nil
	return s.url.String()
}

// plain reports whether Glance could fetch the data by itself. It is never told a password.
func (s source) plain() bool { return s.compression == "" && s.digest == "" && s.url.User == nil }

// check fails only if the server says that it will not give the data. Glance may reach one that Plumb cannot.
func (s source) check(ctx context.Context, network dial.Network) error {
	ctx, cancel := context.WithTimeout(ctx, vetTimeout)
	defer cancel()
	response, err := s.get(ctx, network)
	if err == nil {
		return response.Body.Close()
	}
	if _, answered := errors.AsType[refusal](err); answered || !s.plain() {
		return fmt.Errorf("cannot download %s: %w", s, err)
	}
	return nil
}

// refusal is the status of an answer that is not the data.
type refusal int

func (r refusal) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(r), http.StatusText(int(r)))
}

func (s source) get(ctx context.Context, network dial.Network) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url.String(), http.NoBody)
	if err != nil {
		return nil, redactURLs(err)
	}
	response, err := newDownloader(network).Do(request)
	if err != nil {
		return nil, redactURLs(err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, refusal(response.StatusCode)
	}
	return response, nil
}

// secretParts matches the query and the credentials of a URL within a text.
var secretParts = regexp.MustCompile(`\?[^"]*|[^/"]*@`)

// redactURLs strips an error of the URL's secrets, and of those of a redirect that it quotes.
func redactURLs(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return errors.New(secretParts.ReplaceAllString(err.Error(), ""))
}

// newDownloader shares nothing with the cloud's client, so neither a token nor a client certificate can go with it.
func newDownloader(network dial.Network) *http.Client {
	return &http.Client{
		// The hash is that of the file as it is served.
		Transport: network.Carry(&http.Transport{DisableKeepAlives: true, DisableCompression: true}),
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			next.Header.Del("Referer") // it would hand the query to another server
			if len(via) > maxRedirects {
				return errors.New("there are too many redirects")
			}
			return nil
		},
	}
}
