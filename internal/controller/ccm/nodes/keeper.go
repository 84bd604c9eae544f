package nodes

import (
	"errors"
	"fmt"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	listers "k8s.io/client-go/listers/core/v1"
	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/controller/ccm/duty"
)

// Machines answers for a cloud from what was last read of it, and never waits. Doubt is an error.
type Machines interface {
	Describe(*v1.Node) (*Description, error)
	Exists(*v1.Node) (bool, error)
	ShutDown(*v1.Node) (bool, error)
	// News returns a channel that is closed when the answers may have changed.
	News() <-chan struct{}
}

// ErrUnread is the answer of Machines for a Node that is newer than what was last read.
var ErrUnread = errors.New("the machines have not been listed since the Node appeared")

// Keeper does for Nodes what is the same on every cloud: it writes their addresses, words a dry run, and vetoes
// deletions when too much is missing.
type Keeper struct {
	// LifecycleOnly says that the controller which sets addresses is off, so that they are not the Keeper's to write.
	LifecycleOnly bool

	env      duty.Env
	nodes    listers.NodeLister
	machines Machines
	noun     string
	// warned holds what a dry run last logged about each Node.
	warned sync.Map
	veto   error
}

// NewKeeper returns the Keeper of a cloud whose word for a machine is noun.
func NewKeeper(env duty.Env, nodes listers.NodeLister, machines Machines, noun string) *Keeper {
	return &Keeper{env: env, nodes: nodes, machines: machines, noun: noun}
}

// List returns all Nodes.
func (k *Keeper) List() []*v1.Node {
	nodes, _ := k.nodes.List(labels.Everything()) // A cache cannot fail to list.
	return nodes
}

// Description is what a cloud says of a Node, with the reason for each address.
type Description struct {
	cloudprovider.InstanceMetadata
	decisions []address.Decision
	noun      string
}

// Description adds the addresses and --node-labels to metadata.
func (k *Keeper) Description(metadata cloudprovider.InstanceMetadata, decisions []address.Decision) *Description {
	metadata.AdditionalLabels = k.env.NodeLabels
	for _, a := range address.Published(decisions) {
		metadata.NodeAddresses = append(metadata.NodeAddresses, v1.NodeAddress{Type: v1.NodeAddressType(a.Type), Address: a.Value})
	}
	return &Description{metadata, decisions, k.noun}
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

// massLoss is how many machines must be missing, and be over half, for it to look like a wrong view.
const massLoss = 5

// Weigh sets the veto. It goes by the Nodes that there are and not by earlier lists, so it outlasts a restart.
// The caller's lock guards it and Veto.
func (k *Keeper) Weigh(lost, all int) {
	before := k.veto
	k.veto = nil
	if lost >= massLoss && 2*lost > all {
		k.veto = fmt.Errorf("the %ss of %d of %d Nodes have vanished at once, so these may be the wrong credentials", k.noun, lost, all)
	}
	switch {
	case before == nil && k.veto != nil:
		k.env.Log.Error("No Node is deleted; if the "+k.noun+"s are really gone, delete their Nodes with kubectl", "reason", k.veto.Error())
	case before != nil && k.veto == nil:
		k.env.Log.Info("Nodes whose " + k.noun + "s are gone are deleted again")
	}
}

// Veto says why no Node may be deleted, or is nil.
func (k *Keeper) Veto() error { return k.veto }
