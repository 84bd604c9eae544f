package host

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

// DryRunLog logs what would be written, whenever that changes.
type DryRunLog struct {
	Log *slog.Logger

	// cloud has, by root, the text that was last logged.
	cloud      sync.Map
	kubernetes Notices[string]
}

// Cloud takes a root's changes. Several loops may call it at once.
func (l *DryRunLog) Cloud(root engine.Key, changes display.Forecast) {
	text := changes.String()
	if text == "" {
		l.cloud.Delete(root)
	} else if last, _ := l.cloud.Swap(root, text); last != text {
		changes.Log(l.Log, root)
	}
}

// Kubernetes takes all the writes to Kubernetes that are pending. It is for one goroutine.
func (l *DryRunLog) Kubernetes(writes []string) {
	for _, write := range l.kubernetes.Due(writes) {
		l.Log.Info("would write", "change", write)
	}
}

// Preview is all that a controller would write.
type Preview struct {
	// Plans has one for each project or vCenter that would be written to.
	Plans []*display.Plan
	// Kubernetes has a line for each write to an object.
	Kubernetes []string
	// Errors says what could not be read or planned, and so is missing from both.
	Errors []error
}

// Print prints the preview, or ifEmpty if it is complete and has nothing to show. It returns an error if the preview
// is incomplete, or else display.ErrChanges if anything would be written.
func (p *Preview) Print(out *display.Printer, ifEmpty string) error {
	err, hasChanges := errors.Join(p.Errors...), len(p.Kubernetes) > 0
	for _, plan := range p.Plans {
		out.Plan(plan)
		err, hasChanges = errors.Join(err, plan.Err()), hasChanges || plan.HasChanges()
	}
	if len(p.Kubernetes) > 0 {
		if len(p.Plans) > 0 {
			out.Say("")
		}
		out.Say(fmt.Sprintf("In Kubernetes, %d to write:", len(p.Kubernetes)))
		for _, line := range p.Kubernetes {
			out.Say("~ " + line)
		}
	} else if len(p.Plans) == 0 && err == nil {
		out.Say(ifEmpty)
	}
	err = errors.Join(err, out.Err())
	if err == nil && hasChanges {
		return display.ErrChanges
	}
	return err
}
