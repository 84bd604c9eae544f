package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	openstackv1 "plumb.dev/plumb/api/openstack/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/text/spelling"
)

// maxResources bounds what a few lines of instance groups can ask for.
const maxResources = 100_000

// declaration is one object of the manifests, with what it expands into.
type declaration struct {
	manifest.Object
	object.Expansion
}

// declarations are all that the manifests declare.
type declarations struct {
	// incomplete says that a document could not be read, so an object that seems to be missing may be in it.
	incomplete bool

	// objects are in the order of the input.
	objects   []*declaration
	byKey     map[engine.Key]*declaration
	secrets   manifest.Secrets
	templates map[engine.Key]*vsphere.VSphereMachineTemplate
	inputs    object.Inputs
	// vcenter is what the machines say of theirs.
	vcenter object.VCenter
}

// declare reads the manifests, and reports together all that can be found wrong with them without a cloud.
func (a *app) declare(o *options) (*declarations, error) {
	set, problems := manifest.Load(o.files, a.In)
	ds := &declarations{byKey: map[engine.Key]*declaration{}, secrets: set.Secrets, templates: map[engine.Key]*vsphere.VSphereMachineTemplate{}}
	ds.incomplete = slices.ContainsFunc(problems, func(p manifest.Problem) bool { return p.Object == "" })
	ds.inputs = object.Inputs{Secrets: set.Secret, Templates: ds.template}
	objects := slices.DeleteFunc(set.Objects, func(obj manifest.Object) bool {
		if object.ForClusterAPI(obj.Kind) {
			problems = append(problems, manifest.Problem{
				Position: obj.Position("kind"), Object: obj.String(),
				Message: "this kind is for the operator, with Cluster API; apply it with kubectl",
			})
			return true
		}
		template, isTemplate := obj.Value.(*vsphere.VSphereMachineTemplate)
		if isTemplate {
			ds.templates[object.KeyOf(template)] = template
		}
		return isTemplate
	})
	var found, warnings []engine.Problem
	resources := 0
	for _, obj := range objects {
		d := &declaration{obj, object.Expand(obj.Value, ds.inputs)}
		resources += len(d.Root.Wants)
		if resources > maxResources {
			return nil, manifest.Problems{{
				Position: obj.Position("kind"), Object: obj.String(),
				Message: fmt.Sprintf("with this, the manifests stand for more than %d resources; split them among several owners", maxResources),
			}}
		}
		if ds.byKey[d.Root.Key] != nil {
			// The loader has reported the duplicate.
			continue
		}
		d.Root.Intent, d.Root.Adopt, d.Root.AdoptFrom = o.intent, o.adopt, o.adoptFrom
		ds.objects, ds.byKey[d.Root.Key] = append(ds.objects, d), d
		found, warnings = append(found, d.Problems...), append(warnings, d.Warnings...)
	}
	// What is going is found by its mark, so its references and Secrets need not resolve.
	if o.intent == engine.Wanted {
		found = append(found, engine.Check(o.owner, object.Drivers(), ds.roots())...)
		problems = append(problems, ds.locate(found)...)
		for _, warning := range ds.locate(warnings) {
			a.stderr.Warn(warning.Error())
		}
	}
	// A release finds what is in its project, harms nothing, and names the rest.
	if o.intent != engine.Released {
		problems = append(problems, ds.mixedCredentials()...)
	}
	problems = append(problems, ds.agreeOnVCenter()...)
	if len(problems) > 0 {
		problems.Sort()
		return nil, problems
	}
	if slices.ContainsFunc(ds.objects, func(d *declaration) bool { return object.SettingsOf(d.Value) != object.Settings{} }) {
		a.stderr.Warn("cloudCredentialsRef, resyncPeriod, onDrift and the annotations that pause and consent are for the operator; the command line uses its own credentials and flags")
	}
	if ds.vcenter.Secret != "" {
		a.stderr.Warn("identityRef is for the operator; the command line uses its own credentials")
	}
	return ds, nil
}

func (ds *declarations) template(namespace, name string) (*vsphere.VSphereMachineTemplate, bool) {
	template := ds.templates[engine.Key{Kind: object.TemplateKind, Namespace: namespace, Name: name}]
	return template, template != nil
}

