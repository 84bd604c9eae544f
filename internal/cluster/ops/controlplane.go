package ops

import (
	"errors"
	"slices"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

// countControlPlane counts the control plane's servers that run the agent, and those that were created before there was one.
func (c *Cluster) countControlPlane() (withAgent, withoutAgent int) {
	for _, change := range c.runner.Latest {
		exists := change.Observed != nil && change.Observed.Phase != engine.Deleting
		switch {
		case change.Key.Kind != kind.Server || !exists || c.roleOf(change) != api.RoleControlPlane:
		case cluster.RunsAgent(change.Observed):
			withAgent++
		default:
			withoutAgent++
		}
	}
	return withAgent, withoutAgent
}

// checkCanJoin fails if no control-plane server would let new servers with these roles join.
func (c *Cluster) checkCanJoin(roles ...api.Role) error {
	if withAgent, withoutAgent := c.countControlPlane(); slices.Contains(roles, api.RoleNode) && withAgent == 0 && withoutAgent > 0 {
		return errors.New("a new node cannot join until the control plane has had a security fix; run plumb rolling-update cluster --instance-group-roles control-plane --yes first")
	}
	return nil
}
