// Package cinder has the kinds of OpenStack's block storage service.
package cinder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// DefaultRootSize is the size in GiB of a new volume whose recipe gives none, unless its image needs more.
const DefaultRootSize = 30

// VolumeSpec is a volume's spec. A recipe may omit its Size, and an existing volume then keeps the size that it has.
type VolumeSpec struct {
	api.VolumeResource
	// NearZone is the compute zone of the volume's server. A new volume goes there if Cinder has such a zone.
	NearZone string
}

type volume struct {
	Name, Description, Type, Zone string
	typeRef                       engine.Ref
	Size                          int
	Image                         engine.Ref
	Metadata                      kind.Metadata

	nearZone string
	anySize  bool
}

type volumes struct{ *client.Session }

// Volume returns the driver of that kind.
func Volume(s *client.Session) *engine.Driver {
	volumes := volumes{s}
	collection := kind.Collection[volumeWire, volume]{Service: s.Volume, Path: "volumes", Key: "volume", Observe: observeVolume}
	return engine.Kind[VolumeSpec, api.VolumeFilter, volume]{
		Traits: engine.Traits{Name: kind.Volume, Uses: []string{kind.VolumeType}, HoldsData: true, SlowDelete: true},
		Fields: []engine.Field[volume]{
			engine.Scalar("name", engine.InPlace, func(v *volume) *string { return &v.Name }),
			engine.Scalar("description", engine.InPlace, func(v *volume) *string { return &v.Description }),
			engine.Scalar("size", engine.InPlace, func(v *volume) *int { return &v.Size }).
				Unless(func(have, want *volume) bool { return want.Size < have.Size }, engine.Replacement).
				WithNote("a volume grows in place, and shrinks only by replacement"),
			engine.Scalar("volumeTypeRef", engine.InPlace, func(v *volume) *string { return &v.Type }).Computed().
				WithNote("the cloud may move the data to another back end"),
			engine.Scalar("imageRef", engine.Replacement, func(v *volume) *engine.Ref { return &v.Image }).Computed(),
			engine.Scalar("availabilityZone", engine.Replacement, func(v *volume) *string { return &v.Zone }).Computed(),
			engine.Shared("metadata", "metadata", engine.Keep, func(v *volume) *[]kind.Item { return &v.Metadata.Items }, kind.Item.Entry),
		},
		Desired: desireVolume,
		LateInitialize: func(want *volume, have volume) {
			if want.anySize && want.Image == have.Image {
				want.Size = have.Size
			}
			// While a type is being renamed, the two lists may differ on its name.
			if !want.typeRef.IsZero() && want.typeRef == have.typeRef {
				want.Type = have.Type
			}
		},
		Identify: func(v volume) []string { return []string{v.Name} },
		Match: func(f api.VolumeFilter, _ *engine.Resolver) func(engine.Resource[volume]) bool {
			return func(observed engine.Resource[volume]) bool {
				v := observed.State
				return kind.Is(f.Name, v.Name) && kind.Is(f.Description, v.Description) && kind.Is(f.Size, v.Size) && kind.Is(f.AvailabilityZone, v.Zone)
			}
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Resource[volume], error) {
			wires, err := volumes.fetch(ctx)
			return kind.Map(wires, observeVolume), err
		},
		Get: collection.Get, Delete: collection.Delete,
		Create: volumes.create, Update: volumes.update,
		Preflight: engine.Preflight[volume]{
			Replace: func(ctx context.Context, want volume) error { return kind.VetZone(ctx, s.Volume, want.Zone) },
			Preview: func(ctx context.Context, want volume, edit *engine.Edit[volume]) error {
				if edit != nil {
					return nil
				}
				return kind.PreviewZone(ctx, s.Volume, want.Zone)
			},
		},
		Resembles: func(want, have volume) bool {
			// Nova names the empty volumes that it creates after their server's id.
			nameless := have.Name == "" || strings.HasSuffix(have.Name, "-blank-vol")
			return nameless && want.Size == have.Size
		},
		DeleteImpacts: func(v engine.Resource[volume], cloud engine.Inventory) []engine.Impact {
			description := "deletes " + cloud.Describe(engine.RefTo(kind.Volume, v.ID))
			return []engine.Impact{{Type: engine.Destroys, Description: description, NeedsApproval: !v.NeverHeldData}}
		},
	}.Driver()
}