// agreeOnVCenter notes the vCenter that the machines name, and finds those that name another.
func (ds *declarations) agreeOnVCenter() (problems manifest.Problems) {
	for _, d := range ds.objects {
		target, _ := object.VCenterOf(d.Value, ds.inputs)
		for _, field := range []struct {
			name, own string
			agreed    *string
		}{{"server", target.Server, &ds.vcenter.Server}, {"thumbprint", target.Thumbprint, &ds.vcenter.Thumbprint}} {
			*field.agreed = cmp.Or(*field.agreed, field.own)
			if field.own != "" && !strings.EqualFold(field.own, *field.agreed) {
				problems = append(problems, manifest.Problem{
					Position: d.Position("spec." + field.name), Object: d.Object.String(),
					Message: fmt.Sprintf("an earlier machine has the %s %s, and one command works on one vCenter; run it once for each", field.name, *field.agreed),
				})
			}
		}
		ds.vcenter.Secret = cmp.Or(ds.vcenter.Secret, target.Secret, target.Identity)
	}
	return problems
}

func (ds *declarations) roots() []engine.Root {
	roots := make([]engine.Root, len(ds.objects))
	for i, d := range ds.objects {
		roots[i] = d.Root
	}
	return roots
}

// mixedCredentials finds objects that are meant for another cloud or project than the first that names one.
// Applied with one set of credentials, they would all land in the same.
func (ds *declarations) mixedCredentials() manifest.Problems {
	var problems manifest.Problems
	var first *declaration
	var want *openstackv1.CloudCredentialsRef
	for _, d := range ds.objects {
		switch ref := object.SettingsOf(d.Value).Credentials; {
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

const secretKind = "Secret"

// locate gives the engine's problems their files, lines and likely fixes, once each and in order.
func (ds *declarations) locate(problems []engine.Problem) manifest.Problems {
	var located manifest.Problems
	reported := map[manifest.Problem]bool{}
	for _, p := range problems {
		if ds.followsFromInvalid(p) {
			continue
		}
		d := ds.byKey[p.Root]
		problem := manifest.Problem{Position: d.Position(p.Path), Object: d.Object.String(), Message: p.Message}
		if !slices.Contains([]string{"", "spec", "spec.resource"}, p.Path) {
			problem.Message = p.Path + ": " + problem.Message
		}
		if p.Missing != (engine.Key{}) {
			problem.Message += "; " + ds.suggestFor(p.Missing)
		}
		if !reported[problem] {
			reported[problem] = true
			located = append(located, problem)
		}
	}
	located.Sort()
	return located
}

// followsFromInvalid reports whether p may well go away once what the loader has reported is fixed.
func (ds *declarations) followsFromInvalid(p engine.Problem) bool {
	if p.Missing == (engine.Key{}) {
		// The object's wrong values were left at zero, which its kind is likely to refuse.
		return ds.byKey[p.Root].Invalid
	}
	if ds.incomplete {
		return true
	}
	// A group whose size was wrong has no members to refer to.
	group := engine.Key{Kind: "InstanceGroup", Namespace: p.Missing.Namespace}
	group.Name = strings.TrimSuffix(strings.TrimRight(p.Missing.Name, "0123456789"), "-")
	d := ds.byKey[group]
	return d != nil && d.Invalid && group.Name != p.Missing.Name
}

// suggestFor guesses what the author of a dangling reference meant.
func (ds *declarations) suggestFor(missing engine.Key) string {
	var names []string
	for _, key := range ds.keysOf(missing.Kind) {
		if key.Namespace == missing.Namespace {
			names = append(names, key.Name)
		} else if key.Name == missing.Name {
			return fmt.Sprintf("there is one in the namespace %q, but a reference stays within its own", key.Namespace)
		}
	}
	switch likely := spelling.Suggest(missing.Name, names); {
	case likely != "":
		return fmt.Sprintf("did you mean %q?", likely)
	case missing.Kind == secretKind, missing.Kind == object.TemplateKind:
		return "add it to the manifests"
	default:
		return "declare it, or import it if the cloud has it already"
	}
}

// keysOf returns, in order, all of a kind that a reference can name.
func (ds *declarations) keysOf(kind string) []engine.Key {
	keys := slices.Collect(maps.Keys(ds.templates))
	for name := range ds.secrets {
		keys = append(keys, engine.Key{Kind: secretKind, Namespace: name.Namespace, Name: name.Name})
	}
	for _, d := range ds.objects {
		for _, want := range d.Root.Wants {
			keys = append(keys, want.Key)
		}
	}
	keys = slices.DeleteFunc(keys, func(key engine.Key) bool { return key.Kind != kind || display.IsLookup(key) })
	slices.SortFunc(keys, engine.Key.Compare)
	return keys
}
