package ccm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/vspheretest"
)

// serviceLife creates a Service, changes its port and deletes it. until is to have each step carried out.
func serviceLife(c *ccmtest.Cluster, until func(done func() bool)) {
	group := newNodeGroup(c)
	node := c.AddNode("n1", group.Resource)
	configureBalancers(c, withGroups)
	before := c.Cloud.Dump()
	serves := func(port string) func() bool {
		return func() bool {
			listeners := c.Cloud.List(cloudtest.Listener)
			return len(listeners) == 1 && listeners[0].Text("protocol_port") == port && listeners[0].Text("default_pool_id") != "" &&
				len(c.GroupsOn(node)) == 2 && c.Get("Service/web").Ingress() != ""
		}
	}
	count := func() string {
		return fmt.Sprint(len(c.Cloud.List(cloudtest.LoadBalancer)), len(c.Cloud.List(cloudtest.FloatingIP)), len(c.Cloud.List(cloudtest.SecurityGroup)))
	}

	c.Expose("web", 80)
	until(serves("80"))
	equal(c.T, "load balancers, floating IPs and groups", count(), "1 1 2")
	c.Patch("Service/web", "{spec: {ports: %s}}", ccmtest.Ports(443))
	until(serves("443"))
	equal(c.T, "load balancers, floating IPs and groups", count(), "1 1 2")
	c.Delete("Service/web")
	until(func() bool { return c.Get("Service/web").JSON == nil })
	equal(c.T, "the project", c.Cloud.Dump(), before)
}

func TestAControllerThatIsKilledAtEveryWriteLosesNothing(t *testing.T) {
	c := ccmtest.New(t)
	kills := 0
	serviceLife(c, func(done func() bool) {
		for ; ; kills++ {
			started := make(chan *ccmtest.Controller, 1)
			crash := c.Cloud.Proxy.CrashAt(cloudtest.Instant{Nth: 1, After: true}, func() { (<-started).Kill() })
			controller := c.Start()
			controller.ExpectExit()
			started <- controller
			c.Eventually("it is killed or done", func() bool { return crash.Happened() || done() })
			controller.Stop()
			if !crash.Happened() {
				return
			}
		}
	})
	t.Logf("%d processes were killed", kills)
	if kills < 10 {
		t.Error("too few to have tested every write")
	}
}

func TestServicesConvergeAndNoSecretIsLoggedThoughOneRequestInFiveFails(t *testing.T) {
	c := ccmtest.New(t)
	quick := slices.DeleteFunc(cloudtest.TransientFaultNames(), func(name string) bool {
		return strings.Contains(name, "no answer") || strings.Contains(name, "stalls") || strings.Contains(name, "Retry-After")
	})
	var controller *ccmtest.Controller
	serviceLife(c, func(done func() bool) {
		if controller == nil {
			c.Cloud.Proxy.Intercept(cloudtest.Echoing(sandbox.Match("", "/floatingips").Times(3)))
			controller = c.Start("--v=10")
			controller.AwaitLog("[redacted]")
			c.Cloud.Proxy.Intercept(cloudtest.OneIn(5, 1, quick...))
		}
		c.Eventually("it is done", done)
	})
	equal(t, "leaks", cloudtest.Leaked(controller.Log(), cloudtest.Tokens(c.Cloud.Proxy.Drain())...), nil)
}

func TestNoVerbosityLogsAVCentersPassword(t *testing.T) {
	c, vc := ccmtest.OnVSphere(t), vspheretest.New(t)
	login := vc.Credentials()
	c.Create("Secret/kube-system/vsphere-cloud-secret", "{stringData: {%s.username: %q, %[1]s.password: %[3]q}}", login.Server, login.User, login.Password)
	c.WriteConfig("vcenter:\n" + vcenterYAML("main", vc, "secretName: vsphere-cloud-secret, secretNamespace: kube-system"))
	controller := c.Start("--v=10", "--vmodule=request=10")
	controller.AwaitLog("A vCenter has been read")
	controller.AwaitLog("verbosity is lowered")
	// A reply in protobuf would be logged in hexadecimal.
	equal(t, "leaks", cloudtest.Leaked(controller.Log(), login.Password, "Response Body"), nil)
}
