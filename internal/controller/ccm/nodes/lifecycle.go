package nodes

import (
	"context"
	"errors"
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"
	nodeutil "k8s.io/component-helpers/node/util"

	"plumb.dev/plumb/internal/recovery"
)

const (
	// staleAfter is the age at which a list no longer proves that a machine is gone.
	staleAfter = time.Minute
	// silentAfter is twice the time that a live kubelet lets pass between reports of its status.
	silentAfter = 10 * time.Minute
	// massLossThreshold is how many machines must be missing, and be over half, for the inventory to look wrong.
	massLossThreshold = 5
)

// InstanceExists is false, and the Node deleted, only when its machine is known to be gone. Any doubt is an error.
// So is a panic, here and in the framework's other questions, since the framework would end the process.
func (c *Controller) InstanceExists(ctx context.Context, node *v1.Node) (bool, error) {
	return recovery.Get(func() (bool, error) { return c.await(ctx, node, false).exists(node) })
}

func (a answer) exists(node *v1.Node) (bool, error) {
	if a.err == nil {
		return true, nil
	}
	if !errors.Is(a.err, ErrMissing) {
		return false, fmt.Errorf("the Node is kept, because %w", a.err)
	}
	if doubt := a.confirmGone(node); doubt != nil {
		return false, fmt.Errorf("the Node is kept, because %w (%w)", doubt, a.err)
	}
	return false, nil
}

// confirmGone returns why a missing machine may exist all the same, or nil.
func (a answer) confirmGone(node *v1.Node) error {
	if a.massLoss != nil {
		return a.massLoss
	}
	if time.Since(a.inventory.ListedAt()) > staleAfter {
		a.inventory.Refresh()
		return errors.New("the list of machines is out of date")
	}
	if err := a.inventory.ConfirmGone(node, a.record); err != nil {
		return err
	}
	// The machine of a Node that was never identified may only have another name.
	if node.Spec.ProviderID == "" && a.record.Last.ID == "" && kubeletReports(node) {
		return errors.New("its kubelet is running")
	}
	return nil
}

// checkMassLoss goes by the Nodes that exist and not by earlier lists, so its result outlasts a restart.
func (c *Controller) checkMassLoss(missing, all int) {
	before := c.massLoss
	c.massLoss = nil
	if missing >= massLossThreshold && 2*missing > all {
		c.massLoss = fmt.Errorf("the %ss of %d of %d Nodes have vanished at once, so these may be the wrong credentials", c.noun, missing, all)
	}
	switch {
	case before == nil && c.massLoss != nil:
		c.env.Log.Error("No Node is deleted; if the "+c.noun+"s are really gone, delete their Nodes with kubectl", "reason", c.massLoss.Error())
	case before != nil && c.massLoss == nil:
		c.env.Log.Info("Nodes whose " + c.noun + "s are gone are deleted again")
	}
}

// MassLoss reports whether so many machines are missing that no Node is deleted.
func (c *Controller) MassLoss() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.massLoss != nil
}

// InstanceShutdown reports whether a Node's machine is powered off.
func (c *Controller) InstanceShutdown(ctx context.Context, node *v1.Node) (bool, error) {
	return recovery.Get(func() (bool, error) {
		a := c.await(ctx, node, false)
		return a.err == nil && a.machine.ShutDown, a.err
	})
}

func ready(node *v1.Node) bool {
	_, c := nodeutil.GetNodeCondition(&node.Status, v1.NodeReady)
	return c != nil && c.Status == v1.ConditionTrue
}

// kubeletReports is true while the kubelet itself writes the Node's status, which shows that some machine is there.
func kubeletReports(node *v1.Node) bool {
	_, c := nodeutil.GetNodeCondition(&node.Status, v1.NodeReady)
	return c != nil && c.Status != v1.ConditionUnknown && time.Since(c.LastHeartbeatTime.Time) < silentAfter
}
