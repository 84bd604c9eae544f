package openstack

import (
	"fmt"
	"net/http"
	"slices"
)

var quotaNames = []string{
	"network", "subnet", "port", "router", "floatingip", "security_group", "security_group_rule", // Neutron: 409
	"instances", "cores", "ram", "key_pairs", "server_groups", "server_group_members", // Nova: 403
	"volumes", "gigabytes", // Cinder: 413
	"load_balancer", "listener", "pool", "member", "health_monitor", // Octavia: 403
}

// SetQuota limits each project to n of a resource; a negative n lifts the
// limit. Quotas last until the Cloud is closed. The names are OpenStack's, and
// any other panics:
//
//   - Neutron: network, subnet, port, router, floatingip, security_group,
//     security_group_rule
//   - Nova: instances, cores, ram, key_pairs, server_groups, server_group_members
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
		"network":             len(c.networks.where(func(n network) bool { return n.ProjectID == project })),
		"subnet":              len(c.subnets.where(func(s subnet) bool { return s.ProjectID == project })),
		"port":                len(c.ports.where(func(p port) bool { return p.ProjectID == project })),
		"router":              len(c.routers.where(func(r router) bool { return r.ProjectID == project })),
		"floatingip":          len(c.floatingIPs.where(func(f floatingIP) bool { return f.ProjectID == project })),
		"trunk":               len(c.trunks.where(func(t trunk) bool { return t.ProjectID == project })),
		"security_group":      len(c.groups.where(func(g securityGroup) bool { return g.ProjectID == project })),
		"security_group_rule": len(c.rules.where(func(r rule) bool { return r.ProjectID == project })),
	} {
		usage[resource] = map[string]int{"limit": c.limit(resource), "used": used, "reserved": 0}
	}
	return enveloped(http.StatusOK, "quota", usage)
}

// limit returns -1 for none.
func (s *state) limit(resource string) int {
	if limit, limited := s.quotas[resource]; limited {
		return limit
	}
	return -1
}

func (c *call) showComputeLimits() (reply, error) {
	servers := c.serversByProject.find(c.token.ProjectID)
	var cores, ram int
	for _, v := range servers {
		cores, ram = cores+v.Flavor.VCPUs, ram+v.Flavor.RAM
	}
	return absoluteLimits(map[string]int{
		"maxTotalInstances": c.limit("instances"), "totalInstancesUsed": len(servers),
		"maxTotalCores": c.limit("cores"), "totalCoresUsed": cores,
		"maxTotalRAMSize": c.limit("ram"), "totalRAMUsed": ram,
		"maxServerGroups": c.limit("server_groups"), "totalServerGroupsUsed": len(c.ownServerGroups()),
		"maxServerGroupMembers": c.limit("server_group_members"), "maxTotalKeypairs": c.limit("key_pairs"),
	})
}

func (c *call) showVolumeLimits() (reply, error) {
	volumes := c.volumesByProject.find(c.token.ProjectID)
	var gigabytes int
	for _, vol := range volumes {
		gigabytes += max(vol.Size, vol.NextSize)
	}
	return absoluteLimits(map[string]int{
		"maxTotalVolumes": c.limit("volumes"), "totalVolumesUsed": len(volumes),
		"maxTotalVolumeGigabytes": c.limit("gigabytes"), "totalGigabytesUsed": gigabytes,
	})
}

func absoluteLimits(limits map[string]int) (reply, error) {
	return enveloped(http.StatusOK, "limits", map[string]map[string]int{"absolute": limits})
}
