package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
)

// preflight finds what in the cloud would stop a plan half way, or keep the servers that it creates from working.
// Its checks are about what the plan creates, so they never hold up a firewall change. If a read fails, its check is
// skipped, and the cloud decides at the write.
type preflight struct {
	*Cluster
	changes []*engine.Change
	index   cluster.Changes
	// parts has the object behind each change that is not a delete.
	parts map[engine.Key]openstack.Object

	problems, warnings []engine.Problem
}

func (c *Cluster) newPreflight(changes []*engine.Change) *preflight {
	p := &preflight{Cluster: c, changes: changes, index: cluster.IndexChanges(c.runner.Latest), parts: map[engine.Key]openstack.Object{}}
	for _, recipe := range c.spec.Expand(c.membership, cluster.BootInputs{}) {
		for _, part := range recipe.Parts {
			switch part.Object.(type) {
			case *openstack.Server:
				p.parts[engine.Key{Kind: kind.Server, Name: part.Object.GetName()}] = part.Object
			case *openstack.Port:
				p.parts[engine.Key{Kind: kind.Port, Name: part.Object.GetName()}] = part.Object
			case *openstack.Volume:
				p.parts[engine.Key{Kind: kind.Volume, Name: part.Object.GetName()}] = part.Object
			case *openstack.SecurityGroup:
				p.parts[engine.Key{Kind: kind.SecurityGroup, Name: part.Object.GetName()}] = part.Object
			}
		}
	}
	return p
}

// refuse reports a problem with a group, or with the Cluster if g is nil.
func (p *preflight) refuse(g *api.InstanceGroup, path, format string, args ...any) {
	p.problems = append(p.problems, p.finding(g, path, fmt.Sprintf(format, args...)))
}

func (p *preflight) warn(g *api.InstanceGroup, path, format string, args ...any) {
	p.warnings = append(p.warnings, p.finding(g, path, fmt.Sprintf(format, args...)))
}

func (p *preflight) finding(g *api.InstanceGroup, path, message string) engine.Problem {
	root := engine.Key{Kind: api.KindCluster, Name: p.spec.Name}
	if g != nil {
		root = engine.Key{Kind: api.KindInstanceGroup, Name: g.Name}
	}
	return engine.Problem{Root: root, Path: path, Message: message}
}

// report prints the warnings, and returns the problems.
func (p *preflight) report() error {
	for _, warning := range p.warnings {
		p.env.Warn(strings.TrimSuffix(warning.Root.String()+": "+warning.Path, ": ") + ": " + warning.Message)
	}
	return p.runner.Locate(p.problems)
}

// creates returns the plan's creates of one kind: those of a group, or all if g is nil.
func (p *preflight) creates(ofKind string, g *api.InstanceGroup) (creates []*engine.Change) {
	for _, change := range p.changes {
		isSelected := g == nil || change.Root == engine.Key{Kind: api.KindInstanceGroup, Name: g.Name}
		if change.Action == engine.Create && change.Key.Kind == ofKind && isSelected {
			creates = append(creates, change)
		}
	}
	return creates
}

// checkPlan is the preflight of an update.
func (c *Cluster) checkPlan(ctx context.Context, changes []*engine.Change) error {
	p := c.newPreflight(changes)
	p.problems = c.spec.EtcdHazards(changes)
	for _, g := range c.spec.Groups {
		if slices.Contains(c.skipped, g.Name) {
			continue
		}
		p.checkImageAge(g)
		p.checkUnusedZones(ctx, g)
		if len(p.creates(kind.Server, g)) > 0 {
			p.checkMachine(g)
		}
	}
	p.checkSoftDeleted(ctx)
	p.checkNetwork(ctx)
	p.checkQuotas(ctx)
	if c.spec.AwaitsProvider() && len(p.creates(kind.LoadBalancer, nil)) > 0 {
		c.env.Note("The cloud chooses the load balancer's provider. Once that is known, Plumb adds the listener, and lets in only spec.kubernetesApiAccess.")
	}
	return p.report()
}

// checkRoll refuses a rolling update that would delete a server whose replacement the cloud is sure to refuse.
func (c *Cluster) checkRoll(ctx context.Context, u *RollingUpdate) error {
	p, surges := c.newPreflight(nil), map[*api.InstanceGroup]int{}
	successors := rollout.SuccessorsIn(c.runner.Latest)
	for _, group := range u.Groups {
		var due, running, underWay int
		for _, m := range group.Members {
			switch isDue := u.IsDue(m); {
			case successors[m.Name] != "":
				underWay++
			case isDue && m.Running:
				due, running = due+1, running+1
			case isDue:
				due++
			}
		}
		if due == 0 {
			continue
		}
		g := c.spec.Group(group.Name)
		if c.spec.Facts.RetiredImage[g.Name] {
			p.refuse(g, "spec.image", "%q no longer names one image of the cloud, so no server can be replaced; name a current image", g.Spec.Image)
		}
		p.checkMachine(g)
		surge := group.Surge
		if u.Surge != nil {
			surge = 0
			if *u.Surge && group.Role == api.RoleNode {
				surge = 1
			}
		}
		if surge = min(surge-underWay, running); surge > 0 {
			surges[g] = surge
		}
	}
	p.checkSurges(ctx, surges)
	return p.report()
}

