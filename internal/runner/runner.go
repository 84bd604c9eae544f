// Package runner drives the engine's loop for a command: it previews a plan and applies it, each within a time limit.
// A controller runs the loop continuously instead, and does not use this package.
package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
)

// ErrTimeout is the cause of a context that [Config.Limit] has ended.
var ErrTimeout = errors.New("timed out")

// Config is what all the loops of one command share.
type Config struct {
	Concurrency int
	Timing      engine.Timing
	// Timeout applies to each stage by itself, so the time a person takes to answer never counts. Zero means no limit.
	Timeout time.Duration
	// OnWrite is optional. See [engine.Options].
	OnWrite func(engine.Write)
	Warn    func(string)
}

// Limit applies the timeout to one stage of the work.
func (c Config) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.Timeout, ErrTimeout)
}

// Stage runs work within the timeout. The name, such as "logging in", goes into the error if the time runs out.
func (c Config) Stage(ctx context.Context, name string, work func(context.Context) error) error {
	ctx, cancel := c.Limit(ctx)
	defer cancel()
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), ErrTimeout) {
		return fmt.Errorf("%w after %s while %s; check the cloud, or raise --timeout", ErrTimeout, c.Timeout, name)
	}
	return err
}

// Runner is one loop and its roots.
type Runner struct {
	Config
	Loop  *loop.Loop
	Owner string
	// Locate turns the engine's problems into an error that names files and lines. It returns nil if there are none.
	Locate func([]engine.Problem) error
	// Hide, if set, selects the roots whose changes and leftovers are left out of plans, and so are never applied.
	Hide func(root engine.Key) bool
	// Latest has all the changes of the latest plan, including the hidden ones.
	Latest []*engine.Change

	roots map[engine.Key]engine.Root
}

// New returns a Runner with no roots.
func (c Config) New(drivers []*engine.Driver, options engine.Options, locate func([]engine.Problem) error) *Runner {
	options.Concurrency, options.Timing, options.OnWrite = c.Concurrency, c.Timing, c.OnWrite
	return &Runner{Config: c, Loop: loop.New(drivers, options), Owner: options.Owner, Locate: locate, roots: map[engine.Key]engine.Root{}}
}

// Set adds roots, or replaces those with the same keys.
func (r *Runner) Set(roots ...engine.Root) {
	for _, root := range roots {
		r.roots[root.Key] = root
		r.Loop.Set(root)
	}
}

// SetLeftovers adds a root with this intent for each one that the leftovers are marked with.
func (r *Runner) SetLeftovers(leftovers []*engine.Change, intent engine.Intent) {
	kinds := map[engine.Key][]string{}
	for _, c := range leftovers {
		if !slices.Contains(kinds[c.Root], c.Key.Kind) {
			kinds[c.Root] = append(kinds[c.Root], c.Key.Kind)
		}
	}
	for key := range kinds {
		r.Set(engine.Root{Key: key, Intent: intent, Kinds: kinds[key], Claims: engine.RecordedEntries})
	}
}

// Observe reads the cloud and plans. The plan may be based on reads that failed; see [Runner.CheckReads].
func (r *Runner) Observe(ctx context.Context) (plan *engine.Plan, err error) {
	err = r.Stage(ctx, "reading the cloud", func(ctx context.Context) error {
		plan, err = r.Loop.Preview(ctx)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, readError(plan.ListErrors))
	}
	r.record(plan)
	return plan, nil
}

// Plan is a previewed plan that can be applied.
type Plan struct {
	*engine.Plan
	Runner *Runner
	// Approval says which of the changes with a risk may go ahead.
	Approval engine.Approval
	// Defer, if set, removes from the final changes those that another command will make, so they do not count as unfinished.
	Defer func([]*engine.Change) []*engine.Change
	// Prepared are those of the changes that the caller makes itself, before it applies the plan.
	Prepared []*engine.Change
	// Health has what is wrong with a cluster that no change of the plan corrects. Each names its fix.
	Health []string
	// First, if set, selects the roots whose changes go as far as they can before any other begins.
	First func(root engine.Key) bool

	appended      []*engine.Change
	applyAppended func(context.Context) []*engine.Change
}

