// Package glance has the kind of OpenStack's image service.
package glance

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

type image struct {
	Name            string
	Protected       bool
	Tags            []string
	Visibility      api.ImageVisibility
	Container, Disk string
	MinDisk, MinRAM int
	Properties      propertyValues

	// source is sent and never shown.
	source source
	// stamp holds the properties that carry it, as they were read.
	stamp map[string]string
	// attempt counts the images, this one included, that have been created in a row to get the data in.
	attempt int
}

// Requirements are the least that a server of an image needs: a disk in GiB, and memory in MiB.
type Requirements struct{ Disk, RAM int }

// RequirementsOf returns zeros for an image that is nil or does not say.
func RequirementsOf(image *engine.Observed) Requirements {
	if image == nil {
		return Requirements{}
	}
	needs, _ := image.Extra.(Requirements)
	return needs
}

// LeastDisk is the size in GiB below which a disk cannot hold the image, or 0 if the image does not say.
func (i *image) LeastDisk() int { return i.MinDisk }

// Image returns the driver of that kind.
func Image(s *client.Session) *engine.Driver {
	images := images{s, newTransfers()}
	return engine.Kind[api.ImageResource, api.ImageFilter, image]{
		Traits: engine.Traits{
			Name: kind.Image, HoldsData: true, DeleteWhileBusy: true,
			// Some stores keep an image for as long as a disk is a clone of it.
			DeleteAfter: []string{kind.Server, kind.Volume},
		},
		DeleteImpacts: func(i engine.Resource[image], _ engine.Inventory) []engine.Impact {
			return []engine.Impact{{Type: engine.Destroys, Description: "deletes image " + i.Label() + " and its data", NeedsApproval: !i.NeverHeldData}}
		},
		Fields: append([]engine.Field[image]{
			engine.Scalar("name", engine.InPlace, func(i *image) *string { return &i.Name }),
			engine.Scalar("protected", engine.InPlace, func(i *image) *bool { return &i.Protected }),
			engine.Shared("tags", "tags", engine.Keep, func(i *image) *[]string { return &i.Tags }, engine.TextEntry),
			engine.Scalar("visibility", engine.InPlace, func(i *image) *api.ImageVisibility { return &i.Visibility }).Computed(),
			engine.Scalar("content.containerFormat", engine.Replacement, func(i *image) *string { return &i.Container }),
			engine.Scalar("content.diskFormat", engine.Replacement, func(i *image) *string { return &i.Disk }),
			engine.WriteOnly("content.download.url", func(i *image) string { return i.source.identity() }),
			engine.WriteOnly("content.download.decompress", func(i *image) string { return i.source.compression }),
			engine.WriteOnly("content.download.hash", func(i *image) string { return i.source.algorithm + i.source.digest }),
			engine.Scalar("properties.minDiskGB", engine.InPlace, func(i *image) *int { return &i.MinDisk }),
			engine.Scalar("properties.minMemoryMB", engine.InPlace, func(i *image) *int { return &i.MinRAM }),
		}, propertyFields()...),
		Desired:  desireImage,
		Identify: func(i image) []string { return []string{i.Name} },
		Match: func(f api.ImageFilter, _ *engine.Resolver) func(engine.Resource[image]) bool {
			return func(i engine.Resource[image]) bool {
				return kind.Is(f.Name, i.Name) && kind.Is(f.Visibility, i.State.Visibility) && kind.Tagged(api.TagFilter{Tags: f.Tags}, i.State.Tags)
			}
		},
		List: images.list, Get: images.get, Create: images.create, Update: images.update, Delete: images.delete,
		Preflight: engine.Preflight[image]{
			Replace: func(ctx context.Context, want image) error { return want.source.check(ctx, s.Outside()) },
		},
	}.Driver()
}

func desireImage(spec api.ImageResource, r *engine.Resolver) image {
	from, err := newSource(spec.Content.Download)
	if err != nil {
		r.Refuse("content.download.url", err.Error())
	}
	return image{
		Name: r.Name(spec.Name), Protected: spec.Protected, Tags: spec.Tags, Visibility: spec.Visibility,
		Container: cmp.Or(spec.Content.ContainerFormat, "bare"), Disk: spec.Content.DiskFormat, source: from,
		MinDisk: spec.Properties.MinDiskGB, MinRAM: spec.Properties.MinMemoryMB, Properties: desireProperties(spec.Properties),
	}
}

type images struct {
	session   *client.Session
	transfers *transfers
}

func (c images) list(ctx context.Context, _ engine.Query) ([]engine.Resource[image], error) {
	// Glance's pages hold 25 unless it is asked for more.
	wires, err := client.List[imageWire](ctx, c.session.Image, "images", "images", url.Values{"limit": {"1000"}})
	return kind.Map(wires, c.observe), err
}

