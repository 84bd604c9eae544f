package openstack

import (
	"net/http"
	"net/url"
	"slices"
)

var partFilters = byAttributes[part](
	"id", "name", "project_id", "provisioning_status", "operating_status", "admin_state_up", "created_at", "updated_at",
)

func partSelector[T octaviaRow](c *call, own filters[T]) (func(T) bool, error) {
	if project := c.query.Get("project_id"); project != "" && !c.owns(project) {
		return nil, errOctaviaPolicy
	}
	tests := []func(T) bool{func(r T) bool { return c.owns(r.common().ProjectID) }}
	for name, params := range c.query {
		matches := oneOf(params)
		switch {
		case slices.Contains(listControls, name) || name == "sort":
		case slices.Contains(tagFilters, name):
			tests = append(tests, func(r T) bool { return matchTags(name, params, r.common().Tags) })
		case partFilters[name] != nil:
			tests = append(tests, func(r T) bool { return matches(partFilters[name](r.common())) })
		case own[name] != nil:
			tests = append(tests, func(r T) bool { return matches(own[name](r)) })
		default:
			return nil, badRequest("One or more arguments are either duplicate or invalid")
		}
	}
	return allOf(tests), nil
}

// listParts answers with one page of rows, which must be in the order of their
// ids. A marker may have been deleted. The link to the next page has Octavia's
// bug: it drops the filters and the fields.
func listParts[T octaviaRow, V any](c *call, name string, rows []T, own filters[T], view func(T) V) (reply, error) {
	selected, err := partSelector(c, own)
	if err != nil {
		return reply{}, err
	}
	limit, err := c.pageLimit()
	if err != nil {
		return reply{}, err
	}
	marker := c.query.Get("marker")
	page := filtered(rows, func(r T) bool { return r.key() > marker && selected(r) })
	list := listing[projection[V]]{name: name}
	if len(page) >= limit {
		page = page[:limit]
		list.links = []link{c.pageLink("next", url.Values{"limit": values(limit), "marker": {page[limit-1].key()}})}
	} else {
		page = unordered(c, page)
	}
	list.items = mapSlice(page, func(r T) projection[V] { return projection[V]{view(r), c.query["fields"]} })
	return reply{http.StatusOK, list}, nil
}
