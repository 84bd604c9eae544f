// Package nodes tells Kubernetes about the machines behind its Nodes. Every answer comes from the latest list of
// machines, so no Node costs a request of its own.
//
// [Controller] has the rules that hold on every cloud, above all when a Node may be deleted. A cloud supplies it with
// an [Inventory] after each list. [Servers] does that for OpenStack.
package nodes

import (
	"context"
	"errors"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	listers "k8s.io/client-go/listers/core/v1"
	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/controller/ccm/controller"
)

// Inventory is a cloud's machines as they were last read. It never changes, and no method blocks.
type Inventory interface {
	// Find returns a Node's machine. Its error is an ErrMissing only if a complete list that began after
	// the Node was first seen lacks the machine.
	Find(*v1.Node, Record) (*Machine, error)
	// ConfirmGone returns why a missing machine may exist all the same, or nil.
	ConfirmGone(*v1.Node, Record) error
	// ListedAt is when the oldest of the lists began.
	ListedAt() time.Time
	// Refresh asks for a new list soon.
	Refresh()
	// Deadline returns until when a question may wait for a better inventory, given Find's error.
	Deadline(asked time.Time, r Record, err error, initializing bool) time.Time
}

var (
	// ErrNotListed is Find's error for a Node that is newer than the inventory.
	ErrNotListed = errors.New("the machines have not been listed since the Node appeared")
	// ErrMissing is in Find's error for a Node whose machine the inventory lacks.
	ErrMissing = errors.New("its machine is not found")
)

// Location is a machine's project or vCenter, and its id there.
type Location struct{ Scope, ID string }

// Machine is a server or a VM.
type Machine struct {
	Location
	ShutDown bool
	// Describe returns its provider id and labels, and what was decided for each of its addresses.
	Describe func() (cloudprovider.InstanceMetadata, []address.Decision, error)
}

// Record is what is remembered of a Node. It can prevent a deletion, but never causes one.
type Record struct {
	// FirstSeen is when the Node appeared. A list that began earlier may lack its machine, or show a predecessor.
	FirstSeen time.Time
	// MissingSince is zero unless its machine is missing.
	MissingSince time.Time
	// Last is where its machine was last found, if it ever was.
	Last Location
}

// Controller answers the framework's two Node controllers, and keeps Nodes' addresses current between their rounds.
type Controller struct {
	// LifecycleOnly says that the controller which sets addresses is off, so none are written.
	LifecycleOnly bool

	env   controller.Env
	nodes listers.NodeLister
	// noun is the cloud's word for a machine.
	noun string
	// warned holds what a dry run last logged about each Node.
	warned sync.Map

	mu        sync.Mutex
	inventory Inventory
	// changed is closed when the inventory is replaced.
	changed chan struct{}
	records map[types.UID]Record
	// massLoss, if set, says why no Node may be deleted.
	massLoss error
}

// NewController returns a controller that starts from an inventory in which nothing has been listed.
func NewController(env controller.Env, nodes listers.NodeLister, noun string, empty Inventory) *Controller {
	return &Controller{env: env, nodes: nodes, noun: noun, inventory: empty, changed: make(chan struct{}), records: map[types.UID]Record{}}
}

// List returns all Nodes.
func (c *Controller) List() []*v1.Node {
	nodes, _ := c.nodes.List(labels.Everything()) // A cache cannot fail to list.
	return nodes
}

// Changed returns a channel that is closed when the inventory is replaced.
func (c *Controller) Changed() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changed
}

// Update matches the Nodes against an inventory, and reports whether a machine has newly gone missing.
func (c *Controller) Update(inventory Inventory) (newlyMissing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if inventory != c.inventory {
		close(c.changed)
		c.inventory, c.changed = inventory, make(chan struct{})
	}
	nodes := c.List()
	records := make(map[types.UID]Record, len(nodes))
	var found, missing int
	for _, node := range nodes {
		r := c.record(node)
		switch machine, err := inventory.Find(node, r); {
		case err == nil:
			found++
			r.Last, r.MissingSince = machine.Location, time.Time{}
		case errors.Is(err, ErrMissing):
			missing++
			if r.MissingSince.IsZero() {
				r.MissingSince, newlyMissing = time.Now(), true
			}
		}
		records[node.UID] = r
	}
	c.records = records
	// An inventory that can answer for no Node, as after a failed list, says nothing about losses.
	if found+missing > 0 || len(nodes) == 0 {
		c.checkMassLoss(missing, found+missing)
	}
	return newlyMissing
}

// Record returns what is remembered of a Node. For a new Node, it asks for a new list.
func (c *Controller) Record(node *v1.Node) Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.record(node)
}

func (c *Controller) record(node *v1.Node) Record {
	r, known := c.records[node.UID]
	if !known {
		r.FirstSeen = time.Now()
		c.records[node.UID] = r
		c.inventory.Refresh()
	}
	return r
}

// answer is what one inventory says of a Node.
type answer struct {
	inventory Inventory
	record    Record
	massLoss  error
	machine   *Machine
	err       error
}

func (c *Controller) lookUp(node *v1.Node) answer {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := answer{inventory: c.inventory, record: c.record(node), massLoss: c.massLoss}
	a.machine, a.err = a.inventory.Find(node, a.record)
	return a
}

// await is lookUp, but waits for a better inventory for as long as the cloud finds that worthwhile.
func (c *Controller) await(ctx context.Context, node *v1.Node, initializing bool) answer {
	for asked := time.Now(); ; {
		changed := c.Changed()
		a := c.lookUp(node)
		remaining := time.Until(a.inventory.Deadline(asked, a.record, a.err, initializing))
		if remaining <= 0 {
			return a
		}
		select {
		case <-changed:
		case <-time.After(remaining):
		case <-ctx.Done():
			return a
		}
	}
}
