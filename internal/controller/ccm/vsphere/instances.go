package vsphere

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	listers "k8s.io/client-go/listers/core/v1"
	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/cloud/address"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/host"
)

// instances supplies a nodes.Controller with an inventory of all vCenters, whenever one of them has been read.
type instances struct {
	*nodes.Controller
	env controller.Env
	// unanswered has the UIDs of the Nodes that the framework could not initialise.
	unanswered sync.Map

	mu     sync.Mutex
	latest *inventory
}

func newInstances(env controller.Env, lister listers.NodeLister, neverDelete bool) *instances {
	empty := &inventory{neverDelete: neverDelete}
	return &instances{Controller: nodes.NewController(env, lister, "VM", empty), env: env, latest: empty}
}

func (in *instances) current() *inventory {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.latest
}

// configure says which vCenters there are. A new one counts at once, as unread.
func (in *instances) configure(config *cloudconfig.VSphereConf) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var next snapshots
	for _, entry := range config.VCenters {
		v := in.latest.snapshots.byID(idOf(entry))
		if v == nil {
			v = &snapshot{id: idOf(entry), address: entry.Address(), wanted: host.NewSignal()}
		}
		next = append(next, v)
	}
	in.update(next)
}

// publish replaces one vCenter's snapshot, unless that vCenter has left the config.
func (in *instances) publish(v *snapshot) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if last := in.latest.snapshots.byID(v.id); last != nil {
		next := slices.Clone(in.latest.snapshots)
		next[slices.Index(next, last)], v.wanted = v, last.wanted
		in.update(next)
	}
}

func (in *instances) update(next snapshots) {
	in.latest = &inventory{snapshots: next, neverDelete: in.latest.neverDelete}
	// It takes a second read to confirm that a VM is gone.
	if newlyMissing := in.Update(in.latest); newlyMissing {
		in.latest.Refresh()
	}
}

// pendingLookups returns the ids of the missing VMs that were last found in a vCenter, and when the newest uninitialised
// Node appeared.
func (in *instances) pendingLookups(address string) (missing []string, newestWaiting time.Time) {
	for _, node := range in.List() {
		r := in.Record(node)
		// After a mass loss, the answers could change nothing.
		if r.Last.Scope == address && !r.MissingSince.IsZero() && !in.MassLoss() {
			missing = append(missing, r.Last.ID)
		}
		if nodes.Uninitialized(node) && r.FirstSeen.After(newestWaiting) {
			newestWaiting = r.FirstSeen
		}
	}
	return missing, newestWaiting
}

// newNodeWait is how long after a Node appears a question about it waits for the vCenters. It is short because the
// framework asks about one Node at a time.
const newNodeWait = 3 * time.Second

// inventory is the nodes.Inventory of all vCenters.
type inventory struct {
	snapshots   snapshots
	neverDelete bool
}

func (in *inventory) Find(node *v1.Node, r nodes.Record) (*nodes.Machine, error) {
	at, err := in.snapshots.find(node, r.FirstSeen)
	if err != nil {
		return nil, err
	}
	return &nodes.Machine{
		Location: nodes.Location{Scope: at.address, ID: at.vm.Self.Value}, ShutDown: !at.poweredOn(),
		Describe: func() (cloudprovider.InstanceMetadata, []address.Decision, error) { return at.describe(node) },
	}, nil
}

func (in *inventory) ConfirmGone(node *v1.Node, r nodes.Record) error {
	for _, v := range in.snapshots {
		switch {
		case v.partial != nil:
			return v.partial
		// A VM on its way between two vCenters can be missed in both, but not twice.
		case r.MissingSince.IsZero() || v.since(r.MissingSince) != nil:
			return errors.New("a second read has yet to confirm it")
		case v.unidentified[firstLabel(node.Name)]:
			return fmt.Errorf("%s has a VM of its name whose UUID cannot be read", v.address)
		}
	}
	confirms := func(v *snapshot) bool { return v.address == r.Last.Scope && v.notFound[r.Last.ID] }
	switch {
	case in.neverDelete:
		return errors.New("SKIP_NODE_DELETION is set")
	case r.Last.ID != "" && !slices.ContainsFunc(in.snapshots, confirms):
		return fmt.Errorf("%s has not confirmed that its VM, %s, is gone", r.Last.Scope, r.Last.ID)
	}
	return nil
}

func (in *inventory) ListedAt() time.Time {
	return slices.MinFunc(in.snapshots, func(a, b *snapshot) int { return a.began.Compare(b.began) }).began
}

func (in *inventory) Refresh() {
	for _, v := range in.snapshots {
		v.wanted.Send()
	}
}

func (in *inventory) Deadline(asked time.Time, r nodes.Record, err error, _ bool) time.Time {
	if errors.Is(err, nodes.ErrNotListed) {
		return r.FirstSeen.Add(newNodeWait)
	}
	return asked
}
