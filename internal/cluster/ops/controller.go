package ops

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/executable"
	"plumb.dev/plumb/internal/engine"
)

// kindController is the kind of the root that the images with plumb-controller are marked with.
const kindController = "ClusterController"

// controller is how plumb-controller gets to the control plane. It is zero for servers that run nothing.
type controller struct {
	sha256 string
	// file is nil unless it goes through Glance. image has no id until it is there.
	file  *executable.File
	image glance.File
}

func (c controller) needsUpload() bool { return c.file != nil && c.image.ID == "" }

func (c *Cluster) controllerImages() glance.Files {
	return glance.Files{
		Session: c.project.Session, Owner: c.stored.Owner, Root: engine.Key{Kind: kindController, Name: c.stored.Name},
		Name: executable.Name + "." + c.stored.Name,
	}
}

func (c *Cluster) usesGlance() bool { return !c.env.Sandbox && c.spec.Spec.Assets.ControllerURL == "" }

func (c *Cluster) planController(ctx context.Context) (controller, error) {
	pinned := strings.ToLower(c.spec.Spec.Assets.Checksums[executable.Name])
	if c.env.Sandbox || (!c.usesGlance() && pinned != "") {
		return controller{sha256: pinned}, nil
	}
	arch, err := c.controlPlaneArch(ctx)
	if err != nil {
		return controller{}, err
	}
	file, err := executable.Find(c.env.Controller, arch)
	switch {
	case err != nil:
		return controller{}, err
	case !c.usesGlance():
		return controller{sha256: file.SHA256}, nil
	case pinned != "" && pinned != file.SHA256:
		return controller{}, fmt.Errorf("the SHA-256 of %s is %s, and spec.assets.checksums pins another for %s; update or remove the pin", file.Path, file.SHA256, executable.Name)
	}
	images, err := c.controllerImages().List(ctx)
	if err != nil {
		return controller{}, fmt.Errorf("looking for %s in Glance: %w", executable.Name, err)
	}
	planned := controller{sha256: file.SHA256, file: file}
	if i := slices.IndexFunc(images, func(f glance.File) bool { return f.Complete && f.Content == file.SHA256 }); i >= 0 {
		planned.image = images[i]
	}
	return planned, nil
}

// goArch has Go's names for the architectures that images declare.
var goArch = map[string]string{"x86_64": "amd64", "x64": "amd64", "aarch64": "arm64"}

// controlPlaneArch returns the architecture of the control plane's images, or "" if none declares one.
func (c *Cluster) controlPlaneArch(ctx context.Context) (arch string, _ error) {
	for _, change := range c.runner.Latest {
		if change.Key.Kind != kind.Image || change.Observed == nil || c.roleOf(change) != api.RoleControlPlane {
			continue
		}
		declared, err := glance.Architecture(ctx, c.project.Session, change.Observed.ID)
		if err != nil {
			return "", fmt.Errorf("reading the image %s: %w", change.Observed.Name, err)
		}
		declared = cmp.Or(goArch[strings.ToLower(declared)], strings.ToLower(declared))
		switch _, supported := executable.Machines[declared]; {
		case declared == "":
		case !supported:
			return "", fmt.Errorf("the image %s is for %s; give the control plane one for x86_64 or aarch64", change.Observed.Name, declared)
		case arch != "" && arch != declared:
			return "", fmt.Errorf("the control plane has images for both %s and %s; give all its groups one architecture", arch, declared)
		default:
			arch = declared
		}
	}
	return arch, nil
}

// roleOf returns the role of the group that a change belongs to, or "" if the spec has no such group.
func (c *Cluster) roleOf(change *engine.Change) api.Role {
	if c.spec == nil {
		return ""
	}
	if g, ok := c.spec.Object(change.Root).Value.(*api.InstanceGroup); ok {
		return g.Role()
	}
	return ""
}

// uploadChange shows the upload in a plan.
func (c *Cluster) uploadChange() *engine.Change {
	images, file := c.controllerImages(), c.provision.controller.file
	return &engine.Change{
		Key: engine.Key{Kind: kind.Image, Name: executable.Name}, Root: images.Root, Action: engine.Create, Status: engine.Due,
		Diffs: []engine.Diff{
			{Field: "name", New: images.Name},
			{Field: "visibility", New: "private"},
			{Field: "content", New: fmt.Sprintf("%s for linux/%s, sha256 %.12s", executable.Name, file.Arch, file.SHA256), Exact: file.SHA256},
		},
	}
}

func (c *Cluster) deliverController(ctx context.Context, planned *controller) (bootstrap.Controller, error) {
	if planned.file == nil {
		return bootstrap.Controller{URL: c.spec.Spec.Assets.ControllerURL, SHA256: planned.sha256}, nil
	}
	images := c.controllerImages()
	if planned.needsUpload() {
		data := planned.file.Gzip()
		c.env.Note(fmt.Sprintf("Uploading %s to Glance (%.1f MiB).", executable.Name, float64(len(data))/(1<<20)))
		err := c.runner.Stage(ctx, "uploading "+executable.Name, func(ctx context.Context) (err error) {
			planned.image, err = images.Upload(ctx, planned.sha256, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
			return err
		})
		if err != nil {
			return bootstrap.Controller{}, fmt.Errorf("Glance did not take %s: %w; if this cloud forbids uploads, %s", executable.Name, err, planned.mirrorAdvice())
		}
	}
	return bootstrap.Controller{URL: images.URL(planned.image), SHA256: planned.sha256, InGlance: true}, nil
}

// tryDownload does what a new server will, since some clouds take uploads and forbid downloads.
func (c *Cluster) tryDownload(ctx context.Context, a credential, image glance.File) error {
	session, err := c.logInWith(ctx, a)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := session.Image.TryDownload(ctx, client.Path("images", image.ID, "file")); err != nil {
		return fmt.Errorf("the control plane's credential cannot download %s from Glance: %w; if this cloud forbids downloads, %s", executable.Name, err, c.provision.controller.mirrorAdvice())
	}
	return nil
}

func (c controller) mirrorAdvice() string {
	return "serve a gzipped copy of " + c.file.Path + " where the servers reach it, and name it in spec.assets.controllerURL"
}
