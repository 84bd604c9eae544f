package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

var (
	errNoManifests = errors.New("no manifests are named; give -f with a file, a directory, or - for stdin")
	errTimeout     = errors.New("timed out")
)

// job is one command's work.
type job struct {
	*app
	*options
	declared *declarations
	clouds
	loop *engine.Loop
	// roots are all that the loop has been given: the declared ones, and then the pruned.
	roots []engine.Root
	// spares, if set, names the roots whose resources are neither shown nor changed. whole has their changes too.
	spares func(root engine.Key) bool
	whole  []*engine.Change
	// defers, if set, takes out of a run's last changes those that are another command's to make.
	defers func([]*engine.Change) []*engine.Change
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
		return errNoManifests
	}
	return nil
}

func (j *job) connect(ctx context.Context) error {
	ctx, cancel := j.limited(ctx)
	defer cancel()
	if err := j.logIn(ctx); err != nil {
		return j.explainTimeout(ctx, err, "logging in")
	}
	j.startLoop(engine.Options{Survey: true, Cursory: !j.prune && len(j.files) > 0})
	j.add(j.declared.roots()...)
	return nil
}

func (j *job) startLoop(options engine.Options) {
	options.Owner, options.Concurrency, options.Timing = j.owner, j.concurrency, engine.Timing{PollInterval: j.pace}
	options.OnWrite = func(w engine.Write) {
		if j.progress != nil {
			j.progress.Wrote(w)
		}
	}
	if j.project != nil {
		options.Scope = j.project.ProjectID
	}
	j.loop = engine.NewLoop(j.drivers, options)
}

func (j *job) add(roots ...engine.Root) {
	j.roots = append(j.roots, roots...)
	for _, root := range roots {
		j.loop.Set(root)
	}
}

// limited applies --timeout to one stage of the work, so that the time a person takes to answer never counts.
func (j *job) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, j.timeout, errTimeout)
}

func (j *job) explainTimeout(ctx context.Context, err error, stage string) error {
	if errors.Is(context.Cause(ctx), errTimeout) {
		return fmt.Errorf("%w after %s while %s; check the cloud, or raise --timeout", errTimeout, j.timeout, stage)
	}
	return err
}

// observe reads the cloud and plans, without judging the result.
func (j *job) observe(ctx context.Context) (*engine.Plan, error) {
	ctx, cancel := j.limited(ctx)
	defer cancel()
	plan, err := j.loop.Preview(ctx)
	if err != nil {
		return nil, errors.Join(j.explainTimeout(ctx, err, "reading the cloud"), unreadable(plan.ListErrors))
	}
	j.hideSpared(plan)
	return plan, nil
}

func (j *job) hideSpared(plan *engine.Plan) {
	j.whole = plan.Changes
	if j.spares != nil {
		spared := func(c *engine.Change) bool { return j.spares(c.Root) }
		plan.Leftovers, plan.Changes = slices.DeleteFunc(plan.Leftovers, spared), slices.DeleteFunc(slices.Clone(plan.Changes), spared)
	}
}

// unit is the engine's pace.
func (j *job) unit() time.Duration {
	return engine.Timing{PollInterval: j.pace}.WithDefaults().PollInterval
}

// preview returns the plan to show, or what keeps it from being carried out.
func (j *job) preview(ctx context.Context) (*display.Plan, error) {
	plan, err := j.observe(ctx)
	if err == nil && j.prune && len(plan.Leftovers) > 0 {
		j.add(rootsOf(plan.Leftovers, engine.Pruned)...)
		plan, err = j.observe(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := errors.Join(j.invalid(plan), j.unknown(plan, j.prune)); err != nil {
		return nil, err
	}

	shown := &display.Plan{Owner: j.owner, Changes: plan.Changes, Approval: j.approval}
	shown.Digest = engine.Digest(j.owner, j.where(shown), plan.Changes)
	if j.fate == engine.Wanted {
		shown.Leftovers = plan.Leftovers
	}
	return shown, nil
}

// rootsOf returns a root that is to go for each one that leftovers are marked with.
func rootsOf(leftovers []*engine.Change, fate engine.Intent) []engine.Root {
	kinds := map[engine.Key][]string{}
	for _, c := range leftovers {
		if !slices.Contains(kinds[c.Root], c.Key.Kind) {
			kinds[c.Root] = append(kinds[c.Root], c.Key.Kind)
		}
	}
	var roots []engine.Root
	for key := range kinds {
		roots = append(roots, engine.Root{Key: key, Intent: fate, Kinds: kinds[key], MayHaveClaims: true})
	}
	return roots
}

// invalid returns the faults in the manifests that only the cloud could show.
func (j *job) invalid(plan *engine.Plan) error {
	var found []engine.Problem
	for _, c := range plan.Changes {
		if c.Status == engine.Invalid {
			found = append(found, c.Problems...)
		}
	}
	return j.declared.locate(found).Err()
}

// unknown returns the failed reads that the plan depends on, and warns of the others.
// A command that must find all of the owner's resources depends on every one.
func (j *job) unknown(plan *engine.Plan, exhaustive bool) error {
	needed, others := map[string]error{}, map[string]error{}
	for _, c := range plan.Changes {
		if c.Status == engine.Unknown {
			needed[c.Key.Kind] = errors.New(c.Reason)
		}
	}
	for kind, err := range plan.ListErrors {
		switch {
		case needed[kind] != nil || engine.ClassOf(err) == engine.NoService:
		case exhaustive:
			needed[kind] = err
		default:
			others[kind] = err
		}
	}
	if len(needed) > 0 {
		return unreadable(needed)
	}
	for _, sentence := range byReason(others) {
		j.stderr.Warn("cannot look for leftovers of " + sentence)
	}
	return nil
}

func unreadable(kinds map[string]error) error {
	var errs []error
	for _, sentence := range byReason(kinds) {
		errs = append(errs, errors.New("cannot read "+sentence))
	}
	return errors.Join(errs...)
}

// byReason gives each reason once, after the kinds that fail for it: a service that is down takes several with it.
func byReason(failures map[string]error) []string {
	kinds := map[string][]string{}
	for _, kind := range slices.Sorted(maps.Keys(failures)) {
		reason := failures[kind].Error()
		kinds[reason] = append(kinds[reason], kind)
	}
	var sentences []string
	for reason := range kinds {
		sentences = append(sentences, strings.Join(kinds[reason], ", ")+": "+reason)
	}
	slices.Sort(sentences)
	return sentences
}
