package vcenter

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// step is something that a method has set going, and that happens after the Transition.
type step struct {
	method string
	due    time.Time
	run    func()
}

func (s *Server) later(method string, run func()) {
	if s.options.Transition == 0 && s.holds[method] == 0 {
		run()
		return
	}
	s.steps = append(s.steps, &step{method, time.Now().Add(s.options.Transition), run})
	time.AfterFunc(s.options.Transition, func() { s.do(func() { s.runSteps(false) }) })
}

func (s *Server) runSteps(early bool) {
	for {
		i := slices.IndexFunc(s.steps, func(step *step) bool {
			return s.holds[step.method] == 0 && (early || !time.Now().Before(step.due))
		})
		if i < 0 {
			return
		}
		next := s.steps[i]
		s.steps = slices.Delete(s.steps, i, i+1)
		next.run()
	}
}

// Hold keeps what a VM's method starts from taking effect until release: its task stays running. The methods are
// CloneVM_Task, ReconfigVM_Task, PowerOnVM_Task, PowerOffVM_Task, Destroy_Task and ShutdownGuest; Boot holds the guests.
func (s *Server) Hold(method string) (release func()) {
	s.do(func() { s.holds[method]++ })
	return sync.OnceFunc(func() {
		s.do(func() {
			s.holds[method]--
			s.runSteps(false)
		})
	})
}

// outcome is a task's result, or its fault.
type outcome = func() (types.AnyType, types.BaseMethodFault)

// startTask begins a task on a VM, under the names that vCenter gives it.
func (s *Server) startTask(ctx *simulator.Context, vm *simulator.VirtualMachine, method, id string, run outcome) *simulator.Task {
	task := simulator.CreateTask(vm, id, nil)
	task.Info.Name, task.Info.EntityName = method, vm.Name
	task.Info.Reason = &types.TaskReasonUser{UserName: ctx.Session.UserName}
	task.Info.State, task.Info.StartTime = types.TaskInfoStateRunning, new(time.Now())
	s.registry.Put(task)
	task.Info.Key, task.Info.Task = task.Self.Value, task.Self

	s.later(method, func() {
		if task.Info.State != types.TaskInfoStateRunning { // cancelled
			return
		}
		var fault types.BaseMethodFault = &types.ManagedObjectNotFound{Obj: vm.Self}
		if s.registry.Get(vm.Self) != nil {
			task.Info.Result, fault = run()
		}
		task.Info.State, task.Info.CompleteTime = types.TaskInfoStateSuccess, new(time.Now())
		if fault != nil {
			task.Info.State, task.Info.Result = types.TaskInfoStateError, nil
			task.Info.Error = &types.LocalizedMethodFault{Fault: fault, LocalizedMessage: "The operation failed."}
		}
		s.changes.note(task.Self)
		s.changes.note(vm.Self)
	})
	return task
}

// settle waits for the simulator's own tasks, so that none runs outside a turn.
func (s *Server) settle() (ended []*simulator.Task) {
	observer := &simulator.Context{}
	for task := s.changes.nextTask(); task != nil; task = s.changes.nextTask() {
		for over := false; ; time.Sleep(100 * time.Microsecond) { // Task.Wait sleeps a hundred times as long
			s.registry.WithLock(observer, task, func() { over = task.Info.CompleteTime != nil })
			if over {
				break
			}
		}
		s.changes.note(*task.Info.Entity) // the simulator changes much without telling
		ended = append(ended, task)
	}
	return ended
}

// await returns the outcome of the task that one of the simulator's methods has started, and leaves no trace of it.
func (s *Server) await(response soap.HasFault) (result types.AnyType, fault types.BaseMethodFault) {
	if refusal := response.Fault(); refusal != nil {
		return nil, refusal.VimFault().(types.BaseMethodFault)
	}
	started := reflect.ValueOf(response).Elem().FieldByName("Res").Elem().FieldByName("Returnval").Interface()
	manager := s.registry.Get(*s.content().TaskManager).(*simulator.TaskManager)
	for _, task := range s.settle() {
		if task.Self == started {
			result = task.Info.Result
			if task.Info.Error != nil {
				fault = task.Info.Error.Fault
			}
		}
		if entity, ok := s.registry.Get(*task.Info.Entity).(mo.Entity); ok {
			simulator.RemoveReference(&entity.Entity().RecentTask, task.Self)
		}
		simulator.RemoveReference(&manager.RecentTask, task.Self)
		s.registry.Remove(s.context(), task.Self)
	}
	return result, fault
}
