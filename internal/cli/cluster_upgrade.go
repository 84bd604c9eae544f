package cli

import (
	"context"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/store"
)

func (a *app) upgradeCommand() *cobra.Command {
	var o clusterOptions
	var f rollFlags
	var release string
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Bring a cluster to a later release of Kubernetes",
		Long: `Upgrade cluster checks the version skew, etcd's version and that the downloads
exist. With --yes it stores the release in the spec and backs up etcd. It then
replaces the control plane, updates the add-ons and replaces the nodes. If it is
interrupted, run it again to go on.`,
		Example: `  plumb upgrade cluster
  plumb upgrade cluster --kubernetes-version ` + bootstrap.DefaultVersion + ` --yes`,
	}
	f.add(cmd, &o)
	f.addIntervals(cmd)
	cmd.Flags().StringVar(&release, "kubernetes-version", "", "the `RELEASE` (default: that of an unfinished upgrade, or else "+bootstrap.DefaultVersion+")")
	return parentCommand(&cobra.Command{Use: "upgrade", Short: cmd.Short, Example: "  plumb upgrade cluster --yes"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			return j.exclusively(ctx, cmd, args, func(ctx context.Context, stored *store.Cluster) error {
				outdated := 0
				err := j.env.Upgrade(ctx, stored, f.complete(ctx, j), release, func(u *ops.RollingUpdate) { outdated = j.printRollingUpdate(u) })
				if outdated == 0 {
					return err
				}
				return j.adviseYes("To upgrade, add --yes.", err)
			})
		}))
}
