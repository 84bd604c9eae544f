package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

func (a *app) createCommand() *cobra.Command {
	var o clusterOptions
	cmd := &cobra.Command{
		Use:   "create -f PATH",
		Short: "Store a cluster, an instance group or an SSH key",
		Long: `Create -f stores new Clusters, InstanceGroups and SSHCredentials, in Plumb's
version or in kOps's. It does not touch the cloud; plumb update cluster does.`,
		Example: "  plumb create -f cluster.yaml",
		Args:    noArguments,
		PreRunE: o.needManifests,
	}
	o.addFiles(cmd)
	cmd.AddCommand(a.createClusterCommand(), a.createGroupCommand(), a.createKeyCommand())
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, _ []string) error {
		return j.storeFiles(ctx, true, false)
	})
}

func (a *app) replaceCommand() *cobra.Command {
	var o clusterOptions
	var force bool
	cmd := &cobra.Command{
		Use:   "replace -f PATH",
		Short: "Put manifests in place of the stored ones",
		Long: `Replace stores manifests in place of those of the same kind and name, and shows
each field that this changes. It does not touch the cloud.`,
		Example: `  plumb get all -o yaml > cluster.yaml
  plumb replace -f cluster.yaml`,
		Args:    noArguments,
		PreRunE: o.needManifests,
	}
	o.addFiles(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "create what is not stored yet")
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, _ []string) error {
		return j.storeFiles(ctx, force, true)
	})
}

// readStored reads the manifests of -f, which must be of one cluster, and takes that cluster's name.
// For portsOnly, it skips the objects and fields that have no bearing on ports.
func (j *clusterJob) readStored(portsOnly bool) ([]manifest.Object, error) {
	parse := manifest.ParseStored
	if portsOnly {
		parse = manifest.ParsePorts
	}
	files, problems := manifest.Read(j.files, j.In)
	all, more := parse(files...)
	problems = append(problems, more...)
	refuse := func(o manifest.Object, path, format string, args ...any) {
		problems = append(problems, manifest.Problem{Position: o.Position(path), Object: o.String(), Message: fmt.Sprintf(format, args...)})
	}
	var objects []manifest.Object
	for _, o := range all {
		duplicate := slices.IndexFunc(objects, func(other manifest.Object) bool { return other.String() == o.String() })
		switch {
		case o.Value == nil && portsOnly:
		case o.Value == nil:
			refuse(o, "kind", "a state store keeps only the kinds Cluster, InstanceGroup and SSHCredential; for others, use plumb apply")
		case j.named && spec.ClusterOf(o) != "" && spec.ClusterOf(o) != j.name:
			refuse(o, "metadata", "it is of the cluster %s, and this command works on %s; run it once for each", spec.ClusterOf(o), j.name)
		case duplicate >= 0:
			refuse(o, "metadata.name", "already declared at %s; remove one of the two", objects[duplicate].Position("metadata.name"))
		default:
			objects = append(objects, o)
			if spec.ClusterOf(o) != "" {
				j.name, j.named = spec.ClusterOf(o), true
			}
		}
	}
	if len(problems)+len(objects) == 0 {
		return nil, errors.New("the input holds no Cluster, InstanceGroup or SSHCredential")
	}
	problems.Sort()
	return objects, problems.Err()
}

// storeFiles stores all the manifests of -f or none.
func (j *clusterJob) storeFiles(ctx context.Context, mayCreate, mayReplace bool) error {
	objects, err := j.readStored(false)
	if err != nil {
		return err
	}
	stored, err := j.load(ctx, j.env.LoadOwn)
	isNew := errors.Is(err, store.ErrNotFound) && slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.Kind == clusterKind })
	if isNew {
		stored = &store.Cluster{Name: j.name}
	} else if err != nil {
		return err
	}
	var problems manifest.Problems
	for _, o := range objects {
		problem := manifest.Problem{Position: o.Position("metadata.name"), Object: o.String()}
		switch exists := slices.Contains(stored.Names(o.Kind), o.Name); {
		case exists && !mayReplace:
			problem.Message = "it is stored already; to change it, use plumb replace -f"
		case !exists && !mayCreate:
			problem.Message = "it is not stored yet; to create it, add --force"
		default:
			continue
		}
		problems = append(problems, problem)
	}
	if len(problems) > 0 {
		return problems
	}
	if !isNew {
		return j.revise(ctx, stored, objects...)
	}
	s, err := j.env.Propose(stored, stored, objects...)
	if err != nil {
		return err
	}
	stored.Documents = s.Documents()
	if err := j.env.Store.Create(ctx, stored); err != nil {
		return err
	}
	j.printRevision(&store.Cluster{}, stored)
	return nil
}
