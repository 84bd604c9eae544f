package cli

import (
	"slices"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// impactsOfReplacing returns, by member, what is lost with its server and root volume, going by the latest preview.
func (f *fleet) impactsOfReplacing(members []string) map[string][]engine.Impact {
	var deleted []engine.Ref
	memberOf := map[engine.Ref]string{}
	for _, c := range f.whole {
		if c.Observed == nil || c.Root.Kind != groupKind || !slices.Contains(members, c.Key.Name) {
			continue
		}
		ref := engine.RefTo(c.Key.Kind, c.Observed.ID)
		memberOf[ref] = c.Key.Name
		if ref.Kind == kind.Server || ref.Kind == kind.Volume {
			deleted = append(deleted, ref)
		}
	}
	byResource := f.loop.ImpactsOfDeleting(deleted)
	impacts := map[string][]engine.Impact{}
	for _, ref := range deleted {
		for _, impact := range byResource[ref] {
			// The member's own port and volume are replaced with it, or pass to its successor.
			if impact.Type != engine.Detaches || memberOf[impact.Resource] == "" {
				impacts[memberOf[ref]] = append(impacts[memberOf[ref]], impact)
			}
		}
	}
	return impacts
}
