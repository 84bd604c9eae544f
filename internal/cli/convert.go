package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/object/convert"
	"plumb.dev/plumb/internal/object/manifest"
)

func (a *app) convertCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "convert -f PATH",
		Short: "Rewrite ORC's and CAPV's manifests as Plumb's",
		Long: `Convert rewrites the manifests of the OpenStack Resource Controller (ORC), and
of Cluster API's provider for vSphere (CAPV), to stdout, with their comments and
the references to them. A live object, exported with its status, becomes one
that takes over the same resource. Warnings and the safe order of the handover
go to stderr. It needs no cloud and no cluster, and changes nothing.`,
		Example: `  # Manifests
  plumb convert -f orc/ > plumb.yaml

  # What ORC manages now
  kubectl get openstack -A -o yaml | plumb convert -f - > plumb.yaml`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || len(o.files) == 0 {
				return errors.New("name each file or directory to convert with a -f of its own, or stdin with -f -")
			}
			return a.convert(o.files)
		},
	}
	o.addFiles(cmd)
	return cmd
}

func (a *app) convert(paths []string) error {
	files, problems := manifest.Read(paths, a.In)
	if len(problems) > 0 {
		return problems
	}
	result := convert.Files(files)
	fmt.Fprint(a.stdout, result.Text)
	for _, warning := range result.Warnings {
		a.stderr.Warn(warning.Error())
	}
	if len(result.Problems) > 0 {
		// Half a handover would leave some resources with no controller, so its order is not given.
		return result.Problems
	}
	// Commands are never wrapped, so that they can be pasted.
	fmt.Fprint(a.stderr, result.Handover)
	return nil
}
