package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// disk is large enough to be well on its way when its hash is known.
var disk = bytes.Repeat([]byte("disk"), 1<<18)

func sha256Of(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// serve returns the address of a web server that lasts as long as the test.
func (u *user) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Auth-Token") != "" {
			u.t.Error("a download carries the cloud's token")
		}
		handler(w, r)
	}))
	u.t.Cleanup(server.Close)
	return server.URL
}

const downloadedImage = `Image/os: {resource: {protected: %t, tags: [a/b], content: {diskFormat: raw, download: {url: %q, hash: {algorithm: sha256, value: %q}}}}}`

func TestAnImageWithTheWrongHashNeverTurnsActive(t *testing.T) {
	u := newUser(t)
	var repaired atomic.Bool
	web := u.serve(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hush" || r.URL.RawQuery != "signature=hush" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write(disk)
		if !repaired.Load() {
			_, _ = w.Write([]byte("and more"))
		}
	})
	u.declare(downloadedImage, true, strings.Replace(web, "//", "//me:hush@", 1)+"/os?signature=hush", sha256Of(disk))
	failed := u.plumb("apply", "--yes").fails().says(web+"/os", "not the declared "+sha256Of(disk))
	if strings.Contains(failed.output, "hush") {
		t.Error("the output shows the URL's secrets")
	}
	u.cloud.Await(u.cloud.Named(cloudtest.Image, "os"), "status", "queued")

	t.Log("The next run replaces it unasked, and counts on.")
	repaired.Store(true)
	u.apply()
	u.plumb("get", "-o", "yaml").succeeds().says("downloadAttempts: 2", "type: Downloading", "its data has arrived")

	t.Log("Now that it holds data, its protection counts.")
	u.plumb("delete", "--yes").fails().says("the image is protected").writesNothing()
	u.set("Image/os", "resource.protected", "false")
	u.set("Image/os", "resource.tags", "[c/d]")
	u.apply()

	t.Log("It is not given up for a URL that is refused.")
	u.set("Image/os", "resource.content.download.url", "%q", web+"/os")
	u.plumb("apply", "--yes", "--allow-disruption").fails().says("403 Forbidden").writesNothing()

	t.Log("A snapshot inherits the mark, and is not Plumb's.")
	image := u.cloud.Named(cloudtest.Image, "os")
	equal(t, "the tags", image.Text("tags"), "c/d")
	u.deleteLeavesOnly(u.cloud.Create(cloudtest.Image, "{name: snapshot, plumb1: %q, plumb_image_id: %q}", image.Text("plumb1"), image.ID()))
}

func TestAnInterruptedTransferIsRetried(t *testing.T) {
	u := newUser(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	web := u.serve(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(disk)
		if ctx.Err() == nil {
			interrupt()
			<-r.Context().Done()
		}
	})
	u.declare(downloadedImage, false, web, sha256Of(disk))
	if run := u.plumbUntil(ctx, "apply", "--yes"); run.code == 0 {
		t.Fatal("an apply that was interrupted succeeded")
	}
	u.apply()
	equal(t, "the image's status", u.cloud.Named(cloudtest.Image, "os").Text("status"), "active")
	u.deleteLeavesOnly()
}

// The proxy would keep a broken upload from the cloud, so this test goes round it.
func TestTheCloudDoesNotTakeABrokenUploadForWhole(t *testing.T) {
	u := newUser(t)
	u.save("clouds.yaml", bytes.Replace(u.cloud.CloudsYAML(), []byte(u.cloud.AuthURL()), []byte(u.cloud.Credentials.AuthURL), 1))
	u.declare(downloadedImage, false, servedImages(u)["web"]+"/whole", sha256Of(nil))
	u.plumb("apply", "--yes").fails().says("not the declared")
	u.cloud.Await(u.cloud.Named(cloudtest.Image, "os"), "status", "queued")
	u.deleteLeavesOnly()
}
