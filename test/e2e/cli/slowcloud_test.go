package cli

import (
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// The server is deleted late, so the floating IP is disassociated late, and until then the router's interface cannot be removed.
func TestAConflictThatTheRunItselfClearsIsTriedAgain(t *testing.T) {
	t.Parallel()
	dumps := undisturbedDumps(t)
	inMemoryNow(t, func(u *user) {
		var lost atomic.Bool
		u.runLifecycle(dumps, func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
			switch {
			case r.Method == http.MethodDelete && strings.HasSuffix(path.Dir(r.URL.Path), "/servers") && !lost.Swap(true):
				cloudtest.TransientFaults["a proxy's 200"](w, r, cloud)
				return
			case sandbox.Match(http.MethodPost, "/os-server-groups")(r):
				time.Sleep(50 * time.Second)
			}
			cloud.ServeHTTP(w, r)
		})
	})
}

func TestAVolumeIsGrownAndDetachedInOneRun(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + flavorAndImage + `
Volume/data: {resource: {size: 1}}
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}
Server/web: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: web}], volumes: [{volumeRef: data}]}}`)
		u.apply()
		u.set("Volume/data", "resource.size", "2")
		u.set("Server/web", "resource.volumes", "[]")
		u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
			if sandbox.Match(http.MethodDelete, "/os-volume_attachments/")(r) {
				time.Sleep(time.Millisecond) // Were both sent together, this would find the volume growing.
			}
			cloud.ServeHTTP(w, r)
		})
		if output := u.apply("--allow-disruption").output; strings.Contains(output, "✗") {
			u.t.Error("the cloud refused a write")
		}
		volume := u.cloud.Named(cloudtest.Volume, "data")
		equal(u.t, "the volume", volume.Text("size")+" "+volume.Text("status"), "2 available")
	})
}

// A server is read, and then its ports. When those take minutes, the read that shows it unchanged is stale.
func TestAStaleReadDoesNotFailASlowWrite(t *testing.T) {
	t.Parallel()
	dumps := undisturbedDumps(t)
	inMemoryNow(t, func(u *user) {
		var actions, reads atomic.Int32
		u.runLifecycle(dumps, func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
			const resizeAndConfirm = 2
			if sandbox.Match(http.MethodPost, "/servers/")(r) && strings.HasSuffix(r.URL.Path, "/action") {
				actions.Add(1)
			} else if actions.Load() == resizeAndConfirm && r.URL.Query().Has("device_id") && reads.Add(1) <= 2 {
				cloudtest.TransientFaults["no answer"](w, r, cloud)
			}
			cloud.ServeHTTP(w, r)
		})
	})
}
