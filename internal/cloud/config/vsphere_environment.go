package config

import (
	"os"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

const vcenterVariablePrefix = "VSPHERE_VCENTER_"

// readEnvironment lets the VSPHERE_* variables override the file.
func (d *vsphereBuilder) readEnvironment() {
	d.variables = map[place]string{}
	fileHasVCenter := len(d.vcenters) > 0 || d.global.server != ""
	for _, section := range d.table().Sections {
		for _, key := range section.Keys {
			// Applying these two would change which Nodes are found.
			if (key.Name == "server" || key.Name == "datacenters") && fileHasVCenter && d.getenv(key.Variable) != "" {
				d.Reportf(0, ini.Warning, "%s does not apply to the vCenters of the file, as in %s; set %s there", key.Variable, vspherePredecessor, key.Name)
				continue
			}
			d.override(ini.Header{Section: section.Name}, key, key.Variable)
		}
	}
	for _, id := range d.vcenterIDs() {
		d.declare(id, d.getenv(vcenterVariablePrefix+id))
	}
	if d.getenv("ENABLE_ALPHA_DUAL_STACK") != "" {
		d.Reportf(0, ini.Note, "ENABLE_ALPHA_DUAL_STACK is not needed: %s alone decides", d.keyName("ip-family"))
	}
}

// vcenterIDs returns the id of each VSPHERE_VCENTER_<id>. Since getenv cannot list, the names come from the process.
func (d *vsphereBuilder) vcenterIDs() []string {
	var ids []string
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if id, ok := strings.CutPrefix(name, vcenterVariablePrefix); ok && id != "PORT" && d.getenv(name) != "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// declare adds a vCenter, or refines the file's of that name.
func (d *vsphereBuilder) declare(id, name string) {
	c := d.vcenter(name)
	c.datacenters = orInherited(c.datacenters, items(d.getenv("VSPHERE_DATACENTER")))
	if c.server == "" {
		c.server, d.variables[place{vcenterSection, name, "server"}] = name, vcenterVariablePrefix+id
	}
	for _, key := range d.vcenterKeys(name) {
		d.override(c.Header, key, strings.Replace(key.Variable, anyID, id, 1))
	}
	if variable := "VCENTER_" + id + "_IP_FAMILY"; d.getenv(variable) != "" {
		d.Reportf(0, ini.Warning, "%s is ignored, as in %s; set %s in the file", variable, vspherePredecessor, d.keyName("ip-family"))
	}
}

func (d *vsphereBuilder) override(under ini.Header, key ini.Key, variable string) {
	if variable == "" || d.getenv(variable) == "" {
		return
	}
	err := key.Value.Set(d.getenv(variable))
	if remark, ok := ini.AsRemark(err); ok {
		d.Reportf(0, remark.Severity, "%s %s", variable, remark.Text)
	} else if err != nil {
		d.Reportf(0, ini.Warning, "%s %v; it is ignored", variable, err)
		return
	}
	d.variables[place{under.Section, under.Label, key.Name}] = variable
	if line := d.Line(under.Section, under.Label, key.Name); line != 0 {
		d.Reportf(line, ini.Note, "%s is overridden by %s", d.keyName(key.Name), variable)
	}
}
