package loadbalancer

import (
	"errors"
	"testing"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

func TestAPanicOverAServiceBecomesItsError(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{}, current)
	c.Nodes = nil
	if e := expand(t, c, snapshot, "", ""); !errors.Is(e.Err, engine.ErrPanic) || e.Root.Wants != nil {
		t.Errorf("got the error %v and %d wants, want an internal error and none", e.Err, len(e.Root.Wants))
	}
}
