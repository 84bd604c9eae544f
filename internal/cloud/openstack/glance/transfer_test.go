package glance

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// begin creates an image in a sandbox, and returns a function that waits until it shows a phase and a reason.
func begin(t *testing.T, from source, intercept sandbox.Interceptor) (await func(engine.Phase, string)) {
	t.Helper()
	cloud, err := sandbox.Start(sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cloud.Close() })
	cloud.Intercept(intercept)
	config, _, err := cloudconfig.ParseCloudsYAML("clouds.yaml", cloud.CloudsYAML(), "sandbox")
	if err != nil {
		t.Fatal(err)
	}
	session, err := client.Connect(t.Context(), config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := images{session, newTransfers()}
	created, err := c.create(t.Context(), image{Name: "os", Container: "bare", Disk: "raw", source: from}, engine.Stamp{Mark: &engine.Mark{}})
	if err != nil {
		t.Fatal(err)
	}
	return func(phase engine.Phase, reason string) {
		t.Helper()
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
			observed, err := c.get(t.Context(), created.ID)
			if err == nil && observed.Phase == phase && strings.Contains(observed.Reason, reason) {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("the image shows phase %d and %q (%v), want %d and %q", observed.Phase, observed.Reason, err, phase, reason)
			}
		}
	}
}

func TestAnImageIsBusyWithItsProgress(t *testing.T) {
	half, goOn := make([]byte, 1<<20), make(chan struct{})
	await := begin(t, served(t, api.ImageDownload{}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "2097152")
		_, _ = w.Write(half)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-goOn:
			_, _ = w.Write(half)
		case <-r.Context().Done():
		}
	}), nil)
	await(engine.Busy, "50% of 2 MiB")
	close(goOn)
	await(engine.Ready, "")
}

func TestGlanceFetchesOnlyWhatNeedsNoCheck(t *testing.T) {
	// The sandbox takes only the usual ports, and fetches nothing.
	anyPort := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/import") {
			r.Body = io.NopCloser(strings.NewReader(`{"method": {"name": "web-download", "uri": "https://images.example/os"}}`))
		}
		next.ServeHTTP(w, r)
	}
	var downloads atomic.Int32
	from := served(t, api.ImageDownload{}, func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		_, _ = io.WriteString(w, "disk")
	})
	begin(t, from, anyPort)(engine.Ready, "")
	if downloads.Load() != 0 {
		t.Error("Plumb downloaded what Glance could")
	}
	from.algorithm, from.digest = "md5", strings.Repeat("0", 32)
	begin(t, from, anyPort)(engine.Failed, "not the declared")
}
