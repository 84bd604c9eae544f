package ccm

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"plumb.dev/plumb/internal/display"
)

// onlyReads makes a dry run harmless to Kubernetes whatever a controller does.
type onlyReads struct{ next http.RoundTripper }

func (t onlyReads) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, errors.New("a dry run writes nothing")
	}
	return t.next.RoundTrip(request)
}

// syncTimeout is how long --once waits for the informers, which retry forever what they are not allowed to list.
const syncTimeout = time.Minute

// planOnce prints all that would be written, and returns display.ErrChanges if there is any.
func (p *Process) planOnce(ctx context.Context, cloud Cloud, w io.Writer) error {
	cloud.Prepare()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := time.AfterFunc(syncTimeout, func() {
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
	return preview.Print(display.NewPrinter(w, os.Getenv), "No changes.")
}
