package openstack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
)

// pageLimit is the client's limit, within the cloud's own.
func (c *call) pageLimit() (int, error) {
	limit, err := strconv.Atoi(c.query.Get("limit"))
	if c.query.Has("limit") && (err != nil || limit < 0) {
		return 0, badRequest("Limit must be an integer 0 or greater and not '%s'", c.query.Get("limit"))
	}
	return min(cmp.Or(limit, c.options.PageSize), c.options.PageSize), nil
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

// WriteTo encodes one item at a time, since a list can run to megabytes, and
// encoding/json would scan them again for each level of nesting.
func (l listing[V]) WriteTo(w io.Writer) (int64, error) {
	out := bytes.NewBufferString(`{"` + l.name + `":[`)
	for i, item := range l.items {
		data, err := marshal(item)
		if err != nil {
			return 0, err
		}
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(data)
	}
	out.WriteByte(']')
	if len(l.links) > 0 {
		links, _ := json.Marshal(l.links) // strings alone cannot fail
		fmt.Fprintf(out, `,"%s_links":%s`, l.name, links)
	}
	out.WriteString("}\n")
	return out.WriteTo(w)
}

func marshal(value any) ([]byte, error) {
	if own, ok := value.(json.Marshaler); ok {
		return own.MarshalJSON()
	}
	return json.Marshal(value)
}
