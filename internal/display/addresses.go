package display

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/engine"
)

// Addresses is how the addresses of some machines are typed.
type Addresses struct {
	Machines []MachineAddresses
	// WithNodes says that each Node's addresses were worked out too.
	WithNodes bool
}

// MachineAddresses are those of one machine, and of its Node.
type MachineAddresses struct {
	Key           engine.Key
	Exists        bool
	Machine, Node []address.Decision
	// NodeErr says why the Node would get none.
	NodeErr  error
	Warnings []string
}

// Addresses prints a row for each address. Where the Node's types differ from the machine's, they stand out.
func (p *Printer) Addresses(all Addresses) {
	rows := [][]string{{"MACHINE", "ADDRESS", "TYPE", "RULE"}}
	if all.WithNodes {
		rows[0] = append(rows[0], "NODE RULE", "NODE TYPE")
	}
	styles := []lipgloss.Style{p.plain}
	var notes []string
	for _, m := range all.Machines {
		name := strings.TrimPrefix(m.Key.String(), m.Key.Kind+"/")
		var values []string
		for _, d := range slices.Concat(m.Machine, m.Node) {
			if !slices.Contains(values, d.Value) {
				values = append(values, d.Value)
			}
		}
		for _, value := range values {
			types, why := typesOf(m.Machine, value)
			row, style := []string{name, value, types, why}, p.plain
			if nodeTypes, nodeWhy := typesOf(m.Node, value); all.WithNodes {
				row = append(row, nodeWhy, nodeTypes)
				if nodeTypes != types && strings.Contains(types+nodeTypes, "IP") {
					style = p.yellow
				}
			}
			rows, styles = append(rows, row), append(styles, style)
		}
		switch {
		case !m.Exists:
			notes = append(notes, name+" has no VM yet.")
		case len(m.Machine) == 0:
			notes = append(notes, "The guest of "+name+" reports no address; it may be off, or lack VMware Tools.")
		case m.NodeErr != nil:
			notes = append(notes, "The Node of "+name+" would get no address: "+m.NodeErr.Error())
		}
	}
	if len(rows) > 1 {
		p.columns(rows, styles)
	}
	for _, note := range notes {
		p.Say(note)
	}
}

func typesOf(decisions []address.Decision, value string) (types, why string) {
	var found, reasons []string
	for _, d := range decisions {
		if d.Value == value {
			found, reasons = append(found, cmp.Or(string(d.Type), "omitted")), append(reasons, d.Why)
		}
	}
	return strings.Join(found, ", "), strings.Join(slices.Compact(reasons), "; ")
}

// AddressesDocument is Addresses as -o json prints it.
type AddressesDocument struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Machines   []MachineDocument `json:"machines"`
}

// MachineDocument is one machine of an AddressesDocument.
type MachineDocument struct {
	Namespace     string         `json:"namespace"`
	Name          string         `json:"name"`
	Addresses     []TypedAddress `json:"addresses"`
	NodeAddresses []TypedAddress `json:"nodeAddresses,omitempty"`
	NodeError     string         `json:"nodeError,omitempty"`
	Warnings      []string       `json:"warnings,omitempty"`
}

// TypedAddress has no type if it is omitted.
type TypedAddress struct {
	Address string `json:"address"`
	Type    string `json:"type,omitempty"`
	Rule    string `json:"rule"`
}

// Document returns what -o json prints.
func (all Addresses) Document() AddressesDocument {
	typed := func(decisions []address.Decision) []TypedAddress {
		list := make([]TypedAddress, len(decisions))
		for i, d := range decisions {
			list[i] = TypedAddress{d.Value, string(d.Type), d.Why}
		}
		return list
	}
	document := AddressesDocument{APIVersion: "plumb.dev/v1alpha1", Kind: "Addresses"}
	for _, m := range all.Machines {
		one := MachineDocument{Namespace: m.Key.Namespace, Name: m.Key.Name, Addresses: typed(m.Machine), NodeAddresses: typed(m.Node), Warnings: m.Warnings}
		if m.NodeErr != nil {
			one.NodeError = m.NodeErr.Error()
		}
		document.Machines = append(document.Machines, one)
	}
	return document
}
