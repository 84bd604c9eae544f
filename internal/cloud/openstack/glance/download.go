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
	"sync/atomic"

	"github.com/ulikunitz/xz"

	"plumb.dev/plumb/internal/cloud/dial"
)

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
