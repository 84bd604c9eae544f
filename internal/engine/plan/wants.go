package plan

import (
	"maps"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/bind"
	"plumb.dev/plumb/internal/engine/cache"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/schedule"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// want is the task of a managed or imported want, with how far its planning has got.
type want struct {
	*schedule.Task
	progress progress
	// creator is set for an import by name whose resource another want is about to create.
	creator *want
	// neededBy is set for the want of a root that is being removed, if another root still names it.
	neededBy *Root
}

// progress is advanced when a stage begins, so that a cycle of references ends.
type progress int

const (
	notStarted progress = iota
	bound
	diffed
)

func (p *planner) newWant(w *engine.Want, root *Root) *want {
	item := p.newItem(w.Key, &root.Root)
	item.Want, item.Mode = w, w.Mode
	return &want{Task: &schedule.Task{Result: diff.Unchanged(item)}}
}

// collectWants returns all wants but the claims. Those of a root that is being removed only serve references to them.
func (p *planner) collectWants() (declared []*want) {
	for _, root := range p.Roots {
		for i := range root.Wants {
			if root.Wants[i].Mode == engine.Claim {
				continue
			}
			w := p.newWant(&root.Wants[i], root)
			declared = append(declared, w)
			p.assignKey(w)
			if w.Mode == engine.Import {
				p.imports[w.Key.Kind] = append(p.imports[w.Key.Kind], w)
			} else if root.Intent == engine.Wanted {
				p.managed[w.Key.Kind] = append(p.managed[w.Key.Kind], w)
			}
		}
	}
	for _, root := range p.Roots {
		for _, reference := range root.references {
			if w := p.wants[reference.Key.Marked()]; w != nil && root.Intent == engine.Wanted && w.Root.Intent != engine.Wanted {
				w.neededBy = root
			}
		}
	}
	return declared
}

// assignKey gives a want its key. If two roots use one key, the root that has the resource keeps it, or else the first.
func (p *planner) assignKey(w *want) {
	key := w.Subject.Key
	winner, loser := w, p.wants[key]
	if loser != nil {
		hasResource := slices.ContainsFunc(p.Marked(p.Owner, key), func(r *cache.Resource) bool { return r.Stamp.Mark.Root == w.Root.Key.Marked() })
		takesOver := w.Root.Intent == engine.Wanted && (hasResource || loser.Root.Intent != engine.Wanted)
		if !takesOver {
			winner, loser = loser, winner
		}
		loser.progress, loser.Subject.ID = diffed, loser.Root.Key.String()
		loser.Reject(&loser.Item, "", engine.NameTaken(loser.Key, winner.Root.Key))
	}
	p.wants[key], p.tasks.ByKey[key] = winner, winner.Task
}

// findScopes returns the other projects or folders that wants name. Every list has to reach them.
func (p *planner) findScopes() (scopes []string) {
	for _, root := range p.Roots {
		for _, reference := range root.references {
			if w := p.wants[reference.Key.Marked()]; w != nil && reference.IsScope {
				p.planWant(w)
				if w.Resource != nil && w.Resource.ID != p.OwnScope {
					scopes = append(scopes, w.Resource.ID)
				}
			}
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// planWant binds and diffs a want, unless that has begun. Resolving its spec does the same for the wants that it names.
func (p *planner) planWant(w *want) {
	if w.progress == diffed {
		return
	}
	isBound := w.progress == bound
	w.progress = diffed
	err := engine.Recovering(func() error {
		if !isBound {
			p.bind(w)
		}
		if w.Mode == engine.Manage && w.Root.Intent == engine.Wanted && !w.HasBlockers() {
			p.diff(w)
		}
		return nil
	})()
	if err != nil {
		w.Fail(status.Panicked, err)
		// The claims on its resource would only run into the same panic.
		w.Compared = true
	}
}

// bindWant is the first half of planWant. It is enough for a deferred reference, which may lead back to its own want.
func (p *planner) bindWant(w *want) {
	if w.progress == notStarted {
		w.progress = bound
		p.bind(w)
	}
}

func (p *planner) bind(w *want) {
	isWanted, missingInput := w.Root.Intent == engine.Wanted, w.Want.MissingInput
	if missingInput != "" && (isWanted || w.Mode == engine.Import) {
		w.Block(status.MissingInput, missingInput)
	}
	if w.Mode == engine.Import {
		p.bindImport(w)
		return
	}
	byMark := w.accept(p.binder.ByMark(&w.Item))
	if byMark.FoundDuplicate {
		p.duplicated = append(p.duplicated, w.Subject)
	}
	if !isWanted {
		return
	}
	if byMark.Presence == cache.Absent && missingInput == "" {
		p.bindUnmarked(w)
	}
	if w.Resource == nil || w.Mode != engine.Manage {
		return
	}
	p.tasks.Holders[w.Resource.Ref()] = w.Task
	if p.Policy.OneShot {
		found := p.binder.NoDuplicate(&w.Item)
		w.Unconfirmed, found.Blockers = found.Blockers, nil
		w.Add(found)
	}
}

// accept records a binding in the want's task, and returns it.
func (w *want) accept(b bind.Binding) bind.Binding {
	w.Resource, w.Adopts = b.Resource, b.Adopts
	if b.Borrowed {
		w.Mode = engine.Import
	}
	w.Add(b.Findings)
	return b
}

// bindUnmarked needs the spec, to know what name to look for. Its deferred references can wait.
func (p *planner) bindUnmarked(w *want) {
	spec := p.resolve(w, false)
	w.Add(p.binder.NoneHidden(w.Kind, p.History.Of(w.Subject).WantedSince, func() engine.Erased { return spec.Desired }))
	if w.Unresolved || w.HasBlockers() {
		return
	}
	b := w.accept(p.binder.Unmarked(&w.Item, spec))
	if b.MayBeAttached {
		p.bindAttached(w, spec)
	}
}

func (p *planner) bindAttached(w *want, spec engine.Resolved) {
	var holders []*stage.Item
	for _, kind := range slices.Sorted(maps.Keys(p.managed)) {
		if p.Kinds[kind].Attachments == nil {
			continue
		}
		w.Require(p.ListedSince(kind, engine.Query{}, p.History.Of(w.Subject).WantedSince))
		if w.HasBlockers() {
			return
		}
		if p.attachments == nil {
			for _, holder := range p.managed[kind] {
				holders = append(holders, &holder.Item)
			}
		}
	}
	if p.attachments == nil {
		p.attachments = p.binder.Attachments(holders)
	}
	attached := p.attachments[w.Key]
	if len(attached) == 0 {
		return
	}
	// What an import stands for is not adopted, and the import may come later in the plan.
	imports := p.imports[w.Key.Kind]
	delete(p.imports, w.Key.Kind)
	for _, other := range imports {
		p.planWant(other)
	}
	attached = slices.DeleteFunc(slices.Clone(attached), func(ref engine.Ref) bool { return p.tasks.Importers[ref] != nil })
	w.accept(p.binder.Attached(&w.Item, spec, attached))
}

func (p *planner) bindImport(w *want) {
	switch locator := w.Want.Locator; {
	case w.HasBlockers():
	case locator.Type == engine.Named:
		p.bindNamed(w)
	case locator.ID() != "" || w.Want.LastID != "":
		w.accept(p.binder.ImportByID(&w.Item))
	default:
		spec := p.resolve(w, true)
		b := w.accept(p.binder.ImportByFilter(&w.Item, spec, len(w.Needs) == 0))
		w.Unresolved = w.Unresolved || b.Presence == cache.Unknown
	}
	if w.Resource != nil && w.Root.Intent == engine.Wanted {
		p.tasks.Importers[w.Resource.Ref()] = w.Task
	}
}

func (p *planner) bindNamed(w *want) {
	b := p.binder.ImportByName(&w.Item, nil, false)
	// The declared want may name this import in turn, and has to find its resource.
	w.Resource = b.Resource
	if declared := p.wantNaming(w.Key, w.Want.Locator.Value()); declared != nil {
		b = p.binder.ImportByName(&w.Item, &declared.Item, declared.Replacing)
		if b.Presence == cache.Absent {
			w.creator = declared
		}
	}
	w.accept(b)
}

// wantNaming returns the managed want of the same kind and namespace that gives its resource this name, or nil.
func (p *planner) wantNaming(like engine.Key, name string) *want {
	for _, w := range p.managed[like.Kind] {
		if w.Key.Namespace != like.Namespace {
			continue
		}
		p.planWant(w)
		if w.Desired != nil && slices.Contains(w.Kind.Identify(w.Desired), name) {
			return w
		}
	}
	return nil
}

func (p *planner) diff(w *want) {
	in := diff.Wanted{Item: w.Item, Spec: p.resolve(w, true)}
	w.Desired = in.Spec.Desired
	if w.Unresolved || w.HasBlockers() {
		return
	}
	for _, need := range w.Needs {
		in.Needs = append(in.Needs, &need.Result)
	}
	for _, reference := range w.References {
		if target := p.wants[reference.Key.Marked()]; target.Resource != nil {
			in.Referenced = append(in.Referenced, target.Resource.Ref())
		}
	}
	var found stage.Findings
	switch r := w.Resource; {
	case r == nil:
		w.Result, found = p.differ.Create(in, p.lossesOf(w.Key.Kind))
	case !r.Partial:
		w.Result, found = p.differ.Existing(in, p.claimsOn(r))
	case r.Phase == engine.Failed:
		w.Result, found = p.differ.Broken(in)
	}
	w.Add(found)
	// Only this resource's stamp shows that something which it attaches has existed before.
	for _, lost := range w.LostAttachments {
		*lost.Create = p.differ.Recreate(lost)
	}
}

func (p *planner) lossesOf(kind string) diff.Losses {
	losses, counted := p.losses[kind]
	if counted {
		return losses
	}
	for key, w := range p.wants {
		if key.Kind == kind && w.Mode == engine.Manage && p.History.Of(w.Subject).LastID(w.Want) != "" {
			losses.Known++
			if len(p.Marked(p.Owner, key)) == 0 {
				losses.Gone++
			}
		}
	}
	p.losses[kind] = losses
	return losses
}
