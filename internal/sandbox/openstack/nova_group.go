package openstack

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
)

const (
	affinity         = "affinity"
	antiAffinity     = "anti-affinity"
	softAffinity     = "soft-affinity"
	softAntiAffinity = "soft-anti-affinity"
)

type serverGroup struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Policy    string     `json:"policy"`
	Rules     groupRules `json:"rules"`
	ProjectID string     `json:"project_id"`
	UserID    string     `json:"user_id"`
}

func (g serverGroup) key() string { return g.ID }

type groupRules struct {
	MaxPerHost looseInt `json:"max_server_per_host,omitempty"`
}

type serverGroupView struct {
	serverGroup
	Members  []string `json:"members"`
	Policies []string `json:"policies,omitempty"`
}

func (c *call) viewServerGroup(g serverGroup) serverGroupView {
	view := serverGroupView{serverGroup: g, Members: unordered(c, c.serversByGroup.ids(g.ID))}
	if c.minor < novaSinglePolicy {
		view.Policies = []string{g.Policy}
	}
	return view
}

func (c *call) serverGroup(id string) (serverGroup, error) {
	return findVisible(c.serverGroups, id, func(g serverGroup) bool { return c.owns(g.ProjectID) }, "", "Instance group %s could not be found.")
}

func (c *call) ownServerGroups() []serverGroup {
	return c.serverGroups.where(func(g serverGroup) bool { return g.ProjectID == c.token.ProjectID })
}

// listServerGroups pages by offset, and gives no sign that a page was cut short.
func (c *call) listServerGroups() (reply, error) {
	limit, err := c.pageLimit()
	if err != nil {
		return reply{}, err
	}
	groups := c.ownServerGroups()
	if c.isAdmin() && c.query.Has("all_projects") {
		groups = c.serverGroups.all()
	}
	offset, _ := strconv.Atoi(c.query.Get("offset"))
	groups = groups[min(max(offset, 0), len(groups)):]
	return enveloped(http.StatusOK, "server_groups", unordered(c, mapSlice(groups[:min(limit, len(groups))], c.viewServerGroup)))
}

func (c *call) createServerGroup() (reply, error) {
	in, err := decodeMember[struct {
		Name     string     `json:"name"`
		Policy   string     `json:"policy"`
		Policies [1]string  `json:"policies"`
		Rules    groupRules `json:"rules"`
	}](c, "server_group")
	if err = cmp.Or(err, checkName(in.Name)); err != nil {
		return reply{}, err
	}
	g := serverGroup{
		ID: newUUID(), Name: in.Name, Policy: cmp.Or(in.Policy, in.Policies[0]), Rules: in.Rules,
		ProjectID: c.token.ProjectID, UserID: c.token.UserID,
	}
	switch {
	case c.minor < novaSinglePolicy && in.Policy != "":
		return reply{}, c.unexpectedField("server_group", "policy")
	case c.minor >= novaSinglePolicy && in.Policies[0] != "":
		return reply{}, c.unexpectedField("server_group", "policies")
	case !slices.Contains([]string{affinity, antiAffinity, softAffinity, softAntiAffinity}, g.Policy):
		return reply{}, schemaError("policy", g.Policy, "'%s' is not one of ['anti-affinity', 'affinity', 'soft-anti-affinity', 'soft-affinity']", g.Policy)
	case g.Rules != groupRules{} && g.Policy != antiAffinity:
		return reply{}, badRequest("Only anti-affinity policy supports rules.")
	case c.overQuota("server_groups", 1, func() int { return len(c.ownServerGroups()) }) != nil:
		return reply{}, forbidden("Quota exceeded, too many server groups.")
	}
	c.serverGroups.put(g)
	return enveloped(http.StatusOK, "server_group", c.viewServerGroup(g))
}

// deleteServerGroup does not mind members; they just belong to no group.
func (c *call) deleteServerGroup(g serverGroup) (reply, error) {
	c.serverGroups.remove(g.ID)
	return bodiless(http.StatusNoContent)
}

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
