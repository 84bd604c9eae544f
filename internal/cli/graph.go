package cli

import (
	"context"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

func (a *app) graphCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "graph -f PATH",
		Short: "Draw the resources, their dependencies and their drift",
		Long: `Graph draws what the manifests expand into, with an arrow from each resource to
those that it needs. What apply would change, and what is stuck, is marked.
It never writes.`,
		Example: `  # For a mermaid block in Markdown
  plumb graph --owner shop -f stack/

  plumb graph -f stack/ -o dot | dot -Tsvg > stack.svg`,
		Args:    noArguments,
		PreRunE: o.needManifests,
		RunE:    a.withJob(&o, (*job).graph),
	}
	o.addCommon(cmd, "mermaid", formatDOT)
	o.addPruneAndAdopt(cmd)
	return cmd
}

func (j *job) graph(ctx context.Context) error {
	plan, err := j.runner.Preview(ctx, j.approval, j.prune)
	if err != nil {
		return err
	}
	kinds, needs := engine.IndexKinds(j.drivers), map[engine.Key][]engine.Key{}
	for _, root := range j.declared.roots() {
		for i, want := range root.Wants {
			needs[want.Key] = kinds.ReferencedKeys(engine.Root{Key: root.Key, Wants: root.Wants[i : i+1]})
		}
	}
	if graph := display.NewGraph(plan.Changes, needs); j.output == formatDOT {
		j.stdout.DOT(graph)
	} else {
		j.stdout.Mermaid(graph)
	}
	return nil
}
