package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
)

func (a *app) rotateCommand() *cobra.Command {
	return parentCommand(&cobra.Command{Use: "rotate", Short: "Replace a cluster's cloud credential or its CA", Example: "  plumb rotate credentials --yes"},
		a.rotateCredentialsCommand(), a.rotateCACommand())
}

func (a *app) rotateCredentialsCommand() *cobra.Command {
	var o clusterOptions
	var roll rollout.Roll
	cmd := &cobra.Command{
		Use:     "credentials [CLUSTER]",
		Aliases: []string{"credential"},
		Short:   "Give a cluster a new cloud credential, and revoke the old one",
		Long: `Rotate credentials creates an application credential, restarts the programs in
the cluster that use it, and then revokes the old one. It replaces no server. It
also repairs a cluster whose credential has been deleted or has expired.`,
		Example: "  plumb rotate credentials --yes",
	}
	wrapUsage(cmd)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "rotate it; else that is only shown")
	cmd.Flags().DurationVar(&roll.ValidationTimeout, "validation-timeout", 5*time.Minute, "the `TIME` that the programs have to restart")
	o.addCredential(cmd)
	o.addAPIServer(cmd)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		return j.exclusively(ctx, cmd, args, func(ctx context.Context, stored *store.Cluster) error {
			return j.adviseYes("To rotate it, add --yes.", j.env.RotateCredentials(ctx, stored, roll))
		})
	})
}

func (a *app) rotateCACommand() *cobra.Command {
	var o clusterOptions
	var f rollFlags
	var options ops.RotateOptions
	cmd := &cobra.Command{
		Use:   "ca [CLUSTER]",
		Short: "Replace all of a cluster's keys, and keep it running",
		Long: `Rotate ca replaces the cluster's CAs, its other keys and its cloud credential,
in stages that replace the control plane three times and the nodes twice.
Afterwards all certificates and kubeconfigs from the old CA are refused. It
keeps your own kubeconfig working. If it is interrupted, run it again to go on.`,
		Example: `  plumb rotate ca --yes

  # With time for others to export a new kubeconfig
  plumb rotate ca --yes --pause
  plumb rotate ca --yes`,
	}
	f.add(cmd, &o)
	f.addIntervals(cmd)
	cmd.Flags().BoolVar(&options.Pause, "pause", false, "stop once both the old and the new CA are trusted")
	cmd.Flags().StringVar(&options.Kubeconfig, "kubeconfig", "", "your own `FILE` (default: KUBECONFIG, or ~/.kube/config)")
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		options.Kubeconfig = j.kubeconfigPath(options.Kubeconfig)
		return j.exclusively(ctx, cmd, args, func(ctx context.Context, stored *store.Cluster) error {
			return j.adviseYes("To rotate them, add --yes.", j.env.RotateCA(ctx, stored, f.complete(ctx, j), options))
		})
	})
}
