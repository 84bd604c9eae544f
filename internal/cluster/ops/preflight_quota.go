package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	objects "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/cinder"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

// demand is how much more of each quota is needed, by the quota's name.
type demand map[string]int

// quotaOfKind names the quota that counts each kind. A router's interface and a load balancer's address are ports.
var quotaOfKind = map[string]string{
	kind.Server: "instances", kind.ServerGroup: "server_groups", kind.Volume: "volumes", kind.Network: "network", kind.Subnet: "subnet",
	kind.Router: "router", kind.Port: "port", kind.RouterInterface: "port", kind.LoadBalancer: "port", kind.FloatingIP: "floatingip",
	kind.SecurityGroup: "security_group",
}

// shortfalls describes the quotas that have no room for the demand.
func (d demand) shortfalls(quotas openstack.Quotas) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		quota, isLimited := quotas[name]
		if isLimited && d[name] > 0 && quota.Used+d[name] > quota.Limit {
			lines = append(lines, fmt.Sprintf("%s (%d more needed, %d of %d in use)", name, d[name], quota.Used, quota.Limit))
		}
	}
	return lines
}

// planDemand nets the plan's deletes against its creates.
func (p *preflight) planDemand() demand {
	d := demand{}
	for _, change := range p.changes {
		count := map[engine.Action]int{engine.Create: 1, engine.Delete: -1}[change.Action]
		if count == 0 {
			continue
		}
		d[quotaOfKind[change.Key.Kind]] += count
		var g *api.InstanceGroup
		if change.Root.Kind == api.KindInstanceGroup {
			g = p.spec.Group(change.Root.Name)
		}
		if change.Key.Kind == kind.Server && g != nil {
			p.addFlavor(d, g, count)
		}
		if volume := cluster.StatusOf[objects.VolumeResourceStatus](change.Observed); volume != nil {
			d["gigabytes"] += count * volume.Size
			continue
		}
		switch part := p.parts[change.Key].(type) {
		case *objects.Volume:
			d["gigabytes"] += cmp.Or(part.Spec.Resource.Size, p.rootVolumeSize(g))
		case *objects.SecurityGroup:
			d["security_group_rule"] += len(part.Spec.Resource.Rules)
		}
	}
	return d
}

func (p *preflight) addFlavor(d demand, g *api.InstanceGroup, servers int) {
	if flavor := p.index.Flavor(g); flavor != nil {
		d["cores"] += servers * flavor.VCPUs
		d["ram"] += servers * flavor.RAM
	}
}

// rootVolumeSize is that of a group's next root volume, or 0 if there is no group.
func (p *preflight) rootVolumeSize(g *api.InstanceGroup) int {
	if g == nil {
		return 0
	}
	return cmp.Or(cluster.RootVolumeSize(g), max(cinder.DefaultRootSize, glance.RequirementsOf(p.index.Image(g)).Disk))
}

// surgeShortfalls describes the quotas that have no room for more servers of a group, on top of another demand.
func (p *preflight) surgeShortfalls(quotas openstack.Quotas, base demand, g *api.InstanceGroup, servers int) []string {
	d := maps.Clone(base)
	d["instances"] += servers
	d["port"] += servers
	p.addFlavor(d, g, servers)
	if p.spec.GetsFloatingIPs(g) {
		d["floatingip"] += servers
	}
	if p.spec.BootsFromVolume(g) {
		d["volumes"] += servers
		d["gigabytes"] += servers * p.rootVolumeSize(g)
	}
	lines := d.shortfalls(quotas)
	if line := p.memberShortfall(quotas, g, servers); line != "" {
		lines = append(lines, line)
	}
	return lines
}

// memberShortfall says so if a group's server group has no room for all its members and some more.
func (p *preflight) memberShortfall(quotas openstack.Quotas, g *api.InstanceGroup, more int) string {
	members := more
	for _, other := range p.spec.Groups {
		if p.spec.SharesServerGroup(g, other) {
			members += len(p.membership.Numbers[other.Name])
		}
	}
	quota, isLimited := quotas["server_group_members"]
	if !isLimited || members <= quota.Limit || g.ServerGroupPolicy() == api.NoServerGroup {
		return ""
	}
	return fmt.Sprintf("server_group_members (%d needed, %d allowed; for no server group, set the annotation %s to %s)", members, quota.Limit, api.AnnotationAffinity, api.NoServerGroup)
}

const surgeAdvice = "have the quota raised, or set spec.rollingUpdate.maxSurge to 0 to replace servers without adding any"

func (p *preflight) checkQuotas(ctx context.Context) {
	if !slices.ContainsFunc(p.changes, func(change *engine.Change) bool { return change.Action == engine.Create }) {
		return
	}
	quotas, d := openstack.ReadQuotas(ctx, p.project.Session), p.planDemand()
	if lines := d.shortfalls(quotas); len(lines) > 0 {
		p.refuse(nil, "", "the project's quota is too low for %s; have it raised, delete something, or ask for less", strings.Join(lines, ", "))
		return
	}
	for _, g := range p.spec.Groups {
		if len(p.creates(kind.Server, g)) == 0 {
			continue
		}
		surge := p.spec.Surge(g)
		if line := p.memberShortfall(quotas, g, 0); line != "" {
			p.refuse(g, "spec.minSize", "the project's quota is too low for %s", line)
		} else if lines := p.surgeShortfalls(quotas, d, g, surge); len(lines) > 0 {
			p.warn(g, "", "a rolling update adds %d to the servers, and the project's quota will be too low for %s; %s", surge, strings.Join(lines, ", "), surgeAdvice)
		}
	}
}

// checkSurges takes the number of servers that a rolling update adds to each group, one group at a time.
func (p *preflight) checkSurges(ctx context.Context, surges map[*api.InstanceGroup]int) {
	if len(surges) == 0 {
		return
	}
	quotas := openstack.ReadQuotas(ctx, p.project.Session)
	for g, surge := range surges {
		if lines := p.surgeShortfalls(quotas, demand{}, g, surge); len(lines) > 0 {
			p.refuse(g, "", "the rolling update adds %d to the servers, and the project's quota is too low for %s; %s", surge, strings.Join(lines, ", "), surgeAdvice)
		}
	}
}
