package nodes

import (
	"regexp"
	"strings"
)

// providerIDForm matches openstack:///ID, openstack://REGION/ID and /ID.
var providerIDForm = regexp.MustCompile(`^(?:openstack://([^/]*))?/([^/]+)$`)

func parseProviderID(providerID string) (region, id string, ok bool) {
	match := providerIDForm.FindStringSubmatch(providerID)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// ServerID returns the id of the server that a provider id names, if it is one of OpenStack's.
func ServerID(providerID string) (id string, ok bool) {
	_, id, ok = parseProviderID(providerID)
	return id, ok
}

func providerID(region, id string) string { return "openstack://" + region + "/" + id }

var notInLabels = regexp.MustCompile(`[^-a-zA-Z0-9_.]+`)

// labelValue makes a label's value of any text.
func labelValue(text string) string {
	const room, edges = 63, "-_."
	value := strings.Trim(notInLabels.ReplaceAllString(text, "-"), edges)
	return strings.TrimRight(value[:min(len(value), room)], edges)
}