func (c images) get(ctx context.Context, id string) (engine.Resource[image], error) {
	return kind.Observer(c.observe)(read(ctx, c.session.Image, id))
}

// create creates the record and starts the transfer. That lasts as long as ctx, which is the loop's.
func (c images) create(ctx context.Context, want image, stamp engine.Stamp) (engine.Resource[image], error) {
	id := uuid.NewString()
	body := imageBody{
		settings: settings{
			ID: id, Name: want.Name, Protected: want.Protected, Tags: want.Tags, Visibility: want.Visibility,
			Container: want.Container, Disk: want.Disk, MinDisk: want.MinDisk, MinRAM: want.MinRAM,
		},
		properties: want.Properties.byKey(),
	}
	maps.Copy(body.properties, stampProperties(id, stamp))
	body.properties[attemptKey] = strconv.Itoa(c.transfers.failures(*stamp.Mark) + 1)

	// A list may show the image before the answer comes, and must not take it for an abandoned one.
	background, cancel := context.WithCancel(ctx)
	t := &transfer{source: want.source, network: c.session.Outside(), cancel: cancel}
	c.transfers.add(id, t)
	created, err := client.Create[imageWire](ctx, c.session.Image, "images", "", body)
	// With no clear answer the record may be there, and the transfer looks for it by its id.
	if unclear := engine.ClassOf(err) == engine.Unclear; err == nil || unclear {
		go func() {
			if err := recovery.Do(func() { t.run(background, c.session.Image, id, unclear) }); err != nil {
				t.failure.Store(new(err.Error()))
			}
		}()
	} else {
		c.transfers.drop(id)
	}
	return kind.Observer(c.observe)(created, err)
}

// update names only what changes, which leaves other writers' properties and tags alone.
func (c images) update(ctx context.Context, e *engine.Edit[image]) error {
	ops := slices.Concat(changes(e.State.stamp, stampProperties(e.ID, kind.StampFor(e))), changes(e.State.Properties.byKey(), e.Next.Properties.byKey()))
	for _, change := range []struct {
		field string
		op    client.Operation
	}{
		{"name", client.Set("name", e.Next.Name)},
		{"protected", client.Set("protected", e.Next.Protected)},
		{"visibility", client.Set("visibility", e.Next.Visibility)},
		{"properties.minDiskGB", client.Set("min_disk", e.Next.MinDisk)},
		{"properties.minMemoryMB", client.Set("min_ram", e.Next.MinRAM)},
	} {
		if e.Changed(change.field) {
			ops = append(ops, change.op)
		}
	}

	added, removed := kind.AddedItems[string](e, "tags"), engine.Removed[string](e, "tags")
	// Glance finds no route for a tag with a slash, so then the whole list is written.
	if slices.ContainsFunc(slices.Concat(added, removed), func(tag string) bool { return strings.Contains(tag, "/") }) {
		ops, added, removed = append(ops, client.Set("tags", append([]string{}, e.Next.Tags...))), nil, nil
	}
	if len(ops) > 0 {
		if err := c.session.Image.Patch(ctx, client.Path("images", e.ID), ops...); err != nil {
			return err
		}
	}
	return kind.UpdateTags(ctx, c.session.Image, client.Path("images", e.ID), added, removed)
}

// changes returns the operations that turn one set of properties into another.
func changes(have, want map[string]string) (ops []client.Operation) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if have[key] != want[key] {
			ops = append(ops, client.Set(key, want[key]))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(have)) {
		if _, kept := want[key]; !kept {
			ops = append(ops, client.Unset(key))
		}
	}
	return ops
}

func (c images) delete(ctx context.Context, observed engine.Resource[image]) error {
	if err := discard(ctx, c.session.Image, observed.ID, observed.NeverHeldData && observed.State.Protected); kind.IgnoreNotFound(err) != nil {
		return err
	}
	c.transfers.drop(observed.ID)
	failures := 0
	if observed.NeverHeldData && observed.Phase == engine.Failed {
		failures = observed.State.attempt
	}
	c.transfers.setFailures(*observed.Stamp.Mark, failures)
	return nil
}

// discard deletes an image. Protection is only ever lifted from one whose data did not arrive.
func discard(ctx context.Context, glance *client.Service, id string, unprotect bool) error {
	if unprotect {
		if err := glance.Patch(ctx, client.Path("images", id), client.Set("protected", false)); err != nil {
			return err
		}
	}
	return glance.Delete(ctx, client.Path("images", id))
}
