package openstack

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func (c *call) patchImage() (reply, error) {
	if c.request.Header.Get("Content-Type") != "application/openstack-images-v2.1-json-patch" {
		return reply{}, fail(http.StatusUnsupportedMediaType, "", "The request media type is not supported by this server.")
	}
	var ops []struct {
		Op, Path string
		Value    json.RawMessage
	}
	if json.Unmarshal(c.body, &ops) != nil {
		return reply{}, badRequest("Request body must be a JSON array of operation objects.")
	}
	was, err := c.ownImage("modify_image")
	if err != nil {
		return reply{}, err
	}
	img := was
	img.Tags, img.Properties = cloned(was.Tags), was.Properties.merged(metadata{})
	for _, op := range ops {
		if err := img.apply(op.Op, strings.TrimPrefix(op.Path, "/"), op.Value); err != nil {
			return reply{}, err
		}
	}
	return reply{http.StatusOK, c.viewImage(img)}, c.saveImage(img, was)
}

func (img *image) apply(op, name string, value json.RawMessage) error {
	_, present := img.Properties[name]
	var text string
	switch setting := slices.Contains(imageSettingNames, name); {
	case name == "id", setting && op == "remove":
		return forbidden("Attribute '%s' is read-only.", name)
	case strings.HasSuffix(name, "_format") && setting && img.Status != imageQueued:
		return forbidden("Attribute %s can be only replaced for a queued image.", name)
	case setting:
		if _, err := (attributes{name: value}).decodeInto(&img.imageSettings); err != nil {
			return badRequest("Provided object does not match schema 'image': %v", err)
		}
	case op != "add" && !present:
		return conflict("Property %s does not exist.", name)
	case op == "remove":
		delete(img.Properties, name)
	case json.Unmarshal(value, &text) != nil:
		return badRequest("Provided object does not match schema 'image': %s is not a valid property", name)
	default:
		img.Properties[name] = text
	}
	return nil
}

func (c *call) saveImage(img, was image) error {
	img.Tags, img.UpdatedAt = sortedSet(img.Tags...), c.now.Format(wholeSeconds)
	if err := c.checkImage(img, was); err != nil {
		return err
	}
	c.images.put(img)
	return nil
}

// tagImage adds or removes one tag.
func (c *call) tagImage() (reply, error) {
	was, err := c.ownImage("modify_image")
	img, tag := was, c.param("tag")
	img.Tags = without(was.Tags, tag)
	switch {
	case strings.Contains(tag, "/"):
		return reply{}, errNoSuchPath
	case err != nil:
		return reply{}, err
	case c.request.Method == http.MethodPut:
		img.Tags = append(img.Tags, tag)
	case len(img.Tags) == len(was.Tags):
		return reply{}, errNoSuchPath
	}
	return reply{status: http.StatusNoContent}, c.saveImage(img, was)
}

func (c *call) listImportMethods() (reply, error) {
	return enveloped(http.StatusOK, "import-methods", map[string][]string{"value": {"web-download"}})
}

// importImage applies Glance's default filter to the address, and then only pretends to fetch it.
func (c *call) importImage() (reply, error) {
	var in struct{ Method struct{ Name, URI string } }
	if json.Unmarshal(c.body, &in) != nil || in.Method.Name != "web-download" {
		return reply{}, badRequest("Unknown import method name '%s'.", in.Method.Name)
	}
	if u, err := url.Parse(in.Method.URI); err != nil || !slices.Contains([]string{"", "80", "443"}, u.Port()) {
		return reply{}, badRequest("URI for web-download does not pass filtering: %s", in.Method.URI)
	}
	img, err := c.ownImage("upload_image")
	if err != nil {
		return reply{}, err
	}
	if img.Status != imageQueued {
		return reply{}, conflict("Image needs to be in 'queued' state to use the 'web-download' method")
	}
	img.Status = imageImporting
	c.images.put(img)
	c.later(finishImport, img.ID)
	return bodiless(http.StatusAccepted)
}

func (s *state) finishImport(id string) {
	if img, ok := s.images.get(id); ok && img.Status == imageImporting {
		s.storeImage(img, make([]byte, 1024))
	}
}
