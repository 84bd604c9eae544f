package nodes

import (
	"context"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudprovider "k8s.io/cloud-provider"
	cloudapi "k8s.io/cloud-provider/api"
	"k8s.io/cloud-provider/node/helpers"
	nodeutil "k8s.io/component-helpers/node/util"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/recovery"
)

// InstanceMetadata gives a Node's provider id, labels and addresses.
func (c *Controller) InstanceMetadata(ctx context.Context, node *v1.Node) (*cloudprovider.InstanceMetadata, error) {
	described, err := recovery.Get(func() (*Description, error) { return c.describe(c.await(ctx, node, Uninitialized(node))) })
	if err != nil {
		return nil, err
	}
	return &described.InstanceMetadata, nil
}

// Description is what a cloud says of a Node, with the reason for each address.
type Description struct {
	cloudprovider.InstanceMetadata
	decisions []address.Decision
	noun      string
}

// Describe is InstanceMetadata without the wait.
func (c *Controller) Describe(node *v1.Node) (*Description, error) { return c.describe(c.lookUp(node)) }

func (c *Controller) describe(a answer) (*Description, error) {
	if a.err != nil {
		return nil, a.err
	}
	metadata, decisions, err := a.machine.Describe()
	if err != nil {
		return nil, err
	}
	metadata.AdditionalLabels = c.env.NodeLabels
	for _, a := range address.Published(decisions) {
		metadata.NodeAddresses = append(metadata.NodeAddresses, v1.NodeAddress{Type: v1.NodeAddressType(a.Type), Address: a.Value})
	}
	return &Description{metadata, decisions, c.noun}, nil
}

// Present returns the addresses that a cloud has given a Node.
func Present(node *v1.Node) (present []address.Address) {
	if Uninitialized(node) {
		return nil
	}
	for _, a := range node.Status.Addresses {
		present = append(present, address.Address{Type: address.Type(a.Type), Value: a.Address})
	}
	return present
}

// Uninitialized reports whether a Node still waits for what the cloud knows of it.
func Uninitialized(node *v1.Node) bool { return tainted(node, cloudapi.TaintExternalCloudProvider) }

func tainted(node *v1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t v1.Taint) bool { return t.Key == key })
}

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
