package diff

import (
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/status"
)

// replace plans a replacement if the resource needs one, and reports whether that leaves nothing else to plan.
func (b *builder) replace(needs []*Result) bool {
	var fields []string
	for _, d := range b.Diffs {
		if d.Effect == engine.Replacement {
			fields = append(fields, d.Field)
		}
	}
	failedEmpty := b.Resource.Phase == engine.Failed && b.Resource.NeverHeldData && !b.beingAdopted()
	parent := slices.IndexFunc(needs, func(need *Result) bool {
		return need.Replacing && b.Resource.DependsOn(need.Resource.Ref()) && !b.dropsEntry(need.Resource.Ref())
	})
	switch {
	case failedEmpty:
		b.found.Note("it failed before it held any data: %s", b.Resource.Reason)
	case parent >= 0:
		b.found.Note("it cannot outlive %s, which is replaced", needs[parent].Key)
	case len(fields) == 0:
		return false
	}
	b.Action = engine.Replace
	if b.Want.Locator.Type == engine.Pinned {
		b.found.Block(status.Protected, fmt.Sprintf("it would have to be replaced for its %s, but is bound to %s; undo the edit, or delete it and declare another",
			strings.Join(fields, ", "), b.Resource.ID))
		return true
	}
	if b.Want.Retain && !failedEmpty {
		b.found.Block(status.Protected, b.Advisor.Explain("it would have to be replaced, but is declared to be kept", engine.ReplacingRetained, b.Kind))
		return true
	}
	for _, foreign := range b.Foreign {
		if foreign.Kept && b.Kind.Field(foreign.Field).Holds(engine.Attachments) {
			b.found.Note("%s is not declared, so it is not attached to the replacement", foreign.Entry)
		}
	}
	impacts := b.deleteImpacts()
	if failedEmpty {
		impacts = engine.Approved(impacts)
	} else {
		impacts = requireApproval(impacts, engine.Impact{Type: engine.Interrupts, Description: "it is deleted and made again"})
	}
	agreed := b.approve(b.creation(engine.Replace), impacts, b.Root)
	if !agreed {
		return false
	}
	b.protectChildren(b.Want.Lists)
	b.Replacing, b.Step = true, &Step{Action: engine.Delete}
	if b.Adopts {
		// No unmarked resource is ever deleted.
		b.Step = b.updateStep(nil)
	}
	// The changes to its shared lists are agreed to by themselves as well, in case the replacement is not.
	b.askConsent()
	return true
}
