package openstack

import (
	"net/http"
	"slices"
	"strings"
)

var (
	standardFilters = byAttributes[standard]("id", "project_id", "tenant_id", "description", "revision_number")
	listControls    = []string{"fields", "limit", "marker", "page_reverse", "sort_key", "sort_dir", "verbose"}
	tagFilters      = []string{"tags", "tags-any", "not-tags", "not-tags-any"}
)

// matchTags applies one of the tagFilters, which Nova has too.
func matchTags(filter string, params, tags []string) bool {
	wanted := strings.Split(strings.Join(params, ","), ",")
	found := len(filtered(wanted, func(w string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, w) })
	}))
	match := found == len(wanted)
	if strings.HasSuffix(filter, "-any") {
		match = found > 0
	}
	return match != strings.HasPrefix(filter, "not-")
}

// oneOf matches whole values and ignores case, as Neutron's database does.
func oneOf(params []string) func([]string) bool {
	wanted := map[string]bool{}
	for _, p := range params {
		wanted[strings.ToLower(p)] = true
	}
	return func(have []string) bool {
		return slices.ContainsFunc(have, func(v string) bool { return wanted[strings.ToLower(v)] })
	}
}

// selector turns the query into a test of whether a row is listed.
func (k *neutronKind[T, In, V]) selector(c *call) (func(*T) bool, error) {
	tests := []func(*T) bool{func(r *T) bool {
		return c.owns(k.standard(r).ProjectID) || k.public != nil && k.public(c, *r)
	}}
	for name, params := range c.query {
		matches := oneOf(params)
		switch {
		case slices.Contains(listControls, name):
		case slices.Contains(tagFilters, name) && !k.untagged:
			tests = append(tests, func(r *T) bool { return matchTags(name, params, k.standard(r).Tags) })
		case standardFilters[name] != nil:
			tests = append(tests, func(r *T) bool { return matches(standardFilters[name](*k.standard(r))) })
		case name == "fixed_ips" && k.filters[name] != nil:
			// Its parameters are key=value themselves, and each key must match.
			for _, params := range groupByKey(params) {
				matches := oneOf(params)
				tests = append(tests, func(r *T) bool { return matches(k.filters[name](*r)) })
			}
		case k.filters[name] != nil:
			tests = append(tests, func(r *T) bool { return matches(k.filters[name](*r)) })
		default:
			return nil, badRequest("['%s'] is invalid attribute for filtering", name)
		}
	}
	return allOf(tests), nil
}

func groupByKey(params []string) map[string][]string {
	groups := map[string][]string{}
	for _, p := range params {
		key, _, _ := strings.Cut(p, "=")
		groups[key] = append(groups[key], p)
	}
	return groups
}

// candidates returns the ids that lie beyond the marker, nearest first.
func (k *neutronKind[T, In, V]) candidates(c *call, reverse bool) ([]string, error) {
	ids := k.rows.keys()
	if marker := c.query.Get("marker"); marker != "" {
		if _, err := k.find(c, marker); err != nil {
			return nil, err
		}
		at, _ := slices.BinarySearch(ids, marker)
		if reverse {
			ids = ids[:at]
		} else {
			ids = ids[at+1:]
		}
	}
	if reverse {
		ids = slices.Clone(ids)
		slices.Reverse(ids)
	}
	return ids, nil
}

func (k *neutronKind[T, In, V]) list(c *call) (reply, error) {
	selected, err := k.selector(c)
	if err != nil {
		return reply{}, err
	}
	limit, err := c.pageLimit()
	if err != nil {
		return reply{}, err
	}
	reverse := strings.EqualFold(c.query.Get("page_reverse"), "true")
	ids, err := k.candidates(c, reverse)
	if err != nil {
		return reply{}, err
	}

	var page []T
	var r T
	for _, id := range ids {
		r = k.rows.at(id)
		if selected(&r) {
			page = append(page, r)
			if len(page) == limit {
				break
			}
		}
	}
	if reverse {
		slices.Reverse(page)
	}

	list := listing[projection[V]]{name: k.plural()}
	full := len(page) == limit
	if len(page) > 0 && (full || reverse) {
		list.links = append(list.links, c.pageLink("next", c.pageQuery(limit, page[len(page)-1].key())))
	}
	if len(page) > 0 && (full || c.query.Has("limit") && !reverse) {
		previous := c.pageQuery(limit, page[0].key())
		previous.Set("page_reverse", "True")
		list.links = append(list.links, c.pageLink("previous", previous))
	}
	if list.links == nil {
		page = unordered(c, page) // only pages have an order
	}
	list.items = mapSlice(page, func(r T) projection[V] { return k.render(c, r) })
	return reply{http.StatusOK, list}, nil
}
