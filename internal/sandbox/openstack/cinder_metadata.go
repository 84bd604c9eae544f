package openstack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

var volumeMetadataKeyPattern = regexp.MustCompile(`^[a-zA-Z0-9-_:. /]{1,255}$`)

func (m metadata) etag() string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", m)))
}

// setVolumeMetadata leaves the volume's time of update alone, as Cinder does.
func (c *call) setVolumeMetadata(vol volume, m metadata) error {
	guard := strings.Trim(c.request.Header.Get("If-Match"), `"`)
	if c.request.Method == http.MethodPut && c.minor >= cinderMetadataETag && guard != "" && guard != vol.Metadata.etag() {
		return fail(http.StatusPreconditionFailed, "", "Precondition Failed")
	}
	vol.Metadata = m
	c.volumes.put(vol)
	return m.check(volumeMetadataKeyPattern)
}

func (c *call) showVolumeMetadata(vol volume) (reply, error) {
	if c.minor >= cinderMetadataETag {
		c.header.Set("ETag", `"`+vol.Metadata.etag()+`"`)
	}
	return enveloped(http.StatusOK, "metadata", vol.Metadata.merged(nil))
}

// writeVolumeMetadata merges on POST and replaces on PUT.
func (c *call) writeVolumeMetadata(vol volume) (reply, error) {
	m, err := decodeMember[metadata](c, "metadata")
	if c.request.Method == http.MethodPost {
		m = vol.Metadata.merged(m)
	}
	if err = cmp.Or(err, c.setVolumeMetadata(vol, m)); err != nil {
		return reply{}, err
	}
	return enveloped(http.StatusOK, "metadata", m.merged(nil))
}

func (c *call) showVolumeMetadataItem(vol volume) (reply, error) {
	value, ok := vol.Metadata[c.param("key")]
	if !ok {
		return reply{}, notFound("Volume %s has no metadata with key %s.", vol.ID, c.param("key"))
	}
	return enveloped(http.StatusOK, "meta", metadata{c.param("key"): value})
}

func (c *call) putVolumeMetadataItem(vol volume) (reply, error) {
	item, err := c.decodeMetadataItem()
	if err = cmp.Or(err, c.setVolumeMetadata(vol, vol.Metadata.merged(item))); err != nil {
		return reply{}, err
	}
	return enveloped(http.StatusOK, "meta", item)
}

func (c *call) deleteVolumeMetadataItem(vol volume) (reply, error) {
	if _, err := c.showVolumeMetadataItem(vol); err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusOK}, c.setVolumeMetadata(vol, vol.Metadata.without(c.param("key")))
}
