package backup

import (
	"context"
	"encoding/json"
	"io"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/engine"
)

// images keeps each backup in a hidden image, which has the description in a property.
type images struct{ files glance.Files }

func newImages(session *client.Session, l Location) images {
	// With an owner of their own, they are not among what is deleted with the cluster.
	return images{glance.Files{
		Session: session, Owner: l.Owner + "-backups", Root: engine.Key{Kind: "ClusterBackups", Name: l.Cluster},
		Name: "etcd-backup." + l.Cluster, Hidden: true,
	}}
}

func (images) String() string { return "Glance" }

func (i images) list(ctx context.Context) (all []Backup, _ error) {
	files, err := i.files.List(ctx)
	for _, f := range files {
		b := Backup{id: f.ID, Time: f.Created}
		b.incomplete = !f.Complete || json.Unmarshal([]byte(f.Content), &b) != nil
		all = append(all, b)
	}
	return all, err
}

func (i images) put(ctx context.Context, b Backup, content *io.SectionReader) error {
	description, err := json.Marshal(b)
	if err != nil {
		return err
	}
	_, err = i.files.Upload(ctx, string(description), content)
	return err
}

func (i images) get(ctx context.Context, b Backup, to io.Writer) error {
	return i.files.Download(ctx, glance.File{ID: b.id}, to)
}

func (i images) delete(ctx context.Context, b Backup) error {
	return i.files.Delete(ctx, glance.File{ID: b.id})
}
