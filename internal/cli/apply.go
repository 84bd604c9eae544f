package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
)

func (a *app) applyCommand() *cobra.Command {
	var o options
	cmd := a.writingCommand(&o, &cobra.Command{
		Use:   "apply -f PATH",
		Short: "Make the cloud equal to the manifests",
		Long: `Apply shows the plan, asks, carries it out and waits until all has settled. What
does not depend on a failure goes on. Ctrl-C stops it cleanly, and the next run
continues.

A change with a "risk:" line, such as one that loses data or unplugs a volume,
also needs --allow-disruption.`,
		Example: `  plumb apply --owner shop -f stack/

  # From a pipe, without the question
  kustomize build . | plumb apply -f - --yes

  # Also delete what is no longer declared, servers and volumes included
  plumb apply -f stack/ --prune --allow-disruption

  # Approve one such change, and hold back the others
  plumb apply -f stack/ --allow-disruption=Server/db
  # Take over resources that were made by hand
  plumb apply -f stack/ --adopt`,
	})
	o.addPruneAndAdopt(cmd)
	return cmd
}

func (a *app) deleteCommand() *cobra.Command {
	return a.writingCommand(&options{intent: engine.Deleted}, &cobra.Command{
		Use:   "delete -f PATH",
		Short: "Delete the resources that the manifests declare",
		Long: `Delete shows the plan, asks, and deletes the owner's resources for the declared
objects. Imported resources stay, and so do those with onDelete: detach. Asking
for a delete is consent enough, so it needs no --allow-disruption.`,
		Example: `  plumb delete --owner shop -f stack/

  # One part of a stack, without the question
  plumb delete -f stack/workers.yaml --yes`,
	})
}

func (a *app) releaseCommand() *cobra.Command {
	return a.writingCommand(&options{intent: engine.Released}, &cobra.Command{
		Use:   "release -f PATH",
		Short: "Remove Plumb's marks and delete nothing",
		Long: `Release removes the owner's marks from the resources of the declared objects and
leaves them running. Plumb no longer counts them as its own; apply --adopt takes
them back.`,
		Example: `  plumb release --owner shop -f stack/`,
	})
}

// writingCommand completes a command that carries out a plan. They differ only in the intent of their roots.
func (a *app) writingCommand(o *options, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.PreRunE, cmd.RunE = noArguments, o.needManifests, a.withJob(o, (*job).apply)
	o.addCommon(cmd, "text", formatJSON)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	o.addApproval(cmd)
	cmd.Flags().StringVar(&o.expect, "expect", "", "refuse any plan but the one with this `DIGEST`")
	return cmd
}

func (j *job) apply(ctx context.Context) error {
	plan, err := j.runner.Preview(ctx, j.approval, j.prune)
	if err != nil {
		return err
	}
	if j.intent != engine.Wanted {
		j.warnOfNotFound(plan)
	}
	return j.applyPlan(ctx, plan)
}

// warnOfNotFound keeps a delete or a release with the wrong owner or project from passing for done.
func (j *job) warnOfNotFound(plan *runner.Plan) {
	found := map[engine.Key]bool{}
	for _, c := range plan.Changes {
		found[c.Root] = found[c.Root] || c.Observed != nil
	}
	var notFound []string
	for _, root := range j.declared.roots() {
		if !found[root.Key] && slices.ContainsFunc(root.Wants, func(w engine.Want) bool { return w.Mode == engine.Manage }) {
			notFound = append(notFound, root.Key.String())
		}
	}
	const most = 5
	if more := len(notFound) - most; more > 0 {
		notFound = append(notFound[:most], fmt.Sprintf("and %d more", more))
	}
	if len(notFound) > 0 {
		j.stderr.Warn(fmt.Sprintf("nothing here has the owner %s's mark for %s; if they still exist, check the owner and the project", j.owner, strings.Join(notFound, ", ")))
	}
}

// applyPlan shows a plan and, given consent, sees it through.
func (j *job) applyPlan(ctx context.Context, previewed *runner.Plan) error {
	plan := j.present(previewed)
	// With -o json, stdout holds the document alone, and what is for people moves aside.
	text, result := j.stdout, &display.Result{Outcome: display.Refused}
	if j.output == formatJSON {
		text = j.stderr
		defer func() { j.stdout.JSON(plan.Document(result)) }()
	}
	text.Plan(plan)
	j.warnOfUnusedApprovals(plan)
	if err := j.consent(ctx, plan); err != nil {
		return err
	}
	result = j.settle(ctx, previewed, plan, text)
	text.Summary(result)
	j.stderr.Unfinished(result)
	return j.resultError(result)
}

// consent returns nil if the plan may be carried out.
func (j *job) consent(ctx context.Context, plan *display.Plan) error {
	if err := j.checkDigest(plan); err != nil || j.yes || !plan.HasChanges() {
		return err
	}
	return j.confirm(ctx, plan)
}

func (j *job) checkDigest(plan *display.Plan) error {
	if j.expect != "" && j.expect != plan.Digest {
		return fmt.Errorf("this plan's digest is %s, not the expected %s, so nothing was changed; review the plan again", plan.Digest, j.expect)
	}
	return nil
}

// settle carries out the changes that were shown, and waits for them and for whatever else is under way.
func (j *job) settle(ctx context.Context, previewed *runner.Plan, plan *display.Plan, text *display.Printer) *display.Result {
	underWay := slices.ContainsFunc(plan.Changes, func(c *engine.Change) bool { return c.Status.Progressing() })
	if !plan.HasChanges() && !underWay {
		j.warnOfAddresses(plan.Changes)
		return plan.Result(plan.Changes, nil)
	}
	ctx, cancel := previewed.Runner.Limit(ctx)
	defer cancel()
	j.progress = text.StartProgress(ctx, plan)
	last, err := previewed.Apply(ctx, j.progress.Update)
	j.progress.Stop()
	j.warnOfAddresses(last)

	result := plan.Result(last, j.progress)
	if errors.Is(err, runner.ErrTimeout) {
		result.Outcome = display.TimedOut
	} else if err != nil {
		result.Outcome = display.Interrupted
	}
	return result
}

// resultError is the error that the command ends with, which says what to do next.
func (j *job) resultError(result *display.Result) error {
	switch result.Outcome {
	case display.Succeeded:
		return nil
	case display.TimedOut:
		return fmt.Errorf("%w after %s; run the command again to continue, or raise --timeout", runner.ErrTimeout, j.timeout)
	case display.Interrupted:
		return context.Canceled
	default:
		return errors.New(result.Advice())
	}
}
