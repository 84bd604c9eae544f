package loadbalancer

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// applyUnreadable deals with the settings that restrict access and cannot be read. Where the cloud shows what such a
// setting has been, the Service goes on as it is. Otherwise it cannot be served at all.
func (r *recipe) applyUnreadable() error {
	for _, s := range r.Config.Unreadable {
		if s.Label != "" && s.Label != r.class {
			continue
		}
		why := fmt.Errorf("%s restricts access, and line %d of the config cannot be read; run plumb config check", s.Key, s.Line)
		switch s.Key {
		case "internal-lb":
			if !r.internal {
				r.restrict(ReasonSettingIgnored, why)
			}
		case "manage-security-groups":
			r.keepManagingGroups()
			r.restrict(ReasonSettingIgnored, why)
		case "max-shared-lb":
			r.MaxShared = 1
		default:
			return fmt.Errorf("nothing is changed, because %w", why)
		}
	}
	for _, name := range r.unreadable {
		switch {
		case name == annotationInternal && r.internal:
		case name == annotationInternal:
			r.restrict(ReasonSettingIgnored, fmt.Errorf("the Service may be meant to be internal; correct the annotation %s", name))
		case name == annotationSourceRanges && len(r.service.Spec.LoadBalancerSourceRanges) > 0:
		default:
			return fmt.Errorf("nothing is changed, because the annotation %s restricts access, and is misspelt or cannot be read; correct it", name)
		}
	}
	return nil
}

// keepManagingGroups keeps a Service's security group rules, although the config does not clearly ask for them.
func (r *recipe) keepManagingGroups() {
	r.ManageSecurityGroups = r.ManageSecurityGroups || r.NodeSecurityGroup != "" || r.ownGroup() != nil
}

// restrict has the Service expose nothing new.
func (r *recipe) restrict(reason string, why error) {
	if r.restricted == nil {
		r.restricted = why
	}
	if r.lb != nil && r.served() {
		r.warn(reason, "the Service keeps serving, but gets no new port or address: %v", why)
	}
}

// checkRestricted lets a restricted Service go on only if that takes no new load balancer or listener.
// Its members still follow the Nodes.
func (r *recipe) checkRestricted() error {
	if r.restricted == nil {
		return nil
	}
	if r.lb == nil || !r.served() {
		return fmt.Errorf("the Service is not published: %w", r.restricted)
	}
	existing := r.ownListeners()
	for _, p := range r.service.Spec.Ports {
		if existing[listenerKey(p)] == nil {
			return fmt.Errorf("nothing is changed, because the port %d would be newly exposed: %w", p.Port, r.restricted)
		}
	}
	if slices.Contains([]engine.Phase{engine.Failed, engine.Deleting}, r.lb.Phase) {
		return fmt.Errorf("the load balancer is not created again: %w", r.restricted)
	}
	return nil
}

// checkSourceRanges restricts a Service whose source ranges nothing would enforce.
func (r *recipe) checkSourceRanges() error {
	ranges, err := r.rangesFor(r.isIPv6(r.placed().SubnetRef))
	switch {
	case err != nil || ranges == nil:
		return err
	case !r.isOVN() && r.Features.AllowedCIDRs:
	case !r.isOVN():
		r.restrict(ReasonSourceRangesIgnored, errors.New("it is open to all, because source ranges need Octavia's API 2.12; remove them to accept that"))
	case !r.ManageSecurityGroups:
		r.ManageSecurityGroups = r.ownGroup() != nil
		r.restrict(ReasonSourceRangesIgnored, errors.New("with the provider ovn, source ranges need manage-security-groups=true, or the Service is open to all"))
	default:
		r.checkMemberPorts(kind.Map(ranges, netip.MustParsePrefix))
	}
	return nil
}

