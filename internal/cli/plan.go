package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

func (a *app) planCommand() *cobra.Command {
	var o options
	var detailedExitCode bool
	cmd := &cobra.Command{
		Use:   "plan -f PATH",
		Short: "Show what apply would change",
		Long: `Plan compares the manifests with the cloud and shows, field by field, what apply
would change. It never writes, so read-only credentials are enough.`,
		Example: `  plumb plan --owner shop -f stack/

  # Check for drift in a script: 0 for none, 2 for some, 1 for an error
  plumb plan -f stack/ --detailed-exitcode

  # Keep a plan for review, and later carry out that plan and no other
  plumb plan -f stack/ -o json > plan.json
  plumb apply -f stack/ --yes --expect "$(jq -r .digest plan.json)"`,
		Args:    noArguments,
		PreRunE: o.needManifests,
		RunE:    a.withJob(&o, func(j *job, ctx context.Context) error { return j.plan(ctx, detailedExitCode) }),
	}
	o.addCommon(cmd, "text", formatJSON)
	o.addPruneAndAdopt(cmd)
	cmd.Flags().BoolVar(&detailedExitCode, "detailed-exitcode", false, "exit with 2 if there are changes")
	return cmd
}

func (j *job) plan(ctx context.Context, detailedExitCode bool) error {
	previewed, err := j.runner.Preview(ctx, j.approval, j.prune)
	if err != nil {
		return err
	}
	plan := j.present(previewed)
	j.show(plan)
	j.warnOfAddresses(plan.Changes)
	switch {
	case !detailedExitCode:
		return nil
	case plan.HasChanges():
		return errChanges
	case plan.Stuck() > 0:
		// A check for drift must not pass on a cloud that is not as declared.
		return errors.New("the cloud is not as declared, and apply cannot correct it")
	default:
		return nil
	}
}

func (j *job) show(plan *display.Plan) {
	if j.output == formatJSON {
		j.stdout.JSON(plan.Document(nil))
	} else {
		j.stdout.Plan(plan)
	}
}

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
