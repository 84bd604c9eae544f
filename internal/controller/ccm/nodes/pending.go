package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	cloudapi "k8s.io/cloud-provider/api"

	"plumb.dev/plumb/internal/cloud/address"
)

// Pending describes what the Controller and the framework's controllers would write to each Node.
func (c *Controller) Pending() []string {
	nodes := c.List()
	slices.SortFunc(nodes, func(a, b *v1.Node) int { return cmp.Compare(a.Name, b.Name) })
	var lines []string
	for _, node := range nodes {
		for _, change := range c.pendingFor(node) {
			lines = append(lines, "Node/"+node.Name+": "+change)
		}
	}
	return lines
}

func (c *Controller) pendingFor(node *v1.Node) (changes []string) {
	a := c.lookUp(node)
	switch marked := tainted(node, cloudapi.TaintNodeShutdown); {
	case !ready(node):
		if exists, err := a.exists(node); err == nil && !exists {
			return []string{"delete it, as its " + c.noun + " is gone"}
		}
		if a.err == nil && a.machine.ShutDown && !marked {
			changes = append(changes, "add the taint "+cloudapi.TaintNodeShutdown)
		}
	case marked:
		changes = append(changes, "remove the taint "+cloudapi.TaintNodeShutdown)
	}
	if c.LifecycleOnly {
		return changes
	}

	described, err := c.describe(a)
	var addresses []v1.NodeAddress
	if err == nil {
		addresses, err = described.addressesOf(node)
	}
	if err != nil {
		if last, _ := c.warned.Swap(node.UID, err.Error()); last != err.Error() && !errors.Is(err, ErrNotListed) {
			c.env.Log.Warn("A Node would get nothing from the cloud", "node", node.Name, "reason", err.Error())
		}
		return changes
	}
	if Uninitialized(node) {
		changes = append(changes, described.initialization(node)...)
	}
	if len(described.NodeAddresses) > 0 && !slices.Equal(addresses, node.Status.Addresses) {
		changes = append(changes, described.describeChange(node.Status.Addresses, addresses))
	}
	return changes
}

// initialization describes what is only ever set as the taint is lifted.
func (d *Description) initialization(node *v1.Node) (changes []string) {
	if node.Spec.ProviderID == "" {
		changes = append(changes, "set the provider id "+d.ProviderID)
	}
	for _, label := range [][2]string{
		{v1.LabelInstanceTypeStable, d.InstanceType},
		{v1.LabelInstanceType, d.InstanceType},
		{v1.LabelTopologyZone, d.Zone},
		{v1.LabelFailureDomainBetaZone, d.Zone},
		{v1.LabelTopologyRegion, d.Region},
		{v1.LabelFailureDomainBetaRegion, d.Region},
	} {
		if key, value := label[0], label[1]; value != "" && node.Labels[key] != value {
			changes = append(changes, "set the label "+key+"="+value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(d.AdditionalLabels)) {
		if _, set := node.Labels[key]; !set {
			changes = append(changes, "set the label "+key+"="+d.AdditionalLabels[key])
		}
	}
	return append(changes, "remove the taint "+cloudapi.TaintExternalCloudProvider)
}

// describeChange describes a change of addresses, with the reason for each that is added or removed.
func (d *Description) describeChange(before, after []v1.NodeAddress) string {
	var parts []string
	for _, a := range after {
		if !slices.Contains(before, a) {
			parts = append(parts, fmt.Sprintf("add %s %s (%s)", a.Type, a.Address, d.why(a, true)))
		}
	}
	for _, a := range before {
		if !slices.Contains(after, a) {
			parts = append(parts, fmt.Sprintf("remove %s %s (%s)", a.Type, a.Address, d.why(a, false)))
		}
	}
	if len(parts) > 0 {
		return "addresses: " + strings.Join(parts, ", ")
	}
	for _, a := range after {
		parts = append(parts, a.Address)
	}
	return "addresses: order them " + strings.Join(parts, ", ")
}

func (d *Description) why(a v1.NodeAddress, added bool) string {
	why := "the " + d.noun + " does not have it"
	for _, decision := range d.decisions {
		switch same := decision.Type == address.Type(a.Type); {
		case decision.Value != a.Address:
		case same && added:
			return decision.Why
		case same:
			return "the kubelet's --node-ip takes its place"
		default:
			why = decision.Why
		}
	}
	return why
}

func (d *Description) explainAll() string {
	var parts []string
	for _, decision := range d.decisions {
		parts = append(parts, fmt.Sprintf("%s is %s (%s)", decision.Value, cmp.Or(decision.Type, "left out"), decision.Why))
	}
	return cmp.Or(strings.Join(parts, ", "), "it has none")
}
