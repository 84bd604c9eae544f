package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/version"
)

// helpCommand stands in for cobra's, which has no examples and succeeds on a command that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Describe a command",
		Example: "  plumb help apply",
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return commandNames(cmd.Root()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err != nil || len(rest) > 0 {
				return unknownCommand(cmd.Root(), []string{strings.Join(args, " ")})
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a shell's completion script",
		Example: `  # In this shell; put the line in ~/.bashrc or ~/.zshrc to keep it
  source <(plumb completion bash)
  source <(plumb completion zsh)

  plumb completion fish > ~/.config/fish/completions/plumb.fish
  plumb completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			default:
				return errors.New("name one shell: bash, zsh, fish or powershell")
			}
		},
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  plumb version",
		Args:    noArguments,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(a.stdout, "plumb %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func commandNames(root *cobra.Command) []string {
	var names []string
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// unknownCommand judges the arguments that are left to the root, because no command has their name.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if instead, lacking := kOpsOnlyCommands[args[0]]; lacking {
		return fmt.Errorf("Plumb lacks kOps's %q; %s", args[0], instead)
	}
	return fmt.Errorf("unknown command %q; %s", args[0], spelling.Hint(args[0], commandNames(root)))
}

func noArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.HasSubCommands() && !strings.ContainsAny(args[0], "./") && !exists(args[0]):
		return unknownCommand(cmd, args)
	case cmd.Flags().Changed("allow-disruption") && strings.Contains(args[0], "/") && !exists(args[0]):
		return fmt.Errorf("%s takes no argument such as %q; to approve that object, write --allow-disruption=%s", cmd.CommandPath(), args[0], args[0])
	case cmd.Flags().Lookup("filename") != nil:
		return fmt.Errorf("%s takes no argument such as %q; put -f before each file or directory", cmd.CommandPath(), args[0])
	default:
		return fmt.Errorf("%s takes no argument such as %q; see %[1]s --help", cmd.CommandPath(), args[0])
	}
}

func flagError(cmd *cobra.Command, err error) error {
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		// The flag is unknown only because the command before it is.
		return unknownCommand(cmd, cmd.Flags().Args())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if likely := spelling.Suggest(unknown.GetSpecifiedName(), names); likely != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, likely)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
