package cli

import (
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func commands() []*cobra.Command {
	root := (&app{}).rootCommand()
	root.InitDefaultHelpCmd()
	all := []*cobra.Command{root}
	for _, cmd := range root.Commands() {
		all = append(append(all, cmd), cmd.Commands()...)
	}
	return all
}

func TestEveryHelpHasExamplesAndFitsEightyColumns(t *testing.T) {
	for _, cmd := range commands() {
		var out strings.Builder
		args := strings.Fields(cmd.CommandPath() + " --help")[1:]
		if code := Main(t.Context(), args, IO{Out: &out, Err: io.Discard, Getenv: func(string) string { return "" }}); code != exitOK {
			t.Errorf("%v: exit code %d", args, code)
		}
		if _, examples, _ := strings.Cut(out.String(), "Examples:"); !strings.Contains(examples, cmd.CommandPath()) {
			t.Errorf("%v shows no example", args)
		}
		for line := range strings.SplitSeq(out.String(), "\n") {
			if utf8.RuneCountInString(line) > 80 {
				t.Errorf("%v: too wide: %s", args, line)
			}
		}
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	var page []byte
	for _, name := range []string{"commands.md", "clusters.md", "rolling-updates.md", "backups.md", "upgrades.md"} {
		text, err := os.ReadFile("../../docs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		page = append(page, text...)
	}
	for _, cmd := range commands() {
		words := []string{cmd.CommandPath()}
		cmd.Flags().VisitAll(func(f *pflag.Flag) { words = append(words, "--"+f.Name) })
		for _, word := range words {
			if cmd.Name() != "help" && !strings.Contains(string(page), word) {
				t.Errorf("the docs do not mention %s", word)
			}
		}
	}
}
