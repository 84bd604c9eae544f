package glance

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ulikunitz/xz"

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

var hashes = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}

// A download reads as an image's data. It ends in io.EOF only if all of that was right,
// and in any other case in an error, which breaks off the upload that is reading it.
type download struct {
	source   source
	response *http.Response
	// served is the file as it arrives, and data what it holds.
	served, data io.Reader
	hash         hash.Hash
	moved        func(finished bool)

	received atomic.Int64
	finished atomic.Bool
	fault    atomic.Pointer[error]
}

// open begins a download. moved is called whenever it makes progress.
func (s source) open(ctx context.Context, network dial.Network, moved func(finished bool)) (*download, error) {
	response, err := s.get(ctx, network) //nolint:bodyclose // the download closes it
	if err != nil {
		return nil, err
	}
	d := &download{source: s, response: response, moved: moved}
	if newHash := hashes[s.algorithm]; newHash != nil {
		d.hash = newHash()
	}
	// The xz reader asks for a byte at a time.
	d.served = bufio.NewReaderSize(io.TeeReader(response.Body, countingReader{d}), 64<<10)
	if d.data, err = decompress(s.compression, d.served); err != nil {
		d.close()
		return nil, fmt.Errorf("it cannot be read as %s: %w", s.compression, redactURLs(err))
	}
	return d, nil
}

func decompress(format string, r io.Reader) (io.Reader, error) {
	switch format {
	case "gz":
		return gzip.NewReader(r)
	case "bz2":
		return bzip2.NewReader(r), nil
	case "xz":
		return xz.NewReader(r)
	default:
		return r, nil
	}
}

// countingReader counts and hashes the bytes as they were served.
type countingReader struct{ *download }

func (t countingReader) Write(p []byte) (int, error) {
	t.received.Add(int64(len(p)))
	if t.hash == nil {
		return len(p), nil
	}
	return t.hash.Write(p)
}

func (d *download) Read(p []byte) (int, error) {
	if d.finished.Load() {
		return 0, io.EOF
	}
	n, err := d.data.Read(p)
	if errors.Is(err, io.EOF) {
		err = d.verify()
		if err == nil {
			d.finished.Store(true)
		}
	}
	if err != nil {
		d.fault.CompareAndSwap(nil, new(redactURLs(err)))
		return 0, err
	}
	d.moved(d.finished.Load())
	return n, nil
}

func (d *download) verify() error {
	// A decompressor may stop short of the file's end.
	if _, err := io.Copy(io.Discard, d.served); err != nil {
		return err
	}
	if d.received.Load() == 0 {
		return errors.New("the file is empty")
	}
	if d.hash == nil {
		return nil
	}
	if got := hex.EncodeToString(d.hash.Sum(nil)); got != d.source.digest {
		return fmt.Errorf("its %s is %s, not the declared %s", d.source.algorithm, got, d.source.digest)
	}
	return nil
}

func (d *download) progress() string {
	const mib = 1 << 20
	received, size := d.received.Load(), d.response.ContentLength
	if size <= 0 {
		return fmt.Sprintf("%d MiB so far", received/mib)
	}
	return fmt.Sprintf("%d%% of %d MiB", 100*received/size, (size+mib-1)/mib)
}

func (d *download) close() { _ = d.response.Body.Close() }
