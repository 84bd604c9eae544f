package machine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/vsphere/client"
)

const (
	clusterType = "ClusterComputeResource"
	// noGroup is the note of a VM that has left its group, and may still be in its rule.
	noGroup = "-"
)

// group is an anti-affinity group. Its members are the VMs that have its name in their notes. While a cluster has
// two or more of them, it has a DRS rule for them, whose name is its mark.
type group struct {
	name string
	// astray says that the cluster's rules do not have the VM where its note says.
	astray bool
}

func (g group) String() string {
	if g.astray {
		return strings.TrimSpace(g.name + " (its DRS rule is out of date)")
	}
	return g.name
}

func (n notes) group() string {
	if n[groupNote] == noGroup {
		return ""
	}
	return n[groupNote]
}

// rule identifies one of Plumb's DRS rules.
type rule struct {
	cluster ref
	name    string
}

// ruleOf returns the rule that a VM belongs in. It has no name if there is none.
func ruleOf(inv *client.Inventory, vm *mo.VirtualMachine, n notes) rule {
	const room = 80
	r, mark := rule{cluster: computeOf(inv, orNone(vm.Runtime.Host))}, n.stamp().Mark
	if mark != nil && n.group() != "" && r.cluster.Type == clusterType {
		r.name = strings.Join([]string{engine.Format, mark.Owner, mark.Key.Namespace, n.group()}, ":")
	}
	if len(r.name) > room {
		r.name = r.name[:room-9] + "~" + shortHash(r.name)
	}
	return r
}

// rules are Plumb's DRS rules as they are, and the members that each should have.
type rules struct {
	actual  map[rule]*types.ClusterAntiAffinityRuleSpec
	members map[rule][]ref
}

func (ms *machines) readRules(ctx context.Context, inv *client.Inventory, clusters []ref) (rules, error) {
	rs := rules{map[rule]*types.ClusterAntiAffinityRuleSpec{}, map[rule][]ref{}}
	var found []mo.ClusterComputeResource
	if err := property.DefaultCollector(ms.Vim).Retrieve(ctx, clusters, []string{"configurationEx"}, &found); err != nil {
		return rs, failedTo("reading DRS rules", err)
	}
	for _, cluster := range found {
		config, ok := cluster.ConfigurationEx.(*types.ClusterConfigInfoEx)
		if !ok {
			continue
		}
		for _, info := range config.Rule {
			if apart, ok := info.(*types.ClusterAntiAffinityRuleSpec); ok && strings.HasPrefix(apart.Name, engine.Format+":") {
				rs.actual[rule{cluster.Self, apart.Name}] = apart
			}
		}
	}
	for self, vm := range inv.VMs {
		if vm.Config != nil && !vm.Config.Template {
			if r := ruleOf(inv, vm, notesOf(vm.Config)); r.name != "" {
				rs.members[r] = append(rs.members[r], self)
			}
		}
	}
	maps.DeleteFunc(rs.members, func(_ rule, members []ref) bool { return len(members) < 2 })
	return rs, nil
}

// wrongFor returns the rules that have a VM and should not, or that should keep it apart and do not.
func (rs rules) wrongFor(vm ref, own rule) (wrong []rule) {
	belongs := slices.Contains(rs.members[own], vm)
	if actual := rs.actual[own]; belongs && (actual == nil || !isTrue(actual.Enabled) || !slices.Contains(actual.Vm, vm)) {
		wrong = append(wrong, own)
	}
	for r, actual := range rs.actual {
		if slices.Contains(actual.Vm, vm) && (r != own || !belongs) {
			wrong = append(wrong, r)
		}
	}
	return wrong
}

// addRules makes one call, and none unless one of the owner's machines has or had a group.
func (ms *machines) addRules(ctx context.Context, inv *client.Inventory, all byID, owned []string) error {
	grouped, clusters := map[string]rule{}, map[ref]bool{}
	for _, id := range owned {
		if m := all[id].State; m.notes[groupNote] != "" {
			if r := ruleOf(inv, m.vm, m.notes); r.cluster.Type == clusterType {
				grouped[id], clusters[r.cluster] = r, true
			}
		}
	}
	if len(grouped) == 0 {
		return nil
	}
	rs, err := ms.readRules(ctx, inv, slices.Collect(maps.Keys(clusters)))
	for id, own := range grouped {
		seen := all[id]
		if len(rs.wrongFor(seen.State.vm.Self, own)) > 0 {
			seen.State.Group.astray = true
			seen.Revision ^= 1
		}
		all[id] = seen
	}
	return err
}

// ruleWrites lets the members of a group share one task, since a rule is written as a whole.
type ruleWrites struct {
	mu     sync.Mutex
	latest map[rule]ref
}

// mendRules gives the rules that are wrong for one VM all the members that they should have.
func (ms *machines) mendRules(ctx context.Context, seen engine.Seen[machine]) error {
	const doing = "changing its DRS rule"
	ms.rules.mu.Lock()
	defer ms.rules.mu.Unlock()
	// Tasks are looked at first, so that the rules that are read show what the others have done.
	running := map[rule]ref{}
	for r, task := range ms.rules.latest {
		if info, err := ms.taskInfo(ctx, task); err != nil {
			return err
		} else if client.Running(info) {
			running[r] = task
		}
	}
	ms.rules.latest = running
	inv, err := ms.Inventory(ctx)
	if err != nil {
		return err
	}
	own := ruleOf(inv, seen.State.vm, seen.State.notes)
	rs, err := ms.readRules(ctx, inv, []ref{own.cluster})
	if err != nil {
		return err
	}
	wrong, spec := rs.wrongFor(seen.State.vm.Self, own), &types.ClusterConfigSpecEx{}
	for _, r := range wrong {
		if task, shared := running[r]; shared {
			ms.tasks.set(seen.ID, started{task: task, doing: doing})
			return nil
		}
		spec.RulesSpec = append(spec.RulesSpec, rs.change(r))
	}
	if len(wrong) == 0 {
		return nil
	}
	task, err := object.NewClusterComputeResource(ms.Vim, own.cluster).Reconfigure(ctx, spec, true)
	for _, r := range wrong {
		if err == nil {
			running[r] = task.Reference()
		}
	}
	return ms.track(seen.ID, doing)(task, err)
}

func (rs rules) change(r rule) (change types.ClusterRuleSpec) {
	actual, next := rs.actual[r], &types.ClusterAntiAffinityRuleSpec{Vm: rs.members[r]}
	switch {
	case len(next.Vm) == 0:
		change.Operation, change.RemoveKey = types.ArrayUpdateOperationRemove, actual.Key
		return change
	case actual == nil:
		change.Operation = types.ArrayUpdateOperationAdd
	default:
		change.Operation, next.Key, next.RuleUuid = types.ArrayUpdateOperationEdit, actual.Key, actual.RuleUuid
	}
	next.Name, next.Enabled, change.Info = r.name, new(true), next
	return change
}

// leaveGroup takes a step out of the VM's group, if one is left. The note goes first, or the other members would
// put the VM back into the rule.
func (ms *machines) leaveGroup(ctx context.Context, seen engine.Seen[machine]) (leaving bool, err error) {
	switch g := seen.State.Group; {
	case seen.Phase == engine.Failed:
		return false, nil // vCenter takes no change to a VM that it cannot reach.
	case g.name != "":
		return true, ms.reconfigure(ctx, seen, "taking it out of its group", &request{notes: notes{groupNote: noGroup}})
	case g.astray:
		return true, ms.mendRules(ctx, seen)
	default:
		return false, nil
	}
}
