package openstack

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	maxServerTags      = 50
	maxServerTagLength = 60
	maxServerMetadata  = 128
)

var metadataKeyPattern = regexp.MustCompile(`^[a-zA-Z0-9-_:. ]{1,255}$`)

func checkServerTags(tags []string) error {
	if len(tags) > maxServerTags {
		return schemaError("tags", tags, "%v is too long", tags)
	}
	for _, tag := range tags {
		if tag == "" || strings.ContainsAny(tag, ",/") {
			return schemaError("tags", tag, "'%s' does not match '^[^,/]*$'", tag)
		}
		if err := checkLength("tags", tag, maxServerTagLength); err != nil {
			return err
		}
	}
	return nil
}

func checkServerMetadata(m metadata) error {
	if err := m.check(metadataKeyPattern); err != nil || len(m) <= maxServerMetadata {
		return err
	}
	return forbidden("Maximum number of metadata items exceeds %d", maxServerMetadata)
}

// onServerTags is onServer for routes that older microversions lack.
func onServerTags(h serverHandler) handler {
	return onServer(func(c *call, v server) (reply, error) {
		if c.minor < novaTags {
			return reply{}, notFound("The resource could not be found.")
		}
		return h(c, v)
	})
}

// setServerTags leaves the server's time of update alone, as Nova does.
func (c *call) setServerTags(v server, action string, tags []string) error {
	v.Tags = sortedSet(tags...)
	c.servers.put(v)
	return cmp.Or(checkServerTags(v.Tags), v.mustBeIn(action, vmActive, vmStopped))
}

func (c *call) listServerTags(v server) (reply, error) {
	return enveloped(http.StatusOK, "tags", unordered(c, v.Tags))
}

func (c *call) replaceServerTags(v server) (reply, error) {
	tags, err := decodeMember[[]string](c, "tags")
	if err = cmp.Or(err, c.setServerTags(v, "update tags", tags)); err != nil {
		return reply{}, err
	}
	return c.listServerTags(c.servers.at(v.ID))
}

func (c *call) clearServerTags(v server) (reply, error) {
	return reply{status: http.StatusNoContent}, c.setServerTags(v, "delete tags", nil)
}

func (c *call) checkServerTag(v server) (reply, error) {
	if !slices.Contains(v.Tags, c.param("tag")) {
		return reply{}, notFound("Instance %s has no tag '%s'", v.ID, c.param("tag"))
	}
	return bodiless(http.StatusNoContent)
}

func (c *call) addServerTag(v server) (reply, error) {
	status := http.StatusCreated
	if slices.Contains(v.Tags, c.param("tag")) {
		status = http.StatusNoContent
	}
	return reply{status: status}, c.setServerTags(v, "update tag", append(cloned(v.Tags), c.param("tag")))
}

func (c *call) deleteServerTag(v server) (reply, error) {
	answer, err := c.checkServerTag(v)
	return answer, cmp.Or(c.setServerTags(v, "delete tag", without(v.Tags, c.param("tag"))), err)
}

func (c *call) setServerMetadata(v server, action string, m metadata) error {
	v.Metadata = m
	c.saveServer(v)
	return cmp.Or(checkServerMetadata(m), v.mustRestIn(action, vmActive, vmStopped))
}

func (*call) showServerMetadata(v server) (reply, error) {
	return enveloped(http.StatusOK, "metadata", v.Metadata.merged(nil))
}

// writeServerMetadata merges on POST and replaces on PUT.
func (c *call) writeServerMetadata(v server) (reply, error) {
	m, err := decodeMember[metadata](c, "metadata")
	if c.request.Method == http.MethodPost {
		m = v.Metadata.merged(m)
	}
	if err = cmp.Or(err, c.setServerMetadata(v, "update metadata", m)); err != nil {
		return reply{}, err
	}
	return c.showServerMetadata(c.servers.at(v.ID))
}

func (c *call) showServerMetadataItem(v server) (reply, error) {
	value, ok := v.Metadata[c.param("key")]
	if !ok {
		return reply{}, notFound("Metadata item was not found")
	}
	return enveloped(http.StatusOK, "meta", metadata{c.param("key"): value})
}

func (c *call) putServerMetadataItem(v server) (reply, error) {
	item, err := c.decodeMetadataItem()
	if err = cmp.Or(err, c.setServerMetadata(v, "update metadata", v.Metadata.merged(item))); err != nil {
		return reply{}, err
	}
	return enveloped(http.StatusOK, "meta", item)
}

func (c *call) deleteServerMetadataItem(v server) (reply, error) {
	if _, err := c.showServerMetadataItem(v); err != nil {
		return reply{}, err
	}
	return reply{status: http.StatusNoContent}, c.setServerMetadata(v, "delete metadata", v.Metadata.without(c.param("key")))
}
