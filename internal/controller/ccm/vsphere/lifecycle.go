package vsphere

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/controller/ccm/nodes"
)

// staleAfter is the age at which a view no longer proves that a VM is gone.
const staleAfter = time.Minute

// InstanceExists is false, and the Node deleted, only when its VM is known to be gone. Doubt is an error.
func (in *instances) InstanceExists(ctx context.Context, node *v1.Node) (bool, error) {
	in.await(ctx, node)
	return in.Exists(node)
}

// Exists is InstanceExists without the wait.
func (in *instances) Exists(node *v1.Node) (bool, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	r := in.recordOf(node)
	switch _, err := in.views.find(node, r); {
	case err == nil:
		return true, nil
	case !errors.Is(err, errMissing):
		return false, fmt.Errorf("the Node is kept, because %w", err)
	default:
		if doubt := in.doubt(node, r); doubt != nil {
			return false, fmt.Errorf("the Node is kept, because %w (%w)", doubt, err)
		}
		return false, nil
	}
}

// doubt returns why a VM that no view has may exist all the same.
func (in *instances) doubt(node *v1.Node, r record) error {
	for _, v := range in.views {
		switch {
		case v.partial != nil:
			return v.partial
		// A VM on its way between two vCenters can be missed in both, but not twice.
		case r.missed.IsZero() || v.since(r.missed) != nil:
			return errors.New("a second look has yet to confirm it")
		case time.Since(v.began) > staleAfter:
			announce(&in.want)
			return fmt.Errorf("the inventory of %s is out of date", v.address)
		case v.unidentified[firstLabel(node.Name)]:
			return fmt.Errorf("%s has a VM of its name whose UUID cannot be read", v.address)
		}
	}
	denied := func(v *view) bool { return v.address == r.address && v.denied[r.ref] }
	switch {
	case in.neverDelete:
		return errors.New("SKIP_NODE_DELETION is set")
	case in.Veto() != nil:
		return in.Veto()
	case r.address != "" && !slices.ContainsFunc(in.views, denied):
		return fmt.Errorf("%s has not confirmed that its VM, %s, is gone", r.address, r.ref.Value)
	case r.address == "" && node.Spec.ProviderID == "" && nodes.Reporting(node):
		return errors.New("its kubelet is running")
	}
	return nil
}

// InstanceShutdown reports whether the VM is in any state but powered on.
func (in *instances) InstanceShutdown(ctx context.Context, node *v1.Node) (bool, error) {
	in.await(ctx, node)
	return in.ShutDown(node)
}

// ShutDown is InstanceShutdown without the wait.
func (in *instances) ShutDown(node *v1.Node) (bool, error) {
	at, err := in.find(node)
	return err == nil && !at.poweredOn(), err
}
