package vcenter

import (
	"sync"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// changes hears of what happens in a simulator. It has a lock, since the simulator runs each task in a goroutine.
type changes struct {
	mu        sync.Mutex
	revisions map[types.ManagedObjectReference]int
	fresh     map[types.ManagedObjectReference]bool
	tasks     []*simulator.Task
}

func watchChanges(registry *simulator.Registry) *changes {
	c := &changes{revisions: map[types.ManagedObjectReference]int{}, fresh: map[types.ManagedObjectReference]bool{}}
	registry.AddHandler(c)
	return c
}

func (c *changes) Reference() types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: "Sandbox", Value: "changes"}
}

func (c *changes) PutObject(_ *simulator.Context, object mo.Reference) {
	c.note(object.Reference())
	if task, ok := object.(*simulator.Task); ok && task.Execute != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.tasks = append(c.tasks, task)
	}
}

func (c *changes) UpdateObject(_ *simulator.Context, object mo.Reference, _ []types.PropertyChange) {
	c.note(object.Reference())
}

func (c *changes) RemoveObject(_ *simulator.Context, ref types.ManagedObjectReference) { c.note(ref) }

func (c *changes) note(ref types.ManagedObjectReference) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revisions[ref]++
	c.fresh[ref] = true
}

func (c *changes) revision(ref types.ManagedObjectReference) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.revisions[ref]
}

// take returns what has changed since it was last called.
func (c *changes) take() map[types.ManagedObjectReference]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := c.fresh
	c.fresh = map[types.ManagedObjectReference]bool{}
	return fresh
}

// nextTask returns each task that the simulator has started once, and then nil.
func (c *changes) nextTask() (task *simulator.Task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.tasks) > 0 {
		task, c.tasks = c.tasks[0], c.tasks[1:]
	}
	return task
}
