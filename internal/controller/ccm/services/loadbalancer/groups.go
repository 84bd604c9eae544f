package loadbalancer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// fallbackNote ends the description of a group that only stands in where node-security-group cannot serve.
const fallbackNote = ", for members outside the node group"

// ownGroup returns the Service's group. Its name holds the Service's UID, which is proof enough to take it over.
func (r *recipe) ownGroup() *group {
	name := r.groupName()
	return cmp.Or(r.cloud.groups.byRoot[r.Root.Key.Marked()], r.cloud.groups.find(func(g *group) bool { return g.Name == name && g.unmarked() }))
}

// wantGroups opens the Service's ports on its members: in node-security-group where that can serve, else in its own.
func (r *recipe) wantGroups() error {
	own := r.ownGroup()
	if !r.ManageSecurityGroups {
		r.retireGroup(own)
		return nil
	}
	if r.memberSubnetID == "" {
		// Octavia has yet to choose, and most likely chooses this one.
		r.memberSubnetID = r.subnetOfFirstMember()
		if r.memberSubnetID == "" {
			return nil
		}
	}
	rules, err := r.rules()
	if err != nil {
		return err
	}

	ports, note := r.memberPorts(), ""
	if r.NodeSecurityGroup != "" && (own == nil || strings.HasSuffix(own.status.Description, fallbackNote)) {
		ports, note = r.useNodeGroup(rules, ports, own), fallbackNote
		if own == nil && len(ports) == 0 {
			return nil
		}
	}
	r.want(r.groupWant(own, rules, note))
	if len(ports) > 0 {
		ids := kind.Map(ports, func(p *port) string { return p.ID })
		r.want(engine.Want{
			Key: r.key(kind.Port), Mode: engine.Claim, Locator: engine.Locate(engine.Listed, ids...), Spec: api.PortResource{SecurityGroupRefs: []string{r.service.Name}},
		})
	}

	if own != nil {
		r.Limits.OwnGroup = own.ID
	}
	r.Limits.KeepRules = r.Limits.KeepRules || !hasRules(own, rules) || slices.ContainsFunc(ports, func(p *port) bool { return !hasGroup(p, own) })
	r.Limits.KeepGroupOnPorts = r.hasMembersBeyond(len(r.members)) && r.lb.Phase != engine.Failed
	return nil
}

// useNodeGroup claims the rules in the configured group, and returns the ports that need the Service's own as well.
func (r *recipe) useNodeGroup(rules []api.SecurityGroupRule, ports []*port, own *group) []*port {
	shared, missing := r.nodeGroup()
	if shared == nil {
		r.warn(ReasonSecurityGroupFallback, "node-security-group %s, so the members get the group %s instead; correct the key or remove it", missing, r.groupName())
		return ports
	}
	r.want(engine.Want{Key: r.claimKey(kind.SecurityGroup), Mode: engine.Claim, Locator: engine.Locate(engine.Listed, shared.ID), Spec: api.SecurityGroupResource{Rules: rules}})
	r.Limits.SharedGroup, r.Limits.KeepRules = shared.ID, !hasRules(shared, rules)

	if i := slices.IndexFunc(ports, func(p *port) bool { return !hasGroup(p, shared) }); i >= 0 {
		r.warn(ReasonSecurityGroupFallback, "some members' ports, such as %s at %s, lack the node-security-group %s, so they get the group %s instead",
			ports[i].ID, ports[i].Detail, r.NodeSecurityGroup, r.groupName())
	}
	return slices.DeleteFunc(ports, func(p *port) bool { return hasGroup(p, shared) && !hasGroup(p, own) })
}

// nodeGroup finds the configured group by its id or its name, or says why it cannot.
func (r *recipe) nodeGroup() (found *group, missing string) {
	found = r.cloud.groups.byID[r.NodeSecurityGroup]
	if found != nil {
		return found, ""
	}
	named := slices.DeleteFunc(slices.Clone(r.cloud.groups.all), func(g *group) bool { return g.Name != r.NodeSecurityGroup })
	if len(named) == 1 {
		return named[0], ""
	}
	if len(named) > 1 {
		return nil, fmt.Sprintf("%q is the name of %d groups", r.NodeSecurityGroup, len(named))
	}
	return nil, fmt.Sprintf("%q is not in the project", r.NodeSecurityGroup)
}

func (r *recipe) groupWant(own *group, rules []api.SecurityGroupRule, note string) engine.Want {
	description := fmt.Sprintf("Security Group for %s Service LoadBalancer in cluster %s", r.subject(), r.Name)
	spec := api.SecurityGroupResource{Name: r.groupName(), Description: r.describe(kind.SecurityGroup, description, note), Rules: rules}
	return takeOver(engine.Want{Key: r.key(kind.SecurityGroup), Spec: spec}, own)
}

// retireGroup prepares the deletion of a group that is no longer wanted. One without a mark is taken over first, as nothing else is deleted.
func (r *recipe) retireGroup(own *group) {
	if own != nil && own.unmarked() {
		r.want(r.groupWant(own, nil, ""))
	}
}

// memberPorts leaves out those without port security, which can have no group and need none.
func (r *recipe) memberPorts() []*port {
	var ports []*port
	for _, member := range r.members {
		if p := r.portOf(member); p != nil && (p.status.PortSecurityEnabled == nil || *p.status.PortSecurityEnabled) {
			ports = append(ports, p)
		}
	}
	return ports
}

// rules admit the load balancer, or with ovn, which keeps the client's address, the clients.
func (r *recipe) rules() ([]api.SecurityGroupRule, error) {
	members := r.cloud.subnets.byID[r.memberSubnetID]
	if members == nil {
		return nil, fmt.Errorf("the project sees no subnet %s, so the security group rules cannot name its range; correct member-subnet-id or subnet-id", r.memberSubnetID)
	}
	ipv6, ethertype := members.status.IPVersion == 6, api.IPv4
	if ipv6 {
		ethertype = api.IPv6
	}
	sources := []string{members.status.CIDR}
	if r.isOVN() {
		var err error
		if sources, err = r.rangesFor(ipv6); err != nil {
			return nil, err
		} else if sources == nil {
			sources = everyone(ipv6)
		}
	}

	var rules []api.SecurityGroupRule
	open := func(protocol corev1.Protocol, port int32, source string) {
		if port != 0 {
			rules = append(rules, api.SecurityGroupRule{
				Direction: api.Ingress, Ethertype: ethertype, Protocol: strings.ToLower(string(cmp.Or(protocol, corev1.ProtocolTCP))),
				PortRange: &api.PortRange{Min: int(port), Max: int(port)}, RemoteIPPrefix: source,
			})
		}
	}
	for _, p := range r.service.Spec.Ports {
		for _, source := range sources {
			open(p.Protocol, p.NodePort, source)
		}
	}
	open(corev1.ProtocolTCP, r.service.Spec.HealthCheckNodePort, members.status.CIDR)
	return rules, nil
}

func hasGroup(p *port, g *group) bool {
	if g == nil {
		return false
	}
	_, found := slices.BinarySearch(p.status.SecurityGroups, g.ID)
	return found
}

// hasRules goes by the port alone, which no other Service has.
func hasRules(g *group, rules []api.SecurityGroupRule) bool {
	return g != nil && !slices.ContainsFunc(rules, func(want api.SecurityGroupRule) bool {
		return !slices.ContainsFunc(g.status.Rules, func(has api.SecurityGroupRuleStatus) bool {
			return has.PortRange != nil && *has.PortRange == *want.PortRange
		})
	})
}
