package cinder

import (
	"context"

	"plumb.dev/plumb/internal/cloud/openstack/client"
)

// Labelled is a volume that another program has created, and has given a label in its metadata.
type Labelled struct {
	ID, Name, Status string
	Size             int
	Metadata         map[string]string
}

// ListLabelled returns the project's volumes whose metadata has this key and value.
func ListLabelled(ctx context.Context, s *client.Session, key, value string) (found []Labelled, _ error) {
	wires, err := volumes{s}.fetch(ctx)
	for _, w := range wires {
		if w.Metadata[key] == value {
			found = append(found, Labelled{ID: w.ID, Name: w.Name, Status: w.Status, Size: w.Size, Metadata: w.Metadata})
		}
	}
	return found, err
}

// DeleteLabelled asks Cinder to delete one. Cinder refuses while it is attached or has a snapshot.
func DeleteLabelled(ctx context.Context, s *client.Session, v Labelled) error {
	return s.Volume.Delete(ctx, client.Path("volumes", v.ID))
}
