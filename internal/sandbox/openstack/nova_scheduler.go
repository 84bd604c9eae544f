package openstack

import (
	"cmp"
	"encoding/json"
	"slices"
)

type host struct {
	Name string `json:"name"`
	Zone string `json:"zone"`
}

var hosts = []host{{"compute-1", zones[0]}, {"compute-2", zones[1]}}

// schedulerHints are the hints that have an effect. Others are accepted.
type schedulerHints struct {
	Group         string    `json:"group,omitempty"`
	SameHost      oneOrMany `json:"same_host,omitempty"`
	DifferentHost oneOrMany `json:"different_host,omitempty"`
}

// oneOrMany is a list that may be sent as its only element.
type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(o))
}

func groupHostKey(groupID string, h host) string { return groupID + "/" + h.Name }

// hostVCPUs is the size of each of the lab's hosts.
const hostVCPUs = 10000

// pickHost returns the emptiest host that suits the server's zone and group.
func (s *state) pickHost(v server) (host, bool) {
	group := s.serverGroups.at(v.Hints.Group)
	members := func(h host) int { return s.serversByGroupHost.count(groupHostKey(group.ID, h)) }
	anyPlaced := slices.ContainsFunc(hosts, func(h host) bool { return members(h) > 0 })

	suitable := filtered(hosts, func(h host) bool {
		switch {
		case v.RequestedZone != "" && v.RequestedZone != h.Zone:
			return false
		case v.Flavor.VCPUs > hostVCPUs:
			return false
		case group.Policy == antiAffinity:
			return members(h) < max(int(group.Rules.MaxPerHost), 1)
		case group.Policy == affinity:
			return members(h) > 0 || !anyPlaced
		}
		return true
	})
	if len(suitable) == 0 {
		return host{}, false
	}
	penaltyPerMember := map[string]int{softAntiAffinity: 1, softAffinity: -1}[group.Policy]
	return slices.MinFunc(suitable, func(a, b host) int {
		return cmp.Or(penaltyPerMember*(members(a)-members(b)), s.serversByHost.count(a.Name)-s.serversByHost.count(b.Name))
	}), true
}
