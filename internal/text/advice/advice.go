// Package advice has the sentences that name flags, annotations and manifest fields, which the engine does not know.
package advice

import (
	"errors"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// For returns the remedies of an entry point.
// adoptWith is how its user takes a resource over.
func For(adoptWith string) engine.Advisor {
	const adoptByID = "give the id of the one that is meant in the annotation plumb.dev/adopt"
	return func(situation engine.Situation, kind *engine.Driver) string {
		switch situation {
		case engine.NameInUse:
			if kind.Match == nil {
				return "take it over with " + adoptWith + ", or choose another name"
			}
			return "take it over with " + adoptWith + ", import it, or choose another name"
		case engine.SeveralNamesMatch:
			return adoptByID + ", or rename the others"
		case engine.SeveralAttachmentsMatch:
			return adoptByID
		case engine.ReplacingRetained:
			return "undo the edit, or drop onDelete: detach"
		default:
			return "delete it by hand, or to keep it, set managedOptions.onDelete: detach"
		}
	}
}

// CheckOwner refuses an owner's name that is missing, or that marks cannot carry.
func CheckOwner(name string) error {
	if name == "" {
		return errors.New("no owner is named; give --owner or set PLUMB_OWNER to a name for this installation, and use the same one every time")
	}
	return mark.CheckOwner(name)
}
