package ccm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"time"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

// onlyReads makes a dry run harmless to Kubernetes whatever a controller does.
type onlyReads struct{ next http.RoundTripper }

func (t onlyReads) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, errors.New("a dry run writes nothing")
	}
	return t.next.RoundTrip(request)
}

// syncPatience is how long --once waits for the informers, which retry for ever what they are not allowed to list.
const syncPatience = time.Minute

// planOnce prints all that would be written, and returns display.ErrChanges if there is any.
func (p *Process) planOnce(ctx context.Context, cloud Cloud, w io.Writer) error {
	cloud.Prepare()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := time.AfterFunc(syncPatience, func() {
		cancel(errors.New("the cluster's objects could not be listed; see the errors above, and deploy/ccm/rbac.yaml for the rights that it takes"))
	})
	if !p.syncInformers(ctx) {
		return context.Cause(ctx)
	}
	timeout.Stop()

	preview, err := cloud.Preview(ctx)
	if err != nil {
		return err
	}
	out := display.NewPrinter(w, os.Getenv)
	plan := cmp.Or(preview.Cloud, &display.Plan{})
	switch {
	case preview.Cloud != nil:
		out.Plan(plan)
	case len(preview.Kubernetes) == 0 && preview.Faults == nil:
		out.Say("No changes.")
	}
	if len(preview.Kubernetes) > 0 {
		if preview.Cloud != nil {
			out.Say("")
		}
		out.Say(fmt.Sprintf("In Kubernetes, %d to write:", len(preview.Kubernetes)))
		for _, line := range preview.Kubernetes {
			out.Say("~ " + line)
		}
	}
	if err := errors.Join(preview.Faults, plan.Err(), out.Err()); err != nil {
		return err
	}
	if plan.HasChanges() || len(preview.Kubernetes) > 0 {
		return display.ErrChanges
	}
	return nil
}

// DryRunLog logs what would be written, whenever that changes.
type DryRunLog struct {
	log        *slog.Logger
	cloud      map[engine.Key]string
	kubernetes map[string]bool
}

// NewDryRunLog returns a log for the use of one goroutine.
func NewDryRunLog(log *slog.Logger) *DryRunLog {
	return &DryRunLog{log: log, cloud: map[engine.Key]string{}}
}

// Cloud is told of a root's changes.
func (l *DryRunLog) Cloud(root engine.Key, forecast display.Forecast) {
	text := forecast.String()
	if text != l.cloud[root] {
		forecast.Log(l.log, root)
	}
	l.cloud[root] = text
	if text == "" {
		delete(l.cloud, root)
	}
}

// Kubernetes is told of all the writes to Kubernetes that are due.
func (l *DryRunLog) Kubernetes(lines []string) {
	due := make(map[string]bool, len(lines))
	for _, line := range lines {
		due[line] = true
		if !l.kubernetes[line] {
			l.log.Info("would write", "change", line)
		}
	}
	l.kubernetes = due
}
