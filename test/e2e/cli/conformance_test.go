package cli

import (
	"maps"
	"slices"
	"testing"

	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// The conformance suite holds every managed kind in openstack.Drivers to the same three checks:
//
//   - fields_test.go: each field changes as the kind's field table says, and drift in it is repaired.
//   - crash_test.go: after a crash before or after any write, the next run leaves no duplicate and no leak.
//   - impact_test.go: what a delete removes from the cloud is what its plan declared.
//
// A kind's cases are in its own file, kind_NAME_test.go.

// kindCases is all that the suite needs to know about one kind.
type kindCases struct {
	kind string
	// collection is where the cloud lists the kind. It is only set for a kind that is not among cloudtest.Managed.
	collection cloudtest.Kind
	stack      stackPart
	fields     []suite
}

// A stackPart is a kind's share of the stack on which crashes and deletes are tested. The kinds with a collection
// of their own form an administrator's stack, and the others an ordinary member's. An object may refer to any other in its stack.
type stackPart struct {
	// create declares the kind's objects.
	create func(*user)
	// update changes one of them in place. It should add an entry to each shared list and remove another.
	update func(*user)
	// replace changes a field that forces a replacement. It is not needed if an object is replaced along with one that it refers to.
	replace func(*user)
	// notReplaced says why the stack cannot replace the kind, though its field table has such a field.
	notReplaced string
	// unowned holds the attributes of a resource in the kind's collection that is someone else's, and must be left alone.
	unowned string

	// deletedWith names the objects that do not refer to the kind's, and still keep the cloud from deleting them.
	deletedWith []string
	// endanger arranges, as someone else might, for the cloud to delete more along with the kind's resource.
	endanger func(*user)
	// parts returns the other resources that are deleted with one of this kind: by id, the impact that declares each.
	parts func(cloudtest.Resource) map[string]string
}

var (
	casesByKind = map[string]kindCases{}
	roles       = []cloudtest.Role{cloudtest.Member, cloudtest.Administrator}
)

// register must be called from an init function.
func register(cases kindCases) { casesByKind[cases.kind] = cases }

func allCases() (all []kindCases) {
	for _, kind := range slices.Sorted(maps.Keys(casesByKind)) {
		all = append(all, casesByKind[kind])
	}
	return all
}

func allSuites() (all []suite) {
	for _, k := range allCases() {
		for _, s := range k.fields {
			s.kind, s.collection = k.kind, k.collection
			all = append(all, s)
		}
	}
	return all
}

// stackOf returns the kinds that are in a role's stack.
func stackOf(role cloudtest.Role) []kindCases {
	return where(allCases(), func(k kindCases) bool {
		hasCollection := k.collection.Name != ""
		return k.stack.create != nil && hasCollection == (role == cloudtest.Administrator)
	})
}

// declares returns an edit that declares objects.
func declares(objects string) func(*user) {
	return func(u *user) { u.declare("%s", objects) }
}

// edits returns an edit that sets fields under an object's spec.resource. Their names may have dots.
func edits(key, fields string) func(*user) {
	return func(u *user) {
		for field, value := range u.parse("{%s}", fields).(mapping) {
			u.put(key, "resource."+field, value)
		}
	}
}

// managedKinds leaves out the kinds that can only be imported, which have no fields.
func managedKinds() []*engine.Driver {
	return where(openstack.Drivers(nil), func(d *engine.Driver) bool { return len(d.FieldTable()) > 0 })
}

// TestTheStacksExerciseEveryKind makes sure that the crash tests see each kind created, updated, replaced and deleted.
func TestTheStacksExerciseEveryKind(t *testing.T) {
	t.Parallel()
	done := map[string]bool{}
	for _, role := range roles {
		for _, s := range life {
			inMemoryAs(t, role, func(u *user) {
				u.prepareFor(s)
				s.edit(u)
				plan := u.plumb(slices.Concat(s.command, []string{"-o", "json"})...).succeeds().json()
				for _, change := range plan.Objects("changes") {
					if change.Text("action") == s.name {
						done[s.name+" "+change.Text("kind")] = true
					}
				}
			})
		}
	}
	for _, driver := range managedKinds() {
		cases, registered := casesByKind[driver.Name]
		if !registered {
			t.Errorf("%s has no cases; add a file for it like kind_addressscope_test.go", driver.Name)
			continue
		}
		hasField := func(effect engine.Effect) bool {
			return slices.ContainsFunc(driver.FieldTable(), func(f engine.FieldInfo) bool { return f.Effect == effect })
		}
		for action, expected := range map[string]bool{
			creating.name:  true,
			updating.name:  hasField(engine.InPlace),
			replacing.name: hasField(engine.Replacement) && cases.stack.notReplaced == "",
			deleting.name:  true,
		} {
			if got := done[action+" "+driver.Name]; got != expected {
				t.Errorf("%s: a stack has a step to %s it: %t, want %t", driver.Name, action, got, expected)
			}
		}
	}
}
