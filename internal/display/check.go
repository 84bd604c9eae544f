package display

import (
	"fmt"

	"github.com/charmbracelet/lipgloss"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

// Check is the report on a config file, as -o json prints it. Within one apiVersion, fields are only ever added.
type Check struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	File       string `json:"file"`
	// CloudProvider is openstack or vsphere: whose file it was read as.
	CloudProvider string `json:"cloudProvider"`
	// Usable says that no finding is fatal or an error.
	Usable bool `json:"usable"`
	// Project and Region are present after a login.
	Project *Project `json:"project,omitempty"`
	Region  string   `json:"region,omitempty"`
	// VCenters are those that were logged in to.
	VCenters []CheckedVCenter `json:"vcenters,omitempty"`
	Findings ini.Findings     `json:"findings"`
}

// CheckedVCenter is a vCenter that took the file's credentials.
type CheckedVCenter struct {
	Server  string `json:"server"`
	Version string `json:"version"`
}

// NewCheck sums up a reading.
func NewCheck(cloudProvider string, r *ini.Reading) *Check {
	usable := r.Findings.Err() == nil && r.Findings.Count(ini.Error) == 0
	return &Check{
		APIVersion: "plumb.dev/v1alpha1", Kind: "ConfigCheck",
		File: r.File, CloudProvider: cloudProvider, Usable: usable, Findings: append(ini.Findings{}, r.Findings...),
	}
}

// Check prints each finding as compilers do, so that an editor can jump to it, and then the verdict.
func (p *Printer) Check(c *Check) {
	styles := map[ini.Severity]lipgloss.Style{ini.Note: p.faint, ini.Warning: p.yellow, ini.Error: p.red, ini.Fatal: p.red}
	for _, f := range c.Findings {
		p.labelled(styles[f.Severity], fmt.Sprintf("%s: %s:", clean(f.Place()), f.Severity), f.Message)
	}
	if len(c.Findings) > 0 {
		p.blank()
	}
	if c.Project != nil {
		p.Aside(fmt.Sprintf("Logged in to project %s, region %s.", c.Project.Name, c.Region))
	}
	for _, vcenter := range c.VCenters {
		p.Aside(fmt.Sprintf("Logged in to vCenter %s, version %s.", vcenter.Server, vcenter.Version))
	}
	verdict := "can be used:"
	if !c.Usable {
		verdict = "must be corrected:"
	}
	if fatal := c.Findings.Count(ini.Fatal); fatal > 0 {
		verdict = "cannot work: " + count(fatal, "fatal finding", "fatal findings") + ","
	}
	if errors := c.Findings.Count(ini.Error); errors > 0 {
		verdict += " " + count(errors, "error", "errors") + ","
	}
	p.line(p.bold, "", fmt.Sprintf("%s %s %s, %s.", c.File, verdict,
		count(c.Findings.Count(ini.Warning), "warning", "warnings"), count(c.Findings.Count(ini.Note), "note", "notes")))
}
