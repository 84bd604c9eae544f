package plan

import (
	"cmp"
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/schedule"
	"plumb.dev/plumb/internal/engine/status"
)

// resolve runs a want's spec through its kind, and records in its task what it has to wait for.
// Without deferred, the deferred references are left pending.
func (p *planner) resolve(w *want, deferred bool) engine.Resolved {
	w.Needs, w.Follows = nil, nil
	spec := engine.Resolve(w.Kind, p.Owner, p.OwnScope, w.Root.Key, w.Want, &resolution{p, w, deferred})
	w.After = spec.After
	w.References = slices.DeleteFunc(spec.References, func(r engine.Reference) bool { return r.IsScope })
	for _, problem := range spec.Problems {
		w.Problems = append(w.Problems, problem)
		w.Block(status.Invalid, problem.Message)
	}
	return spec
}

// resolution answers the references of one want. It is an [engine.Objects].
type resolution struct {
	p        *planner
	from     *want
	deferred bool
}

func (r *resolution) Find(reference engine.Reference) (engine.Ref, engine.Erased) {
	from, target := r.from, r.p.wants[reference.Key.Marked()]
	switch {
	case reference.Deferred && !r.deferred:
		return engine.PendingRef(reference.Key), nil
	case target == nil:
		problem := reference.Dangling(from.Root.Key, from.Want)
		from.Problems = append(from.Problems, problem)
		from.Block(status.Undeclared, problem.Message)
		return engine.PendingRef(reference.Key), nil
	case reference.Deferred:
		r.p.bindWant(target)
	default:
		r.p.planWant(target)
	}
	target = cmp.Or(target.creator, target)
	if target.Root.Intent != engine.Wanted && target.Resource == nil && !target.HasBlockers() {
		from.Block(status.Undeclared, target.Key.String()+" is being deleted")
	}
	isReplaced := target.Replacing && !reference.Deferred
	if isReplaced {
		// This need is for the new resource. Package schedule first has the want let go of the old one.
		from.Follows = append(from.Follows, target.Task)
	}
	if target.Resource == nil || isReplaced {
		// Without a resource or a plan to create one, there is no telling what the reference will be.
		willExist := target.Mode == engine.Manage && !target.HasBlockers() && !target.Unresolved
		from.Unresolved = from.Unresolved || !willExist
		from.Needs = append(from.Needs, schedule.Need{Task: target.Task, Deferred: reference.Deferred})
		return engine.PendingRef(target.Key), target.Desired
	}
	if from.mustWaitFor(target, reference.Deferred) {
		from.Needs = append(from.Needs, schedule.Need{Task: target.Task, Deferred: reference.Deferred})
	}
	return target.Resource.Ref(), target.Resource.State
}

// mustWaitFor reports whether a want has to wait for an object that it names, whose resource exists and stays.
func (w *want) mustWaitFor(target *want, deferred bool) bool {
	ref, known := target.Resource.Ref(), status.Of(target.Blockers, false)
	usesItAlready := w.Resource != nil && (w.Resource.DependsOn(ref) || slices.Contains(w.Resource.Mentions, ref))
	switch {
	case target == w:
		return false
	case known.OutOfDate, known.Provisional:
		// The resource is from an earlier read, and may be gone.
		return true
	case len(target.Unconfirmed) > 0:
		// It may turn out to be a duplicate.
		return true
	case target.Adopts && !deferred:
		// Nothing is built on it until it has the mark.
		return true
	case usesItAlready:
		return false
	default:
		return target.Resource.Phase != engine.Ready || (!deferred && target.MustFinishBeforeUse(w.Resource != nil))
	}
}

func (r *resolution) Planned(ref engine.Ref, field string) engine.Erased {
	target := r.p.tasks.Holders[ref]
	if target == nil || target.Action != engine.Update || !slices.ContainsFunc(target.Diffs, func(d engine.Diff) bool { return d.Field == field }) {
		return nil
	}
	r.from.Needs = append(r.from.Needs, schedule.Need{Task: target})
	return target.Desired
}
