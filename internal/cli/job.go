package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/runner"
	"plumb.dev/plumb/internal/text/advice"
)

// job is one command's work.
type job struct {
	*app
	*options
	declared *declarations
	clouds
	// runner is nil for a command on a cluster, where package ops has its own.
	runner *runner.Runner
	// progress is set before the first write.
	progress *display.Progress
}

// withJob returns a command's body: it checks the flags and the manifests, logs in, and hands over to work.
func (a *app) withJob(o *options, work func(*job, context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) (err error) {
		if err := errors.Join(o.complete(cmd, a.Getenv), o.completeOwner(a.Getenv)); err != nil {
			return err
		}
		j := &job{app: a, options: o}
		if j.declared, err = a.declare(o); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, j.close()) }()
		if err := j.connect(cmd.Context()); err != nil {
			return err
		}
		return work(j, cmd.Context())
	}
}

func (o *options) needManifests(*cobra.Command, []string) error {
	if len(o.files) == 0 {
		return errors.New("no manifests are named; give -f with a file, a directory, or - for stdin")
	}
	return nil
}

func (j *job) connect(ctx context.Context) error {
	if err := j.runnerConfig().Stage(ctx, "logging in", j.logIn); err != nil {
		return err
	}
	options := engine.Options{
		Owner: j.owner, Advisor: advice.For("--adopt"), Watch: engine.ManagedKinds(j.drivers, engine.Query{BestEffort: !j.prune && len(j.files) > 0}),
	}
	if j.project != nil {
		options.Scope = j.project.ProjectID
	}
	j.runner = j.runnerConfig().New(j.drivers, options, func(problems []engine.Problem) error { return j.declared.locate(problems).Err() })
	j.runner.Set(j.declared.roots()...)
	return nil
}

// runnerConfig can differ after logging in, because the sandbox shortens the poll interval.
func (j *job) runnerConfig() runner.Config {
	return runner.Config{
		Concurrency: j.concurrency, Timing: engine.Timing{PollInterval: j.pollInterval}, Timeout: j.timeout, Warn: j.stderr.Warn,
		OnWrite: func(w engine.Write) {
			if j.progress != nil {
				j.progress.Wrote(w)
			}
		},
	}
}

// present adds to a plan what a reviewer needs to know about it.
func (j *job) present(plan *runner.Plan) *display.Plan {
	shown := &display.Plan{Owner: plan.Runner.Owner, Cluster: j.name, Changes: plan.Changes, Approval: plan.Approval, Health: plan.Health}
	shown.Digest = engine.Digest(shown.Owner, j.describeScope(shown), plan.Changes)
	if shown.Owner == ops.NoOwner {
		shown.Owner = ""
	}
	if j.intent == engine.Wanted {
		shown.Leftovers = plan.Leftovers
	}
	return shown
}

// printData prints a value if the output format is JSON or YAML, and reports whether it is.
func (j *job) printData(value any) bool {
	switch j.output {
	case formatJSON:
		j.stdout.JSON(value)
	case formatYAML:
		j.stdout.YAML(value)
	default:
		return false
	}
	return true
}
