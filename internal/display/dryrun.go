package display

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

// ErrChanges is how a controller that prints one plan says that the plan is not empty.
var ErrChanges = errors.New("the plan has changes")

// Forecast is what a controller's dry run has to say of one root's changes.
type Forecast []*engine.Change

// String is equal for two forecasts that would log the same.
func (f Forecast) String() string {
	parts := []string{DescribeAll(f)}
	for _, c := range f {
		if stuck(c) {
			parts = append(parts, c.Key.String()+": "+c.Reason)
		}
	}
	return strings.Join(parts, " ")
}

// Log logs each write that would be made, and each resource for which there is no plan.
func (f Forecast) Log(log *slog.Logger, root engine.Key) {
	for _, c := range f {
		if stuck(c) {
			log.Warn("cannot plan", "object", c.Key.String(), "reason", c.Reason)
		} else if c.Action != engine.None {
			log.Info("would write", "object", root.String(), "change", Describe(c), "needsConsent", c.Risk != "")
		}
	}
}

// Err says why the plan is incomplete, if it is. What is merely blocked by another resource is left out.
func (plan *Plan) Err() error {
	var problems []error
	for _, c := range plan.Changes {
		if (stuck(c) && c.Status != engine.Blocked) || len(c.Problems) > 0 {
			problems = append(problems, fmt.Errorf("%s: %s", c.Key, c.Reason))
		}
	}
	return errors.Join(problems...)
}
