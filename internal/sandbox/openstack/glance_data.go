package openstack

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
)

// imageData holds what was uploaded to images, by their ids. It is kept out of the journal: in a file for each
// image, or in memory if the cloud has no directory.
type imageData struct {
	dir      string
	inMemory map[string][]byte
}

func (d imageData) path(id string) string { return filepath.Join(d.dir, "image-"+url.PathEscape(id)) }

func (d imageData) put(id string, data []byte) error {
	if d.dir != "" {
		return os.WriteFile(d.path(id), data, 0o600)
	}
	d.inMemory[id] = data
	return nil
}

// get returns nil for an image that got its data in another way, as by the seed or an import.
func (d imageData) get(id string) ([]byte, error) {
	if d.dir == "" {
		return d.inMemory[id], nil
	}
	data, err := os.ReadFile(d.path(id))
	return data, ignoreNotExist(err)
}

func (d imageData) remove(id string) error {
	if d.dir != "" {
		return ignoreNotExist(os.Remove(d.path(id)))
	}
	delete(d.inMemory, id)
	return nil
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (c *call) downloadImage() (reply, error) {
	img, err := c.image(c.param("id"))
	if err != nil || img.Status != imageActive {
		return reply{status: http.StatusNoContent}, err
	}
	data, err := c.imageData.get(img.ID)
	if data == nil {
		data = make([]byte, orZero(img.Size))
	}
	return reply{http.StatusOK, data}, err
}
