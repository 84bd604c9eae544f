package cli

import (
	"bytes"
	"compress/gzip"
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

func servedImages(u *user) map[string]string {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(disk)
	_ = zipper.Close()
	files := map[string][]byte{"/whole": disk, "/part": disk[:1024], "/zipped": zipped.Bytes()}
	return map[string]string{
		"web":    u.serve(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(files[r.URL.Path]) }),
		"digest": sha256Of(disk), "zipped": fmt.Sprint(zipped.Len()),
	}
}

func propertyCase(field, key, from, to string) fieldCase {
	return fieldCase{
		field: "properties." + field, from: from, to: to,
		shows: attribute(key), byHand: update(fmt.Sprintf("%s: %q", key, from)),
	}
}

var imageSuites = []suite{{
	kind: "Image", variables: servedImages,
	base: `content.diskFormat: raw, content.download.url: "$web/whole"`,
	cases: []fieldCase{
		nameCase, tagsCase,
		{field: "protected", from: "true", before: "true", to: "", after: "false", shows: attribute("protected"), byHand: update("protected: true")},
		{field: "visibility", from: "private", to: "community", shows: attribute("visibility"), byHand: update("visibility: shared")},
		{field: "properties.minDiskGB", from: "1", to: "2", shows: attribute("min_disk"), byHand: update("min_disk: 3")},
		{field: "properties.minMemoryMB", from: "64", before: "64", to: "", after: "0", shows: attribute("min_ram"), byHand: update("min_ram: 3")},
		propertyCase("architecture", "architecture", "aarch64", "x86_64"),
		propertyCase("hypervisorType", "hypervisor_type", "qemu", ""),
		propertyCase("operatingSystem.distro", "os_distro", "debian", "ubuntu"),
		propertyCase("operatingSystem.version", "os_version", "bookworm", "noble"),
		propertyCase("hardware.cpuSockets", "hw_cpu_sockets", "1", "2"),
		propertyCase("hardware.cpuCores", "hw_cpu_cores", "3", "4"),
		propertyCase("hardware.cpuThreads", "hw_cpu_threads", "2", ""),
		propertyCase("hardware.cpuPolicy", "hw_cpu_policy", "shared", "dedicated"),
		propertyCase("hardware.cpuThreadPolicy", "hw_cpu_thread_policy", "prefer", "isolate"),
		propertyCase("hardware.cdromBus", "hw_cdrom_bus", "ide", "usb"),
		propertyCase("hardware.diskBus", "hw_disk_bus", "virtio", "scsi"),
		propertyCase("hardware.scsiModel", "hw_scsi_model", "virtio-scsi", ""),
		propertyCase("hardware.vifModel", "hw_vif_model", "e1000", "virtio"),
		propertyCase("hardware.rngModel", "hw_rng_model", "virtio", ""),
		propertyCase("hardware.qemuGuestAgent", "hw_qemu_guest_agent", "true", "false"),
		{field: "content.containerFormat", on: "format", from: "", before: "bare", to: "ovf", after: "ovf", shows: attribute("container_format"), fixed: createOnly},
		{field: "content.diskFormat", on: "format", from: "raw", to: "ploop", shows: attribute("disk_format"), fixed: createOnly},
		{
			field: "content.download.url", on: "url", from: `"$web/part"`, before: "1024", to: `"$web/whole"`, after: "1048576",
			shows: imageSize, fixed: createOnly,
		},
		{
			field: "content.download.decompress", on: "zipped", with: `content.download.url: "$web/zipped"`,
			from: "", before: "$zipped", to: "gz", after: "1048576", shows: imageSize, fixed: createOnly,
		},
		{
			field: "content.download.hash", on: "format", from: "", before: "active", to: `{algorithm: sha256, value: "$digest"}`, after: "active",
			shows: attribute("status"), fixed: createOnly,
		},
	},
}}

func imageSize(r *row) string { return fmt.Sprintf("%.0f", r.resource().Values("size")...) }

const downloadedImage = `Image/os: {resource: {protected: %t, tags: [a/b], content: {diskFormat: raw, download: {url: %q, hash: {algorithm: sha256, value: %q}}}}}`

func TestAnImageWithTheWrongHashNeverTurnsActive(t *testing.T) {
	u := newUser(t)
	var mended atomic.Bool
	web := u.serve(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hush" || r.URL.RawQuery != "signature=hush" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write(disk)
		if !mended.Load() {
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
	mended.Store(true)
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

func TestAnInterruptedTransferIsMadeAgain(t *testing.T) {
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
