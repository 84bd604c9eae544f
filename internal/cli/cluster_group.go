package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
)

const (
	clusterKind = api.KindCluster
	groupKind   = api.KindInstanceGroup
	keyKind     = api.KindSSHCredential
)

// groupFlags are those of create instancegroup.
type groupFlags struct {
	role           string
	subnets, zones []string
	edit, dryRun   bool
}

func (a *app) createGroupCommand() *cobra.Command {
	var o clusterOptions
	var f groupFlags
	cmd := &cobra.Command{
		Use:     "instancegroup NAME",
		Aliases: groupAliases,
		Short:   "Add an instance group to a cluster's spec",
		Long: `Create instancegroup opens an editor on a new group, which starts with the
flavor and the image of another, and stores it. To make its servers, run
plumb update cluster.`,
		Example: `  plumb create instancegroup batch --subnet az1
  plumb create ig batch --edit=false --set spec.machineType=medium`,
		Args: oneGroup,
	}
	cmd.Flags().StringVar(&f.role, "role", "node", "`ROLE`: node, control-plane or bastion")
	cmd.Flags().StringSliceVar(&f.subnets, "subnet", nil, "the `NAMES` of its subnets (default: all)")
	cmd.Flags().StringSliceVar(&f.zones, "zone", nil, "its `ZONES` (default: those of the subnets)")
	cmd.Flags().BoolVar(&f.edit, "edit", true, "open an editor, if there is no --set")
	o.addEdits(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the manifest, and store nothing")
	o.addOutput(cmd, formatYAML, formatJSON)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error { return j.createGroup(ctx, args[0], f) })
}

func (j *clusterJob) createGroup(ctx context.Context, name string, f groupFlags) error {
	role, err := ops.ParseRole(f.role)
	if err != nil {
		return err
	}
	stored, err := j.load(ctx, j.env.LoadOwn)
	if err != nil {
		return err
	}
	if slices.Contains(stored.Names(groupKind), name) {
		return fmt.Errorf("the cluster has an instance group %s already; change it with plumb edit ig, or choose another name", name)
	}
	s, err := spec.Read(stored)
	if err != nil {
		return err
	}
	file := spec.Write(spec.DraftGroup(s.Cluster, name, role, f.subnets, f.zones))
	if file.Text, err = spec.Edit(groupKind, file.Text, j.set, j.unset); err != nil {
		return err
	}
	draft := store.Document{Kind: groupKind, Name: name, Text: file.Text}
	if f.edit && !f.dryRun && len(j.set)+len(j.unset) == 0 {
		return j.editByHand(ctx, stored, draft)
	}
	group, err := parseAs(draft, file.Name)
	switch {
	case err != nil:
		return withoutLines(err)
	case !f.dryRun:
		return withoutLines(j.revise(ctx, stored, group))
	}
	if _, err := j.env.Propose(stored, stored, group); err != nil {
		return withoutLines(err)
	}
	return j.printDocuments([]store.Document{draft})
}