// checkMemberPorts is for ovn, where only the members' security groups keep clients out. A Node that would let others
// in does not become a member.
func (r *recipe) checkMemberPorts(ranges []netip.Prefix) {
	gaps := map[string]error{}
	var first error
	for _, member := range r.members {
		if gap := r.findGap(member, ranges); gap != nil {
			gaps[member.Address] = fmt.Errorf("the provider ovn cannot enforce the source ranges on the Node %s: %w", member.Name, gap)
			first = cmp.Or(first, gaps[member.Address])
		}
	}
	if first == nil {
		return
	}
	current := r.currentMembers()
	i := slices.IndexFunc(r.members, func(m api.Member) bool { return gaps[m.Address] != nil && current[m.Address] })
	switch {
	case i >= 0:
		r.restrict(ReasonSourceRangesIgnored, gaps[r.members[i].Address])
	case len(gaps) == len(r.members) && !r.served():
		r.restrict(ReasonSourceRangesIgnored, first)
	default:
		r.members = slices.DeleteFunc(slices.Clone(r.members), func(m api.Member) bool { return gaps[m.Address] != nil })
		r.warn(ReasonSourceRangesIgnored, "not every Node is a member, because %v", first)
	}
}

// findGap says why clients outside the ranges could reach the Service on a member, if they could.
func (r *recipe) findGap(member api.Member, ranges []netip.Prefix) error {
	p := r.portOf(member)
	if p == nil {
		return fmt.Errorf("the project has no port with the address %s", member.Address)
	}
	if enabled := p.status.PortSecurityEnabled; enabled != nil && !*enabled {
		return fmt.Errorf("its port %s has port security turned off", p.ID)
	}
	own := r.ownGroup()
	shared, _ := r.nodeGroup()
	for _, id := range p.status.SecurityGroups {
		g := r.cloud.groups.byID[id]
		if g == nil {
			return fmt.Errorf("the rules of its security group %s cannot be read", id)
		}
		if g == own {
			continue
		}
		for _, rule := range g.status.Rules {
			// Such a rule may be the Service's own from before its ranges changed, and is then about to be replaced.
			mayBeOwn := g == shared && r.lb != nil && rule.PortRange != nil && rule.PortRange.Min == rule.PortRange.Max
			if !mayBeOwn && r.opensNodePort(rule) && r.admitsOthers(rule, p, ranges) {
				return fmt.Errorf("the rule %s of its security group %s opens the NodePort to %s; narrow or remove that rule",
					rule.ID, cmp.Or(g.Name, g.ID), cmp.Or(rule.RemoteIPPrefix, "everyone"))
			}
		}
	}
	return nil
}

var protocolNumbers = map[corev1.Protocol]string{corev1.ProtocolTCP: "6", corev1.ProtocolUDP: "17", corev1.ProtocolSCTP: "132"}

func (r *recipe) opensNodePort(rule api.SecurityGroupRuleStatus) bool {
	return rule.Direction == string(api.Ingress) && slices.ContainsFunc(r.service.Spec.Ports, func(p corev1.ServicePort) bool {
		protocol, port := cmp.Or(p.Protocol, corev1.ProtocolTCP), int(p.NodePort)
		protocols := []string{"", "any", "0", strings.ToLower(string(protocol)), protocolNumbers[protocol]}
		inRange := rule.PortRange == nil || rule.PortRange.Min <= port && port <= rule.PortRange.Max
		return port != 0 && inRange && slices.Contains(protocols, strings.ToLower(rule.Protocol))
	})
}

// sharedAddressSpace is not routed on the Internet either, and is a common choice for pods.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

// admitsOthers passes over the rules that a cluster needs for its own traffic: those for a remote group, for the
// port's own subnet, and for a private range that the source ranges do not narrow.
func (r *recipe) admitsOthers(rule api.SecurityGroupRuleStatus, p *port, ranges []netip.Prefix) bool {
	if rule.RemoteGroupID != "" || (rule.Ethertype == string(api.IPv6)) != ranges[0].Addr().Is6() {
		return false
	}
	remote, err := netip.ParsePrefix(rule.RemoteIPPrefix)
	if err != nil {
		return true
	}
	remote = remote.Masked()
	covers := func(outer netip.Prefix) bool { return outer.Bits() <= remote.Bits() && outer.Contains(remote.Addr()) }
	onOwnSubnet := slices.ContainsFunc(p.status.FixedIPs, func(fixed api.FixedIPStatus) bool {
		subnet := r.cloud.subnets.byID[fixed.SubnetID]
		if subnet == nil {
			return false
		}
		cidr, _ := netip.ParsePrefix(subnet.status.CIDR)
		return covers(cidr)
	})
	if onOwnSubnet || slices.ContainsFunc(ranges, covers) {
		return false
	}
	private := remote.Addr().IsPrivate() || covers(sharedAddressSpace)
	return !private || slices.ContainsFunc(ranges, remote.Overlaps)
}
