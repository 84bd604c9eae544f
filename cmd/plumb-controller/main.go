// Command plumb-controller runs Plumb against a Kubernetes API.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"plumb.dev/plumb/internal/operator"
)

func main() {
	// Each plan is garbage soon after it is made, so the default would have the heap twice its need.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	root := &cobra.Command{Use: "plumb-controller", Short: "Run Plumb against a Kubernetes API", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(operator.Command())
	switch err := root.ExecuteContext(signals.SetupSignalHandler()); {
	case errors.Is(err, operator.ErrChanges):
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}
