package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cloudconfig"
	"plumb.dev/plumb/internal/cloudconfig/ini"
	"plumb.dev/plumb/internal/cloudconfig/verify"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/openstack/client"
)

// errReported ends a command that has already said why it fails. It is never printed.
var errReported = errors.New("see the report")

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Check the cloud controller manager's cloud.conf",
		Example: "  plumb config check cloud.conf",
		Args:    unknownCommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.checkCommand())
	return cmd
}

type checkOptions struct {
	strict, online bool
	output         string
}

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	formats := []string{"text", formatJSON}
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Report what a cloud.conf gets wrong",
		Long: `Check reads a cloud.conf as the cloud controller manager does, and reports each
line that is misspelt, misplaced or without effect. It points out the keys that
Plumb obeys and cloud-provider-openstack ignores. It fails only if the file
cannot work. It changes nothing, and never prints a secret.`,
		Example: `  # With no cloud
  plumb config check cloud.conf

  # Also log in, and look up every id and name
  plumb config check --online cloud.conf

  # The file that a cluster uses now
  kubectl -n kube-system get secret cloud-config \
    -o jsonpath='{.data.cloud\.conf}' | base64 -d | plumb config check -`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("name one cloud.conf to check, or - for stdin")
			case o.output != formats[0] && o.output != formatJSON:
				return fmt.Errorf("there is no output format %q here; use one of text, json", o.output)
			}
			return a.check(cmd.Context(), args[0], o)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.online, "online", false, "log in, and check every id and name")
	flags.BoolVar(&o.strict, "strict", false, "fail on warnings too")
	flags.StringVarP(&o.output, "output", "o", formats[0], "print as `FORMAT`: text, json")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) check(ctx context.Context, path string, o checkOptions) error {
	conf, reading, err := a.readCloudConf(path)
	if err != nil {
		return err
	}
	var login *verify.Login
	if o.online && reading.Findings.Err() == nil {
		login = verify.CloudConf(ctx, conf, reading, client.Options{UserAgent: "plumb/" + version()})
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}

	report := display.NewCheck(reading)
	if login != nil {
		report.Project, report.Region = &display.Project{ID: login.ProjectID, Name: login.ProjectName}, login.Region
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
	case o.strict && reading.Findings.Count(ini.Warning) > 0:
		return errors.New("there are warnings, and --strict allows none")
	}
	return nil
}

func (a *app) readCloudConf(path string) (*cloudconfig.CloudConf, *ini.Reading, error) {
	if path != "-" {
		conf, reading := cloudconfig.OpenCloudConf(path, a.Getenv)
		return conf, reading, nil
	}
	data, err := io.ReadAll(io.LimitReader(a.In, cloudconfig.MaxCloudConfBytes+1))
	if err != nil {
		return nil, nil, fmt.Errorf("reading stdin: %w", err)
	}
	conf, reading := cloudconfig.ReadCloudConf("stdin", data, a.Getenv)
	return conf, reading, nil
}
