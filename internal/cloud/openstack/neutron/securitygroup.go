package neutron

import (
	"context"
	"fmt"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type securityGroup struct {
	common
	Stateful *bool
	Rules    []rule
}

// defaultRulesNote is on the groups that Plumb created. In those, the rules that Neutron puts into a new group are Plumb's.
const defaultRulesNote = "stock"

// SecurityGroup returns the driver of that kind.
func SecurityGroup(s *client.Session) *engine.Driver {
	groups := securityGroups(s)
	return engine.Kind[api.SecurityGroupResource, api.SecurityGroupFilter, securityGroup]{
		Traits: engine.Traits{Name: kind.SecurityGroup},
		Fields: commonFields(groups.common,
			engine.Switch("stateful", engine.InPlace, func(g *securityGroup) **bool { return &g.Stateful }).
				WithNote("the cloud refuses while a port has the group"),
			engine.Shared("rules", "rules", engine.Remove, func(g *securityGroup) *[]rule { return &g.Rules }, rule.entry).SelfMarked().Of(engine.Children).
				WithNote("a rule cannot be edited, so changing just its description removes it for a moment, which is disruptive"),
		),
		Desired: desireSecurityGroup, Identify: securityGroup.identify, Match: matchSecurityGroup,
		List: groups.listShared, Get: groups.get, Delete: groups.delete, DeleteImpacts: groupDeleteImpacts,
		Preflight: engine.Preflight[securityGroup]{Delete: func(ctx context.Context, g engine.Resource[securityGroup], impacts []engine.Impact) error {
			return recheckRemoteRules(ctx, s, g.ID, impacts)
		}},
		Create: func(ctx context.Context, g securityGroup, stamp engine.Stamp) (engine.Resource[securityGroup], error) {
			return groups.create(ctx, g, stamp.WithNote(defaultRulesNote, "1"))
		},
		Update: func(ctx context.Context, e *engine.Edit[securityGroup]) error {
			// The guarded request goes first, because every change to a rule raises the group's revision.
			if err := groups.update(ctx, e); err != nil {
				return err
			}
			return updateRules(ctx, s, e)
		},
	}.Driver()
}

func desireSecurityGroup(spec api.SecurityGroupResource, r *engine.Resolver) securityGroup {
	g := securityGroup{common: desireCommon(r, spec.Name, spec.Description, spec.Tags, spec.ProjectRef), Stateful: spec.Stateful}
	for i, declared := range spec.Rules {
		g.Rules = append(g.Rules, desireRule(declared, r, fmt.Sprintf("rules[%d]", i)))
	}
	return g
}

func matchSecurityGroup(f api.SecurityGroupFilter, r *engine.Resolver) func(engine.Resource[securityGroup]) bool {
	matches := commonFilter{f.Name, f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	return func(g engine.Resource[securityGroup]) bool { return matches(g.State.common) }
}

type securityGroupWire struct {
	attributes
	Stateful *bool      `json:"stateful"`
	Shared   bool       `json:"shared"`
	Rules    []ruleWire `json:"security_group_rules"`
}

type securityGroupBody struct {
	commonBody
	Stateful *bool `json:"stateful,omitempty"`
}

func securityGroups(s *client.Session) collection[securityGroupWire, securityGroup, securityGroupBody] {
	return collection[securityGroupWire, securityGroup, securityGroupBody]{
		session: s, path: "security-groups", key: "security_group", extension: "security-group",
		common:  func(g *securityGroup) *common { return &g.common },
		observe: func(w securityGroupWire) engine.Resource[securityGroup] { return observeSecurityGroup(s, w) },
		body: func(g securityGroup, w request) securityGroupBody {
			return securityGroupBody{w.commonBody, choice(w, "stateful", g.Stateful)}
		},
	}
}

func observeSecurityGroup(s *client.Session, w securityGroupWire) engine.Resource[securityGroup] {
	o, c := w.observe(s)
	// A cloud without the extension has only stateful groups.
	g := securityGroup{common: c, Stateful: new(kind.OrTrue(w.Stateful))}
	status := &api.SecurityGroupResourceStatus{
		Name: w.Name, Description: c.Description, ProjectID: w.ProjectID, Tags: c.Tags, Stateful: w.Stateful, NeutronTimes: w.times(),
	}
	for _, wire := range kind.Sorted(w.Rules, func(r ruleWire) string { return r.ID }) {
		observed := observeRule(wire, o.Stamp.Notes[defaultRulesNote] != "")
		g.Rules, status.Rules = append(g.Rules, observed), append(status.Rules, wire.status(observed.Description))
		if !observed.Group.IsZero() && observed.Group.ID != w.ID {
			o.Mentions = append(o.Mentions, observed.Group)
		}
	}
	o.Public, o.Status, o.Detail = w.Shared, status, fmt.Sprintf("rules: %d", len(w.Rules))
	return engine.Resource[securityGroup]{Observed: o, State: g}
}
