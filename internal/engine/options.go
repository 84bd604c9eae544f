package engine

import (
	"cmp"
	"time"
)

// Options configure a loop.
type Options struct {
	// Owner names the installation, and Scope is the id of the project or folder that its credentials are for.
	Owner, Scope string
	// Concurrency is the most writes under way at once: 8 by default.
	Concurrency int
	Timing      Timing
	// DryRun has Run plan as Preview does, and write nothing.
	DryRun bool
	// Advisor, if set, completes the messages whose remedy depends on the entry point.
	Advisor Advisor

	// Watch names kinds that are listed whether or not a root needs them. See [ManagedKinds].
	Watch map[string]Query
	// Observe, if set, is shown the watched kinds before each plan, for roots that depend on what the cloud has.
	// It is called from the loop's own goroutine, may set and forget roots, and must not block.
	Observe func(Snapshot)
	// OnWrite, if set, is told of each write when it ends. It is called from the loop's own goroutine.
	OnWrite func(Write)
}

// ManagedKinds returns the [Options.Watch] that finds all leftovers. What can only be imported is never left over.
func ManagedKinds(drivers []*Driver, query Query) map[string]Query {
	kinds := map[string]Query{}
	for _, d := range drivers {
		if len(d.Fields) > 0 {
			kinds[d.Name] = query
		}
	}
	return kinds
}

// Situation is a problem that each entry point has its own way to solve, such as a flag or an annotation.
type Situation int

const (
	// NameInUse means that an unmarked resource has the declared name.
	NameInUse Situation = iota
	// SeveralNamesMatch means that an adoption found more than one resource with the declared name.
	SeveralNamesMatch
	// SeveralAttachmentsMatch means that an adoption found more than one attached resource that resembles the declared one.
	SeveralAttachmentsMatch
	// ReplacingRetained means that a resource would have to be replaced, but is to be kept.
	ReplacingRetained
	// NeverAdopted means that a root is deleted while the resource that it was pinned to is still unmarked.
	NeverAdopted
)

// Advisor says what a user can do about a situation that concerns a resource of this kind.
type Advisor func(Situation, *Driver) string

// Explain adds the remedy for a situation to its description. The Advisor may be nil.
func (a Advisor) Explain(description string, situation Situation, kind *Driver) string {
	if a == nil {
		return description
	}
	return description + "; " + a(situation, kind)
}

// Timing sets the loop's intervals. Zero values mean the defaults.
type Timing struct {
	// ResyncPeriod is how often each kind in use is listed: 30 s.
	ResyncPeriod time.Duration
	// PollInterval is how often a resource is read that has just entered a transition: 1 s. The loop's other waits
	// are multiples of it.
	PollInterval time.Duration
}

// WithDefaults fills in the zero values.
func (t Timing) WithDefaults() Timing {
	return Timing{cmp.Or(t.ResyncPeriod, 30*time.Second), cmp.Or(t.PollInterval, time.Second)}
}

// CreationGracePeriod is how long a create with no clear answer may take to show in a list.
func (t Timing) CreationGracePeriod() time.Duration { return 10 * t.PollInterval }

// WriteGracePeriod is how long an accepted write may show no effect.
func (t Timing) WriteGracePeriod() time.Duration { return 120 * t.PollInterval }
