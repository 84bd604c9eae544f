package openstack

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

func glance() service {
	return service{
		prefix: "/image",
		open: routes{"GET /": func(c *call) (reply, error) {
			return enveloped(http.StatusMultipleChoices, "versions", []apiVersion{
				{ID: "v2.15", Status: "CURRENT", Links: []link{{"self", c.origin + "/image/v2/"}}},
			})
		}},
		routes: routes{
			"GET /v2/images":           (*call).listImages,
			"POST /v2/images":          (*call).createImage,
			"GET /v2/images/{id}":      (*call).showImage,
			"DELETE /v2/images/{id}":   (*call).deleteImage,
			"PUT /v2/images/{id}/file": (*call).uploadImage,
			"GET /v2/images/{id}/file": (*call).downloadImage,

			"PATCH /v2/images/{id}":             (*call).patchImage,
			"PUT /v2/images/{id}/tags/{tag}":    (*call).tagImage,
			"DELETE /v2/images/{id}/tags/{tag}": (*call).tagImage,
			"GET /v2/info/import":               (*call).listImportMethods,
			"POST /v2/images/{id}/import":       (*call).importImage,
		},
		errorBody: plainErrorBody,
	}
}

// imageControls are the query parameters that name no attribute.
var imageControls = []string{"limit", "marker", "sort", "sort_key", "sort_dir", "member_status", "tag"}

func (c *call) selectsImage(img image) bool {
	if !c.seesImage(img) || img.Hidden && !c.query.Has("os_hidden") {
		return false
	}
	for name := range c.query {
		value := c.query.Get(name)
		if slices.Contains(imageControls, name) || name == "visibility" && value == "all" {
			continue
		}
		wanted := []string{value}
		if list, ok := strings.CutPrefix(value, "in:"); ok {
			wanted = strings.Split(list, ",")
		}
		if !oneOf(wanted)([]string{img.attribute(name)}) {
			return false
		}
	}
	return !slices.ContainsFunc(c.query["tag"], func(tag string) bool { return !slices.Contains(img.Tags, tag) })
}

func (c *call) listImages() (reply, error) {
	rows := c.images.where(c.selectsImage)
	slices.SortFunc(rows, func(a, b image) int { return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(b.ID, a.ID)) })
	page, next, err := paginate(c, rows, image.key)
	if err != nil {
		return reply{}, err
	}
	// Glance's links are relative to its endpoint.
	const path = "/v2/images"
	return reply{http.StatusOK, struct {
		Images []imageView `json:"images"`
		First  string      `json:"first"`
		Next   *string     `json:"next,omitempty"`
		Schema string      `json:"schema"`
	}{mapSlice(page, c.viewImage), path, only(next != nil, path+"?"+next.Encode()), "/v2/schemas/images"}}, nil
}
