package object

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/object/schema"
)

// stateOf returns the paths of the values that a kind's spec declares of the cloud.
func stateOf(t *testing.T, kind string) (paths []string) {
	root, _ := schema.Of(kind)
	root.Walk(func(path string, n *schema.Node) {
		field, inSpec := strings.CutPrefix(path, "spec.")
		if kind == TemplateKind {
			field, inSpec = strings.CutPrefix(path, "spec.template.spec.")
		}
		top, _, _ := strings.Cut(strings.ReplaceAll(field, "[]", ""), ".")
		aboutPlumb := map[string]bool{
			"import": true, "managementPolicy": true, "managedOptions": true, "foreign": true, "cloudCredentialsRef": true, "resyncPeriod": true,
			"server": true, "thumbprint": true, "identityRef": true, "addressRules": true, "providerID": true,
		}
		if inSpec && !aboutPlumb[top] && len(n.Properties) == 0 && n.Items == nil {
			paths = append(paths, path)
		}
	})
	t.Logf("%s has %d", kind, len(paths))
	return paths
}

func TestEveryFieldOfEverySpecSaysHowItChanges(t *testing.T) {
	total := 0
	for _, kind := range schema.Kinds() {
		if ForClusterAPI(kind) {
			continue // It has no resource, and only adds to the specs of machines.
		}
		for _, path := range stateOf(t, kind) {
			total++
			if _, found := Field(kind, path); !found {
				t.Errorf("%s's %s is in no field table", kind, path)
			}
		}
	}
	if total < 100 {
		t.Errorf("found only %d fields", total)
	}
}

func TestEveryRowOfAFieldTableIsAFieldOfTheSpec(t *testing.T) {
	for _, driver := range openstack.Drivers(nil) {
		governing := map[string]bool{}
		for _, path := range stateOf(t, driver.Name) {
			row, _ := Field(driver.Name, path)
			governing[row.Name] = true
		}
		for _, row := range driver.FieldTable() {
			if !governing[row.Name] {
				t.Errorf("%s's table has a row %s that governs nothing", driver.Name, row.Name)
			}
		}
	}
}

func TestEachSharedListHasItsPolicyInTheSpecWithTheTablesDefault(t *testing.T) {
	for _, driver := range openstack.Drivers(nil) {
		root, _ := schema.Of(driver.Name)
		policies := map[string]*schema.Node{}
		if foreign := root.Properties["spec"].Properties["foreign"]; foreign != nil {
			maps.Copy(policies, foreign.Properties)
			delete(policies, "keep")
		}
		for _, row := range driver.FieldTable() {
			if row.List == "" {
				continue
			}
			promise := "Omitted, it is " + string(row.Foreign)
			if policy := policies[row.List]; policy == nil || !strings.Contains(policy.Description, promise) {
				t.Errorf("%s: want a field foreign.%s whose description says %q, as the table does", driver.Name, row.List, promise)
			}
			delete(policies, row.List)
		}
		if len(policies) > 0 {
			t.Errorf("%s has policies for lists that it lacks: %v", driver.Name, slices.Sorted(maps.Keys(policies)))
		}
	}
}

func TestEveryOpenStackKindHasOneDriver(t *testing.T) {
	var drivers []string
	for _, driver := range openstack.Drivers(nil) {
		drivers = append(drivers, driver.Name)
	}
	slices.Sort(drivers)
	if kinds := slices.Sorted(maps.Keys(bindings)); !slices.Equal(drivers, kinds) {
		t.Errorf("openstack.Drivers has %v,\nbut the API has %v", drivers, kinds)
	}
}
