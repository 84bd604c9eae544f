package nova

import (
	"context"
	"encoding/json"
	"maps"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type bootRequest struct {
	Server serverBody `json:"server"`
	Hints  hints      `json:"os:scheduler_hints,omitempty"`
}

type serverBody struct {
	Name        string            `json:"name"`
	Flavor      string            `json:"flavorRef"`
	Image       string            `json:"imageRef,omitempty"`
	Networks    networks          `json:"networks"`
	Disks       []disk            `json:"block_device_mapping_v2,omitempty"`
	UserData    []byte            `json:"user_data,omitempty"`
	KeyPair     string            `json:"key_name,omitempty"`
	Zone        string            `json:"availability_zone,omitempty"`
	ConfigDrive *bool             `json:"config_drive,omitempty"`
	Tags        []string          `json:"tags,omitempty"`
	Metadata    map[string]string `json:"metadata"`
}

type networks []engine.Ref

func (n networks) MarshalJSON() ([]byte, error) {
	if len(n) == 0 {
		return json.Marshal("none")
	}
	type network struct {
		Port string `json:"port"`
	}
	return json.Marshal(kind.Map(n, func(port engine.Ref) network { return network{port.ID} }))
}

type disk struct {
	ID          string `json:"uuid"`
	Source      string `json:"source_type"`
	Destination string `json:"destination_type"`
	BootIndex   int    `json:"boot_index"`
	Tag         string `json:"tag,omitempty"`
}

// create leaves the data volumes to the first update.
func (s servers) create(ctx context.Context, want server, stamp engine.Stamp) (engine.Resource[server], error) {
	request := bootRequest{Hints: hints{}, Server: serverBody{
		Name: want.Name, Flavor: want.Flavor.id, Image: want.Image.ID, Networks: want.Ports, UserData: want.userData,
		KeyPair: want.KeyPair, Zone: want.Zone, ConfigDrive: want.ConfigDrive, Tags: want.Tags,
	}}
	stamp = withPlugged(stamp, want.Ports)
	if id := want.BootVolume.ID; id != "" {
		request.Server.Disks = []disk{{ID: id, Source: "volume", Destination: "volume", Tag: want.bootTag}}
		stamp = stamp.WithNote(bootNote, id)
	}
	for name, value := range want.booting.Notes {
		stamp = stamp.WithNote(name, value)
	}
	if want.booting.UserData != nil {
		var err error
		if request.Server.UserData, err = want.booting.UserData(); err != nil {
			return engine.Resource[server]{}, &engine.Error{Class: engine.Refused, Message: err.Error()}
		}
	}
	request.Server.Metadata = want.Metadata.Request(stamp)
	maps.Copy(request.Hints, want.hints)
	setHint(request.Hints, "group", want.Group.ID)

	reply, err := client.Create[struct {
		Server identified `json:"server"`
	}](ctx, s.Compute, "servers", "", request)
	return engine.Resource[server]{Observed: engine.Observed{
		ID: reply.Server.ID, Name: want.Name, Stamp: stamp, Phase: engine.Busy, CloudStatus: "BUILD", Partial: true,
	}}, err
}

func (s servers) update(ctx context.Context, e *engine.Edit[server]) error {
	path := client.Path("servers", e.ID)
	// Until a resize is confirmed or reverted, Nova takes little else.
	switch {
	case e.Changed("resize"):
		e.Slow()
		return client.Post(ctx, s.Compute, path+"/action", "confirmResize", (*struct{})(nil))
	case e.Changed("flavorRef") && bool(e.State.Resize):
		e.Slow()
		return client.Post(ctx, s.Compute, path+"/action", "revertResize", (*struct{})(nil))
	}

	notePlugged(e)
	if err := kind.UpdateMetadata(ctx, s.Compute, path, e.State.Metadata, e); err != nil {
		return err
	}
	if e.Changed("name") {
		if err := client.Put(ctx, s.Compute, path, "server", map[string]string{"name": e.Next.Name}); err != nil {
			return err
		}
	}
	if err := kind.UpdateTags(ctx, s.Compute, path, kind.AddedItems[string](e, "tags"), engine.Removed[string](e, "tags")); err != nil {
		return err
	}
	if e.Changed("ports") || e.Changed("volumes") {
		return s.updateAttachments(ctx, path, e)
	}
	if e.Changed("flavorRef") {
		e.Slow()
		return client.Post(ctx, s.Compute, path+"/action", "resize", map[string]string{"flavorRef": e.Next.Flavor.id})
	}
	return nil
}

// attachable is how Nova attaches and detaches one sort of thing.
type attachable struct{ field, path, key, attribute string }

var attachables = []attachable{
	{"ports", "os-interface", "interfaceAttachment", "port_id"},
	{"volumes", "os-volume_attachments", "volumeAttachment", "volumeId"},
}

// updateAttachments attaches all that is new, and in a later step detaches one thing at a time:
// a detach shows only when it is over, and must not be sent twice.
func (s servers) updateAttachments(ctx context.Context, path string, e *engine.Edit[server]) error {
	attached, taken := false, error(nil)
	for _, a := range attachables {
		for _, added := range engine.Added[engine.Ref](e, a.field) {
			err := client.Post(ctx, s.Compute, path+"/"+a.path, a.key, map[string]string{a.attribute: added.Item.ID})
			switch {
			case err == nil:
				attached = true
			case engine.ClassOf(err) == engine.Conflict:
				taken = err
			default:
				return err
			}
		}
	}
	if attached {
		return nil
	}
	// Two servers that swap would wait for each other for ever, so what is taken does not hold up a detach.
	for _, a := range attachables {
		if removed := engine.Removed[engine.Ref](e, a.field); len(removed) > 0 {
			e.Slow()
			return kind.IgnoreNotFound(s.Compute.Delete(ctx, path+"/"+client.Path(a.path, removed[0].ID)))
		}
	}
	return taken
}
