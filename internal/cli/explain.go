package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/object/reference"
	"plumb.dev/plumb/internal/object/schema"
)

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [KIND[.FIELD]]",
		Short: "Tell what a field means and how it changes",
		Long: `Explain tells what a kind or a field means, and whether a change to it is made
in place, is disruptive, or replaces the resource. Case does not matter, and a
leading spec or spec.resource may be left out. It needs no cloud.`,
		Example: `  # The kinds
  plumb explain

  # A kind's fields, and then one of them
  plumb explain Server.resource
  plumb explain Server.spec.resource.flavorRef
  plumb explain instancegroup.additionalSecurityGroups`,
		ValidArgsFunction: func(_ *cobra.Command, _ []string, partial string) ([]string, cobra.ShellCompDirective) {
			return reference.Complete(partial), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		},
		RunE: func(_ *cobra.Command, args []string) error {
			switch len(args) {
			case 0:
				a.stdout.Kinds(reference.Kinds())
				return nil
			case 1:
				topic, err := reference.Find(args[0])
				if err == nil {
					a.stdout.Topic(topic)
				}
				return err
			default:
				return errors.New("explain takes one argument; join a kind and its field with a dot")
			}
		},
	}
}

func (a *app) schemaCommand() *cobra.Command {
	var forCluster bool
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the manifests",
		Long: `Schema prints one JSON Schema for all kinds, with which an editor completes and
checks manifests. Rules across fields are not in it; plan checks those.`,
		Example: `  plumb schema > plumb.schema.json

  # A manifest's first line then tells the editor of it:
  # yaml-language-server: $schema=plumb.schema.json`,
		Args: noArguments,
		Run: func(*cobra.Command, []string) {
			if forCluster {
				a.stdout.JSON(schema.ForStore())
			} else {
				a.stdout.JSON(schema.ForManifests())
			}
		},
	}
	cmd.Flags().BoolVar(&forCluster, "cluster", false, "describe a cluster's kinds, as create and edit take them")
	return cmd
}
