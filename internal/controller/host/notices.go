package host

import "time"

// Notices remembers which lasting conditions have been reported, so that each is reported once while it lasts.
// The zero value is ready for use.
type Notices[T comparable] struct {
	// RepeatAfter, if set, is when a condition that still lasts is reported again.
	RepeatAfter time.Duration

	reportedAt map[T]time.Time
}

// Due takes all the conditions that hold now, and returns those that are to be reported.
func (n *Notices[T]) Due(current []T) (due []T) {
	reportedAt := make(map[T]time.Time, len(current))
	for _, notice := range current {
		at, reported := n.reportedAt[notice]
		expired := n.RepeatAfter > 0 && time.Since(at) > n.RepeatAfter
		if !reported || expired {
			at, due = time.Now(), append(due, notice)
		}
		reportedAt[notice] = at
	}
	n.reportedAt = reportedAt
	return due
}
