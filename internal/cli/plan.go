package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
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
		return errors.New("the cloud is not as declared, and apply cannot mend it")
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
