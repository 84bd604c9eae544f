// Package workload is the stack that the benchmarks build: one network, a subnet, five security groups of ten rules,
// ports with two groups each, and servers on the first of those ports.
package workload

import (
	"fmt"
	"strings"
)

// Groups and Rules, which is for each group, are the same at every size.
const (
	Groups = 5
	Rules  = 10
)

// Workload gives the size of the stack.
type Workload struct {
	Ports, Servers int
	CIDR           string
	// ThirdGroup adds one more group to every port.
	ThirdGroup bool
}

// W is the size at which Plumb is compared with others.
var W = Workload{Ports: 100, Servers: 10, CIDR: "10.20.0.0/22"}

// GroupsOf returns the numbers of a port's groups.
func (w Workload) GroupsOf(port int) []int {
	groups := []int{port % Groups, (port + 1) % Groups}
	if w.ThirdGroup {
		groups = append(groups, (port+2)%Groups)
	}
	return groups
}

// RulePort is the TCP port that a group's nth rule opens.
func RulePort(n int) int { return 8000 + n }

// Manifests declares the stack to Plumb. Each spec ends with extra.
func (w Workload) Manifests(extra string) string {
	var out strings.Builder
	add := func(kind, name, spec string, args ...any) {
		fmt.Fprintf(&out, "---\napiVersion: openstack.plumb.dev/v1alpha1\nkind: %s\nmetadata: {name: %s, namespace: default}\nspec: {%s%s}\n",
			kind, name, fmt.Sprintf(spec, args...), extra)
	}
	add("Flavor", "small", "managementPolicy: unmanaged, import: {filter: {name: small}}")
	add("Image", "os", "managementPolicy: unmanaged, import: {filter: {name: lab-image}}")
	add("Network", "w", "resource: {}")
	add("Subnet", "w", "resource: {networkRef: w, ipVersion: 4, cidr: %s}", w.CIDR)
	for g := range Groups {
		var rules []string
		for n := range Rules {
			rules = append(rules, fmt.Sprintf("{ethertype: IPv4, protocol: tcp, portRange: {min: %d, max: %[1]d}}", RulePort(n)))
		}
		add("SecurityGroup", fmt.Sprint("g", g), "resource: {rules: [%s]}", strings.Join(rules, ", "))
	}
	for p := range w.Ports {
		var groups []string
		for _, g := range w.GroupsOf(p) {
			groups = append(groups, fmt.Sprint("g", g))
		}
		add("Port", fmt.Sprint("p", p), "resource: {networkRef: w, addresses: [{subnetRef: w}], securityGroupRefs: [%s]}", strings.Join(groups, ", "))
	}
	for s := range w.Servers {
		add("Server", fmt.Sprint("s", s), "resource: {flavorRef: small, imageRef: os, ports: [{portRef: p%d}]}", s)
	}
	return out.String()
}
