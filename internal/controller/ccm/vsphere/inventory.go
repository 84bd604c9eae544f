package vsphere

import (
	"errors"
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
)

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
