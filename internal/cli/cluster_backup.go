package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/rollout"
)

func (a *app) backupCommand() *cobra.Command {
	var o clusterOptions
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Back up a cluster's etcd now",
		Long: `Backup cluster takes a snapshot of etcd through the cluster's API, verifies and
encrypts it, and stores it beside the backups that the control plane takes every
five minutes. The data in PersistentVolumes is no part of it.`,
		Example: "  plumb backup cluster",
	}
	o.addAPIServer(cmd)
	o.addOutput(cmd, "text", formatYAML, formatJSON)
	return parentCommand(&cobra.Command{Use: "backup", Short: cmd.Short, Example: cmd.Example},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			c, err := j.observe(ctx, args...)
			if err != nil {
				return err
			}
			taken, err := c.BackUp(ctx)
			if err == nil && !j.printData(taken) {
				j.stdout.Say(fmt.Sprintf("Backed up etcd as %s (%s) in %s.", taken.Name, mebibytes(taken.Size), taken.Location))
			}
			return err
		}))
}

func mebibytes(size int64) string { return fmt.Sprintf("%.1f MiB", float64(size)/(1<<20)) }

func (j *clusterJob) getBackups(ctx context.Context, args []string) error {
	if err := j.findCluster(ctx, args); err != nil {
		return err
	}
	backups, err := j.env.Backups(ctx, j.name)
	if (err != nil && len(backups) == 0) || j.printData(backups) {
		return err
	}
	if len(backups) == 0 {
		j.stderr.Say(fmt.Sprintf("%s has no backup; plumb backup cluster takes one.", j.name))
		return nil
	}
	rows := [][]string{{"NAME", "AGE", "SIZE", "KUBERNETES", "LOCATION"}}
	for _, b := range backups {
		if b.ClusterDeleted {
			b.Location += " (of a deleted cluster)"
		}
		rows = append(rows, []string{b.Name, duration.HumanDuration(time.Since(b.Time)), mebibytes(b.Size), b.KubernetesVersion, b.Location})
	}
	j.stdout.Table(rows)
	return err
}

func (a *app) restoreCommand() *cobra.Command {
	var o clusterOptions
	var choice ops.RestoreOptions
	roll := rollout.Roll{ValidateCount: 1, FailOnValidateError: true}
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Return a cluster to the state of a backup",
		Long: `Restore cluster verifies a backup and shows what restoring it does. With --yes
it replaces the whole control plane with one that starts from the backup,
whether a namespace, etcd's quorum or every server and volume has been lost. The
data that it replaces is kept. If it is interrupted, run it again to go on.`,
		Example: `  plumb restore cluster
  plumb restore cluster --backup 20270104-093000-scheduled --yes
  plumb restore cluster staging.k8s.local --from demo.k8s.local --yes`,
	}
	wrapUsage(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "restore it; else that is only shown")
	flags.StringVar(&choice.Backup, "backup", "", "the `NAME` of a backup (default: the newest regular one)")
	flags.StringVar(&choice.From, "from", "", "take the backup of another `CLUSTER` in the state store, even a deleted one")
	flags.StringVar(&choice.KubernetesVersion, "kubernetes-version", "", "also return to this `RELEASE`, to undo an upgrade")
	flags.DurationVar(&roll.ValidationTimeout, "validation-timeout", 15*time.Minute, "the `TIME` that the cluster has to validate")
	flags.BoolVar(&o.ops.SkipBackup, "skip-backup", false, "do not back up the present data first")
	flags.BoolVar(&o.ops.CloudOnly, "cloudonly", false, "do not ask the cluster, or wait for it")
	o.addDownloadCheck(cmd)
	o.addCredential(cmd)
	o.addAPIServer(cmd)
	o.addLimits(cmd)
	return parentCommand(&cobra.Command{Use: "restore", Short: cmd.Short, Example: "  plumb restore cluster --yes"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			stored, err := j.load(ctx, j.env.LoadOwn, args...)
			if err != nil {
				return err
			}
			return j.adviseYes("To restore it, add --yes.", j.env.Restore(ctx, stored, roll, choice))
		}))
}
