package object

import (
	"cmp"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

const instanceGroup = "InstanceGroup"

// recipeFields are the fields that add and remove whole resources, and so are in no kind's table.
var recipeFields = map[string][]engine.FieldInfo{
	kind.Subnet: {{Name: "routerRef", Note: "adds or removes a RouterInterface; another router replaces that interface, not the subnet"}},
	instanceGroup: {
		{Name: "minSize", Note: "adds members, or deletes the last ones with their ports, volumes and floating IPs"},
		{Name: "associatePublicIp", Note: "adds or deletes each member's floating IP"},
		{Name: "machineTemplateRef", Note: "each member changes as the fields of the new template do, one at a time where that disrupts it"},
	},
}

// Field returns the row of a field table that says how a path of a manifest changes,
// such as spec.resource.rules[].protocol. A path that is not part of the cloud's state has none.
func Field(kindName, path string) (engine.FieldInfo, bool) {
	base := "spec.resource."
	switch kindName {
	case instanceGroup, kind.RouterInterface, machine.Kind:
		base = "spec."
	case TemplateKind:
		kindName, base = machine.Kind, "spec.template.spec."
	}
	field, inSpec := strings.CutPrefix(strings.ReplaceAll(path, "[]", ""), base)
	if !inSpec {
		return engine.FieldInfo{}, false
	}
	if info, found := closest(recipeFields[kindName], field); found {
		return info, true
	}
	if kindName != instanceGroup {
		return closest(table(kindName), field)
	}
	top, _, _ := strings.Cut(field, ".")
	governing := cluster.Governing[top]
	info, found := closest(table(governing.Kind), governing.Field)
	info.Note = cmp.Or(governing.Note, info.Note)
	return info, found
}

func table(kindName string) []engine.FieldInfo {
	for _, driver := range Drivers() {
		if driver.Name == kindName {
			return driver.FieldTable()
		}
	}
	return nil
}

// closest returns the most specific row that covers a field.
func closest(rows []engine.FieldInfo, field string) (best engine.FieldInfo, found bool) {
	for _, row := range rows {
		covers := slices.ContainsFunc(append([]string{row.Name}, row.Also...), func(name string) bool {
			return field == name || strings.HasPrefix(field, name+".")
		})
		if covers && len(row.Name) > len(best.Name) {
			best, found = row, true
		}
	}
	return best, found
}
