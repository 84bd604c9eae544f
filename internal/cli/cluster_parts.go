package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/manifest"
	"plumb.dev/plumb/internal/store"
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

// roleNamed takes a role as kOps's flags do.
func roleNamed(name string) (api.Role, error) {
	switch strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "-", ""), "s") {
	case "node":
		return api.RoleNode, nil
	case "controlplane", "master":
		return api.RoleControlPlane, nil
	case "bastion":
		return api.RoleBastion, nil
	default:
		return "", fmt.Errorf("there is no role %q; use node, control-plane or bastion", name)
	}
}

func (j *clusterJob) createGroup(ctx context.Context, name string, f groupFlags) error {
	role, err := roleNamed(f.role)
	if err != nil {
		return err
	}
	stored, err := j.loadOwn(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(namesIn(stored, groupKind), name) {
		return fmt.Errorf("the cluster has an instance group %s already; change it with plumb edit ig, or choose another name", name)
	}
	s, err := spec.Read(stored)
	if err != nil {
		return err
	}
	file := spec.Write(draftGroup(s.Cluster, name, role, f))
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
	if _, err := j.propose(stored, stored, group); err != nil {
		return withoutLines(err)
	}
	return j.printDocuments([]store.Document{draft})
}

func draftGroup(c cluster.Cluster, name string, role api.Role, f groupFlags) *api.InstanceGroup {
	g := spec.NewGroup(c.Name, name, api.InstanceGroupSpec{Role: role, Subnets: f.subnets, Zones: f.zones})
	least, most := g.Sizes()
	g.Spec.MinSize, g.Spec.MaxSize = &least, &most
	if len(c.Groups) > 0 {
		like := c.Groups[max(0, slices.IndexFunc(c.Groups, func(other *api.InstanceGroup) bool { return other.Role() == role }))]
		g.Spec.MachineType, g.Spec.Image = like.Spec.MachineType, like.Spec.Image
	}
	// Each filter is dropped if it leaves no subnet.
	subnets := c.Spec.Subnets
	for _, unsuited := range []func(api.Subnet) bool{
		func(s api.Subnet) bool { return (s.Type == api.SubnetUtility) != (role == api.RoleBastion) },
		func(s api.Subnet) bool { return !slices.Contains(f.zones, cluster.ZoneOf(s)) },
	} {
		if suited := slices.DeleteFunc(slices.Clone(subnets), unsuited); len(suited) > 0 {
			subnets = suited
		}
	}
	if len(f.subnets) == 0 {
		for _, s := range subnets {
			g.Spec.Subnets = append(g.Spec.Subnets, s.Name)
		}
	}
	return g
}

func (a *app) createKeyCommand() *cobra.Command {
	var o clusterOptions
	var path string
	cmd := &cobra.Command{
		Use:     "sshpublickey [CLUSTER] -i FILE",
		Short:   "Store the SSH key of a cluster's servers",
		Example: "  plumb create sshpublickey -i ~/.ssh/id_ed25519.pub",
	}
	cmd.Flags().StringVarP(&path, "ssh-public-key", "i", "", "the public key's `FILE`")
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		if path == "" {
			return errors.New("no key is named; give -i with a .pub file")
		}
		stored, err := j.loadNamed(ctx, args)
		if err != nil {
			return err
		}
		if len(namesIn(stored, keyKind)) > 0 {
			return errors.New("the cluster has an SSH key, and a server takes only one; first run plumb delete sshpublickey")
		}
		file, err := j.readKey(path)
		if err != nil {
			return err
		}
		objects, problems := manifest.ParseStored(file)
		if len(problems) > 0 {
			return problems
		}
		return j.revise(ctx, stored, objects...)
	})
}

// loadNamed is loadOwn for a command whose argument is the cluster.
func (j *clusterJob) loadNamed(ctx context.Context, args []string) (*store.Cluster, error) {
	if err := j.nameFrom(args); err != nil {
		return nil, err
	}
	return j.loadOwn(ctx)
}

// readKey returns the manifest for a public key's file.
func (j *clusterJob) readKey(path string) (manifest.File, error) {
	// A shell does not expand the tilde in --flag=~/file.
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(j.Getenv("HOME"), rest)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return manifest.File{}, fmt.Errorf("%s is a folder; name a .pub file", path)
	}
	files, problems := manifest.Read([]string{path}, j.In)
	if len(problems) > 0 {
		return manifest.File{}, problems
	}
	if err := spec.CheckPublicKey(files[0].Text); err != nil {
		return manifest.File{}, fmt.Errorf("%s: %w", path, err)
	}
	return spec.Write(spec.NewKey(j.name, files[0].Text)), nil
}
