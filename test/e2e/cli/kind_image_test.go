package cli

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
)

func init() {
	register(kindCases{
		kind: "Image",
		stack: stackPart{
			create: func(u *user) {
				u.declare("Image/own: {resource: {content: {diskFormat: raw, download: {url: %q, hash: {algorithm: sha256, value: %q}}}}}",
					u.imageURL(), sha256Of(make([]byte, 4096)))
			},
			update:  edits("Image/own", "tags: [new]"),
			replace: edits("Image/own", "content.diskFormat: iso"),
		},
		fields: []suite{{
			variables: servedImages,
			base:      `content.diskFormat: raw, content.download.url: "$web/whole"`,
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
		}},
	})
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

func imageSize(r *row) string { return fmt.Sprintf("%.0f", r.resource().Values("size")...) }
