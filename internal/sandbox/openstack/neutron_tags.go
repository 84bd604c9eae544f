package openstack

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// A tagHandler serves a request about a resource's tags, and may replace them.
type tagHandler func(c *call, tags *[]string) (reply, error)

func (k *neutronKind[T, In, V]) addTagRoutes(all routes, path string) {
	all["GET "+path] = k.onTags(listTags)
	all["PUT "+path] = k.onTags(replaceTags)
	all["DELETE "+path] = k.onTags(clearTags)
	all["GET "+path+"/{tag}"] = k.onTags(checkTag)
	all["PUT "+path+"/{tag}"] = k.onTags(addTag)
	all["DELETE "+path+"/{tag}"] = k.onTags(deleteTag)
}

func (k *neutronKind[T, In, V]) onTags(h tagHandler) handler {
	return func(c *call) (reply, error) {
		r, err := k.find(c, c.param("id"))
		if err != nil {
			return reply{}, fail(http.StatusNotFound, "TagResourceNotFound", "Resource %s %s could not be found.", k.plural(), c.param("id"))
		}
		base := k.standard(&r)
		before := base.Tags
		answer, err := h(c, &base.Tags)
		if err != nil || slices.Equal(before, base.Tags) {
			return answer, err
		}
		if !c.owns(base.ProjectID) {
			return reply{}, disallowed("rule:update_" + k.name)
		}
		if _, guarded := c.revisionGuard(); guarded {
			return reply{}, errNeutronCrashed // a bug: even the right revision fails
		}
		c.touch(base)
		k.rows.put(r)
		return answer, nil
	}
}

func listTags(c *call, tags *[]string) (reply, error) {
	return enveloped(http.StatusOK, "tags", unordered(c, *tags))
}

func replaceTags(c *call, tags *[]string) (reply, error) {
	var in struct {
		Tags []string `json:"tags"`
	}
	if json.Unmarshal(c.body, &in) != nil || in.Tags == nil {
		return reply{}, invalidInput("Invalid tags body")
	}
	// The real one hangs on tags that differ only by case. Refusing is kinder.
	if tag, ok := duplicate(mapSlice(in.Tags, strings.ToLower)); ok {
		return reply{}, invalidInput("Duplicate items in the list: '%s'", tag)
	}
	if err := checkTagLengths(in.Tags...); err != nil {
		return reply{}, err
	}
	*tags = sortedSet(in.Tags...)
	return listTags(c, tags)
}

func clearTags(_ *call, tags *[]string) (reply, error) {
	*tags = nil
	return bodiless(http.StatusNoContent)
}

func checkTag(c *call, tags *[]string) (reply, error) {
	if !slices.Contains(*tags, c.param("tag")) {
		return reply{}, fail(http.StatusNotFound, "TagNotFound", "Tag %s could not be found.", c.param("tag"))
	}
	return bodiless(http.StatusNoContent)
}

func addTag(c *call, tags *[]string) (reply, error) {
	tag := c.param("tag")
	if strings.Contains(tag, "/") {
		return reply{}, errNoSuchPath // Neutron unescapes a path before it routes it
	}
	*tags = sortedSet(append(cloned(*tags), tag)...)
	return reply{http.StatusCreated, json.RawMessage("null")}, checkTagLengths(tag)
}

func deleteTag(c *call, tags *[]string) (reply, error) {
	if strings.Contains(c.param("tag"), "/") {
		return reply{}, errNoSuchPath
	}
	answer, err := checkTag(c, tags)
	*tags = without(*tags, c.param("tag"))
	return answer, err
}

func checkTagLengths(tags ...string) error {
	for _, tag := range tags {
		if longerThan(maxText, tag) {
			return invalidInput("'%s' exceeds maximum length of %d", tag, maxText)
		}
	}
	return nil
}
