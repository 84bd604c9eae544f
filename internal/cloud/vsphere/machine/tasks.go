package machine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
)

// tasks is what this process knows of vCenter's tasks beyond what the inventory shows. Losing it loses only the
// message of a failure: a task on a VM is found again through the VM, and a clone through its template.
type tasks struct {
	mu sync.Mutex
	// started holds the latest task for each machine, by its id, until that task has succeeded.
	started map[string]started
	// foreignClones are the clones under way that this process is not known to have started.
	foreignClones map[ref]foreignClone
	// listed says that there has been a read, and unclearAt is when a clone request last got no clear answer.
	listed    bool
	unclearAt time.Time
}

type started struct {
	task ref
	// doing describes the task for a status.
	doing string
	// clone is set for the task that creates the machine.
	clone *pendingClone
	fault error
}

// pendingClone is what is known of a machine that has no VM yet.
type pendingClone struct {
	name, instance string
	stamp          engine.Stamp
}

type foreignClone struct {
	// name is that of the VM which it makes, once vCenter has said.
	name string
	// mayBeOurs says that it may come of a request of Plumb's: an earlier process's, or one that got no answer.
	mayBeOurs bool
}

// inventoryLag is how long the inventory is given to show what vCenter has done.
const inventoryLag = time.Minute

func (t *tasks) set(id string, s started) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.started[id] = s
}

func (t *tasks) forget(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.started, id)
}

func (t *tasks) all() map[string]started {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.started)
}

func (t *tasks) recordUnclearClone() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unclearAt = time.Now()
}

// end records how a task came out, unless another has been started since.
func (t *tasks) end(id string, s started) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.started[id].task != s.task:
	case s.fault == nil:
		delete(t.started, id)
	default:
		t.started[id] = s
	}
}

// track returns a function that takes the results of a call which starts a task for the machine.
func (ms *machines) track(id, doing string) func(*object.Task, error) error {
	return func(task *object.Task, err error) error {
		if err != nil {
			return failedTo(doing, err)
		}
		ms.tasks.set(id, started{task: task.Reference(), doing: doing})
		return nil
	}
}

// failedTo never says NotFound: what vCenter misses may be a network or a disk, and only a read shows that a VM is gone.
func failedTo(doing string, err error) error {
	err = client.Explain(err)
	if err == nil {
		return nil
	}
	explained := engine.Error{Class: engine.ClassOf(err), Message: doing + ": " + err.Error()}
	if known, ok := errors.AsType[*engine.Error](err); ok {
		explained.RetryAfter = known.RetryAfter
	}
	if explained.Class == engine.NotFound {
		explained.Class = engine.Stale
	}
	return &explained
}

// taskInfo takes a task that vCenter has forgotten to have succeeded. The VM shows whether it did.
func (ms *machines) taskInfo(ctx context.Context, task ref) (types.TaskInfo, error) {
	var t mo.Task
	err := client.Explain(property.DefaultCollector(ms.Vim).RetrieveOne(ctx, task, []string{"info"}, &t))
	if engine.ClassOf(err) == engine.NotFound {
		return types.TaskInfo{State: types.TaskInfoStateSuccess}, nil
	}
	return t.Info, err
}

// follow returns an inventory, and those of this process's tasks that are running or have failed. What any other
// has done shows in that inventory.
func (ms *machines) follow(ctx context.Context) (*client.Inventory, map[string]started, error) {
	open := ms.tasks.all()
	inv, err := ms.Inventory(ctx)
	if err != nil {
		return nil, nil, err
	}
	infos, outdated := map[ref]types.TaskInfo{}, false
	for _, s := range open {
		if _, known := infos[s.task]; known || s.fault != nil {
			continue
		}
		info, shown := inv.Tasks[s.task]
		if !shown {
			if info, err = ms.taskInfo(ctx, s.task); err != nil {
				return nil, nil, err
			}
			outdated = outdated || !client.Running(info)
		}
		infos[s.task] = info
	}
	if outdated {
		if inv, err = ms.Inventory(ctx); err != nil {
			return nil, nil, err
		}
	}
	for id, s := range open {
		info := infos[s.task]
		if s.fault != nil || client.Running(info) || awaitsItsVM(inv, info) {
			continue
		}
		s.fault = failedTo(s.doing, client.TaskError(info))
		ms.tasks.end(id, s)
		open[id] = s
		if s.fault == nil {
			delete(open, id)
		}
	}
	return inv, open, nil
}

// awaitsItsVM reports whether a clone has just succeeded, and the inventory does not show its result yet.
func awaitsItsVM(inv *client.Inventory, info types.TaskInfo) bool {
	made, ok := info.Result.(ref)
	vm := inv.VMs[made]
	return ok && isClone(info) && (vm == nil || vm.Config == nil) && info.CompleteTime != nil && time.Since(*info.CompleteTime).Abs() < inventoryLag
}

func isClone(info types.TaskInfo) bool {
	return strings.HasPrefix(info.DescriptionId, "VirtualMachine.clone")
}

// observeForeignClones returns the clones under way that may prove to be of a declared machine. Neither a task nor its
// event shows the mark that the request carried.
func (ms *machines) observeForeignClones(ctx context.Context, inv *client.Inventory) []engine.Resource[machine] {
	own := slices.Collect(maps.Values(ms.tasks.all()))
	ms.tasks.mu.Lock()
	before, mayBeOurs := ms.tasks.foreignClones, !ms.tasks.listed || time.Since(ms.tasks.unclearAt) < inventoryLag
	ms.tasks.mu.Unlock()

	var unknown []engine.Resource[machine]
	now := map[ref]foreignClone{}
	for task, info := range inv.Tasks {
		if !isClone(info) || !client.Running(info) || slices.ContainsFunc(own, func(s started) bool { return s.task == task }) {
			continue
		}
		s, known := before[task]
		if !known {
			s.mayBeOurs = mayBeOurs
		}
		if s.name == "" {
			// An account that may not read events has to wait for every clone that may be Plumb's.
			s.name, _ = ms.CloneTarget(ctx, info)
		}
		now[task] = s
		if s.name != "" || s.mayBeOurs {
			unknown = append(unknown, withUnknownOwner(task, s.name, engine.Busy, "waiting for vCenter's "+task.Value+", a clone that may be this machine's"))
		}
	}
	ms.tasks.mu.Lock()
	defer ms.tasks.mu.Unlock()
	ms.tasks.foreignClones, ms.tasks.listed = now, true
	return unknown
}

func withUnknownOwner(of ref, name string, phase engine.Phase, reason string) engine.Resource[machine] {
	return engine.Resource[machine]{
		Observed: engine.Observed{ID: of.Value, Name: name, Phase: phase, Reason: reason, OwnerUnknown: true, Partial: true},
		State:    machine{Name: name},
	}
}

func (s started) observeClone(id string) engine.Resource[machine] {
	o := engine.Observed{ID: id, Name: s.clone.name, Stamp: s.clone.stamp, Partial: true, Phase: engine.Busy, CloudStatus: "cloning, " + s.doing}
	if s.fault != nil {
		o.Phase, o.CloudStatus, o.Reason, o.NeverHeldData = engine.Failed, "not cloned", s.fault.Error(), true
	}
	return engine.Resource[machine]{Observed: o, State: machine{Name: o.Name}}
}
