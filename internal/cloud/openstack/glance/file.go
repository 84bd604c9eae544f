package glance

import (
	"cmp"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/sleep"
)

const (
	// contentKey holds [File.Content]. The other two say what was to be uploaded, for comparing with what Glance got.
	contentKey = "plumb_content"
	sizeKey    = "plumb_upload_size"
	hashKey    = "plumb_upload_sha512"

	maxFileUploads = 3
	discardLimit   = 30 * time.Second
)

// Files keeps files for servers to download, each in a private image. They carry the mark of a root, so the engine
// deletes them with all else that the owner has.
type Files struct {
	Session *client.Session
	Owner   string
	Root    engine.Key
	// Name is that of every such image.
	Name string
	// Hidden keeps the images out of the usual list.
	Hidden bool
}

// File is one such image.
type File struct {
	ID string
	// Content is the caller's name for the data, such as a digest.
	Content string
	Created time.Time
	// Complete is false unless Glance has exactly what was to be uploaded.
	Complete bool
}

// URL returns where a file's data is. Reading it takes a token.
func (fs Files) URL(f File) string {
	return fs.Session.ImageURL + "/" + client.Path("images", f.ID, "file")
}

// List returns the root's files, including those whose upload has not ended.
func (fs Files) List(ctx context.Context) (files []File, _ error) {
	query := url.Values{"name": {fs.Name}, "owner": {fs.Session.ProjectID}}
	if fs.Hidden {
		query.Set("os_hidden", "true")
	}
	wires, err := client.List[imageWire](ctx, fs.Session.Image, "images", "images", query)
	for _, w := range wires {
		_, stamp := kind.ReadMetadata(w.texts)
		if w.Owner == fs.Session.ProjectID && w.texts[selfKey] == w.ID && stamp.Mark != nil && *stamp.Mark == fs.mark(w.ID) {
			files = append(files, fileOf(w))
		}
	}
	return files, err
}

// mark differs for each image, or the engine would take two for duplicates.
func (fs Files) mark(id string) mark.Mark {
	return mark.New(fs.Owner, engine.Key{Kind: kind.Image, Name: fmt.Sprintf("file-%.8s", id)}, fs.Root)
}

func fileOf(w imageWire) File {
	sameHash := w.Algorithm != "sha512" || w.Hash == w.texts[hashKey]
	return File{
		ID: w.ID, Content: w.texts[contentKey], Created: w.CreatedAt.Time,
		Complete: w.Status == "active" && strconv.FormatInt(w.Size, 10) == w.texts[sizeKey] && sameHash,
	}
}

var errDamaged = errors.New("Glance does not have the data as it was sent")

// Upload stores data in a new image. If it fails, it tries to leave none behind.
func (fs Files) Upload(ctx context.Context, content string, data *io.SectionReader) (File, error) {
	for attempt := 1; ; attempt++ {
		// With an id that is chosen here, the image can be found after a lost reply.
		id := uuid.NewString()
		f, err := fs.upload(ctx, id, content, data)
		if err == nil {
			return f, nil
		}
		discarding, cancel := context.WithTimeout(context.WithoutCancel(ctx), discardLimit)
		_ = fs.Delete(discarding, File{ID: id}) // List shows what is left.
		cancel()
		final := engine.ClassOf(err) == engine.NoService || !retryable(err)
		if final && !errors.Is(err, errDamaged) {
			return File{}, err
		}
		if attempt == maxFileUploads || sleep.For(ctx, time.Duration(attempt)*time.Second) != nil {
			return File{}, err
		}
	}
}

func (fs Files) upload(ctx context.Context, id, content string, data *io.SectionReader) (File, error) {
	glance := fs.Session.Image
	body := imageBody{
		settings:   settings{ID: id, Name: fs.Name, Visibility: api.ImagePrivate, Container: "bare", Disk: "raw", Hidden: fs.Hidden},
		properties: stampProperties(id, engine.Stamp{Mark: new(fs.mark(id))}),
	}
	hash := sha512.New()
	if _, err := io.Copy(hash, io.NewSectionReader(data, 0, data.Size())); err != nil {
		return File{}, err
	}
	body.properties[contentKey] = content
	body.properties[sizeKey] = strconv.FormatInt(data.Size(), 10)
	body.properties[hashKey] = fmt.Sprintf("%x", hash.Sum(nil))
	if _, err := client.Create[imageWire](ctx, glance, "images", "", body); err != nil {
		return File{}, err
	}
	sent := glance.Upload(ctx, client.Path("images", id, "file"), io.NewSectionReader(data, 0, data.Size()))
	if sent != nil && engine.ClassOf(sent) != engine.Unclear {
		return File{}, sent
	}
	w, err := read(ctx, glance, id)
	if f := fileOf(w); f.Complete {
		return f, nil
	}
	return File{}, cmp.Or(sent, err, errDamaged)
}

// Download writes a file's data.
func (fs Files) Download(ctx context.Context, f File, to io.Writer) error {
	return fs.Session.Image.Download(ctx, client.Path("images", f.ID, "file"), to)
}

// Delete deletes a file, unless it is gone already.
func (fs Files) Delete(ctx context.Context, f File) error {
	return kind.IgnoreNotFound(discard(ctx, fs.Session.Image, f.ID, false))
}

// Architecture returns the CPU architecture that an image declares, such as x86_64, or "".
func Architecture(ctx context.Context, s *client.Session, imageID string) (string, error) {
	w, err := read(ctx, s.Image, imageID)
	return cmp.Or(w.texts["hw_architecture"], w.texts["architecture"]), err
}
