package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	nodeutil "k8s.io/component-helpers/node/util"

	"plumb.dev/plumb/internal/engine"
)

const (
	// staleAfter is the age at which a list no longer proves that a server is gone.
	staleAfter = time.Minute
	// silentAfter is twice the time that a live kubelet lets pass between reports of its status.
	silentAfter = 10 * time.Minute
)

// InstanceExists is false, and the Node deleted, only when its server is known to be gone. Doubt is an error.
func (d *Duty) InstanceExists(ctx context.Context, node *v1.Node) (bool, error) {
	d.await(ctx, node, false)
	return d.Exists(node)
}

// Exists is InstanceExists without the wait.
func (d *Duty) Exists(node *v1.Node) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.recordOf(node)
	if err := d.view.current(r); err != nil {
		return false, fmt.Errorf("the Node is kept, because %w", err)
	}
	_, err := d.view.find(node, r)
	gone, isMissing := errors.AsType[missing](err)
	if !isMissing {
		return err == nil, err
	}
	if doubt := d.doubt(node, r, gone); doubt != nil {
		return false, fmt.Errorf("the Node is kept, because %w (%w)", doubt, gone)
	}
	return false, nil
}

// doubt returns why a server that the list lacks may exist all the same.
func (d *Duty) doubt(node *v1.Node, r record, gone missing) error {
	switch {
	case d.Veto() != nil:
		return d.Veto()
	case r.project != "" && r.project != d.view.project:
		return fmt.Errorf("its server was found in the project %s, and the credentials are now for %s", r.project, d.view.project)
	case time.Since(d.view.ListedAt) > staleAfter:
		d.refresh()
		return errors.New("the list of servers is out of date")
	case gone.id != "" && !d.denied[gone.id]:
		return errors.New("Nova has not confirmed that its server is gone")
	case gone.id != "":
		return nil
	case slices.ContainsFunc(d.view.Resources, func(server *engine.Observed) bool { return server.Partial }):
		return errors.New("Nova cannot reach one of its cells, and shows no names for the servers there")
	case Reporting(node):
		return errors.New("its kubelet is running")
	}
	return nil
}

// InstanceShutdown reports whether the server is SHUTOFF.
func (d *Duty) InstanceShutdown(ctx context.Context, node *v1.Node) (bool, error) {
	return shutDown(node, d.await(ctx, node, false))
}

// ShutDown is InstanceShutdown without the wait.
func (d *Duty) ShutDown(node *v1.Node) (bool, error) {
	at, _ := d.look(node)
	return shutDown(node, at)
}

func shutDown(node *v1.Node, at lookout) (bool, error) {
	if err := at.current(at.record); err != nil {
		return false, err
	}
	server, err := at.find(node, at.record)
	return err == nil && server.CloudStatus == "SHUTOFF", err
}

func ready(node *v1.Node) bool {
	_, c := nodeutil.GetNodeCondition(&node.Status, v1.NodeReady)
	return c != nil && c.Status == v1.ConditionTrue
}

// Reporting is true while the kubelet itself says how the Node is, which shows that some machine is there.
func Reporting(node *v1.Node) bool {
	_, c := nodeutil.GetNodeCondition(&node.Status, v1.NodeReady)
	return c != nil && c.Status != v1.ConditionUnknown && time.Since(c.LastHeartbeatTime.Time) < silentAfter
}
