package nodes

import (
	"context"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudapi "k8s.io/cloud-provider/api"
	"k8s.io/cloud-provider/node/helpers"
	nodeutil "k8s.io/component-helpers/node/util"
)

// Run brings the Nodes' addresses up to date after each list. The framework would take up to five minutes, and
// cannot be hurried: each of its rounds writes to every Node that has two addresses of one type.
func (c *Controller) Run(ctx context.Context) {
	if c.env.DryRun || c.LifecycleOnly {
		return
	}
	var before map[types.UID]bool
	for {
		changed := c.Changed()
		initialized := map[types.UID]bool{}
		for _, node := range c.List() {
			// A Node's first addresses are the framework's to write, just after it lifts the taint.
			initialized[node.UID] = !Uninitialized(node)
			if before[node.UID] && ctx.Err() == nil {
				c.updateAddresses(node)
			}
		}
		before = initialized
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (c *Controller) updateAddresses(node *v1.Node) {
	described, err := c.Describe(node)
	if err != nil {
		return // The framework asks too, and logs the answer.
	}
	addresses, err := described.addressesOf(node)
	if err != nil {
		c.env.Event(node, v1.EventTypeWarning, "AddressesKept", err.Error())
		return
	}
	if slices.Equal(addresses, node.Status.Addresses) {
		return
	}
	next := node.DeepCopy()
	next.Status.Addresses = addresses
	if _, _, err := nodeutil.PatchNodeStatus(c.env.Client.CoreV1(), types.NodeName(node.Name), node, next); err != nil {
		c.env.Log.Error("Cannot write a Node's addresses", "node", node.Name, "err", err)
		return
	}
	c.env.Event(node, v1.EventTypeNormal, "AddressesChanged", described.describeChange(node.Status.Addresses, addresses))
}

// addressesOf returns the list that the framework makes of the cloud's addresses.
func (d *Description) addressesOf(node *v1.Node) ([]v1.NodeAddress, error) {
	if len(d.NodeAddresses) == 0 && !Uninitialized(node) {
		return node.Status.Addresses, nil
	}
	isHostname := func(a v1.NodeAddress) bool { return a.Type == v1.NodeHostName }
	addresses := slices.Clone(d.NodeAddresses)
	if !slices.ContainsFunc(addresses, isHostname) {
		for _, a := range node.Status.Addresses {
			if isHostname(a) {
				addresses = append(addresses, a)
			}
		}
	}
	nodeIP, given := node.Annotations[cloudapi.AnnotationAlphaProvidedIPAddr]
	if !given {
		return asStored(addresses), nil
	}
	addresses, err := helpers.GetNodeAddressesFromNodeIP(nodeIP, addresses)
	if err != nil {
		return nil, fmt.Errorf("the kubelet's --node-ip=%s is not among the %s's addresses: %s", nodeIP, d.noun, d.explainAll())
	}
	return asStored(addresses), nil
}

// asStored gathers the addresses of each type behind the first, as the API server does with a patch.
func asStored(addresses []v1.NodeAddress) []v1.NodeAddress {
	first := func(a v1.NodeAddress) int {
		return slices.IndexFunc(addresses, func(b v1.NodeAddress) bool { return a.Type == b.Type })
	}
	return slices.SortedStableFunc(slices.Values(addresses), func(a, b v1.NodeAddress) int { return first(a) - first(b) })
}
