// Command plumb-controller runs Plumb against a Kubernetes API.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"plumb.dev/plumb/internal/controller/ccm"
	"plumb.dev/plumb/internal/controller/ccm/openstack"
	"plumb.dev/plumb/internal/controller/ccm/vsphere"
	"plumb.dev/plumb/internal/controller/operator"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/version"
)

func main() {
	// Each plan is garbage soon after it is made, so the default would have the heap twice its need.
	if os.Getenv("GOGC") == "" {
		percent := 50
		if slices.Contains(os.Args[1:], "operator") {
			// Its bound on memory is the tighter, and half of that is the program's own pages.
			percent = 25
		}
		debug.SetGCPercent(percent)
	}
	switch err := run(); {
	case errors.Is(err, display.ErrChanges):
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run() error {
	// Kubernetes' libraries put flags of their own here, which cobra would add to every command.
	pflag.CommandLine = pflag.NewFlagSet("", pflag.ContinueOnError)

	manager, err := ccm.Command(openstack.Provider, vsphere.Provider)
	if err != nil {
		return err
	}
	root := &cobra.Command{
		Use: "plumb-controller", Short: "Run Plumb against a Kubernetes API", Version: version.String(), SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(operator.Command(), manager, agentCommand())
	return root.ExecuteContext(signals.SetupSignalHandler())
}
