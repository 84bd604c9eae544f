package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/vsphere/guest"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

func (a *app) addressesCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "addresses -f PATH",
		Short: "Show each machine's addresses, and the rule that typed each",
		Long: `Addresses lists what the guest of each declared VSphereMachine reports, with the
type that the manifest's addressRules give it. It never writes, so rules can be
tried before they are applied.

With --vsphere-config it also shows what the machine's Node would get by that
file's [Nodes] section, so that the two can be made to agree.`,
		Example: `  plumb addresses --owner shop -f machines/

  # Beside the Nodes' addresses
  plumb addresses -f machines/ --vsphere-config vsphere.conf`,
		Args:    noArguments,
		PreRunE: o.needManifests,
		RunE:    a.withJob(&o, (*job).addresses),
	}
	o.addCommon(cmd, "table", formatJSON)
	return cmd
}

func (j *job) addresses(ctx context.Context) error {
	plan, err := j.runner.Observe(ctx)
	if err == nil {
		err = j.runner.CheckReads(plan, false)
	}
	if err != nil {
		return err
	}
	document := display.Addresses{WithNodes: j.vsphereConfig != ""}
	for _, m := range j.machines(plan.Changes) {
		decisions, warnings := object.Addresses(m.VSphereMachine)
		shown := display.MachineAddresses{Key: object.KeyOf(m.VSphereMachine), Exists: m.Status.ID != "", Machine: decisions, Warnings: warnings}
		if document.WithNodes && shown.Exists {
			if shown.Node, shown.NodeErr, err = j.nodeAddresses(ctx, m.Status.ID); err != nil {
				return err
			}
		}
		document.Machines = append(document.Machines, shown)
	}
	if len(document.Machines) == 0 {
		return errors.New("the manifests declare no VSphereMachine; for OpenStack's addresses, see plumb get")
	}
	if j.output == formatJSON {
		j.stdout.JSON(document.Document())
	} else {
		j.stdout.Addresses(document)
	}
	j.warnOfAddresses(plan.Changes)
	return nil
}

// nodeAddresses returns what a VM's Node would get, or why it would get nothing.
func (j *job) nodeAddresses(ctx context.Context, uuid string) (decisions []address.Decision, whyNot, err error) {
	inventory, err := j.vcenter.Inventory(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, vm := range inventory.VMs {
		if vm.Config != nil && strings.EqualFold(vm.Config.Uuid, uuid) {
			decisions, whyNot = address.OfVSphereNode(guest.Of(inventory, vm), j.entry.Nodes, nil)
		}
	}
	return decisions, whyNot, nil
}

// declaredMachine is a machine with the declaration that it is, or is part of.
type declaredMachine struct {
	*vsphere.VSphereMachine
	of *declaration
}

// machines returns the declared machines, with their status.
func (j *job) machines(changes []*engine.Change) (machines []declaredMachine) {
	byKey := map[engine.Key][]*engine.Change{}
	for _, c := range changes {
		byKey[c.Key] = append(byKey[c.Key], c)
	}
	for _, d := range j.declared.objects {
		for _, obj := range append([]object.Object{d.Value}, d.Parts...) {
			if m, ok := obj.(*vsphere.VSphereMachine); ok {
				object.SetStatus(m, byKey[object.KeyOf(m)], time.Now())
				machines = append(machines, declaredMachine{m, d})
			}
		}
	}
	return machines
}

// warnOfAddresses warns about rules that match nothing, and about machines that they leave with no internal address.
func (j *job) warnOfAddresses(changes []*engine.Change) {
	if j.intent != engine.Wanted {
		return
	}
	var problems []engine.Problem
	for _, m := range j.machines(changes) {
		path := "spec.addressRules"
		if object.TemplateOf(m.of.Value) != "" {
			path = "spec.machineTemplateRef.addressRules"
		}
		_, warnings := object.Addresses(m.VSphereMachine)
		for _, warning := range warnings {
			problems = append(problems, engine.Problem{Root: m.of.Root.Key, Path: path, Message: warning})
		}
	}
	for _, problem := range j.declared.locate(problems) {
		j.stderr.Warn(problem.Error())
	}
}
