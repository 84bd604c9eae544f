package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
)

// addCredential is for the commands that may create a server of the control plane.
func (o *clusterOptions) addCredential(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.credential, "cluster-credential", "", "the control plane's login: a `CLOUD`\nof clouds.yaml with an application\ncredential (or PLUMB_CLUSTER_CREDENTIAL)")
}

// suppliedCredential returns the Credential of an ops.Env.
func (j *clusterJob) suppliedCredential() func() (cloudconfig.OpenStack, error) {
	name := cmp.Or(j.credential, j.Getenv("PLUMB_CLUSTER_CREDENTIAL"))
	if name == "" {
		return nil
	}
	return func() (cloudconfig.OpenStack, error) {
		config, warnings, err := cloudconfig.LoadOpenStack(name, func(variable string) string {
			// The other variables describe the user's own login.
			if strings.HasPrefix(variable, "OS_") && !strings.HasPrefix(variable, "OS_CLIENT_") && variable != "OS_REGION_NAME" {
				return ""
			}
			return j.Getenv(variable)
		})
		j.warn(warnings)
		return config, err
	}
}
