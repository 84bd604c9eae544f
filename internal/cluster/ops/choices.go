package ops

import (
	"context"
	"fmt"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

// completeAfterApply acts on what the cloud decided while a plan was applied.
func (c *Cluster) completeAfterApply(ctx context.Context) error {
	c.warnOfSharedHosts()
	provider := cluster.IndexChanges(c.runner.Latest).Provider()
	if !c.spec.AwaitsProvider() || provider == "" {
		return nil
	}
	c.env.Note(fmt.Sprintf("Adding the API's listener and rules for the provider %s.", provider))
	c.spec.Facts.Provider = provider
	return fleet{c}.settleOnly(ctx, func(act engine.Act) bool {
		isControlPlaneGroup := act.Key == engine.Key{Kind: kind.SecurityGroup, Name: cluster.ControlPlaneGroup}
		isBalancer := act.Key == c.spec.APIEndpoints()[0]
		return (isBalancer || isControlPlaneGroup) && !act.Risky
	})
}

// warnOfSharedHosts reports where soft anti-affinity has given way, or was never asked for.
func (c *Cluster) warnOfSharedHosts() {
	index, serverOnHost := cluster.IndexChanges(c.runner.Latest), map[string]string{}
	for _, g := range c.spec.Groups {
		member := cluster.MemberName(g.Name, 1)
		server := cluster.StatusOf[openstack.ServerResourceStatus](index.Observed(kind.Server, member))
		if g.Role() != api.RoleControlPlane || server == nil || server.HostID == "" {
			continue
		}
		if other := serverOnHost[server.HostID]; other != "" {
			c.env.Warn(fmt.Sprintf("%s and %s run on the same host, so losing it would stop both; if the cloud has a free host, run plumb delete instance %[2]s to place that one again", other, member))
			return
		}
		serverOnHost[server.HostID] = member
	}
}
