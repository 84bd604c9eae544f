package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/config/verify"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	vsphereclient "plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/version"
)

// errReported ends a command that has already said why it fails. It is never printed.
var errReported = errors.New("see the report")

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Check the cloud controller manager's cloud.conf or vsphere.conf",
		Example: "  plumb config check cloud.conf",
		Args:    unknownCommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.checkCommand())
	return cmd
}

type checkOptions struct {
	strict, online   bool
	output, provider string
}

const (
	providerOpenStack = "openstack"
	providerVSphere   = "vsphere"
)

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	formats := []string{"text", formatJSON}
	providers := []string{providerOpenStack, providerVSphere}
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Report what a cloud.conf or vsphere.conf gets wrong",
		Long: `Check reads OpenStack's cloud.conf, or a vsphere.conf in YAML or INI, as the
cloud controller manager does, and reports each line that is misspelt, misplaced
or without effect. It points out what Plumb reads otherwise than the provider
that it replaces. It fails if the file cannot work, or if a setting that
restricts access cannot be read. It changes nothing, and never prints a secret.`,
		Example: `  # With no cloud
  plumb config check cloud.conf
  plumb config check vsphere.conf

  # Also log in, and look up every id and name
  plumb config check --online cloud.conf

  # The file that a cluster uses now
  kubectl -n kube-system get secret cloud-config \
    -o jsonpath='{.data.cloud\.conf}' | base64 -d | plumb config check -`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("name one cloud.conf or vsphere.conf to check, or - for stdin")
			case o.output != formats[0] && o.output != formatJSON:
				return fmt.Errorf("there is no output format %q here; use one of text, json", o.output)
			case o.provider != "" && !slices.Contains(providers, o.provider):
				return fmt.Errorf("there is no cloud provider %q; use one of openstack, vsphere", o.provider)
			}
			return a.check(cmd.Context(), args[0], o)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.online, "online", false, "log in, and check every id and name")
	flags.BoolVar(&o.strict, "strict", false, "fail on warnings too")
	flags.StringVarP(&o.output, "output", "o", formats[0], "print as `FORMAT`: text, json")
	flags.StringVar(&o.provider, "cloud-provider", "", "read as `CLOUD`'s file: openstack, vsphere")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("cloud-provider", cobra.FixedCompletions(providers, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) check(ctx context.Context, path string, o checkOptions) error {
	report, err := a.checkFile(ctx, path, o)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if o.output == formatJSON {
		a.stdout.JSON(report)
		a.stderr.Check(report)
	} else {
		a.stdout.Check(report)
	}
	switch {
	case !report.Usable:
		return errReported
	case o.strict && report.Findings.Count(ini.Warning) > 0:
		return errors.New("there are warnings, and --strict allows none")
	}
	return nil
}

func (a *app) checkFile(ctx context.Context, name string, o checkOptions) (*display.Check, error) {
	var data []byte
	var failed *ini.Reading
	if name == "-" {
		var err error
		if data, err = io.ReadAll(io.LimitReader(a.In, cloudconfig.MaxCloudConfBytes+1)); err != nil {
			return nil, fmt.Errorf("reading stdin: %w", err)
		}
		name = "stdin"
	} else {
		data, failed = cloudconfig.ReadConfigFile(name)
	}
	if o.provider == "" && cloudconfig.IsVSphereConf(name, data) {
		o.provider = providerVSphere
	}
	switch {
	case failed != nil:
		return display.NewCheck(cmp.Or(o.provider, providerOpenStack), failed), nil
	case o.provider == providerVSphere:
		return a.checkVSphereConf(ctx, name, data, o.online), nil
	default:
		return a.checkCloudConf(ctx, name, data, o.online), nil
	}
}

func (a *app) checkCloudConf(ctx context.Context, name string, data []byte, online bool) *display.Check {
	conf, reading := cloudconfig.ReadCloudConf(name, data, a.Getenv)
	var login *verify.Login
	if online && reading.Findings.Err() == nil {
		login = verify.CloudConf(ctx, conf, reading, client.Options{UserAgent: "plumb/" + version.String()})
	}
	report := display.NewCheck(providerOpenStack, reading)
	if login != nil {
		report.Project, report.Region = &display.Project{ID: login.ProjectID, Name: login.ProjectName}, login.Region
	}
	return report
}

func (a *app) checkVSphereConf(ctx context.Context, name string, data []byte, online bool) *display.Check {
	conf, reading := cloudconfig.ReadVSphereConf(name, data, a.Getenv)
	var logins []verify.VCenterLogin
	if online && reading.Findings.Err() == nil {
		logins = verify.VSphereConf(ctx, conf, reading, a.Getenv, vsphereclient.Options{UserAgent: "plumb/" + version.String()})
	}
	report := display.NewCheck(providerVSphere, reading)
	for _, login := range logins {
		report.VCenters = append(report.VCenters, display.CheckedVCenter(login))
	}
	return report
}
