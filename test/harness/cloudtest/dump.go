package cloudtest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// incidental are the attributes in which two runs of the same manifests may differ.
var incidental = strings.Fields(`
	id created created_at updated updated_at revision_number links self file schema OS-SRV-USG:launched_at attached_at attachment_id
	mac_address OS-EXT-IPS-MAC:mac_addr addresses ip_address floating_ip_address fixed_ip_address vip_address port_details dns_assignment operating_status
	hostId availability_zone OS-EXT-AZ:availability_zone device device_owner standard_attr_id plumb_download_attempt`)

var anyID = regexp.MustCompile(`[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}`)

// Dump describes all that the project holds, a line for each attribute, with names in place of ids.
// Two projects have the same dump if they differ only in what the cloud chooses. A duplicate repeats its lines.
func (a *Account) Dump() []string {
	a.t.Helper()
	resources := a.Everything()
	if slices.ContainsFunc(resources, func(r Resource) bool { return r.Kind == LoadBalancer }) {
		pools := a.List(Pool)
		resources = slices.Concat(resources, a.List(Listener), pools, a.List(Monitor))
		for _, pool := range pools {
			resources = append(resources, a.Members(pool)...)
		}
	}
	p := dumper{names: map[string]string{}}
	for _, r := range resources {
		p.names[r.ID()] = anyID.ReplaceAllString(r.String(), "ID")
	}
	var lines []string
	for _, r := range resources {
		for _, line := range p.attributes(r.JSON) {
			lines = append(lines, p.names[r.ID()]+" "+line)
		}
	}
	slices.Sort(lines)
	return lines
}

type dumper struct{ names map[string]string }

// record matches what a mark says of one entry of a list, which is a hash of an id.
var record = regexp.MustCompile(`\+[a-z2-7]{6}|plugged=[0-9a-f,]+`)

func (p dumper) attributes(object JSON) (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(incidental, key) {
			lines = append(lines, key+": "+p.value(object[key]))
		}
	}
	return lines
}

func (p dumper) value(value any) string {
	switch v := value.(type) {
	case map[string]any:
		return "{" + strings.Join(p.attributes(v), ", ") + "}"
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = p.value(item)
		}
		slices.Sort(items)
		return "[" + strings.Join(items, ", ") + "]"
	case string:
		return anyID.ReplaceAllStringFunc(record.ReplaceAllString(v, "+"), func(id string) string {
			if name, known := p.names[id]; known {
				return name
			}
			return "ID"
		})
	default:
		return fmt.Sprint(v)
	}
}
