package display

import (
	"strings"

	"plumb.dev/plumb/internal/object/reference"
)

// Kinds prints each kind with what it is.
func (p *Printer) Kinds(kinds []reference.Topic) {
	for _, kind := range kinds {
		p.labelled(p.bold, kind.Kind, "("+kind.APIVersion()+")")
		p.line(p.plain, "    ", kind.Description())
	}
}

// Topic prints what a kind or a field means and how it changes, and then the fields below it.
func (p *Printer) Topic(t reference.Topic) {
	p.labelled(p.bold, t.String(), "("+t.APIVersion()+")")
	p.blank()
	p.Say(t.Description())

	fields := t.Fields()
	if t.Path == "" {
		// Of a kind, people want to know what its spec takes.
		fields = append(fields[0].Fields(), fields[1:]...)
	} else {
		p.blank()
		p.fact("Type:", t.Signature())
		p.fact("Values:", t.Values())
		p.fact("Limits:", t.Limits())
		p.fact("Errors:", t.Rules()...)
		p.fact("Changes:", append([]string{t.Effect()}, t.Remarks()...)...)
	}
	p.fields(t, fields)
}

func (p *Printer) fields(parent reference.Topic, fields []reference.Topic) {
	for _, f := range fields {
		name, about := f.Name(), f.Signature()
		if parent.Path == "" {
			name = f.Path
		}
		if effect := f.Effect(); effect != "" {
			about += "; " + effect
		}
		p.blank()
		p.labelled(p.bold, "  "+name, "("+about+")")
		p.line(p.plain, "      ", f.Description())
	}
}

// fact prints values in a column, with the label before the first.
func (p *Printer) fact(label string, values ...string) {
	const column = 10
	for _, value := range values {
		if value != "" {
			p.hanging(p.plain, label+strings.Repeat(" ", column-len(label)), strings.Repeat(" ", column+2), value)
			label = ""
		}
	}
}
