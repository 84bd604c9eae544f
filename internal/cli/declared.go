package cli

import (
	"fmt"
	"slices"

	openstackv1 "plumb.dev/plumb/api/openstack/v1alpha1"
	plumbv1 "plumb.dev/plumb/api/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/manifest"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/openstack"
	"plumb.dev/plumb/internal/spelling"
)

// declaration is one object of the manifests, with what it expands into.
type declaration struct {
	manifest.Object
	object.Expansion
}

// declarations are in the order of the input.
type declarations []declaration

// declare reads the manifests, and reports together all that can be found wrong with them without a cloud.
func (a *app) declare(o *options) (declarations, error) {
	set, problems := manifest.Load(o.files, a.In)
	var declared declarations
	var found, warnings []engine.Problem
	for _, obj := range set.Objects {
		expansion := object.Expand(obj.Value, set.Secret)
		expansion.Root.Fate, expansion.Root.Adopt, expansion.Root.AdoptFrom = o.fate, o.adopt, o.adoptFrom
		declared = append(declared, declaration{obj, expansion})
		found, warnings = append(found, expansion.Problems...), append(warnings, expansion.Warnings...)
	}
	// What is going is found by its mark, so its references and Secrets need not resolve.
	if o.fate == engine.Wanted {
		found = append(found, engine.Check(o.owner, openstack.Drivers(nil), declared.roots())...)
		problems = append(problems, declared.locate(found, problems)...)
		for _, warning := range declared.locate(warnings, problems) {
			a.stderr.Warn(warning.Error())
		}
	}
	if problems = append(problems, declared.mixedCredentials()...); len(problems) > 0 {
		problems.Sort()
		return nil, problems
	}
	if slices.ContainsFunc(declared, declaration.addressesOperator) {
		a.stderr.Warn("cloudCredentialsRef and resyncPeriod are for the operator; the command line uses its own credentials")
	}
	return declared, nil
}

func (ds declarations) roots() []engine.Root {
	roots := make([]engine.Root, len(ds))
	for i, d := range ds {
		roots[i] = d.Root
	}
	return roots
}

// locate gives the engine's problems their files and lines, once each, and leaves out those that only follow
// from what is already known to be wrong.
func (ds declarations) locate(problems []engine.Problem, known manifest.Problems) manifest.Problems {
	byKey := make(map[engine.Key]declaration, len(ds))
	for _, d := range slices.Backward(ds) {
		byKey[d.Root.Key] = d
	}
	faulty := map[manifest.Position]bool{}
	for _, p := range known {
		faulty[p.Position] = true
	}

	var located manifest.Problems
	said := map[manifest.Problem]bool{}
	for _, p := range problems {
		d := byKey[p.Root]
		problem := manifest.Problem{Position: d.Position(p.Path), Object: d.Object.String(), Message: p.Message}
		if p.Missing != (engine.Key{}) {
			problem.Message += "; " + ds.cureFor(p.Missing)
		} else if d.Invalid {
			// Its wrong values were left at zero, which a kind may well refuse. A name that it refers to is as written.
			continue
		}
		if !said[problem] && !faulty[problem.Position] {
			said[problem] = true
			located = append(located, problem)
		}
	}
	return located
}

// cureFor guesses what the author of a dangling reference meant.
func (ds declarations) cureFor(missing engine.Key) string {
	var names []string
	for _, d := range ds {
		switch key := d.Root.Key; {
		case key.Kind != missing.Kind:
		case key.Namespace == missing.Namespace:
			names = append(names, key.Name)
		case key.Name == missing.Name:
			return fmt.Sprintf("there is one in the namespace %q, but a reference stays within its own", key.Namespace)
		}
	}
	if likely := spelling.Suggest(missing.Name, names); likely != "" {
		return fmt.Sprintf("did you mean %q?", likely)
	}
	return "declare it, or import it if the cloud has it already"
}

// mixedCredentials finds objects that are meant for another cloud or project than the first that names one.
// Applied with one set of credentials, they would all land in the same.
func (ds declarations) mixedCredentials() manifest.Problems {
	var problems manifest.Problems
	var first declaration
	var want *openstackv1.CloudCredentialsRef
	for _, d := range ds {
		switch ref := d.operatorSpec().CloudCredentialsRef; {
		case ref == nil || d.Invalid:
		case want == nil:
			first, want = d, ref
		case *ref != *want:
			problems = append(problems, manifest.Problem{
				Position: d.Position("spec.cloudCredentialsRef"),
				Object:   d.Object.String(),
				Message: fmt.Sprintf("cloudCredentialsRef differs from that of %s at %s, and one command works on one project; run it once for each",
					first.Object, first.Position("spec.cloudCredentialsRef")),
			})
		}
	}
	return problems
}

func (d declaration) addressesOperator() bool {
	spec := d.operatorSpec()
	return spec.CloudCredentialsRef != nil || spec.ResyncPeriod != nil
}

func (d declaration) operatorSpec() openstackv1.CommonSpec {
	switch value := d.Value.(type) {
	case openstackv1.Object:
		return value.Common().Spec
	case *plumbv1.InstanceGroup:
		return openstackv1.CommonSpec{CloudCredentialsRef: value.Spec.CloudCredentialsRef}
	default:
		return openstackv1.CommonSpec{}
	}
}
