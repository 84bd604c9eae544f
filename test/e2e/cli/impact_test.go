package cli

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// TestADeleteRemovesWhatItsPlanDeclared prunes one kind from its stack, with the objects that refer to it.
func TestADeleteRemovesWhatItsPlanDeclared(t *testing.T) {
	t.Parallel()
	for _, role := range roles {
		for _, k := range stackOf(role) {
			t.Run(k.kind, func(t *testing.T) {
				t.Parallel()
				inMemoryAs(t, role, func(u *user) { u.checkImpact(k) })
			})
		}
	}
}

func (u *user) checkImpact(k kindCases) {
	others := u.prepareFor(deleting)
	if k.stack.endanger != nil {
		k.stack.endanger(u)
	}
	before := u.cloud.Everything()
	for key, object := range u.objects {
		if object["kind"] == k.kind && object["spec"].(mapping)["import"] == nil {
			u.forgetWithReferrers(key)
		}
	}
	u.forget(k.stack.deletedWith...)

	plan := u.planShowsChanges("--prune", "-o", "json").json()
	if !slices.Contains(plan.Texts("changes.kind"), k.kind) {
		u.t.Fatalf("the plan does nothing to any %s", k.kind)
	}
	declared := declaredLosses(plan, before)
	u.apply("--prune", "--allow-disruption")
	time.Sleep(u.rest)

	remaining := ids(u.cloud.Everything()...)
	equal(u.t, "the resources that were deleted",
		inventory(where(before, func(r cloudtest.Resource) bool { return !slices.Contains(remaining, r.ID()) })),
		inventory(where(before, func(r cloudtest.Resource) bool { return declared[r.ID()] })))
	u.spares(others)
}

// declaredLosses returns the ids of the resources that a plan deletes, or says that the cloud deletes with them.
func declaredLosses(plan cloudtest.JSON, resources []cloudtest.Resource) map[string]bool {
	lost := map[string]bool{}
	for _, change := range plan.Objects("changes") {
		if change.Text("action") != "delete" {
			continue
		}
		lost[change.Text("id")] = true
		parts := casesByKind[change.Text("kind")].stack.parts
		if parts == nil {
			continue
		}
		deleted := resources[slices.IndexFunc(resources, func(r cloudtest.Resource) bool { return r.ID() == change.Text("id") })]
		for id, impact := range parts(deleted) {
			lost[id] = slices.Contains(change.Texts("impacts.description"), impact)
		}
	}
	return lost
}

// forgetWithReferrers takes an object out of the manifests, and so too every object that would be left referring to it.
func (m *manifests) forgetWithReferrers(key string) {
	m.forget(key)
	kind, name, _ := strings.Cut(key, "/")
	for _, other := range slices.Collect(maps.Keys(m.objects)) {
		if refersTo(m.objects[other], "", kind, name) {
			m.forgetWithReferrers(other)
		}
	}
}

// refersTo looks in a field's value for a reference, whose field is named after the kind: networkRef, floatingNetworkRef, securityGroupRefs.
func refersTo(value any, field, kind, name string) bool {
	switch value := value.(type) {
	case mapping:
		return slices.ContainsFunc(slices.Collect(maps.Keys(value)), func(inner string) bool { return refersTo(value[inner], inner, kind, name) })
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return refersTo(item, field, kind, name) })
	default:
		return value == name && strings.HasSuffix(strings.ToLower(strings.TrimSuffix(field, "s")), strings.ToLower(kind)+"ref")
	}
}
