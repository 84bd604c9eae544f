package schema

import (
	"slices"
	"strings"
	"testing"
)

func TestIndex(t *testing.T) {
	if kinds := Kinds(); !slices.IsSorted(kinds) || !slices.Contains(kinds, "FloatingIP") {
		t.Errorf("Kinds() = %v", kinds)
	}
	for kind, want := range map[string]string{
		"Port":          "openstack.plumb.dev/v1alpha1",
		"InstanceGroup": "plumb.dev/v1alpha1",
		"port":          "",
	} {
		if _, known := Of(kind); APIVersion(kind) != want || known != (want != "") {
			t.Errorf("%s: apiVersion %q, known %v", kind, APIVersion(kind), known)
		}
	}
}

func TestConstraints(t *testing.T) {
	subnet, _ := Of("Subnet")
	resource := subnet.Properties["spec"].Properties["resource"]
	if want := []string{"cidr", "ipVersion", "networkRef"}; !slices.Equal(resource.Required, want) {
		t.Errorf("required: %v", resource.Required)
	}
	if got := resource.Properties["ipVersion"].Enum; !slices.Equal(got, []string{"4", "6"}) {
		t.Errorf("ipVersion: %v", got)
	}
	if got := resource.Properties["dnsNameservers"]; *got.MaxItems != 16 || got.Items.Format != "ip" || len(got.Items.Rules) != 0 {
		t.Errorf("dnsNameservers: %+v of %+v", got, got.Items)
	}
	if name := resource.Properties["name"]; !name.Matches("a b") || name.Matches("a,b") {
		t.Errorf("name: %q", name.Pattern)
	}
}

func TestEveryFieldIsDescribed(t *testing.T) {
	for _, kind := range Kinds() {
		root, _ := Of(kind)
		root.Walk(func(path string, n *Node) {
			if n.Description == "" && path != "metadata" && !strings.HasSuffix(path, "[]") {
				t.Errorf("%s %s has no description", kind, path)
			}
		})
	}
}

// An API server stores a number that is too large for its format, and then no client can decode the list that it is in.
func TestEveryInt32ThatCanBeDeclaredIsBounded(t *testing.T) {
	for _, kind := range Kinds() {
		root, _ := Of(kind)
		root.Properties["spec"].Walk(func(path string, n *Node) {
			if n.Format == "int32" && (n.Minimum == nil || n.Maximum == nil) {
				t.Errorf("%s %s lacks a bound", kind, path)
			}
		})
	}
}
