package openstack

import (
	"fmt"
	"net/http"
	"slices"
)

var quotaNames = []string{
	"network", "subnet", "port", "router", "floatingip", "security_group", "security_group_rule", // Neutron: 409
	"instances", "cores", "ram", "key_pairs", "server_groups", // Nova: 403
	"volumes", "gigabytes", // Cinder: 413
	"load_balancer", "listener", "pool", "member", "health_monitor", // Octavia: 403
}

// SetQuota limits each project to n of a resource; a negative n lifts the
// limit. Quotas last until the Cloud is closed. The names are OpenStack's, and
// any other panics:
//
//   - Neutron: network, subnet, port, router, floatingip, security_group,
//     security_group_rule
//   - Nova: instances, cores, ram, key_pairs, server_groups
//   - Cinder: volumes, gigabytes
//   - Octavia: load_balancer, listener, pool, member, health_monitor
func (c *Cloud) SetQuota(resource string, n int) {
	if !slices.Contains(quotaNames, resource) {
		panic(fmt.Sprintf("sandbox: no quota is called %q; there are %v", resource, quotaNames))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if n < 0 {
		delete(c.state.quotas, resource)
		return
	}
	c.state.quotas[resource] = n
}

// An excess is a request that a quota has no room for.
type excess struct {
	resource               string
	requested, used, limit int
}

// overQuota returns nil if there is room. Use is counted only under a quota.
func (s *state) overQuota(resource string, requested int, countUsed func() int) *excess {
	limit, limited := s.quotas[resource]
	if !limited || requested <= 0 {
		return nil
	}
	used := countUsed()
	return only(used+requested > limit, excess{resource, requested, used, limit})
}

func overNetworkQuota(resource string) error {
	return fail(http.StatusConflict, "OverQuota", "Quota exceeded for resources: ['%s'].", resource)
}

// showNetworkUsage counts only what Plumb asks about.
func (c *call) showNetworkUsage() (reply, error) {
	project := c.param("project")
	if !c.owns(project) {
		return reply{}, fail(http.StatusForbidden, "AdminRequired", "Only admin is authorized to access quotas for another project")
	}
	usage := map[string]map[string]int{}
	for resource, used := range map[string]int{
		"router":     len(c.routers.where(func(r router) bool { return r.ProjectID == project })),
		"floatingip": len(c.floatingIPs.where(func(f floatingIP) bool { return f.ProjectID == project })),
		"trunk":      len(c.trunks.where(func(t trunk) bool { return t.ProjectID == project })),
	} {
		limit, limited := c.quotas[resource]
		if !limited {
			limit = -1
		}
		usage[resource] = map[string]int{"limit": limit, "used": used, "reserved": 0}
	}
	return enveloped(http.StatusOK, "quota", usage)
}
