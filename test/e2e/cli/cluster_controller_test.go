package cli

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const (
	onlyControl       = "control-plane-az1-1"
	createSmallest    = "create cluster --zones az1 --node-count 0 --image lab-image --node-size small --control-plane-size small --os-ext-net public"
	replaceControl    = "delete instance " + onlyControl + " --cloudonly --yes"
	rollControlPlanes = "rolling-update cluster --cloudonly --control-plane-interval 0s --yes"
)

// controllerImage checks that the project's only image is private, and has the user's plumb-controller.
func (u *user) controllerImage() cloudtest.Resource {
	u.t.Helper()
	images := u.cloud.List(cloudtest.Image)
	if len(images) != 1 {
		u.t.Fatalf("the project's images are %v, want one", images)
	}
	equal(u.t, "the image's visibility", images[0].Text("visibility"), "private")
	want, err := os.ReadFile(u.env["PLUMB_CONTROLLER"])
	if err != nil {
		u.t.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(u.cloud.Download(images[0])))
	if err != nil {
		u.t.Fatal(err)
	}
	if got, err := io.ReadAll(unpacked); err != nil || !bytes.Equal(got, want) {
		u.t.Fatalf("the image does not have plumb-controller (%v)", err)
	}
	return images[0]
}

func TestTheControllerStaysInGlanceWhileAServerHasIt(t *testing.T) {
	u := newClusterUser(t)
	u.storeCluster("")
	u.sh("update cluster").succeeds().says("Image/plumb-controller: create").writesNothing()
	u.update()
	first := u.controllerImage()
	u.sh(replaceControl).succeeds()
	equal(u.t, "the image after a replacement with the same file", u.controllerImage().ID(), first.ID())

	executabletest.Stub{Version: "v9.9.9"}.Write(u.env["PLUMB_CONTROLLER"])
	u.sh("update cluster --yes --prune --allow-disruption").succeeds().writesNothing()
	u.sh(replaceControl).succeeds()
	if u.controllerImage().ID() == first.ID() {
		t.Error("the image of another file was used again")
	}
	u.deleteClusterLeavesOnly()
}

func TestWithoutTheControllerNoControlPlaneIsTouched(t *testing.T) {
	u := newClusterUser(t)
	file := u.env["PLUMB_CONTROLLER"]
	delete(u.env, "PLUMB_CONTROLLER")
	u.sh(createSmallest + " --yes").fails().says("GOOS=linux GOARCH=amd64 go build").writesNothing()
	u.sh("get cluster %s", demo).fails()

	u.env["PLUMB_CONTROLLER"] = file
	u.createCluster("")
	delete(u.env, "PLUMB_CONTROLLER")
	u.sh(replaceControl).fails().says("go build").writesNothing()
	u.sh(rollControlPlanes + " --force").fails().says("go build").writesNothing()
	u.edit("ig nodes-az1 --set spec.minSize=1 --set spec.maxSize=1")
	u.update()
	u.clusterMembers(onlyControl, "nodes-az1-1")

	u.cloud.Delete(u.serverOf(onlyControl))
	u.sh("update cluster").succeeds().says("go build").says("Server/" + onlyControl + ": create")
	u.sh("update cluster --yes").fails().says("go build").writesNothing()
	u.deleteClusterLeavesOnly()
}

func TestTheControllerMustSuitTheImageAndThePin(t *testing.T) {
	u := newClusterUser(t)
	u.cloud.Update(u.cloud.CreateImage("arm"), "{architecture: aarch64}")
	u.sh(createSmallest + " --control-plane-image arm --yes").fails().says("GOARCH=arm64").writesNothing()
	u.sh(createSmallest+" --set spec.assets.checksums.plumb-controller=%s --yes", strings.Repeat("a", 64)).fails().says("pins another").writesNothing()
}

func TestARefusedUploadNamesTheOtherWay(t *testing.T) {
	u := newClusterUser(t)
	u.storeCluster("")
	u.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodPut, "/file"), http.StatusForbidden, 0))
	u.sh("update cluster --yes").fails().says("spec.assets.controllerURL")
	equal(t, "what a refused upload leaves", inventory(u.cloud.Everything()), inventory(nil))

	u.edit("cluster --set spec.assets.controllerURL=https://files.example/plumb-controller.gz")
	u.update()
	u.clusterMembers(onlyControl)
	equal(t, "the number of images", len(u.cloud.List(cloudtest.Image)), 0)
	u.deleteClusterLeavesOnly()
}

func TestAnUploadSurvivesAFault(t *testing.T) {
	loseReply := func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	truncate := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Body, r.ContentLength = io.NopCloser(io.LimitReader(r.Body, 10)), 10
		next.ServeHTTP(w, r)
	}
	for name, test := range map[string]struct {
		match sandbox.Matcher
		fault sandbox.Interceptor
	}{
		"the create's reply is lost": {sandbox.Match(http.MethodPost, "/images"), loseReply},
		"the upload's reply is lost": {sandbox.Match(http.MethodPut, "/file"), loseReply},
		"a proxy cuts the data":      {sandbox.Match(http.MethodPut, "/file"), truncate},
	} {
		t.Run(name, func(t *testing.T) {
			u := newClusterUser(t)
			var happened atomic.Bool
			u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if test.match(r) && happened.CompareAndSwap(false, true) {
					test.fault(w, r, next)
				} else {
					next.ServeHTTP(w, r)
				}
			})
			u.createCluster("")
			equal(t, "whether the fault happened", happened.Load(), true)
			u.controllerImage()
			u.deleteClusterLeavesOnly()
		})
	}
}

func TestAnAbandonedUploadIsNeitherUsedNorKept(t *testing.T) {
	u := newClusterUser(t)
	u.storeCluster("")
	refuse := func(r *http.Request) bool {
		return r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/images/")
	}
	u.cloud.Proxy.Intercept(sandbox.Fail(refuse, http.StatusForbidden, 0))
	u.sh("update cluster --yes").fails()
	equal(t, "the abandoned image", u.cloud.Named(cloudtest.Image, "plumb-controller."+demo).Text("status"), "queued")
	u.cloud.Proxy.Intercept(nil)
	u.update()
	u.controllerImage()
	u.deleteClusterLeavesOnly()
}
