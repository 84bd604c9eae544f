// Package glance has the kind of OpenStack's image service.
package glance

import (
	"context"
	"net/url"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/client"
	"plumb.dev/plumb/internal/openstack/kind"
)

type image struct {
	ID          string              `json:"id"`
	Name        string              `json:"name"`
	Owner       string              `json:"owner"`
	Status      string              `json:"status"`
	Visibility  api.ImageVisibility `json:"visibility"`
	Protected   bool                `json:"protected"`
	Algorithm   string              `json:"os_hash_algo"`
	Hash        string              `json:"os_hash_value"`
	Size        int64               `json:"size"`
	VirtualSize int64               `json:"virtual_size"`
	Tags        []string            `json:"tags"`
	CreatedAt   kind.Time           `json:"created_at"`
}

// Image is the kind of that name. It can only be imported.
func Image(s *client.Session) *engine.Driver {
	observe := func(i image) engine.Seen[image] { return observeImage(s, i) }
	return engine.Kind[struct{}, api.ImageFilter, image]{
		Traits: engine.Traits{Name: kind.Image},
		Match: func(f api.ImageFilter, _ *engine.Resolver) func(engine.Seen[image]) bool {
			return func(i engine.Seen[image]) bool {
				return kind.Is(f.Name, i.Name) && kind.Is(f.Visibility, i.State.Visibility) && kind.Tagged(api.TagFilter{Tags: f.Tags}, i.State.Tags)
			}
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Seen[image], error) {
			// Glance's pages hold 25 unless it is asked for more.
			images, err := client.List[image](ctx, s.Image, "images", "images", url.Values{"limit": {"1000"}})
			return kind.Map(images, observe), err
		},
		Get: func(ctx context.Context, id string) (engine.Seen[image], error) {
			return kind.Observer(observe)(client.Get[image](ctx, s.Image, client.Path("images", id), ""))
		},
	}.Driver()
}

func observeImage(s *client.Session, i image) engine.Seen[image] {
	status := &api.ImageResourceStatus{
		Name: i.Name, Status: i.Status, Protected: i.Protected, Visibility: string(i.Visibility),
		SizeB: i.Size, VirtualSizeB: i.VirtualSize, Tags: kind.SortedText(i.Tags),
	}
	if i.Hash != "" {
		status.Hash = &api.ImageHash{Algorithm: i.Algorithm, Value: i.Hash}
	}
	o := engine.Observed{ID: i.ID, Name: i.Name, Scope: i.Owner, Created: i.CreatedAt.Time, Word: i.Status, Detail: string(i.Visibility), Status: status}
	// Others see only the images that were shared with them and accepted. An administrator sees everyone's.
	o.Public = i.Visibility == api.ImagePublic || i.Visibility == api.ImageShared && !s.Admin
	switch i.Status {
	case "active":
	case "saving", "uploading", "importing":
		o.Phase = engine.Busy
	default:
		o.Phase, o.Reason = engine.Failed, "the image is "+i.Status+", so nothing can boot from it"
	}
	return engine.Seen[image]{Observed: o, State: i}
}
