package display

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"plumb.dev/plumb/internal/engine"
)

const (
	columnGap = 2
	idColumn  = 2
)

// DeclaredTable prints the resources of declared objects, and whether each is as declared.
func (p *Printer) DeclaredTable(changes []*engine.Change) {
	p.table(listed(changes), "SYNC", func(c *engine.Change) (string, lipgloss.Style) {
		_, style := p.symbol(c)
		switch {
		case stuck(c):
			return string(c.Status), p.red
		case c.Action != engine.None:
			return "to " + string(c.Action), style
		case c.Status.Progressing():
			return "under way", p.yellow
		default:
			return "in sync", p.green
		}
	})
}

// OwnedTable prints resources that were found by their marks alone, and the object that each was created for.
func (p *Printer) OwnedTable(changes []*engine.Change) {
	p.table(changes, "PART OF", func(c *engine.Change) (string, lipgloss.Style) {
		if c.Root == c.Key {
			return "", p.plain
		}
		return c.Root.Name, p.plain
	})
}

// Table prints rows under their heading, which is the first.
func (p *Printer) Table(rows [][]string) {
	p.columns(rows, slices.Repeat([]lipgloss.Style{p.plain}, len(rows)))
}

// table prints the columns that all tables share, and a last one of the caller's.
func (p *Printer) table(changes []*engine.Change, title string, last func(*engine.Change) (string, lipgloss.Style)) {
	rows := [][]string{{"KIND", "NAME", "ID", "STATUS", "DETAIL", title}}
	styles := []lipgloss.Style{p.plain}
	for _, c := range changes {
		seen := observed(c)
		text, style := last(c)
		row := []string{c.Key.Kind, strings.TrimPrefix(c.Key.String(), c.Key.Kind+"/"), seen.ID, seen.CloudStatus, seen.Detail, text}
		rows, styles = append(rows, row), append(styles, style)
	}

	if _, total := measure(rows); p.width > 0 && total > p.width {
		for _, row := range rows {
			row[idColumn] = longID.ReplaceAllString(row[idColumn], "$1…")
		}
	}
	p.columns(rows, styles)
}

// columns aligns rows under a heading, and gives the last cell of each its style.
func (p *Printer) columns(rows [][]string, styles []lipgloss.Style) {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cmp.Or(clean(cell), "-")
		}
	}
	widths, _ := measure(rows)
	for i, row := range rows {
		var line string
		for j, cell := range row[:len(row)-1] {
			line += cell + strings.Repeat(" ", widths[j]-lipgloss.Width(cell)+columnGap)
		}
		line += styles[i].Render(row[len(row)-1])
		if i == 0 {
			line = p.bold.Render(line)
		}
		fmt.Fprintln(p, line)
	}
}

// longID matches a UUID, whose first part is enough to tell it from the others on a narrow terminal.
var longID = regexp.MustCompile(`^([0-9a-f]{8})[0-9a-f-]{24,}$`)

func measure(rows [][]string) (widths []int, total int) {
	widths = make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	for _, width := range widths {
		total += width + columnGap
	}
	return widths, total - columnGap
}
