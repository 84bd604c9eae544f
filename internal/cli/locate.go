package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/text/spelling"
)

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