// Preview returns the plan to review, or the reason why it could not be applied. With prune, it deletes the leftovers too.
func (r *Runner) Preview(ctx context.Context, approval engine.Approval, prune bool) (*Plan, error) {
	plan, err := r.Observe(ctx)
	if err == nil && prune && len(plan.Leftovers) > 0 {
		r.SetLeftovers(plan.Leftovers, engine.Pruned)
		plan, err = r.Observe(ctx)
	}
	if err != nil {
		return nil, err
	}
	var problems []engine.Problem
	for _, c := range plan.Changes {
		if c.Status == engine.Invalid {
			problems = append(problems, c.Problems...)
		}
	}
	if err := errors.Join(r.Locate(problems), r.CheckReads(plan, prune)); err != nil {
		return nil, err
	}
	return &Plan{Plan: plan, Runner: r, Approval: approval}, nil
}

// Settle carries out the acts that have consent, until nothing more can be done or ctx ends. It returns the final changes.
func (r *Runner) Settle(ctx context.Context, consent engine.Consent, progress func(*engine.Plan)) ([]*engine.Change, error) {
	for _, root := range r.roots {
		root.Consent = consent
		r.Loop.Set(root)
	}
	last, err := r.Loop.Settle(ctx, progress)
	r.record(last)
	return last.Changes, err
}

// Append adds changes that the engine does not know. They are shown and approved with the others. Once those are done,
// apply carries them out and returns them as they have ended.
func (p *Plan) Append(changes []*engine.Change, apply func(context.Context) []*engine.Change) {
	whole := *p.Plan
	whole.Changes = slices.Concat(p.Changes, changes)
	p.Plan, p.appended, p.applyAppended = &whole, changes, apply
}

// Apply is [Runner.Settle] with consent to the reviewed changes, and to no others.
func (p *Plan) Apply(ctx context.Context, progress func(*engine.Plan)) ([]*engine.Change, error) {
	for _, change := range p.Prepared {
		p.reportWrite(change)
	}
	if last, err := p.applyFirst(ctx, progress); err != nil {
		return last, err
	}
	last, err := p.Runner.Settle(ctx, engine.Reviewed(p.Changes, p.Approval), func(plan *engine.Plan) {
		whole := *plan
		whole.Changes = slices.Concat(plan.Changes, p.appended)
		progress(&whole)
	})
	if p.Defer != nil {
		last = p.Defer(slices.Clone(last))
	}
	if err != nil || len(p.appended) == 0 {
		return slices.Concat(last, p.appended), err
	}

	ended := p.applyAppended(ctx)
	for _, c := range ended {
		if c.Status == engine.Settled {
			p.reportWrite(c)
		}
	}
	last = slices.Concat(last, ended)
	progress(&engine.Plan{Changes: last})
	return last, context.Cause(ctx)
}

// applyFirst settles the roots that First selects. Meanwhile the other changes are reported as they were reviewed.
func (p *Plan) applyFirst(ctx context.Context, progress func(*engine.Plan)) ([]*engine.Change, error) {
	if p.First == nil {
		return nil, nil
	}
	isFirst := func(c *engine.Change) bool { return p.First(c.Root) }
	first := func(changes []*engine.Change) []*engine.Change {
		return slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool { return !isFirst(c) })
	}
	later := slices.DeleteFunc(slices.Clone(p.Changes), isFirst)
	last, err := p.Runner.Settle(ctx, engine.Reviewed(first(p.Changes), p.Approval), func(plan *engine.Plan) {
		whole := *plan
		whole.Changes = slices.Concat(first(plan.Changes), later)
		progress(&whole)
	})
	return slices.Concat(first(last), later), err
}

func (p *Plan) reportWrite(c *engine.Change) {
	if p.Runner.OnWrite != nil {
		p.Runner.OnWrite(engine.Write{Change: c})
	}
}

// record keeps a plan's changes, and then removes the hidden ones from the plan.
func (r *Runner) record(plan *engine.Plan) {
	r.Latest = plan.Changes
	if r.Hide != nil {
		hidden := func(c *engine.Change) bool { return r.Hide(c.Root) }
		plan.Leftovers, plan.Changes = slices.DeleteFunc(plan.Leftovers, hidden), slices.DeleteFunc(slices.Clone(plan.Changes), hidden)
	}
}

// CheckReads returns the failed reads that a plan depends on, and warns about the others.
// A command that must find all of the owner's resources is exhaustive, and depends on every read.
func (r *Runner) CheckReads(plan *engine.Plan, exhaustive bool) error {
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
		return readError(needed)
	}
	for _, sentence := range byReason(others) {
		r.Warn("cannot look for leftovers of " + sentence)
	}
	return nil
}

func readError(kinds map[string]error) error {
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
