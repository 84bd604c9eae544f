package ccm

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

var measure = flag.Bool("measure", false, "time ten Services at once and one after another, as make bench-services does")

// TestTenServices is a benchmark that needs a test's harness.
func TestTenServices(t *testing.T) {
	if !*measure {
		t.Skip("it is a benchmark; give -measure")
	}
	const size = 10
	c := ccmtest.New(t)
	group := newNodeGroup(c)
	for i := range size {
		c.AddNode(fmt.Sprint("n", i), group.Resource)
	}
	configureBalancers(c, withGroups+"\n"+withMonitors)
	c.Start("--resync-period=30s", "--node-monitor-period=5s", "--cloud-qps=50")
	for i := range size {
		c.Await(fmt.Sprint("Node/n", i), ccmtest.Initialized)
	}

	bringUp := func(atOnce int) (time.Duration, int) {
		c.Cloud.Proxy.Drain()
		began, all := time.Now(), []string{}
		for len(all) < size {
			for range atOnce {
				name := fmt.Sprint("s", atOnce, "-", len(all))
				c.Expose(name, 80, 443)
				all = append(all, "Service/"+name)
			}
			for _, key := range all[len(all)-atOnce:] {
				c.Await(key, ccmtest.Published)
				c.AwaitEvent(key, "EnsuredLoadBalancer")
			}
		}
		took, requests, forms := time.Since(began), c.Cloud.Proxy.Drain(), map[string]int{}
		for _, r := range requests {
			forms[cloudtest.FormOf(r.Method, r.Path)]++
		}
		t.Logf("%d at a time: %.1f s, %d requests: %v", atOnce, took.Seconds(), len(requests), forms)
		equal(t, "the monitors", len(c.Cloud.List(cloudtest.Monitor)), 2*size)
		if atOnce == size {
			c.Remove(all...)
		}
		return took, len(requests)
	}
	together, requests := bringUp(size)
	inTurn, _ := bringUp(1)
	t.Logf("at once, they take %.2f of the time (at most 0.5), and %d requests (at most 250)", together.Seconds()/inTurn.Seconds(), requests)
}
