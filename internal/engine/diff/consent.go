package diff

import (
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

func (b *builder) act(action engine.Action) engine.Act {
	act := engine.Act{Key: b.Key, Action: action, Adopts: b.Adopts}
	if b.Resource != nil {
		act.ID = b.Resource.ID
	}
	return act
}

// creation returns the act that creates or replaces the resource, which uses all that the spec refers to.
func (b *builder) creation(action engine.Action) engine.Act {
	act := b.act(action)
	act.Imports = b.imports
	return act
}

// allows adds an act to the change, and reports whether one of the roots consents to it.
func (b *builder) allows(act engine.Act, roots ...*engine.Root) bool {
	b.Acts = append(b.Acts, act)
	allowed := b.Policy.DryRun || slices.ContainsFunc(roots, func(root *engine.Root) bool {
		if root.Consent == nil {
			return engine.Harmless(act)
		}
		return root.Consent(act)
	})
	if act.Risky && !allowed {
		b.LacksApproval = true
	}
	return allowed
}

// approve adds an act and its impacts to the change, and reports whether one of the roots consents to all of them.
// Each impact is an act of its own, so one that appears after the plan was shown has no consent.
func (b *builder) approve(act engine.Act, impacts []engine.Impact, roots ...*engine.Root) bool {
	act.Risky = needsApproval(impacts)
	approved := b.allows(act, roots...)
	for i := range impacts {
		impact := &impacts[i]
		if impact.Resource.IsZero() && b.Resource != nil {
			impact.Resource = b.Resource.Ref()
		}
		b.addImpact(*impact)
		act.Impact = impact.Identity()
		if impact.Inherent {
			// It counts as shown, since a later plan may no longer find it inherent.
			b.Acts = append(b.Acts, act)
		} else {
			approved = b.allows(act, roots...) && approved
		}
	}
	if approved {
		b.Approved = append(b.Approved, impacts...)
	}
	return approved
}

// addImpact lists an impact once, however many acts have it.
func (b *builder) addImpact(impact engine.Impact) {
	if b.impactIndex == nil {
		b.impactIndex = map[engine.Impact]int{}
	}
	asShown := engine.Impact{Resource: impact.Resource, Description: impact.Description}
	switch i, listed := b.impactIndex[asShown]; {
	case !listed:
		b.impactIndex[asShown] = len(b.Impacts)
		b.Impacts = append(b.Impacts, impact)
	case impact.NeedsApproval && !b.Impacts[i].NeedsApproval:
		b.Impacts[i] = impact
	default:
		return
	}
	if impact.NeedsApproval {
		b.Risk = strings.TrimPrefix(b.Risk+"; "+impact.Description, "; ")
	}
}
