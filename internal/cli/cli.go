// Package cli is the plumb command. It has the flags and decides what to print. Package runner drives the engine,
// package ops has the operations on clusters, and package display formats the output.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/version"
)

// IO is the process's surroundings.
type IO struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	Network  dial.Network
}

const (
	exitOK          = 0
	exitError       = 1
	exitChanges     = 2
	exitInterrupted = 130
)

// errChanges is how plan --detailed-exitcode ends when there is something to do. It is never printed.
var errChanges = errors.New("there are changes")

// app is what every command shares.
type app struct {
	IO
	stdout, stderr *display.Printer
}

// Main runs the command that args name, without the program's own name, and returns its exit code.
// Cancelling ctx stops it cleanly.
func Main(ctx context.Context, args []string, streams IO) int {
	a := &app{
		IO:     streams,
		stdout: display.NewPrinter(streams.Out, streams.Getenv),
		stderr: display.NewPrinter(streams.Err, streams.Getenv),
	}
	root := a.rootCommand()
	// Given nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))

	err := root.ExecuteContext(ctx)
	if err == nil || errors.Is(err, errChanges) {
		if lost := a.stdout.Err(); lost != nil {
			err = fmt.Errorf("writing the output: %w", lost)
		}
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errChanges), errors.Is(err, errInvalid):
		return exitChanges
	case errors.Is(err, errReported):
		return exitError
	case ctx.Err() != nil:
		a.stderr.Say("Interrupted. Run the command again to continue.")
		return exitInterrupted
	default:
		a.stderr.Error(err)
		return exitError
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "plumb",
		Short: "Keep OpenStack or vSphere equal to its manifests",
		Long: `Plumb keeps OpenStack or vSphere infrastructure equal to its manifests. It shows
all drift and corrects it in place. There is no state file: each resource
carries a mark that says whose it is.`,
		Example: `  # Try it on the built-in sandbox, with no cloud
  plumb init stack
  plumb apply --sandbox -f stack/

  # See what would change in a real cloud, then do it
  export OS_CLOUD=prod PLUMB_OWNER=shop
  plumb plan -f stack/
  plumb apply -f stack/`,
		Args:          unknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetVersionTemplate("plumb {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)

	get, remove := a.getCommand(), a.deleteCommand()
	get.AddCommand(a.getStoredCommands()...)
	remove.AddCommand(a.deleteClusterCommand(), a.deleteGroupCommand(), a.deleteInstanceCommand(), a.deleteKeyCommand())
	addGroup(root, "Commands that work on a cloud:", a.planCommand(), a.applyCommand(), get, a.graphCommand(), a.addressesCommand(), remove, a.releaseCommand())
	addGroup(root, "Commands for clusters, beside get and delete:", a.createCommand(), a.replaceCommand(), a.editCommand(), a.updateCommand(),
		a.rollingUpdateCommand(), a.upgradeCommand(), a.backupCommand(), a.restoreCommand(), a.rotateCommand(), a.validateCommand(), a.exportCommand())
	root.AddCommand(a.initCommand(), a.configCommand(), a.convertCommand(), a.explainCommand(), a.schemaCommand(),
		a.sandboxCommand(), a.versionCommand(), completionCommand())
	root.SetHelpCommand(helpCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
