package engine

import (
	"slices"
	"strings"
)

// Act is the smallest part of a change that can be agreed to.
type Act struct {
	Key    Key
	ID     string
	Action Action
	// Field is empty where the act concerns the whole resource, or only follows from its other acts.
	Field string
	// Removes identifies the entry that a list loses.
	Removes string
	// Imports holds the ids of the resources that the act adds, if an import has found them by name or filter.
	Imports string
	// Impact identifies one of the act's impacts. The act is put to a Consent once without it, and once for each.
	Impact string
	// Risky acts have an impact that needs approval.
	Risky bool
	// Adopts says that the resource does not have the mark yet.
	Adopts bool
	// UndoesCreate says that a delete removes an unused duplicate which this loop has only just created.
	UndoesCreate bool
}

// Consent says whether an act may be carried out.
type Consent func(Act) bool

// Harmless is the consent of automatic repair: it never replaces, disrupts or loses data.
func Harmless(act Act) bool { return !act.Risky }

// Approval says which changes may go ahead although they have a Risk.
type Approval struct {
	All bool
	// Objects are written as a Key prints. A declared object stands for all that it expands into.
	Objects []string
	// Except names resources whose changes are not approved, whatever the other fields say.
	Except map[Key]bool
}

// Covers reports whether the change is approved.
func (a Approval) Covers(c *Change) bool {
	if a.Except[c.Key] {
		return false
	}
	return a.All || slices.ContainsFunc(a.Objects, func(object string) bool {
		return isNamed(c.Key, object) || isNamed(c.Root, object)
	})
}

// isNamed reports whether text names k, with or without the default namespace, and with the kind in any case.
func isNamed(k Key, text string) bool {
	return strings.EqualFold(text, k.String()) || strings.EqualFold(text, k.Kind+"/"+k.Namespace+"/"+k.Name)
}

// Reviewed is consent to the changes that someone has reviewed and to the steps that complete them, and
// to nothing that a later plan adds. The risky ones among them are covered only as far as they are approved.
func Reviewed(changes []*Change, approval Approval) Consent {
	acts := map[Act]bool{}
	touched := map[Key]bool{}
	// creations holds, for each resource that will be new, the act that creates it or replaces its predecessor.
	creations := map[Key]Act{}
	for _, c := range changes {
		approved := approval.Covers(c)
		for _, act := range c.Acts {
			if act.Risky && !approved {
				continue
			}
			touched[act.Key] = true
			if act.Action == Create || act.Action == Replace {
				creations[act.Key] = act
			}
			// After the first step the resource is marked, and what is left to do may be harmless.
			for _, adopts := range []bool{act.Adopts, false} {
				for _, risky := range []bool{act.Risky, false} {
					later := act
					later.Adopts, later.Risky = adopts, risky
					acts[later] = true
				}
			}
		}
	}
	return func(act Act) bool {
		creation, isNew := creations[act.Key]
		// A new resource may use only the imports that the plan had found.
		isNew = isNew && len(Without(strings.Fields(act.Imports), strings.Fields(creation.Imports))) == 0
		switch {
		case acts[act]:
			return true
		case act.Risky, act.Adopts:
			return false
		case act.Action == Create, act.UndoesCreate:
			return isNew
		case act.Action == Update:
			finishesCreate := isNew && act.ID != creation.ID
			onlyFollows := act.Field == "" && touched[act.Key]
			return finishesCreate || onlyFollows
		default:
			return false
		}
	}
}
