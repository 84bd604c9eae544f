package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// partSize keeps each request short, and well below the size at which a store would want a multipart upload.
const partSize = 8 << 20

// objects keeps each backup in a folder of its name. The description is written last, and deleted first.
type objects struct {
	bucket bucket.Bucket
	url    string
}

func (o objects) String() string { return o.url }

func descriptionKey(name string) string { return name + "/backup.json" }

func partKey(name string, offset int64) string {
	return fmt.Sprintf("%s/part-%05d", name, offset/partSize)
}

func (o objects) list(ctx context.Context) ([]Backup, error) {
	entries, err := o.bucket.List(ctx, "")
	if err != nil {
		return nil, err
	}
	all := make([]Backup, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, entry := range entries {
		name, isFolder := strings.CutSuffix(entry, "/")
		taken, err := time.Parse(nameTime, name[:min(len(name), len(nameTime))])
		if !isFolder || err != nil {
			continue
		}
		group.Go(func() error {
			description, err := o.bucket.Get(ctx, descriptionKey(name))
			if err != nil && !errors.Is(err, bucket.ErrAbsent) {
				return err
			}
			b := Backup{id: name, Time: taken}
			b.incomplete = json.Unmarshal(description, &b) != nil
			all[i] = b
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(b Backup) bool { return b.id == "" }), nil
}

// put relies on the bucket, which reads back what it has written.
func (o objects) put(ctx context.Context, b Backup, content *io.SectionReader) error {
	for offset := int64(0); offset < b.Size; offset += partSize {
		part, err := io.ReadAll(io.NewSectionReader(content, offset, partSize))
		if err != nil {
			return err
		}
		if err := o.bucket.Create(ctx, partKey(b.Name, offset), part); err != nil {
			return err
		}
	}
	description, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return o.bucket.Create(ctx, descriptionKey(b.Name), description)
}

func (o objects) get(ctx context.Context, b Backup, to io.Writer) error {
	for offset := int64(0); offset < b.Size; offset += partSize {
		part, err := o.bucket.Get(ctx, partKey(b.id, offset))
		if err != nil {
			return fmt.Errorf("%s: %w", partKey(b.id, offset), err)
		}
		if _, err := to.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func (o objects) delete(ctx context.Context, b Backup) error {
	if err := o.bucket.Delete(ctx, descriptionKey(b.id)); err != nil {
		return err
	}
	parts, err := o.bucket.List(ctx, b.id+"/")
	for _, part := range parts {
		err = errors.Join(err, o.bucket.Delete(ctx, b.id+"/"+part))
	}
	return err
}
