package openstack

import (
	"cmp"
	"crypto/md5"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	imageQueued    = "queued"
	imageImporting = "importing"
	imageActive    = "active"

	maxImageTags = 128
)

// imageSettings are the attributes that a create may set.
type imageSettings struct {
	ID              string     `json:"id"`
	Name            nullString `json:"name"`
	Visibility      string     `json:"visibility"`
	DiskFormat      nullString `json:"disk_format"`
	ContainerFormat nullString `json:"container_format"`
	MinDisk         int        `json:"min_disk"`
	MinRAM          int        `json:"min_ram"`
	Protected       bool       `json:"protected"`
	Hidden          bool       `json:"os_hidden"`
	Tags            []string   `json:"tags"`
}

var imageSettingNames = []string{
	"id", "name", "visibility", "disk_format", "container_format", "min_disk", "min_ram", "protected", "os_hidden", "tags",
}

// An image has the size and digests of its data. The data is in [imageData].
type image struct {
	imageSettings
	Owner       string     `json:"owner"`
	Status      string     `json:"status"`
	Size        *int       `json:"size"`
	VirtualSize *int       `json:"virtual_size"`
	Checksum    nullString `json:"checksum"`
	HashName    nullString `json:"os_hash_algo"`
	Hash        nullString `json:"os_hash_value"`
	CreatedAt   string     `json:"created_at"`
	UpdatedAt   string     `json:"updated_at"`
	Properties  metadata   `json:"properties,omitempty"`
}

func (img image) key() string { return img.ID }

// attribute returns what a filter of that name is compared with.
func (img image) attribute(name string) string {
	return img.Properties.merged(metadata{
		"id": img.ID, "name": string(img.Name), "visibility": img.Visibility, "owner": img.Owner, "status": img.Status,
		"disk_format": string(img.DiskFormat), "container_format": string(img.ContainerFormat), "checksum": string(img.Checksum),
		"protected": strconv.FormatBool(img.Protected), "os_hidden": strconv.FormatBool(img.Hidden),
	})[name]
}

// volumeMetadata is what Cinder remembers of the image.
func (img image) volumeMetadata() metadata {
	return img.Properties.merged(metadata{
		"image_id": img.ID, "image_name": string(img.Name), "checksum": string(img.Checksum),
		"disk_format": string(img.DiskFormat), "container_format": string(img.ContainerFormat),
		"min_disk": strconv.Itoa(img.MinDisk), "min_ram": strconv.Itoa(img.MinRAM), "size": strconv.Itoa(orZero(img.Size)),
	})
}

// imageView shows the properties among the image's own attributes.
type imageView struct{ image }

func (v imageView) MarshalJSON() ([]byte, error) {
	self := "/v2/images/" + v.ID
	extra, err := json.Marshal(v.Properties.merged(metadata{"self": self, "file": self + "/file", "schema": "/v2/schemas/image"}))
	if err != nil {
		return nil, err
	}
	v.Properties = nil
	own, err := json.Marshal(v.image)
	if err != nil {
		return nil, err
	}
	return slices.Concat(own[:len(own)-1], []byte(","), extra[1:]), nil
}

func (c *call) viewImage(img image) imageView {
	img.Tags = unordered(c, img.Tags)
	return imageView{img}
}

func (c *call) seesImage(img image) bool {
	return c.owns(img.Owner) || img.Visibility == "public" || img.Visibility == "community"
}

func (c *call) image(id string) (image, error) {
	return findVisible(c.images, id, c.seesImage, "", "No image found with ID %s")
}

func (c *call) showImage() (reply, error) {
	img, err := c.image(c.param("id"))
	return reply{http.StatusOK, c.viewImage(img)}, err
}

func (c *call) newImage(settings imageSettings) image {
	settings.ID, settings.Visibility = cmp.Or(settings.ID, newUUID()), cmp.Or(settings.Visibility, "shared")
	settings.Tags = sortedSet(settings.Tags...)
	now := c.now.Format(wholeSeconds)
	return image{imageSettings: settings, Owner: c.token.ProjectID, Status: imageQueued, CreatedAt: now, UpdatedAt: now, Properties: metadata{}}
}

func (c *call) createImage() (reply, error) {
	var settings imageSettings
	var attrs attributes
	if err := cmp.Or(json.Unmarshal(c.body, &settings), json.Unmarshal(c.body, &attrs)); err != nil {
		return reply{}, badRequest("Provided object does not match schema 'image': %v", err)
	}
	img := c.newImage(settings)
	for _, name := range attrs.names() {
		if slices.Contains(imageSettingNames, name) {
			continue
		}
		var value string
		if json.Unmarshal(attrs[name], &value) != nil || longerThan(maxText, name) {
			return reply{}, badRequest("Provided object does not match schema 'image': %s is not a valid property", name)
		}
		img.Properties[name] = value
	}
	if err := c.checkImage(img, image{}); err != nil {
		return reply{}, err
	}
	if _, exists := c.images.get(img.ID); exists {
		return reply{}, conflict("Image with identifier %s already exists!", img.ID)
	}
	c.images.put(img)
	return reply{http.StatusCreated, c.viewImage(img)}, nil
}

// checkImage validates an image that is about to take the place of was.
func (c *call) checkImage(img, was image) error {
	switch {
	case !slices.Contains([]string{"public", "private", "shared", "community"}, img.Visibility):
		return badRequest("Provided object does not match schema 'image': '%s' is not a visibility", img.Visibility)
	case img.Visibility == "public" && was.Visibility != "public" && !c.isAdmin():
		return forbidden("You are not authorized to complete publicize_image action.")
	case len(img.Tags) > maxImageTags:
		return fail(http.StatusRequestEntityTooLarge, "",
			"The limit has been exceeded on the number of allowed image tags. Attempted: %d, Maximum: %d", len(img.Tags), maxImageTags)
	}
	return nil
}

func (c *call) ownImage(action string) (image, error) {
	img, err := c.image(c.param("id"))
	if err == nil && !c.owns(img.Owner) {
		err = forbidden("You are not authorized to complete %s action.", action)
	}
	return img, err
}

func (c *call) uploadImage() (reply, error) {
	img, err := c.ownImage("upload_image")
	switch {
	case err != nil:
		return reply{}, err
	case img.Status != imageQueued:
		return reply{}, conflict("Image status transition from %s to saving is not allowed", img.Status)
	case img.DiskFormat == "" || img.ContainerFormat == "":
		return reply{}, badRequest("Properties disk_format, container_format must be set prior to saving data.")
	}
	if err := c.imageData.put(img.ID, c.body); err != nil {
		return reply{}, err
	}
	c.storeImage(img, c.body)
	return bodiless(http.StatusNoContent)
}

func (s *state) storeImage(img image, data []byte) {
	img.Status, img.Size, img.VirtualSize, img.UpdatedAt = imageActive, new(len(data)), new(len(data)), s.now.Format(wholeSeconds)
	img.Checksum = nullString(fmt.Sprintf("%x", md5.Sum(data)))
	img.HashName, img.Hash = "sha512", nullString(fmt.Sprintf("%x", sha512.Sum512(data)))
	s.images.put(img)
}

func (c *call) deleteImage() (reply, error) {
	img, err := c.ownImage("delete_image")
	switch {
	case err != nil:
		return reply{}, err
	case img.Protected:
		return reply{}, forbidden("Image %s is protected and cannot be deleted.", img.ID)
	}
	c.images.remove(img.ID)
	return reply{status: http.StatusNoContent}, c.imageData.remove(img.ID)
}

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
