package openstack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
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

// filters give, for each query parameter, the values by which a row matches.
type filters[T any] map[string]func(T) []string

// byAttributes returns a filter for each field of T that has one of these names in JSON.
func byAttributes[T any](names ...string) filters[T] {
	all := filters[T]{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); slices.Contains(names, name) {
			all[name] = func(r T) []string { return values(reflect.ValueOf(r).FieldByIndex(field.Index).Interface()) }
		}
	}
	if len(all) != len(names) {
		panic(fmt.Sprintf("sandbox: %s lacks one of the attributes %v", reflect.TypeFor[T](), names))
	}
	return all
}

// plus adds filters that are more than the value of a field.
func (f filters[T]) plus(more filters[T]) filters[T] {
	maps.Copy(f, more)
	return f
}

// values formats attributes as a query would.
func values[V any](attrs ...V) []string {
	return mapSlice(attrs, func(v V) string { return fmt.Sprint(v) })
}

// projection is a view narrowed to the fields asked for, if any were.
type projection[V any] struct {
	view   V
	fields []string
}

func (p projection[V]) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(p.view)
	if err != nil || len(p.fields) == 0 {
		return data, err
	}
	var kept [][]byte
	for pair := range pairsOf(data) {
		name, _, _ := bytes.Cut(pair[1:], []byte(`"`))
		if slices.Contains(p.fields, string(name)) {
			kept = append(kept, pair)
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(kept, []byte(",")), []byte("}")), nil
}

// pairsOf yields each "name":value of an object that json.Marshal wrote.
// Decoding the object instead would be most of the cost of a long list.
func pairsOf(object []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth, quoted := 1, 0, false
		for i := start; i < len(object); i++ {
			switch b := object[i]; {
			case b == '\\':
				i++
			case b == '"':
				quoted = !quoted
			case quoted:
			case depth == 0 && (b == ',' || b == '}'):
				if i == start || !yield(object[start:i]) {
					return
				}
				start = i + 1
			case b == '{' || b == '[':
				depth++
			case b == '}' || b == ']':
				depth--
			}
		}
	}
}
