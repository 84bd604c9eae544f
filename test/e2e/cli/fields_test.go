package cli

import (
	"cmp"
	"reflect"
	"strings"
	"testing"

	"plumb.dev/plumb/api/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// A suite tests fields of one kind. Each case edits an object, its subject,
// and all of them go through each phase together, in one manifest.
//
// In every string, $name is the subject's name, $n is a number that no other
// subject has, and any other $word is one of the suite's variables.
type suite struct {
	// kind and collection are copied from the kindCases.
	kind       string
	collection cloudtest.Kind

	admin bool
	// variables makes what the cases need and cannot declare.
	variables func(*user) map[string]string
	// around declares what the subjects refer to.
	around string
	// each declares what every subject needs for itself, and base is the part of its spec that no case is about.
	each, base string
	cases      []fieldCase
}

// A fieldCase follows one field from a value to another.
type fieldCase struct {
	field string
	// on keeps apart the cases that cannot share a subject: only those with the same on do.
	on string
	// with adds to the subject's spec, and needs declares further objects.
	with, needs string
	// from and to are the field's values in YAML. An empty one omits the field.
	from, to string
	// along is what must be edited together with the field.
	along string

	// shows reads the field in the cloud. It must give before and then after;
	// if both are empty, it must give from and then to.
	shows         probe
	before, after string

	// byHand changes the field behind Plumb's back. Where the cloud offers no way, fixed says so.
	byHand meddler
	fixed  string
	// irreversible says that only a replacement can undo the change by hand.
	irreversible bool
	// unplugs says that the edit, though the field changes in place, takes something from a server and so needs approval.
	unplugs bool
	// followUp names a row of the field table that is in no spec, and that the edit goes through.
	followUp string
	// refusedAs names the field's attribute if these clouds lack it, so that all Plumb can do is pass on their refusal.
	refusedAs string
}

// A layout says which cases share a subject.
type layout string

const (
	// alone shows that each field has its effect without help from another.
	alone layout = "alone"
	// together shows that they do not get in each other's way, and takes a fraction of the resources.
	together layout = "together"
)

func TestEveryFieldOfEveryKind(t *testing.T) {
	t.Parallel()
	for _, s := range allSuites() {
		name, start := s.kind, newUser
		if s.admin {
			name, start = s.kind+" as admin", newAdmin
		}
		for _, l := range labOrSandbox([]layout{together}, []layout{together, alone}) {
			t.Run(name+"/"+string(l), func(t *testing.T) { newBench(start(t), s, l).run() })
		}
	}
}

func (b *bench) run() {
	t, u := b.t, b.user
	for _, row := range where(b.rows, func(r *row) bool { return r.refusedAs != "" }) {
		b.checkRefusal(row)
	}
	rows := where(b.rows, func(r *row) bool { return r.refusedAs == "" })
	inPlace := where(rows, func(r *row) bool { return r.effect == engine.InPlace && !r.unplugs })
	risky := where(rows, func(r *row) bool { return r.effect != engine.InPlace })
	unplugging := where(rows, func(r *row) bool { return r.unplugs })

	t.Log("Create.")
	b.declare(rows)
	u.apply()
	b.look()
	for _, row := range rows {
		row.check("after the create", row.before)
	}

	if len(inPlace) > 0 {
		t.Log("Edits in place need no consent.")
		b.edit(inPlace)
		u.apply()
		b.look()
		for _, row := range inPlace {
			row.check("after the edit", row.after)
			row.checkReplaced("the edit", false)
		}
	}

	for _, risky := range [][]*row{unplugging, risky} {
		if len(risky) == 0 {
			continue
		}
		t.Log("The others wait for it.")
		b.edit(risky)
		held := u.applyLacksConsent("-o", "json")
		b.look()
		for _, row := range risky {
			held.leavesAlone(row.resource())
			if !row.isChangedBy(held.json()) {
				t.Errorf("%s: the plan does not show the edit", row.field)
			}
			row.check("without consent", row.before)
			row.checkReplaced("an edit without consent", false)
		}
		u.apply("--allow-disruption")
		b.look()
		for _, row := range risky {
			row.check("after the edit", row.after)
			row.checkReplaced("the edit", row.effect == engine.Replacement)
		}
	}

	t.Log("Changes made by hand are seen and repaired.")
	b.checkRepair(where(inPlace, func(r *row) bool { return !r.irreversible }))
	b.checkRepair(unplugging, "--allow-disruption")
	b.checkRepair(where(rows, func(r *row) bool { return r.effect != engine.InPlace || r.irreversible }), "--allow-disruption")

	u.deleteLeavesOnly(b.undeclared...)
	if left := b.cloudWideSubjects(); len(left) > 0 {
		t.Errorf("the delete left %v", left)
	}
}

func (b *bench) checkRepair(rows []*row, flags ...string) {
	b.t.Helper()
	rows = where(rows, func(r *row) bool { return r.byHand != nil })
	if len(rows) == 0 {
		return
	}
	for _, row := range rows {
		row.byHand(row)
	}
	b.look()
	plan := b.planShowsChanges("-o", "json").json()
	for _, row := range rows {
		if row.shows(row) == row.after {
			b.t.Errorf("%s: the change by hand had no effect, so the case proves nothing", row.field)
		}
		if !row.isChangedBy(plan) {
			b.t.Errorf("%s: the plan does not show the change made by hand", row.field)
		}
	}
	b.apply(flags...)
	b.look()
	for _, row := range rows {
		row.check("after the repair", row.after)
		row.checkReplaced("the repair", row.effect == engine.Replacement || row.irreversible)
	}
}

func (b *bench) checkRefusal(r *row) {
	b.t.Helper()
	b.declare([]*row{r})
	b.edit([]*row{r})
	apply := b.plumb("apply", "--yes").fails()
	var reason string
	for _, write := range apply.writes() {
		reason = cmp.Or(reason, write.Reply.Text("NeutronError.message"))
	}
	if !strings.Contains(reason, r.refusedAs) {
		b.t.Errorf("%s: want the cloud to refuse %s, but it said %q", r.field, r.refusedAs, reason)
	}
	apply.says(reason)
	b.forget(r.key())
}

func TestEveryRowOfEveryFieldTableHasACase(t *testing.T) {
	t.Parallel()
	covered := map[string]bool{}
	for _, s := range allSuites() {
		for _, c := range s.cases {
			if (c.byHand == nil) == (c.fixed == "") && c.refusedAs == "" {
				t.Errorf("%s.%s: the case must either change the field by hand or say why it cannot", s.kind, c.field)
			}
			covered[s.kind+"."+s.rowName(t, c)], covered[s.kind+"."+c.followUp] = true, true
		}
	}
	for _, driver := range openstack.Drivers(nil) {
		for _, field := range driver.FieldTable() {
			if name := driver.Name + "." + field.Name; !covered[name] {
				t.Errorf("%s has no case", name)
			}
		}
	}
	// An InstanceGroup has no driver: its fields borrow the rows of its parts. Those on vSphere are tested there.
	covered["InstanceGroup.machineTemplateRef"] = true
	for field := range reflect.TypeFor[v1alpha1.InstanceGroupSpec]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if _, inTable := object.Field("InstanceGroup", "spec."+name); inTable && !covered["InstanceGroup."+name] {
			t.Errorf("InstanceGroup.%s has no case", name)
		}
	}
}

// flat kinds have their fields in the spec itself, and not under resource.
func (s suite) flat() bool { return s.kind == "InstanceGroup" || s.kind == "RouterInterface" }

func (s suite) emptySpec() string {
	if s.flat() {
		return "{}"
	}
	return "{resource: {}}"
}

// path is where a field is in the spec.
func (s suite) path(field string) string {
	if s.flat() {
		return field
	}
	return "resource." + field
}

// field is the row of the kind's field table that a case is about.
func (s suite) field(t *testing.T, c fieldCase) engine.FieldInfo {
	t.Helper()
	info, ok := object.Field(s.kind, "spec."+s.path(c.field))
	if !ok {
		t.Fatalf("the field table of %s has no row for %s", s.kind, c.field)
	}
	return info
}

// rowName is the name under which the guard and a plan know the case's field.
func (s suite) rowName(t *testing.T, c fieldCase) string {
	t.Helper()
	if s.kind == "InstanceGroup" {
		return c.field
	}
	return s.field(t, c).Name
}
