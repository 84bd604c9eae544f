package engine

import (
	"slices"
	"strings"
)

// ImpactType says what sort of harm an Impact is.
type ImpactType string

const (
	// Destroys is the permanent loss of data, an address, a rule or a whole resource.
	Destroys ImpactType = "destroys"
	// Detaches unplugs something that continues to exist.
	Detaches ImpactType = "detaches"
	// Interrupts stops a service, for a moment or until the change is undone.
	Interrupts ImpactType = "interrupts"
	// Opens widens access.
	Opens ImpactType = "opens"
)

// Impact is one thing that a change destroys, detaches, interrupts or opens, directly or because the cloud cascades.
// Kinds declare impacts, plans print them, and approval covers only the impacts that were printed.
//
// An impact that Destroys another resource, or an entry of one, is a cascade. A step with a cascade is blocked
// unless the same plan deletes what the cascade reaches, so a kind that can prevent a cascade should do that instead.
type Impact struct {
	Type ImpactType
	// Resource is what is affected. If a kind leaves it zero, it is the resource that is being changed.
	Resource Ref
	// Part identifies an address, a disk or a list entry within Resource. It is empty for the whole resource.
	// For an entry of another resource's shared list, it is the entry's [Entry.Identity].
	Part string
	// Description is a concrete statement in the present tense, such as "deletes volume db-root, 40 GiB".
	Description   string
	NeedsApproval bool
	// Remedy tells the user what to do if this cascade blocks the step.
	Remedy string
	// Inherent says that the act cannot be done without this, and that it destroys nothing of anyone else's. Consent to the act
	// then covers it even if the plan could not show it, as for a machine that was still starting.
	Inherent bool
}

// Identity stays the same for as long as the impact does, even if a name in its description changes.
func (i Impact) Identity() string {
	return strings.Join([]string{string(i.Type), i.Resource.Kind, i.Resource.ID, i.Part}, " ")
}

// Approved returns copies of the impacts that need no approval.
func Approved(impacts []Impact) []Impact {
	impacts = slices.Clone(impacts)
	for i := range impacts {
		impacts[i].NeedsApproval = false
	}
	return impacts
}

// Inventory lets a kind look at other resources while it works out a change's impacts.
// If the answer of Referrers or Resource depends on a list that has not been read, the change waits for that list.
type Inventory interface {
	// Name returns a resource's name, or its id if it has none.
	Name(Ref) string
	// Describe gives a resource as a plan names it, as in "volume db-root, 40 GiB".
	Describe(Ref) string
	// Owns reports whether a resource carries the mark of this loop's owner.
	Owns(Ref) bool
	// Referrers returns the resources of a kind that use or mention ref.
	Referrers(kind string, ref Ref) []*Observed
	// LetsGo reports whether the plan deletes a resource, or stops it from referring to target, and has consent to.
	LetsGo(ref, target Ref) bool
	// Resource returns nil if the list of its kind lacks the resource. Kinds call it through [Find].
	Resource(Ref) *Resource[Erased]
}

// Find returns a resource whose state has the type S, if the list of its kind has it.
func Find[S any](cloud Inventory, ref Ref) (Resource[S], bool) {
	if r := cloud.Resource(ref); r != nil {
		return typed[S](*r), true
	}
	return Resource[S]{}, false
}
