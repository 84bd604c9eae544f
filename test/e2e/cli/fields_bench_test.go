package cli

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// A bench is a suite at work in a project.
type bench struct {
	*user
	suite     suite
	variables map[string]string
	rows      []*row
	// undeclared is what the suite made by hand before it began.
	undeclared []cloudtest.Resource
	// now and earlier are the project at the last two looks.
	now, earlier []cloudtest.Resource
	// named maps every id that was ever seen to its resource's name.
	named map[string]string
}

// A row is a case at work on a bench.
type row struct {
	fieldCase
	*bench
	name   string
	number int
	effect engine.Effect
}

func newBench(u *user, s suite, l layout) *bench {
	b := &bench{user: u, suite: s, named: map[string]string{u.cloud.ProjectID: "own-project"}}
	if s.variables != nil {
		b.variables = s.variables(u)
		b.undeclared = u.cloud.Everything()
	}
	for name, value := range b.variables {
		b.named[value] = name
	}
	u.t.Cleanup(func() { u.cloud.Delete(b.cloudWideSubjects()...) })
	numbers := map[string]int{}
	for _, c := range s.cases {
		subject := cmp.Or(c.on, "main")
		if l == alone {
			subject = strings.ReplaceAll(c.field, ".", "-")
		}
		if numbers[subject] == 0 {
			numbers[subject] = len(numbers) + 1
		}
		r := &row{fieldCase: c, bench: b, name: strings.ToLower(s.kind + "-" + subject), number: numbers[subject], effect: s.field(u.t, c).Effect}
		if c.before == "" && c.after == "" {
			r.before, r.after = c.from, c.to
		}
		r.before, r.after = r.expand(r.before), r.expand(r.after)
		b.rows = append(b.rows, r)
	}
	return b
}

// declare declares the rows' subjects, with their first values.
func (b *bench) declare(rows []*row) {
	b.t.Helper()
	for _, r := range rows {
		b.user.declare("%s", r.expand(strings.Join([]string{b.suite.around, r.needs}, "\n")))
		if b.objects[r.key()] == nil {
			b.user.declare("%s", r.expand(b.suite.each))
			b.user.declare("%s: %s", r.key(), b.suite.emptySpec())
			r.setAll(b.suite.base)
		}
		r.setAll(r.with)
		r.setField(r.from)
	}
}

func (b *bench) edit(rows []*row) {
	b.t.Helper()
	for _, r := range rows {
		r.setField(r.to)
		r.setAll(r.along)
	}
}

// look reads the project afresh.
func (b *bench) look() {
	b.t.Helper()
	b.earlier, b.now = b.now, append(b.cloud.Everything(), b.cloudWideSubjects()...)
	for _, r := range b.now {
		if r.Kind != cloudtest.KeyPair { // whose id is its name already
			b.named[r.ID()] = r.Name()
		}
	}
}

// cloudWideSubjects returns the subjects that are not listed with the rest of the project.
func (b *bench) cloudWideSubjects() []cloudtest.Resource {
	b.t.Helper()
	if b.suite.collection.Name == "" {
		return nil
	}
	return b.ownedAmong(b.suite.collection)
}

// ownedAmong returns the resources of a kind, anywhere in the cloud, that have the user's mark.
func (u *user) ownedAmong(kind cloudtest.Kind) []cloudtest.Resource {
	u.t.Helper()
	return where(u.cloud.ListCloudWide(kind), func(r cloudtest.Resource) bool {
		return strings.Contains(r.Text("name")+r.Text("description"), ":"+u.owner()+":")
	})
}

// find returns the resource of a kind and name at the last look.
func (b *bench) find(kind cloudtest.Kind, name string) cloudtest.Resource {
	b.t.Helper()
	return b.cloud.Pick(ofKind(b.now, kind), name)
}

func ofKind(resources []cloudtest.Resource, kind cloudtest.Kind) []cloudtest.Resource {
	return where(resources, func(r cloudtest.Resource) bool { return r.Kind == kind })
}

func (r *row) key() string { return r.suite.kind + "/" + r.name }

// expand also knows ${Kind/name}, the id of that resource at the last look.
func (r *row) expand(text string) string {
	text = strings.ReplaceAll(text, "$name", r.name)
	return os.Expand(text, func(word string) string {
		if word == "n" {
			return strconv.Itoa(r.number)
		}
		if value, ok := r.variables[word]; ok {
			return value
		}
		at := slices.IndexFunc(r.now, func(known cloudtest.Resource) bool { return known.String() == word })
		if at < 0 {
			r.t.Fatalf("%s: $%s is neither a variable nor a resource", r.field, word)
		}
		return r.now[at].ID()
	})
}

func (r *row) setField(value string) {
	r.t.Helper()
	r.set(r.key(), r.suite.path(r.field), "%s", r.expand(value))
}

// setAll sets several fields of the subject. One whose value is null is omitted.
func (r *row) setAll(fields string) {
	r.t.Helper()
	for field, value := range r.parse("{%s}", r.expand(fields)).(mapping) {
		r.put(r.key(), r.suite.path(field), value)
	}
}

// resource is what stands for the subject in the cloud.
func (r *row) resource() cloudtest.Resource { r.t.Helper(); return r.among(r.now) }

func (r *row) among(resources []cloudtest.Resource) cloudtest.Resource {
	r.t.Helper()
	switch {
	case r.suite.kind == "InstanceGroup" && r.field == "floatingNetworkRef":
		return ofKind(resources, cloudtest.FloatingIP)[0]
	case r.suite.kind == "InstanceGroup":
		return r.cloud.Pick(ofKind(resources, cloudtest.Server), r.name+"-1")
	case r.suite.kind == "RouterInterface":
		return r.cloud.Pick(ofKind(resources, cloudtest.Port), r.name)
	default:
		return r.cloud.Pick(where(resources, func(c cloudtest.Resource) bool { return c.Kind.Name == r.suite.kind }), r.name)
	}
}

func (r *row) check(when, want string) {
	r.t.Helper()
	if got := r.shows(r); got != want {
		r.t.Errorf("%s: %s the cloud shows %q, want %q", r.field, when, got, want)
	}
}

// checkReplaced compares the last two looks.
func (r *row) checkReplaced(by string, want bool) {
	r.t.Helper()
	identity := func(c cloudtest.Resource) string {
		if c.Kind == cloudtest.KeyPair { // whose id is only its name
			return c.ID() + c.Text("fingerprint")
		}
		return c.ID()
	}
	if got := identity(r.among(r.earlier)) != identity(r.resource()); got != want {
		r.t.Errorf("%s (%s): %s replaced the resource: %t, want %t", r.field, r.effect, by, got, want)
	}
}

// isChangedBy reports whether a plan in JSON changes the row's field, or a
// resource that the subject expands into, whose fields are not its own.
func (r *row) isChangedBy(plan cloudtest.JSON) bool {
	return slices.ContainsFunc(plan.Objects("changes"), func(change cloudtest.JSON) bool {
		if change.Text("kind")+"/"+change.Text("name") == r.key() {
			return slices.Contains(change.Texts("diffs.field"), r.suite.rowName(r.t, r.fieldCase))
		}
		return change.Text("root.name") == r.name && change.Text("action") != "none"
	})
}
