package operator

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"plumb.dev/plumb/internal/text/advice"
)

// Command returns the command that runs the operator.
func Command() *cobra.Command {
	var o Options
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Keep OpenStack and vSphere equal to the custom resources of a Kubernetes cluster",
		Example: `  # See what it would do, and change nothing
  plumb-controller operator --owner prod --dry-run --once

  plumb-controller operator --owner prod --leader-elect --namespace shop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(o.CheckFlags(time.Second), advice.CheckOwner(o.Owner)); err != nil {
				return err
			}
			kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil)
			config, err := kubeconfig.ClientConfig()
			if err != nil {
				return fmt.Errorf("cannot find the Kubernetes API (%w); give --kubeconfig, or run in a pod", err)
			}
			own, _, _ := kubeconfig.Namespace() // It falls back to "default".
			o.LeaseNamespace, o.IdentityNamespace = cmp.Or(o.LeaseNamespace, own), cmp.Or(o.IdentityNamespace, own)
			// The API server shares itself out fairly, so the client need not hold back.
			config.QPS = -1

			level := slog.LevelInfo
			if o.Once {
				level = slog.LevelWarn
			}
			o.Out, o.Log = cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			klog.SetSlogLogger(o.Log)
			slog.SetDefault(o.Log)
			return Run(cmd.Context(), config, o)
		},
	}
	flags := cmd.Flags()
	o.AddFlags(flags)
	flags.StringVar(&rules.ExplicitPath, "kubeconfig", "", "the kubeconfig `FILE` (default: KUBECONFIG, ~/.kube/config, or the pod's service account)")
	flags.StringVar(&o.Owner, "owner", os.Getenv("PLUMB_OWNER"), "the `NAME` of this installation, which marks its resources (required; or PLUMB_OWNER)")
	flags.StringSliceVar(&o.Namespaces, "namespace", nil, "watch only this `NAMESPACE`; repeatable (default: all)")
	flags.StringVar(&o.WatchFilter, "watch-filter", "", "act only on objects whose label cluster.x-k8s.io/watch-filter has this `VALUE`")
	flags.StringVar(&o.IdentityNamespace, "identity-namespace", "", "the `NAMESPACE` of the Secrets that VSphereClusterIdentities name (default: the pod's, or the kubeconfig's)")
	flags.StringVar(&o.DefaultCloud, "default-cloud", "", "the `CLOUD` of the operator's own clouds.yaml for objects without cloudCredentialsRef")
	flags.StringVar(&o.VSphereConfig, "vsphere-config", "", "the vsphere.conf `FILE` for machines without identityRef (default: the GOVC_* variables)")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "work only while holding a Lease")
	flags.StringVar(&o.LeaseName, "leader-election-id", "", "the Lease's `NAME` (default: plumb-OWNER)")
	flags.StringVar(&o.LeaseNamespace, "leader-election-namespace", "", "the Lease's `NAMESPACE` (default: the pod's, or the kubeconfig's)")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", "0", "serve /metrics on this `ADDRESS`; 0 turns it off")
	flags.StringVar(&o.HealthAddress, "health-probe-bind-address", "0", "serve /healthz and /readyz on this `ADDRESS`; 0 turns it off")
	return cmd
}
