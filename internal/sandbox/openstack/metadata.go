package openstack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
)

// metadata is a server's or a volume's, the extra specs of a flavor or a type, or a listener's headers.
// Like every map in a row, it is never changed in place.
type metadata map[string]string

// merged returns a copy, never nil, in which the entries of more prevail.
func (m metadata) merged(more metadata) metadata {
	out := metadata{}
	maps.Copy(out, m)
	maps.Copy(out, more)
	return out
}

func (m metadata) without(key string) metadata {
	out := m.merged(nil)
	delete(out, key)
	return out
}

func (m metadata) includes(part metadata) bool {
	for key, want := range part {
		if have, ok := m[key]; !ok || have != want {
			return false
		}
	}
	return true
}

func (m metadata) check(keys *regexp.Regexp) error {
	for key, value := range m {
		if !keys.MatchString(key) {
			return schemaError("metadata", key, "'%s' does not match any of the regexes: '%s'", key, keys)
		}
		if err := checkLength(key, value, maxText); err != nil {
			return err
		}
	}
	return nil
}

// decodeMetadataItem reads the body of a PUT to …/metadata/{key}.
func (c *call) decodeMetadataItem() (metadata, error) {
	item, err := decodeMember[metadata](c, "meta")
	if _, ok := item[c.param("key")]; err == nil && (!ok || len(item) != 1) {
		err = badRequest("Request body and URI mismatch")
	}
	return item, err
}

func (c *call) mergeExtraSpecs(specs *metadata) (reply, error) {
	more, err := decodeMember[metadata](c, "extra_specs")
	if err != nil {
		return reply{}, err
	}
	*specs = specs.merged(more)
	return enveloped(http.StatusOK, "extra_specs", more)
}

func (c *call) dropExtraSpec(specs *metadata, status int) (reply, error) {
	key := c.param("key")
	if _, ok := (*specs)[key]; !ok {
		return reply{}, notFound("%s has no extra specs with key %s.", c.param("id"), key)
	}
	*specs = specs.without(key)
	return bodiless(status)
}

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
