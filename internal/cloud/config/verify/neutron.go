package verify

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/openstack/client"
)

// exists checks that a setting is the id of a Neutron resource of this kind.
func exists(kind string) func(*checker, context.Context, ini.Setting) error {
	return func(c *checker, ctx context.Context, s ini.Setting) error {
		_, err := c.get(ctx, kind, s.Value)
		return err
	}
}

func (c *checker) vipSubnet(ctx context.Context, s ini.Setting) error {
	subnet, err := c.get(ctx, "subnet", s.Value)
	if network := c.placement(s).NetworkID; err == nil && network != "" && network != subnet.NetworkID {
		return wrong(fmt.Sprintf("is on network %s, not on that of network-id; correct or remove one of them", subnet.NetworkID))
	}
	return err
}

func (c *checker) networkName(ctx context.Context, s ini.Setting) error {
	networks, err := client.List[resource](ctx, c.session.Network, "networks", "networks", url.Values{"fields": {"id", "name"}})
	if known := names(networks); err == nil && !slices.Contains(known, s.Value) {
		return ini.Warn("is the name of no network that the project can see" + ini.Hint(s.Value, known))
	}
	return err
}

func (c *checker) nodeGroup(ctx context.Context, s ini.Setting) error {
	const fallback = ", so each Service gets an lb-sg-* group of its own"
	query := url.Values{"fields": {"id", "name"}, "project_id": {c.session.ProjectID}}
	groups, err := client.List[resource](ctx, c.session.Network, "security-groups", "security_groups", query)
	if err != nil {
		return err
	}
	known := names(groups)
	switch named := slices.DeleteFunc(groups, func(g resource) bool { return g.ID != s.Value && g.Name != s.Value }); len(named) {
	case 0:
		return ini.Warn("names no group of the project" + ini.Hint(s.Value, known) + fallback)
	case 1:
		return nil
	default:
		return ini.Warn(fmt.Sprintf("is the name of %d groups; give the id", len(named)))
	}
}

// placement is the section that a setting is in.
func (c *checker) placement(s ini.Setting) cloudconfig.Placement {
	if s.Label != "" {
		return c.conf.Classes[s.Label]
	}
	return c.conf.LoadBalancer.Placement
}

// floatingNetworks returns the external network that holds for a setting, or all if the file names none.
func (c *checker) floatingNetworks(s ini.Setting) []resource {
	id := cmp.Or(c.placement(s).FloatingNetworkID, c.conf.LoadBalancer.FloatingNetworkID)
	if i := slices.IndexFunc(c.external, func(n resource) bool { return n.ID == id }); i >= 0 {
		return c.external[i : i+1]
	}
	return c.external
}

func (c *checker) floatingNetwork(_ context.Context, s ini.Setting) error {
	if !slices.ContainsFunc(c.external, func(n resource) bool { return n.ID == s.Value }) {
		return wrong("names no external network; take the id from `openstack network list --external`")
	}
	return nil
}

// floatingSubnet goes by the network's list of ids, since a project can use an external subnet that it cannot read.
func (c *checker) floatingSubnet(_ context.Context, s ini.Setting) error {
	networks := c.floatingNetworks(s)
	switch {
	case slices.ContainsFunc(networks, func(n resource) bool { return slices.Contains(n.Subnets, s.Value) }):
		return nil
	case slices.ContainsFunc(networks, func(n resource) bool { return len(n.Subnets) == 0 }):
		return ini.Remark{Severity: ini.Note, Text: "may be right: the cloud does not show the subnets of its external network"}
	default:
		return wrong("names no subnet of the external network; take the id from the subnets in `openstack network list --external`")
	}
}

func (c *checker) floatingSubnetFilter(ctx context.Context, s ini.Setting) error {
	p := c.placement(s)
	if p.FloatingSubnetID != "" || (s.Key == "floating-subnet-tags" && p.FloatingSubnet != "") {
		return nil // the keys are one filter, and an id replaces it
	}
	matches, err := cloudconfig.SubnetFilter(p.FloatingSubnet, p.FloatingSubnetTags)
	if err != nil {
		return wrong("cannot match any subnet; fix its regular expression")
	}
	visible := 0
	for _, network := range c.floatingNetworks(s) {
		subnets, err := client.List[resource](ctx, c.session.Network, "subnets", "subnets", url.Values{"network_id": {network.ID}})
		if err != nil || slices.ContainsFunc(subnets, func(subnet resource) bool { return matches(subnet.Name, subnet.Tags) }) {
			return err
		}
		visible += len(subnets)
	}
	if visible == 0 {
		return wrong("cannot match, because the project cannot read the subnets of the external network; use floating-subnet-id")
	}
	return wrong("matches no subnet of the external network; compare floating-subnet and floating-subnet-tags with `openstack subnet list --long`")
}
