// Command plumb-controller runs Plumb against a Kubernetes API.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"plumb.dev/plumb/internal/operator"
)

func main() {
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
