package nodes

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"
	cloudapi "k8s.io/cloud-provider/api"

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
