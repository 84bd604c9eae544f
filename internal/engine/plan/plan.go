// Package plan runs the planning stages, and is the only one that knows all of them. [Make] is the pipeline.
package plan

import (
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/bind"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/history"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/engine/schedule"
	"plumb.dev/plumb/internal/engine/stage"
)

// Root is a root with what follows from its specs alone.
type Root struct {
	engine.Root
	// manager is its id in the records of its claims.
	manager    string
	references []engine.Reference
}

// NewRoot prepares a root for planning.
func NewRoot(root engine.Root, owner string, kinds engine.Kinds) *Root {
	return &Root{root, mark.ManagerOf(owner, root.Key), kinds.References(root)}
}

// Input is all that a plan depends on.
type Input struct {
	stage.Input
	// Roots are ordered by key.
	Roots []*Root
	// Watch names kinds to list whether or not a root needs them.
	Watch map[string]engine.Query
	// Refreshed holds, by kind, when a list was last asked for.
	Refreshed map[string]time.Time
}

// Plan is an [engine.Plan] with what the loop needs to carry it out.
type Plan struct {
	engine.Plan
	Entries []Entry
	Reads   cache.Requests
	// WakeAt, if set, is when the passing of time alone will change the plan.
	WakeAt time.Time
	// Duplicated holds the wants for which this loop turns out to have created a duplicate.
	Duplicated []history.Subject
}

// Entry is one change, as the stages left it and as callers see it.
type Entry struct {
	*schedule.Outcome
	Change *engine.Change
}

// Make returns the plan. It sends nothing, and the same input gives the same plan.
func Make(in Input) *Plan {
	p := newPlanner(in)
	declared := p.collectWants()
	p.OtherScopes = p.findScopes()

	// Bind and diff each want, after the wants that it names.
	for _, t := range declared {
		if t.Root.Intent == engine.Wanted {
			p.planWant(t)
			p.tasks.All = append(p.tasks.All, t.Task)
		}
	}
	for _, t := range p.tasks.All {
		t.Add(p.differ.ImportSwitches(&t.Result))
	}

	// Plan for the resources that no want holds.
	leftovers := p.prune()
	p.planClaims()
	p.keepRootsOpen(declared)

	return p.result(schedule.Schedule(p.differ, p.tasks), leftovers)
}

// planner holds the tasks of one plan while they are worked out, and answers the stages' questions about them.
type planner struct {
	Input
	binder bind.Binder
	differ diff.Differ
	tasks  schedule.Tasks

	// roots and wants are by key, as marks store it. managed and imports hold the wants of those modes, by kind.
	roots            map[engine.Key]*Root
	wants            map[engine.Key]*want
	managed, imports map[string][]*want
	claims           claimIndex

	// attachments and losses are worked out when they are first needed.
	attachments bind.Attachments
	losses      map[string]diff.Losses

	// found holds the reads that belong to no change.
	found      stage.Findings
	duplicated []history.Subject
}

func newPlanner(in Input) *planner {
	p := &planner{
		Input: in, roots: make(map[engine.Key]*Root, len(in.Roots)), wants: make(map[engine.Key]*want, len(in.Roots)),
		managed: map[string][]*want{}, imports: map[string][]*want{}, losses: map[string]diff.Losses{},
	}
	p.tasks = schedule.Tasks{ByKey: map[engine.Key]*schedule.Task{}, Holders: map[engine.Ref]*schedule.Task{}, Importers: map[engine.Ref]*schedule.Task{}}
	p.binder = bind.Binder{Input: &p.Input.Input, HolderOf: p.holderOf}
	p.differ = diff.Differ{Input: &p.Input.Input, Others: p}
	for _, root := range in.Roots {
		p.roots[root.Key.Marked()] = root
	}
	p.claims = p.indexClaims()
	return p
}

func (p *planner) newItem(key engine.Key, root *engine.Root) stage.Item {
	return stage.Item{Key: key, Subject: history.Subject{Key: key.Marked()}, Kind: p.Kinds[key.Kind], Root: root}
}

// addTask adds a change to the plan.
func (p *planner) addTask(result diff.Result, found stage.Findings) *schedule.Task {
	t := &schedule.Task{Result: result, Findings: found}
	p.tasks.All = append(p.tasks.All, t)
	return t
}

func (p *planner) holderOf(ref engine.Ref) *stage.Item {
	if result := p.ResultFor(ref); result != nil {
		return &result.Item
	}
	return nil
}

// ResultFor is part of [diff.Others].
func (p *planner) ResultFor(ref engine.Ref) *diff.Result {
	if t := p.tasks.Holders[ref]; t != nil {
		return &t.Result
	}
	return nil
}

// ImporterOf is part of [diff.Others].
func (p *planner) ImporterOf(ref engine.Ref) *engine.Want {
	if t := p.tasks.Importers[ref]; t != nil {
		return t.Want
	}
	return nil
}

// ImpactsOfDeleting returns what deleting each of these resources would do, whatever is wanted.
func ImpactsOfDeleting(in stage.Input, refs []engine.Ref) map[engine.Ref][]engine.Impact {
	p := newPlanner(Input{Input: in})
	impacts := map[engine.Ref][]engine.Impact{}
	for _, ref := range refs {
		if r := in.Cached(ref); r != nil {
			impacts[ref] = p.differ.DeleteImpacts(stage.Item{Kind: in.Kinds[ref.Kind], Resource: r})
		}
	}
	return impacts
}
