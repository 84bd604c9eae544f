package vcenter

import (
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// overrides has the methods that take the place of the simulator's, which finds them by name.
type overrides struct {
	s  *Server
	vm *simulator.VirtualMachine
}

func (*overrides) Reference() types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: "Sandbox", Value: "overrides"}
}

// Lock and Unlock tell the simulator to take no lock: there is the turn.
func (*overrides) Lock()   {}
func (*overrides) Unlock() {}

func (l *lab) content() types.ServiceContent {
	return l.registry.Get(vim25.ServiceInstance).(*simulator.ServiceInstance).Content
}

// route sees each SOAP call first. Returning nothing leaves it to the simulator.
func (s *Server) route(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	if ctx.Session == nil {
		return nil, nil
	}
	target := ctx.Session.Get(method.This)
	if target == nil {
		return nil, &types.ManagedObjectNotFound{Obj: method.This} // the simulator would log it too
	}
	vm, isVM := target.(*simulator.VirtualMachine)
	switch method.Name {
	case "CloneVM_Task", "ReconfigVM_Task", "PowerOnVM_Task", "PowerOffVM_Task", "Destroy_Task", "ShutdownGuest":
		if !isVM {
			return nil, nil
		}
	case "WaitForUpdatesEx", "CancelWaitForUpdates":
	default:
		if _, isEntity := target.(mo.Entity); isEntity && !strings.HasPrefix(method.Name, "Query") {
			s.changes.note(method.This)
		}
		return nil, nil
	}
	o := &overrides{s, vm}
	method.This = o.Reference() // or the simulator would prefer the object that it knows
	return o, nil
}

func (o *overrides) CloneVMTask(ctx *simulator.Context, request *types.CloneVM_Task) soap.HasFault {
	folder, ok := o.s.registry.Get(request.Folder).(*simulator.Folder)
	if !ok {
		return &methods.CloneVM_TaskBody{Fault_: simulator.Fault("", &types.ManagedObjectNotFound{Obj: request.Folder})}
	}
	began := o.cloneEvent(request.Name, folder)
	o.s.registry.EventManager().PostEvent(ctx, &types.PostEvent{EventToPost: began})

	task := o.s.startTask(ctx, o.vm, "CloneVM_Task", "clone", func() (types.AnyType, types.BaseMethodFault) {
		return o.s.clone(o.vm, folder, request.Name, request.Spec)
	})
	task.Info.EventChainId, task.Info.Cancelable = began.GetEvent().ChainId, true
	return &methods.CloneVM_TaskBody{Res: &types.CloneVM_TaskResponse{Returnval: task.Self}}
}

// cloneEvent is about the new VM if the source is a template, and else about the source.
func (o *overrides) cloneEvent(name string, folder *simulator.Folder) types.BaseEvent {
	source := types.VmEventArgument{Vm: o.vm.Self, EntityEventArgument: types.EntityEventArgument{Name: o.vm.Name}}
	var event types.VmEvent
	event.Vm, event.Host = &source, &types.HostEventArgument{Host: *o.vm.Runtime.Host}
	event.Datacenter = &types.DatacenterEventArgument{Datacenter: o.s.datacenter.Self}
	if o.vm.Config.Template {
		event.Vm = &types.VmEventArgument{EntityEventArgument: types.EntityEventArgument{Name: name}}
		return &types.VmBeingDeployedEvent{VmEvent: event, SrcTemplate: source}
	}
	cloned := &types.VmBeingClonedEvent{DestName: name, DestHost: *event.Host}
	cloned.VmEvent, cloned.DestFolder.Folder, cloned.DestFolder.Name = event, folder.Self, folder.Name
	return cloned
}

func (o *overrides) ReconfigVMTask(ctx *simulator.Context, request *types.ReconfigVM_Task) soap.HasFault {
	task := o.s.startTask(ctx, o.vm, "ReconfigVM_Task", "reconfigure", func() (types.AnyType, types.BaseMethodFault) {
		return nil, o.s.reconfigure(o.vm, request.Spec)
	})
	return &methods.ReconfigVM_TaskBody{Res: &types.ReconfigVM_TaskResponse{Returnval: task.Self}}
}

func (o *overrides) PowerOnVMTask(ctx *simulator.Context, _ *types.PowerOnVM_Task) soap.HasFault {
	task := o.s.startTask(ctx, o.vm, "PowerOnVM_Task", "powerOn", func() (types.AnyType, types.BaseMethodFault) {
		return nil, o.s.powerOn(o.vm)
	})
	return &methods.PowerOnVM_TaskBody{Res: &types.PowerOnVM_TaskResponse{Returnval: task.Self}}
}

func (o *overrides) PowerOffVMTask(ctx *simulator.Context, _ *types.PowerOffVM_Task) soap.HasFault {
	task := o.s.startTask(ctx, o.vm, "PowerOffVM_Task", "powerOff", func() (types.AnyType, types.BaseMethodFault) {
		return nil, o.s.powerOff(o.vm)
	})
	return &methods.PowerOffVM_TaskBody{Res: &types.PowerOffVM_TaskResponse{Returnval: task.Self}}
}

func (o *overrides) DestroyTask(ctx *simulator.Context, _ *types.Destroy_Task) soap.HasFault {
	task := o.s.startTask(ctx, o.vm, "Destroy_Task", "destroy", func() (types.AnyType, types.BaseMethodFault) {
		return nil, o.s.destroy(o.vm)
	})
	return &methods.Destroy_TaskBody{Res: &types.Destroy_TaskResponse{Returnval: task.Self}}
}

// ShutdownGuest only passes the request on to Tools, so no task shows how it goes.
func (o *overrides) ShutdownGuest(*types.ShutdownGuest) soap.HasFault {
	switch {
	case !isOn(o.vm):
		return &methods.ShutdownGuestBody{Fault_: simulator.Fault("", wrongPowerState(o.vm))}
	case o.vm.Guest.ToolsRunningStatus != toolsRunning:
		return &methods.ShutdownGuestBody{Fault_: simulator.Fault("", &types.ToolsUnavailable{})}
	}
	o.s.later("ShutdownGuest", func() {
		if o.s.registry.Get(o.vm.Self) != nil {
			o.s.powerOff(o.vm) // fails only if it is off by now
		}
	})
	return &methods.ShutdownGuestBody{Res: &types.ShutdownGuestResponse{}}
}
