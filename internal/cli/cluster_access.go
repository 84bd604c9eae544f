package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/rollout"
)

func (o *clusterOptions) addAPIServer(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.ops.APIServer, "api-server", "", "reach the cluster at this `URL` (or\nPLUMB_API_SERVER)")
	cmd.Flags().BoolVar(&o.ops.Internal, "internal", false, "reach it inside its own network")
}

func (a *app) exportCommand() *cobra.Command {
	var o clusterOptions
	var admin time.Duration
	var user, path string
	cmd := &cobra.Command{
		Use:     "kubeconfig [CLUSTER]",
		Aliases: []string{"kubecfg"},
		Short:   "Add a cluster to a kubeconfig, and make it the current one",
		Long: `Export kubeconfig writes the cluster's address and CA under its name. With
--admin it issues a certificate that has all rights, which only plumb rotate ca
revokes. The file is locked as kubectl locks it, replaced at once, and given
mode 0600.`,
		Example: `  plumb export kubeconfig --admin
  plumb export kubeconfig --admin=1h --kubeconfig demo.conf`,
	}
	cmd.Flags().DurationVar(&admin, "admin", 0, "add an administrator, for\nthis `TIME`")
	cmd.Flags().Lookup("admin").NoOptDefVal = "18h"
	cmd.Flags().StringVar(&user, "user", "", "or use this `USER` of the file")
	cmd.Flags().StringVar(&path, "kubeconfig", "", "the `FILE` (default: KUBECONFIG, or\n~/.kube/config)")
	o.addAPIServer(cmd)
	acceptKOpsFlags(cmd, kOpsExportFlags)
	return parentCommand(&cobra.Command{Use: "export", Short: cmd.Short, Example: "  plumb export kubeconfig --admin"},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			if cmd.Flags().Changed("admin") && (admin <= 0 || admin > 365*24*time.Hour || user != "") {
				return errors.New("give either --user, or --admin with a time of up to a year, as in --admin=1h")
			}
			c, err := j.observe(ctx, args...)
			if err != nil {
				return err
			}
			return c.ExportKubeconfig(ctx, j.kubeconfigPath(path), user, "admin-"+cmp.Or(j.Getenv("USER"), "plumb"), admin)
		}))
}

// kubeconfigPath returns the file that is named, or else the one that kubectl writes to.
func (j *clusterJob) kubeconfigPath(named string) string {
	first, _, _ := strings.Cut(j.Getenv("KUBECONFIG"), string(os.PathListSeparator))
	return cmp.Or(named, first, filepath.Join(j.Getenv("HOME"), ".kube", "config"))
}

// errInvalid is how validate ends when the cluster fails its checks, which it has printed.
var errInvalid = errors.New("the cluster is not ready")

func (a *app) validateCommand() *cobra.Command {
	var o clusterOptions
	var f ops.ValidateOptions
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Check that a cluster's servers have joined, and that it works",
		Long: `Validate cluster checks that every member has a running server whose Node is
ready, and that the control plane's pods and all other critical ones are. It
also checks etcd's quorum, the cloud credential, the certificates and the age of
the backups. It exits 2 if a check fails, and 1 if it could not tell.`,
		Example: "  plumb validate cluster --wait 15m",
	}
	flags := cmd.Flags()
	flags.DurationVar(&f.Wait, "wait", 0, "keep trying for this `TIME`")
	flags.DurationVar(&f.Interval, "interval", 10*time.Second, "the `TIME` between tries")
	flags.IntVar(&f.Count, "count", 1, "it has to pass `N` times in a row")
	flags.IntVar(&f.Tolerance.UnreadyNodes, "max-unready-nodes", 0, "overlook `N` nodes of each group")
	flags.StringVar(&o.ops.Kubeconfig, "kubeconfig", "", "log in by the cluster's context in this `FILE`")
	o.addAPIServer(cmd)
	o.addOutput(cmd, "table", formatYAML, formatJSON)
	return parentCommand(&cobra.Command{Use: "validate", Short: cmd.Short, Example: cmd.Example},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			c, err := j.observe(ctx, args...)
			if err != nil {
				return err
			}
			v, err := c.Validate(ctx, f)
			if err != nil {
				return err
			}
			if !j.printData(v) {
				j.printValidation(v)
			}
			if len(v.Failures) > 0 {
				return errInvalid
			}
			return nil
		}))
}

func (j *clusterJob) printValidation(v rollout.Validation) {
	rows := [][]string{{"NODE", "INSTANCE-GROUP", "ROLE", "READY"}}
	for _, n := range v.Nodes {
		rows = append(rows, []string{n.Name, n.Group, n.Role, strconv.FormatBool(n.Ready)})
	}
	if len(v.Nodes) > 0 {
		j.stdout.Table(rows)
	}
	state := "ready"
	for _, failure := range v.Failures {
		j.stdout.Say(failure.String())
		state = "not ready"
	}
	j.stdout.Say(fmt.Sprintf("The cluster %s is %s.", j.name, state))
}
