package ccm

import (
	"syscall"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
)

func TestAFrozenManagerWritesNothingWhenItResumes(t *testing.T) {
	c := ccmtest.New(t)
	c.Configure("[Route]\nrouter-id=%s", c.Router.ID())
	c.AddNode("n1")
	c.Patch("Node/n1", "{spec: {podCIDR: 10.244.1.0/24, podCIDRs: [10.244.1.0/24]}}")
	flags := []string{
		"--cluster-cidr=10.244.0.0/16", "--leader-elect",
		"--leader-elect-lease-duration=7s", "--leader-elect-renew-deadline=6s", "--leader-elect-retry-period=1s",
	}
	leader := c.Start(flags...)
	c.Cloud.Await(c.Router, "routes.destination", "10.244.1.0/24")
	c.Await("Node/n1", ccmtest.Has("status.conditions.type", "NetworkUnavailable Ready"))

	leader.Signal(syscall.SIGSTOP)
	successor := c.Start(flags...)
	successor.AwaitLog("The loop is running")
	// It keeps the Lease, and any write from here on is the first leader's.
	successor.ExpectExit()
	successor.Kill()

	c.Cloud.Update(c.Router, "{routes: []}")
	c.Cloud.Proxy.Drain()
	leader.Signal(syscall.SIGCONT)
	equal(t, "the exit code", leader.Wait(), 1)
	equal(t, "writes to the cloud", ccmtest.Writes(c.Cloud.Proxy.Drain()), nil)
}
