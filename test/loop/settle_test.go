package loop

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/cloudtest"
)

func TestACommandLooksAgainAtWhatIsHeldBeforeItEnds(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]engine.Standing{"net": engine.Settled, "still-renamed": engine.Held} {
		synctest.Test(t, func(t *testing.T) {
			c := start(t, cloudtest.InMemory(t, cloudtest.Member), "test", engine.Timing{}.WithDefaults())
			held := c.declare("Network", "net", `{resource: {}}`)
			time.Sleep(c.timing.Period)
			c.stop()
			network := c.cloud.Named(cloudtest.Network, "net")
			c.cloud.Update(network, `{name: renamed}`)

			c.Loop = c.newLoop()
			c.amend(held, func(root *engine.Root) { root.Consent = func(engine.Act) bool { return false } })
			c.declare("SecurityGroup", "work", `{resource: {}}`)
			seenHeld := false
			last, err := c.Settle(t.Context(), func(p *engine.Plan) {
				if !seenHeld && slices.ContainsFunc(p.Changes, func(c *engine.Change) bool { return c.Standing == engine.Held }) {
					seenHeld = true
					c.cloud.Update(network, `{name: %s}`, name)
				}
			})
			if err != nil || !seenHeld {
				t.Fatalf("error: %v; the network was held on the way: %t", err, seenHeld)
			}
			if got := last.Changes[0]; got.Key != held || got.Standing != want {
				t.Errorf("with the network called %s, %s ends as %s, not %s", name, got.Key, got.Standing, want)
			}
		})
	}
}
