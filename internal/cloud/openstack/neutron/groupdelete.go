package neutron

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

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
