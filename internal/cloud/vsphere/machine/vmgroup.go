package machine

import (
	"context"
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"
)

// vmGroup returns a cluster's VM group, or nil. Such a group is someone else's: Plumb only joins and leaves it.
func (d drs) vmGroup(cluster ref, name string) *types.ClusterVmGroup {
	if config := d[cluster]; config != nil {
		for _, info := range config.Group {
			if g, ok := info.(*types.ClusterVmGroup); ok && g.Name == name {
				return g
			}
		}
	}
	return nil
}

func (d drs) holds(cluster ref, name string, vm ref) bool {
	g := d.vmGroup(cluster, name)
	return g != nil && slices.Contains(g.Vm, vm)
}

// checkHostAffinity refuses a group that would not keep the VM on the hosts which are meant.
func (p *finder) checkHostAffinity(ctx context.Context, cluster ref, want *machine) error {
	vms, hosts := want.VMGroup.name, want.hostGroup
	if vms == "" {
		return nil
	}
	if cluster.Type != clusterType {
		return refusal("hostAffinity: %s is not a cluster, so it has no groups; name another resourcePool", p.inv.Path(cluster))
	}
	actual, err := readDRS(ctx, p.Session, cluster)
	if err != nil {
		return err
	}
	if actual.vmGroup(cluster, vms) == nil {
		return refusal("hostAffinity: the cluster %s has no VM group %q; create it, or correct the name", p.inv.Path(cluster), vms)
	}
	for _, info := range actual[cluster].Rule {
		if r, ok := info.(*types.ClusterVmHostRuleInfo); ok && isTrue(r.Enabled) && r.VmGroupName == vms && r.AffineHostGroupName == hosts {
			return nil
		}
	}
	return refusal("hostAffinity: no rule of the cluster %s keeps the VM group %q on the host group %q; make or enable one", p.inv.Path(cluster), vms, hosts)
}

// reconcileVMGroup has the VM join the group in its note, or leave it if another is wanted. A group is written as a
// whole, so the VM waits for any other write to it.
func (ms *machines) reconcileVMGroup(ctx context.Context, e *edit) error {
	const doing = "changing its VM group"
	ms.rules.mu.Lock()
	defer ms.rules.mu.Unlock()
	inv, err := ms.beginDRSWrite(ctx)
	if err != nil {
		return err
	}
	self, name := e.State.vm.Self, e.State.VMGroup.name
	written := rule{computeOf(inv, orNone(e.State.vm.Runtime.Host)), vmGroupNote + name}
	if task, shared := ms.rules.latest[written]; shared {
		ms.tasks.set(e.ID, started{task: task, doing: doing})
		return nil
	}
	actual, err := readDRS(ctx, ms.Session, written.cluster)
	if err != nil {
		return err
	}
	next := actual.vmGroup(written.cluster, name)
	switch {
	case next == nil:
		return nil // The next plan finds that it is gone.
	case name != e.Next.VMGroup.name:
		next.Vm = slices.DeleteFunc(next.Vm, func(vm ref) bool { return vm == self })
	case !slices.Contains(next.Vm, self):
		next.Vm = append(next.Vm, self)
	}
	task, err := object.NewClusterComputeResource(ms.Vim, written.cluster).Reconfigure(ctx, &types.ClusterConfigSpecEx{
		GroupSpec: []types.ClusterGroupSpec{{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationEdit}, Info: next}},
	}, true)
	if err == nil {
		ms.rules.latest[written] = task.Reference()
	}
	return ms.track(e.ID, doing)(task, err)
}
