package loop

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestACommandLooksAgainAtWhatIsHeldBeforeItEnds(t *testing.T) {
	t.Parallel()
	for _, run := range []struct {
		// name is what the network is called once the run has seen it held.
		name   string
		writes bool
		want   engine.Status
	}{{"net", true, engine.Settled}, {"net", false, engine.Settled}, {"still-renamed", true, engine.Held}, {"still-renamed", false, engine.Held}} {
		synctest.Test(t, func(t *testing.T) {
			c := start(t, cloudtest.InMemory(t, cloudtest.Member), "test", engine.Timing{}.WithDefaults())
			held := c.declare("Network", "net", `{resource: {}}`)
			time.Sleep(c.timing.ResyncPeriod)
			c.stop()
			network := c.cloud.Named(cloudtest.Network, "net")
			c.cloud.Update(network, `{name: renamed}`)

			c.Loop = c.newLoop()
			c.amend(held, func(root *engine.Root) { root.Consent = func(engine.Act) bool { return false } })
			if run.writes {
				c.declare("SecurityGroup", "work", `{resource: {}}`)
			}
			seenHeld := false
			last, err := c.Settle(t.Context(), func(p *engine.Plan) {
				if !seenHeld && slices.ContainsFunc(p.Changes, func(c *engine.Change) bool { return c.Status == engine.Held }) {
					seenHeld = true
					c.cloud.Update(network, `{name: %s}`, run.name)
				}
			})
			if err != nil || !seenHeld {
				t.Fatalf("error: %v; the network was held on the way: %t", err, seenHeld)
			}
			if got := last.Changes[0]; got.Key != held || got.Status != run.want {
				t.Errorf("%+v: %s ends as %s", run, got.Key, got.Status)
			}
		})
	}
}
