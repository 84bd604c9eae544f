package machine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

const (
	clusterType = "ClusterComputeResource"
	// noGroup is the note of a VM that has left its group, and may still be in its rule.
	noGroup = "-"
)

// group is an anti-affinity group. Its members are the VMs that have its name in their notes. While a cluster has
// two or more of them, it has a DRS rule for them, whose name is its mark. The type serves for a VM group too.
type group struct {
	name string
	// outOfSync says that DRS does not have the VM where its note says.
	outOfSync bool
}

func (g group) String() string {
	if g.outOfSync {
		return strings.TrimSpace(g.name + " (DRS is out of date)")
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
	r, own := rule{cluster: computeOf(inv, orNone(vm.Runtime.Host))}, n.stamp().Mark
	if own != nil && n.group() != "" && r.cluster.Type == clusterType {
		r.name = strings.Join([]string{mark.Format, own.Owner, own.Key.Namespace, n.group()}, ":")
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

// drs is the configuration of some clusters.
type drs map[ref]*types.ClusterConfigInfoEx

func readDRS(ctx context.Context, s *client.Session, clusters ...ref) (drs, error) {
	var found []mo.ClusterComputeResource
	if err := property.DefaultCollector(s.Vim).Retrieve(ctx, clusters, []string{"configurationEx"}, &found); err != nil {
		return nil, failedTo("reading DRS rules", err)
	}
	configs := drs{}
	for _, cluster := range found {
		if config, ok := cluster.ConfigurationEx.(*types.ClusterConfigInfoEx); ok {
			configs[cluster.Self] = config
		}
	}
	return configs, nil
}

func (d drs) rules(inv *client.Inventory) rules {
	actual := map[rule]*types.ClusterAntiAffinityRuleSpec{}
	for cluster, config := range d {
		for _, info := range config.Rule {
			if apart, ok := info.(*types.ClusterAntiAffinityRuleSpec); ok && strings.HasPrefix(apart.Name, mark.Format+":") {
				actual[rule{cluster, apart.Name}] = apart
			}
		}
	}
	return rules{actual, membersOf(inv)}
}

// memberships names the rules and groups that hold a VM, apart from those that Plumb put it into.
// vCenter takes a destroyed VM out of them, and nothing puts its successor in.
func (d drs) memberships(cluster ref, m *machine) (names []string) {
	config := d[cluster]
	if config == nil {
		return nil
	}
	for _, info := range config.Rule {
		var members []ref
		switch r := info.(type) {
		case *types.ClusterAffinityRuleSpec:
			members = r.Vm
		case *types.ClusterAntiAffinityRuleSpec:
			members = r.Vm
		}
		name := info.GetClusterRuleInfo().Name
		if slices.Contains(members, m.vm.Self) && !strings.HasPrefix(name, mark.Format+":") {
			names = append(names, "DRS rule "+strconv.Quote(name))
		}
	}
	for _, info := range config.Group {
		if g, ok := info.(*types.ClusterVmGroup); ok && g.Name != m.VMGroup.name && slices.Contains(g.Vm, m.vm.Self) {
			names = append(names, "DRS group "+strconv.Quote(g.Name))
		}
	}
	slices.Sort(names)
	return names
}

// membersOf gives a rule no more VMs than its cluster has hosts, or DRS would refuse to start the others.
// The oldest count, so that a newcomer moves nobody.
func membersOf(inv *client.Inventory) map[rule][]ref {
	members, hosts := map[rule][]ref{}, map[ref]int{}
	for self, vm := range inv.VMs {
		if vm.Config != nil && !vm.Config.Template {
			if r := ruleOf(inv, vm, notesOf(vm.Config)); r.name != "" {
				members[r] = append(members[r], self)
			}
		}
	}
	for r, entity := range inv.Entities {
		if r.Type == "HostSystem" {
			hosts[entity.Parent]++
		}
	}
	created := func(vm ref) time.Time { return *cmp.Or(inv.VMs[vm].Config.CreateDate, new(time.Time)) }
	for r, vms := range members {
		slices.SortFunc(vms, func(a, b ref) int { return cmp.Or(created(a).Compare(created(b)), cmp.Compare(a.Value, b.Value)) })
		members[r] = vms[:min(len(vms), hosts[r.cluster])]
		if len(members[r]) < 2 {
			delete(members, r)
		}
	}
	return members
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

// addRules reads once per resync and after a write. A failure holds up only the machines that have or had a group.
func (ms *machines) addRules(ctx context.Context, inv *client.Inventory, all byID, owned []string) {
	clustered, clusters := map[string]rule{}, map[ref]bool{}
	for _, id := range owned {
		m := all[id].State
		if r := ruleOf(inv, m.vm, m.notes); r.cluster.Type == clusterType {
			clustered[id], clusters[r.cluster] = r, true
		}
	}
	if len(clustered) == 0 {
		return
	}
	c, needed := &ms.rules, slices.Collect(maps.Keys(clusters))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read.due(ctx, len(c.latest) > 0 || slices.ContainsFunc(needed, func(r ref) bool { return !c.clusters[r] })) {
		err := ms.dropEndedWrites(ctx)
		if err == nil {
			c.actual, err = readDRS(ctx, ms.Session, needed...)
		}
		c.clusters = clusters
		c.read.done(ctx, err)
	}
	rs := c.actual.rules(inv)
	for id, own := range clustered {
		seen := all[id]
		m := &seen.State
		m.memberships = c.actual.memberships(own.cluster, m)
		grouped := m.notes[groupNote] != "" || m.VMGroup.name != ""
		switch {
		case !grouped && c.read.err != nil:
			m.memberships = []string{"its DRS rules and groups, which cannot be read"}
		case !grouped:
		case c.read.err != nil:
			c.read.withhold(&seen)
		default:
			m.Group.outOfSync = len(rs.wrongFor(m.vm.Self, own)) > 0
			m.VMGroup.outOfSync = m.VMGroup.name != "" && !c.actual.holds(own.cluster, m.VMGroup.name, m.vm.Self)
			for bit, outOfSync := range []bool{m.Group.outOfSync, m.VMGroup.outOfSync} {
				if outOfSync {
					seen.Revision ^= 1 << bit
				}
			}
		}
		all[id] = seen
	}
}

// ruleCache holds the rules of some clusters for a period. A write never relies on it.
type ruleCache struct {
	mu       sync.Mutex
	read     periodicRead
	clusters map[ref]bool
	actual   drs
	// latest lets the members of a group share one task, since a rule is written as a whole.
	latest map[rule]ref
}

// dropEndedWrites comes before a read of the rules, so that this shows what they have done.
func (ms *machines) dropEndedWrites(ctx context.Context) error {
	running := map[rule]ref{}
	for r, task := range ms.rules.latest {
		if info, err := ms.taskInfo(ctx, task); err != nil {
			return failedTo("reading DRS rules", err)
		} else if client.Running(info) {
			running[r] = task
		}
	}
	ms.rules.latest = running
	return nil
}

// beginDRSWrite invalidates the cached rules, and returns a fresh inventory. The caller holds ms.rules.mu.
func (ms *machines) beginDRSWrite(ctx context.Context) (*client.Inventory, error) {
	ms.rules.clusters = nil
	if err := ms.dropEndedWrites(ctx); err != nil {
		return nil, err
	}
	return ms.Inventory(ctx)
}

// reconcileRules gives the rules that are wrong for one VM all the members that they should have.
func (ms *machines) reconcileRules(ctx context.Context, seen engine.Resource[machine]) error {
	const doing = "changing its DRS rule"
	ms.rules.mu.Lock()
	defer ms.rules.mu.Unlock()
	inv, err := ms.beginDRSWrite(ctx)
	if err != nil {
		return err
	}
	own := ruleOf(inv, seen.State.vm, seen.State.notes)
	actual, err := readDRS(ctx, ms.Session, own.cluster)
	if err != nil {
		return err
	}
	rs := actual.rules(inv)
	wrong, spec := rs.wrongFor(seen.State.vm.Self, own), &types.ClusterConfigSpecEx{}
	for _, r := range wrong {
		if task, shared := ms.rules.latest[r]; shared {
			ms.tasks.set(seen.ID, started{task: task, doing: doing})
			return nil
		}
		spec.RulesSpec = append(spec.RulesSpec, rs.change(r))
	}
	if len(wrong) == 0 {
		return nil
	}
	task, err := object.NewClusterComputeResource(ms.Vim, own.cluster).Reconfigure(ctx, spec, true)
	if err == nil {
		for _, r := range wrong {
			ms.rules.latest[r] = task.Reference()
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

// leaveGroup takes a step out of the VM's group, if one is left. The note is removed first, or the other members would
// put the VM back into the rule.
func (ms *machines) leaveGroup(ctx context.Context, seen engine.Resource[machine]) (leaving bool, err error) {
	switch g := seen.State.Group; {
	case seen.Phase == engine.Failed:
		return false, nil // vCenter takes no change to a VM that it cannot reach.
	case g.name != "":
		return true, ms.reconfigure(ctx, seen, "taking it out of its group", &request{notes: notes{groupNote: noGroup}})
	case g.outOfSync:
		return true, ms.reconcileRules(ctx, seen)
	default:
		return false, nil
	}
}