func (p *preflight) checkImageAge(g *api.InstanceGroup) {
	keepsImage := slices.ContainsFunc(p.membership.Numbers[g.Name], func(n int) bool {
		member := cluster.MemberName(g.Name, n)
		return p.spec.Facts.KeptImages[engine.Key{Kind: kind.Server, Name: member}]+p.spec.Facts.KeptImages[engine.Key{Kind: kind.Volume, Name: member}] != ""
	})
	if p.spec.Facts.RetiredImage[g.Name] {
		p.warn(g, "spec.image", "%q no longer names one image of the cloud; the servers stay, but name a current image before one has to be created", g.Spec.Image)
	} else if keepsImage {
		p.warn(g, "spec.image", "%q now names another build, which new servers get; to replace the others, run plumb rolling-update cluster --force --instance-group %s", g.Spec.Image, g.Name)
	}
}

// checkUnusedZones covers the zones for which the group has no member yet. The engine checks those of new servers.
func (p *preflight) checkUnusedZones(ctx context.Context, g *api.InstanceGroup) {
	zones := p.spec.ZonesOf(g)
	for _, zone := range zones[min(len(p.membership.Numbers[g.Name]), len(zones)):] {
		err := kind.VetZone(ctx, p.project.Session.Compute, zone)
		switch {
		case !errors.Is(err, kind.ErrNoZone):
		case p.stored.ProjectDigest == "":
			p.refuse(g, cluster.ZonesPath(g), "%v", err)
		default:
			// Nova also leaves out a zone whose hosts are down, which must not hold up a running cluster.
			p.warn(g, cluster.ZonesPath(g), "%v", err)
		}
	}
}

// What kubeadm asks of a control-plane server.
const (
	leastControlPlaneCPUs = 2
	leastControlPlaneRAM  = 1700
)

// checkMachine compares the flavor of a group's new servers with their role, their image and their root volume.
func (p *preflight) checkMachine(g *api.InstanceGroup) {
	flavor, image := p.index.Flavor(g), p.index.Image(g)
	if flavor == nil || image == nil {
		return
	}
	isSmall := flavor.VCPUs < leastControlPlaneCPUs || flavor.RAM < leastControlPlaneRAM
	if isSmall && g.Role() == api.RoleControlPlane {
		p.warn(g, "spec.machineType", "%s has %d vCPU and %d MiB, and kubeadm asks for %d and %d, so the control plane may not start; choose a larger flavor",
			flavor.Name, flavor.VCPUs, flavor.RAM, leastControlPlaneCPUs, leastControlPlaneRAM)
	}
	needs := glance.RequirementsOf(image)
	if flavor.RAM < needs.RAM {
		p.refuse(g, "spec.machineType", "%s has %d MiB, and the image needs %d; choose a larger flavor", flavor.Name, flavor.RAM, needs.RAM)
	}
	switch size := cluster.RootVolumeSize(g); {
	case p.spec.BootsFromVolume(g):
		if size > 0 && size < needs.Disk {
			p.refuse(g, "spec.rootVolumeSize", "the root volume has %d GiB, and the image needs %d; make it larger", size, needs.Disk)
		}
	case flavor.Disk == 0:
		p.warn(g, "spec.machineType", "%s has no disk, and most clouds refuse such a server unless it boots from a volume; set the annotation %s to true", flavor.Name, api.AnnotationVolumeBoot)
	case flavor.Disk < needs.Disk:
		p.refuse(g, "spec.machineType", "%s has a disk of %d GiB, and the image needs %d; choose a larger flavor, or boot from a volume with --node-volume-size, --control-plane-volume-size or the annotation %s",
			flavor.Name, flavor.Disk, needs.Disk, api.AnnotationVolumeBoot)
	case size > 0 || g.Spec.RootVolumeType != "":
		p.warn(g, "spec", "the root volume's size and type have no effect, since the servers use the flavor's disk of %d GiB; to boot from a volume, set the annotation %s to true",
			flavor.Disk, api.AnnotationVolumeBoot)
	}
}

// checkSoftDeleted finds a server that someone else has deleted, and that keeps its port until the cloud reclaims it.
func (p *preflight) checkSoftDeleted(ctx context.Context) {
	for _, change := range p.creates(kind.Server, nil) {
		port := cluster.StatusOf[openstack.PortResourceStatus](p.index.Observed(kind.Port, change.Key.Name))
		if port != nil && port.DeviceID != "" && nova.IsSoftDeleted(ctx, p.project.Session, port.DeviceID) {
			p.refuse(p.spec.Group(change.Root.Name), "", "the server of %s is soft-deleted, and still holds its port and volumes; run openstack server restore %s, or openstack server delete --force %[2]s",
				change.Key.Name, port.DeviceID)
		}
	}
}
