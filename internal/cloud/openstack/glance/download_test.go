package glance

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/dial"
)

func served(t *testing.T, spec api.ImageDownload, handler http.HandlerFunc) source {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	spec.URL = server.URL + spec.URL
	from, err := newSource(spec)
	if err != nil {
		t.Fatal(err)
	}
	return from
}

func fetch(t *testing.T, from source) (string, error) {
	d, err := from.open(t.Context(), dial.Network{}, func(bool) {})
	if err != nil {
		return "", err
	}
	defer d.close()
	data, err := io.ReadAll(d)
	return string(data), err
}

func TestTheHashIsThatOfTheFileAsServed(t *testing.T) {
	var asGzip, asXZ bytes.Buffer
	xzWriter, _ := xz.NewWriter(&asXZ)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&asGzip), xzWriter} {
		_, _ = io.WriteString(w, "disk")
		_ = w.Close()
	}
	asBzip2, _ := hex.DecodeString("425a6839314159265359b96652e60000000180042808002000219a68334d30bc5dc914e14242e5994b98")

	for format, file := range map[string][]byte{"": []byte("disk"), "gz": asGzip.Bytes(), "xz": asXZ.Bytes(), "bz2": asBzip2} {
		hash := &api.ImageDownloadHash{Algorithm: "sha256", Value: fmt.Sprintf("%X", sha256.Sum256(file))}
		from := served(t, api.ImageDownload{Decompress: format, Hash: hash}, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file) })
		if data, err := fetch(t, from); data != "disk" || err != nil {
			t.Errorf("%q: got %q, %v", format, data, err)
		}
		from.digest = strings.Repeat("0", 64)
		if _, err := fetch(t, from); err == nil {
			t.Errorf("%q: a wrong hash went unnoticed", format)
		}
	}
}

func TestAFileThatIsCutShortFails(t *testing.T) {
	from := served(t, api.ImageDownload{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "8")
		_, _ = io.WriteString(w, "disk")
	})
	if _, err := fetch(t, from); err == nil {
		t.Error("half a file passed for the whole")
	}
}

func TestAQueryReachesNeitherAnErrorNorTheNextServer(t *testing.T) {
	from := served(t, api.ImageDownload{URL: "/first?signature=hush"}, func(w http.ResponseWriter, r *http.Request) {
		if r.Referer() != "" {
			t.Errorf("the redirect tells where it came from: %s", r.Referer())
		}
		w.Header().Set("Location", map[string]string{"/first": "/second", "/second": "/%zz?signature=hush"}[r.URL.Path])
		w.WriteHeader(http.StatusFound)
	})
	if _, err := fetch(t, from); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v, want an error without the query", err)
	}
}

// Nothing here dials: the addresses are only handed to the checks.
