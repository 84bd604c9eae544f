package sandbox

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
)

// pageLimit is the client's limit, within the cloud's own.
func (c *call) pageLimit() (int, error) {
	if !c.query.Has("limit") {
		return c.options.PageSize, nil
	}
	limit, err := strconv.Atoi(c.query.Get("limit"))
	if err != nil || limit < 0 {
		return 0, badRequest("Limit must be an integer 0 or greater and not '%s'", c.query.Get("limit"))
	}
	if limit == 0 {
		return c.options.PageSize, nil
	}
	return min(limit, c.options.PageSize), nil
}

// pageQuery is the request's query, moved to another page.
func (c *call) pageQuery(limit int, marker string) url.Values {
	query := maps.Clone(c.query)
	query.Del("page_reverse")
	query.Set("limit", strconv.Itoa(limit))
	query.Set("marker", marker)
	return query
}

func (c *call) pageLink(rel string, query url.Values) link {
	return link{rel, c.origin + c.request.URL.Path + "?" + query.Encode()}
}

// paginate cuts the requested page out of rows, and returns the query for the
// next one if this one is full, even when nothing follows.
func paginate[T any](c *call, rows []T, id func(T) string) (page []T, next url.Values, err error) {
	limit, err := c.pageLimit()
	if err != nil {
		return nil, nil, err
	}
	if marker := c.query.Get("marker"); marker != "" {
		at := slices.IndexFunc(rows, func(r T) bool { return id(r) == marker })
		if at < 0 {
			return nil, nil, badRequest("marker [%s] not found", marker)
		}
		rows = rows[at+1:]
	}
	if len(rows) < limit {
		return rows, nil, nil
	}
	return rows[:limit], c.pageQuery(limit, id(rows[limit-1])), nil
}

// pagedList answers with one page of rows, as Nova and Cinder do.
func pagedList[T, V any](c *call, name string, rows []T, id func(T) string, view func(T) V) (reply, error) {
	page, next, err := paginate(c, rows, id)
	if err != nil {
		return reply{}, err
	}
	list := listing[V]{name: name, items: mapSlice(page, view)}
	if next != nil {
		list.links = []link{c.pageLink("next", next)}
	}
	return reply{http.StatusOK, list}, nil
}

// listing is {"name": items, "name_links": links}.
type listing[V any] struct {
	name  string
	items []V
	links []link
}

func (l listing[V]) MarshalJSON() ([]byte, error) {
	body := map[string]any{l.name: l.items}
	if len(l.links) > 0 {
		body[l.name+"_links"] = l.links
	}
	return json.Marshal(body)
}
