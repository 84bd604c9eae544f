package openstack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// serverFilters are the query parameters that Nova knows. It ignores many of
// them for all but admins, metadata and description among them.
var serverFilters = strings.Fields(`
	all_tenants availability_zone changes-before changes-since config_drive created_at deleted description
	display_description display_name flavor host hostname image ip ip6 key_name launched_at limit locked marker
	metadata name node not-tags not-tags-any power_state progress project_id reservation_id sort_dir sort_key
	status tags tags-any task_state tenant_id terminated_at user_id uuid vm_state`)

func (c *call) listServers() (reply, error) {
	selected, err := querySelector(c, func(v server) string { return v.ProjectID }, c.serverFilter)
	if err != nil {
		return reply{}, err
	}
	c.query.Del("marker") // serverFilter has applied it
	rows := c.servers.where(func(v server) bool { return v.State != vmSoftDeleted && selected(v) })
	if c.query.Has("changes-since") {
		rows = append(rows, c.deletedServers.where(selected)...)
	}
	slices.SortFunc(rows, newestFirst)
	if c.wantsDetail() {
		return pagedList(c, "servers", rows, server.key, c.viewServer)
	}
	return pagedList(c, "servers", rows, server.key, c.summarizeServer)
}

func newestFirst(a, b server) int {
	return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.ID, a.ID))
}

// serverFilter returns nil for a parameter that has no effect on the selection.
func (c *call) serverFilter(name, value string) (func(server) bool, error) {
	switch name {
	case "name":
		pattern, err := regexp.Compile("(?i)" + value)
		if err != nil {
			return nil, schemaError(name, value, "'%s' is not a 'regex'", value)
		}
		return func(v server) bool { return pattern.MatchString(v.Name) }, nil
	case "status":
		return func(v server) bool { return strings.EqualFold(v.status(), value) }, nil
	case "flavor":
		return func(v server) bool { return v.Flavor.ID == value }, nil
	case "image":
		return func(v server) bool { return v.ImageID == value }, nil
	case "tags", "tags-any", "not-tags", "not-tags-any":
		return func(v server) bool { return matchTags(name, c.query[name], v.Tags) }, nil
	case "changes-since":
		since, err := parseTime(value)
		if err != nil {
			return nil, schemaError(name, value, "'%s' is not a 'date-time'", value)
		}
		return func(v server) bool { return !v.Updated.Before(since) }, nil
	case "marker": // may name a server that has just been deleted
		last, ok := c.servers.get(value)
		if !ok {
			last, ok = c.deletedServers.get(value)
		}
		if !ok {
			return nil, badRequest("marker [%s] not found", value)
		}
		return func(v server) bool { return newestFirst(last, v) < 0 }, nil
	}
	if c.minor >= novaStrictQueries && !slices.Contains(serverFilters, name) {
		return nil, schemaError("query parameters", name, "Additional properties are not allowed ('%s' was unexpected)", name)
	}
	return nil, nil
}

// parseTime takes a time without a zone for UTC.
func parseTime(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	return time.Parse(time.RFC3339, text+"Z")
}
