package loop

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/engine"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAnIdleLoopPlansOnceAPeriodAndAtOnceOnNews(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := start(t, cloudtest.InMemory(t, cloudtest.Member), "test", engine.Timing{}.WithDefaults())
		c.declareNetwork()
		time.Sleep(c.timing.ResyncPeriod)

		// Each plan asks about this edit, and is refused.
		var plans, rounds atomic.Int32
		c.amend(engine.Key{Kind: "Subnet", Namespace: "default", Name: "net"}, func(root *engine.Root) {
			root.Consent = func(engine.Act) bool {
				plans.Add(1)
				return false
			}
		})
		c.cloud.Update(c.cloud.Named(cloudtest.Subnet, "net"), `{name: renamed}`)
		// The lists of a round arrive apart, as a real cloud's do.
		c.cloud.Proxy.Intercept(cloudtest.Before(sandbox.Match(http.MethodGet, "/subnets"), func() {
			rounds.Add(1)
			time.Sleep(c.timing.PollInterval)
		}))
		nextRound := func() {
			for before := rounds.Load(); rounds.Load() == before; {
				time.Sleep(c.timing.PollInterval)
			}
			time.Sleep(3 * c.timing.PollInterval)
		}
		nextRound()

		plans.Store(0)
		for range 10 {
			nextRound()
		}
		if got := plans.Load(); got != 10 {
			t.Errorf("10 idle rounds took %d plans", got)
		}
		if age := time.Since(c.ListedAt()["Subnet"]); age > 5*c.timing.PollInterval {
			t.Errorf("the list that has just come is said to be %s old", age)
		}

		network := c.cloud.Named(cloudtest.Network, "net")
		c.cloud.Update(network, `{name: renamed}`)
		nextRound()
		if name := c.cloud.Read(network).Name(); name != "net" {
			t.Errorf("after the round that showed the drift, the network is still called %s", name)
		}
	})
}
