package neutron

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// Other projects can have subnets and ports in a shared network, and the project's own lists do not show them.
// Neutron refuses most deletes that would harm them. These are the ones that it carries out.

// recheckNetwork keeps Neutron from deleting a network's subnets along with it, and the floating IPs of an external one.
func recheckNetwork(ctx context.Context, s *client.Session, networkID string) error {
	w, err := client.Get[networkWire](ctx, s.Network, client.Path("networks", networkID), "network")
	if err != nil {
		return err
	}
	if len(w.Subnets) > 0 {
		return deleteRefused("network", "delete the subnet "+strings.Join(w.Subnets, ", ")+" with it; delete that first")
	}
	if !w.External {
		return nil
	}
	addresses, err := floatingIPs(s).fetch(ctx, url.Values{"floating_network_id": {networkID}})
	if len(addresses) > 0 {
		return deleteRefused("network", "delete the floating IP "+addresses[0].Address+" with it; delete that first")
	}
	return err
}

// deleteRefused reports a delete that was not sent, because of what Neutron would do as a side effect.
func deleteRefused(noun, sideEffect string) error {
	return &engine.Error{Class: engine.Conflict, Message: "the " + noun + " is kept, because Neutron would " + sideEffect}
}

// recheckAutoconfigured keeps Neutron from taking autoconfigured IPv6 addresses off the ports that still have them.
func recheckAutoconfigured(ctx context.Context, s *client.Session, observed engine.Resource[subnet]) error {
	if mode := observed.State.AddressMode + observed.State.RAMode; !strings.Contains(mode, "slaac") && !strings.Contains(mode, "stateless") {
		return nil
	}
	wires, err := ports(s).fetch(ctx, url.Values{"network_id": {observed.State.Network.ID}})
	for _, w := range wires {
		for _, a := range w.Addresses {
			if a.SubnetID == observed.ID && !strings.HasPrefix(w.DeviceOwner, "network:") {
				return deleteRefused("subnet", "take the address "+a.IP+" from the port "+w.ID+"; delete that port first")
			}
		}
	}
	return err
}

const remoteRuleRemedy = "remove that rule first"

// groupDeleteImpacts lists the rules that someone else added to a group, and the rules of other groups that name it
// as their remote, which Neutron deletes with it.
func groupDeleteImpacts(observed engine.Resource[securityGroup], cloud engine.Inventory) (impacts []engine.Impact) {
	self := engine.RefTo(kind.SecurityGroup, observed.ID)
	for _, r := range observed.State.Rules {
		if r.manager == nil || (*r.manager != "" && *r.manager != engine.CloudManager) {
			impacts = append(impacts, ruleLost(observed, r, cloud))
		}
	}
	for _, other := range referrers[securityGroup](cloud, kind.SecurityGroup, self) {
		for _, r := range other.State.Rules {
			if r.Group == self {
				impacts = append(impacts, ruleLost(other, r, cloud))
			}
		}
	}
	return impacts
}

func ruleLost(group engine.Resource[securityGroup], r rule, cloud engine.Inventory) engine.Impact {
	entry := r.entry()
	text := entry.Key
	if !r.Group.IsZero() {
		text += " " + cloud.Name(r.Group)
	}
	return engine.Impact{
		Type: engine.Destroys, Resource: engine.RefTo(kind.SecurityGroup, group.ID), Part: entry.Identity(), Remedy: remoteRuleRemedy,
		Description: fmt.Sprintf("deletes the rule %q (%s) of security group %s", text, r.id, group.Label()),
	}
}

// recheckRemoteRules finds the rules that name a group and that the plan did not see: those added since,
// and for an administrator, those of other projects.
func recheckRemoteRules(ctx context.Context, s *client.Session, groupID string, impacts []engine.Impact) error {
	wires, err := client.List[ruleWire](ctx, s.Network, "security-group-rules", "security_group_rules", url.Values{"remote_group_id": {groupID}})
	if err != nil {
		return err
	}
	for _, w := range wires {
		entry := observeRule(w, false).entry()
		planned := slices.ContainsFunc(impacts, func(i engine.Impact) bool { return i.Resource.ID == w.GroupID && i.Part == entry.Identity() })
		if w.GroupID != groupID && !planned {
			return deleteRefused("group", fmt.Sprintf("delete the rule %s of security group %s with it; %s", w.ID, w.GroupID, remoteRuleRemedy))
		}
	}
	return recheckSharing(ctx, s, groupID)
}

// recheckSharing keeps a group that other projects can name in rules which these credentials cannot see.
func recheckSharing(ctx context.Context, s *client.Session, groupID string) error {
	type policy struct {
		ID string `json:"id"`
	}
	policies, err := client.List[policy](ctx, s.Network, "rbac-policies", "rbac_policies", url.Values{"object_id": {groupID}})
	if len(policies) > 0 {
		return deleteRefused("group", "delete the rules of other projects that name it, which Plumb cannot see; first delete the RBAC policy "+policies[0].ID+" that shares it")
	}
	// Without the extension, or the right to use it, the project has shared nothing.
	if class := engine.ClassOf(err); class == engine.Refused || class == engine.NotFound {
		return nil
	}
	return err
}
