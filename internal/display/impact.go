package display

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// maxImpacts is how many impacts that need no approval one entry about several resources lists.
const maxImpacts = 12

// impactDetails calls an impact a risk if it needs approval.
func impactDetails(c *engine.Change) []detail {
	lines := make([]detail, len(c.Impacts))
	for i, impact := range c.Impacts {
		if impact.NeedsApproval {
			lines[i] = detail{text: "risk: " + impact.Description, tone: alarm}
		} else {
			lines[i] = detail{text: "impact: " + impact.Description}
		}
	}
	return lines
}

// Impacts prints those of a change that the command itself asks for, so that none is called a risk.
func (p *Printer) Impacts(impacts []engine.Impact) {
	for _, impact := range impacts {
		p.hanging(p.plain, "    ", "      ", "impact: "+impact.Description)
	}
}

// mergeDetails formats the changes of one entry. A line that they all have, but for their own names, is given once.
func mergeDetails(changes []*engine.Change, format func(*engine.Change) []detail) []detail {
	if len(changes) == 1 {
		return format(changes[0])
	}
	own, shared := make([][]detail, len(changes)), make([][]detail, len(changes))
	counts := map[detail]int{}
	for i, c := range changes {
		own[i] = format(c)
		shared[i] = withoutOwnName(own[i], c.Key.Name)
		for _, line := range shared[i] {
			counts[line]++
		}
	}
	lines := slices.DeleteFunc(slices.Clone(shared[0]), func(line detail) bool { return counts[line] < len(changes) })
	omitted := 0
	for i := range changes {
		for j, line := range own[i] {
			switch {
			case counts[shared[i][j]] >= len(changes):
			case line.tone != alarm && len(lines) >= maxImpacts && affectsOnlyItsOwnParts(changes[i]):
				omitted++
			default:
				lines = append(lines, line)
			}
		}
	}
	if omitted > 0 {
		lines = append(lines, detail{text: fmt.Sprintf("and %d more; -o json lists them all", omitted), tone: aside})
	}
	return lines
}

// affectsOnlyItsOwnParts reports whether a change is a delete whose impacts are all on parts of the resource itself.
func affectsOnlyItsOwnParts(c *engine.Change) bool {
	return c.Action == engine.Delete && !slices.ContainsFunc(c.Impacts, func(i engine.Impact) bool {
		return i.Resource.ID != observed(c).ID || i.Part == ""
	})
}
