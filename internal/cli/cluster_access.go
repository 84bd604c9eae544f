package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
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
--admin it issues a certificate that has all rights, which cannot be revoked.
The file is locked as kubectl locks it, replaced at once, and given mode 0600.`,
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
			first, _, _ := strings.Cut(j.Getenv("KUBECONFIG"), string(os.PathListSeparator))
			path = cmp.Or(path, first, filepath.Join(j.Getenv("HOME"), ".kube", "config"))
			return c.ExportKubeconfig(ctx, path, user, "admin-"+cmp.Or(j.Getenv("USER"), "plumb"), admin)
		}))
}