func desireVolume(spec VolumeSpec, r *engine.Resolver) volume {
	v := volume{
		Name: r.Name(spec.Name), Description: spec.Description, Size: spec.Size, Zone: spec.AvailabilityZone,
		Image: r.Ref("imageRef", kind.Image, spec.ImageRef), nearZone: spec.NearZone,
	}
	if v.Size == 0 {
		v.Size, v.anySize = DefaultRootSize, true
		if image, known := engine.StateOf[interface{ LeastDisk() int }](r, v.Image); known {
			v.Size = max(v.Size, image.LeastDisk())
		}
	}
	v.typeRef = r.Ref("volumeTypeRef", kind.VolumeType, spec.VolumeTypeRef)
	if t, known := engine.StateOf[*volumeType](r, v.typeRef); known {
		v.Type = t.Name
	}
	// A type that is in use takes no new extra specs.
	r.After(kind.VolumeType)
	v.Metadata.Items = kind.Map(spec.Metadata, func(m api.VolumeMetadata) kind.Item { return kind.Item{Key: m.Name, Value: m.Value} })
	return v
}

type volumeBody struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Size        int               `json:"size,omitempty"`
	Type        string            `json:"volume_type,omitempty"`
	Image       string            `json:"imageRef,omitempty"`
	Zone        string            `json:"availability_zone,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
}

func (s volumes) create(ctx context.Context, v volume, stamp engine.Stamp) (engine.Resource[volume], error) {
	body := volumeBody{v.Name, v.Description, v.Size, v.Type, v.Image.ID, cmp.Or(v.Zone, v.nearZone), v.Metadata.Request(stamp)}
	created, err := client.Create[volumeWire](ctx, s.Volume, "volumes", "volume", body)
	// Many clouds have several compute zones and one for storage.
	if body.Zone != v.Zone && engine.ClassOf(err) == engine.Refused && strings.Contains(strings.ToLower(err.Error()), "availability zone") {
		body.Zone = ""
		created, err = client.Create[volumeWire](ctx, s.Volume, "volumes", "volume", body)
	}
	return kind.Observer(observeVolume)(created, err)
}

func (s volumes) update(ctx context.Context, e *engine.Edit[volume]) error {
	path := client.Path("volumes", e.ID)
	if err := kind.UpdateMetadata(ctx, s.Volume, path, e.State.Metadata, e); err != nil {
		return err
	}
	if e.Changed("name") || e.Changed("description") {
		if err := client.Put(ctx, s.Volume, path, "volume", volumeBody{Name: e.Next.Name, Description: e.Next.Description}); err != nil {
			return err
		}
	}
	switch {
	case e.Changed("size"):
		e.Slow()
		return client.Post(ctx, s.Volume, path+"/action", "os-extend", map[string]int{"new_size": e.Next.Size})
	case e.Changed("volumeTypeRef"):
		e.Slow()
		return client.Post(ctx, s.Volume, path+"/action", "os-retype", map[string]string{"new_type": e.Next.Type, "migration_policy": "on-demand"})
	default:
		return nil
	}
}

type attachmentWire struct {
	ID       string    `json:"attachment_id"`
	ServerID string    `json:"server_id"`
	Device   string    `json:"device"`
	At       kind.Time `json:"attached_at"`
}

type volumeWire struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Size        int               `json:"size"`
	Status      string            `json:"status"`
	Zone        string            `json:"availability_zone"`
	Type        string            `json:"volume_type"`
	TypeID      string            `json:"volume_type_id"`
	Metadata    map[string]string `json:"metadata"`
	Attachments []attachmentWire  `json:"attachments"`
	Image       struct {
		ID string `json:"image_id"`
	} `json:"volume_image_metadata"`
	SnapshotID       string    `json:"snapshot_id"`
	SourceID         string    `json:"source_volid"`
	BackupID         string    `json:"backup_id"`
	UserID           string    `json:"user_id"`
	Bootable         string    `json:"bootable"`
	Encrypted        bool      `json:"encrypted"`
	Replication      string    `json:"replication_status"`
	ConsistencyGroup string    `json:"consistencygroup_id"`
	Multiattach      bool      `json:"multiattach"`
	Host             string    `json:"os-vol-host-attr:host"`
	ProjectID        string    `json:"os-vol-tenant-attr:tenant_id"`
	CreatedAt        kind.Time `json:"created_at"`
	UpdatedAt        kind.Time `json:"updated_at"`
}

func (s volumes) fetch(ctx context.Context) ([]volumeWire, error) {
	return engine.Once(ctx, "volumes", func() ([]volumeWire, error) {
		return client.List[volumeWire](ctx, s.Volume, "volumes/detail", "volumes", nil)
	})
}

// RootVolumes returns, by server id, the volume that is each server's first disk.
func RootVolumes(ctx context.Context, s *client.Session) (map[string]string, error) {
	wires, err := volumes{s}.fetch(ctx)
	roots := map[string]string{}
	for _, w := range wires {
		for _, a := range w.Attachments {
			if slices.Contains([]string{"vda", "sda", "xvda", "hda"}, strings.TrimPrefix(a.Device, "/dev/")) {
				roots[a.ServerID] = w.ID
			}
		}
	}
	return roots, err
}

func observeVolume(w volumeWire) engine.Resource[volume] {
	v := volume{Name: w.Name, Description: w.Description, Size: w.Size, Type: w.Type, Zone: w.Zone, Image: engine.RefTo(kind.Image, w.Image.ID)}
	attachments := kind.Sorted(w.Attachments, func(a attachmentWire) string { return a.ID })
	o := engine.Observed{
		ID: w.ID, Name: w.Name, Scope: w.ProjectID, Created: w.CreatedAt.Time, CloudStatus: w.Status, Detail: fmt.Sprintf("%d GiB", w.Size),
		Shareable:  w.Multiattach,
		AttachedTo: kind.Map(attachments, func(a attachmentWire) engine.Ref { return engine.RefTo(kind.Server, a.ServerID) }),
	}
	v.typeRef = engine.RefTo(kind.VolumeType, w.TypeID)
	if !v.typeRef.IsZero() {
		o.Uses = []engine.Ref{v.typeRef}
	}
	v.Metadata, o.Stamp = kind.ReadMetadata(w.Metadata)
	switch w.Status {
	case "available", "in-use":
	case "reserved":
		// This usually passes, but a server that failed to boot leaves its volume so.
		o.Transitional = true
	case "deleting":
		o.Phase = engine.Deleting
	case "creating", "downloading":
		o.Phase, o.Partial = engine.Busy, true
	default:
		o.Phase = engine.Busy
		if strings.HasPrefix(w.Status, "error") {
			o.Phase, o.Reason = engine.Failed, "Cinder shows "+w.Status+"; `openstack volume message list` may say why"
			// Cinder does not say whether a volume was ever usable. One that failed within moments of its creation was not.
			o.NeverHeldData = w.Status == "error" && len(attachments) == 0 && !w.UpdatedAt.IsZero() && w.UpdatedAt.Sub(w.CreatedAt.Time) < 30*time.Second
		}
	}
	o.Status = &api.VolumeResourceStatus{
		Name: w.Name, Description: w.Description, Size: w.Size, Status: w.Status, AvailabilityZone: w.Zone, VolumeType: w.Type,
		Attachments: kind.Map(attachments, func(a attachmentWire) api.VolumeAttachmentStatus {
			return api.VolumeAttachmentStatus{AttachmentID: a.ID, ServerID: a.ServerID, Device: a.Device, AttachedAt: a.At.Status()}
		}),
		Metadata:   kind.Map(v.Metadata.Items, func(i kind.Item) api.NameValue { return api.NameValue{Name: i.Key, Value: i.Value} }),
		SnapshotID: w.SnapshotID, SourceVolID: w.SourceID, BackupID: w.BackupID, UserID: w.UserID, Bootable: new(w.Bootable == "true"),
		ImageID: w.Image.ID, Encrypted: &w.Encrypted, ReplicationStatus: w.Replication, ConsistencyGroupID: w.ConsistencyGroup,
		Multiattach: &w.Multiattach, Host: w.Host, TenantID: w.ProjectID, CreatedAt: w.CreatedAt.Status(), UpdatedAt: w.UpdatedAt.Status(),
	}
	return engine.Resource[volume]{Observed: o, State: v}
}
