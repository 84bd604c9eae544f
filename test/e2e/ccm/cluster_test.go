package ccm

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cli"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// shellOn returns a function that runs a command line of plumb, which must succeed, on the project and an empty state store.
func shellOn(c *ccmtest.Cluster) func(line string) string {
	home := c.T.TempDir()
	env := map[string]string{
		"HOME": home, "OS_CLIENT_CONFIG_FILE": filepath.Join(home, "clouds.yaml"), "OS_CLOUD": "test", "PLUMB_CONTROLLER": executabletest.Write(home),
		"PLUMB_STATE": filepath.Join(home, "state"), "PLUMB_CLUSTER": "demo.k8s.local", "PLUMB_PACE": ccmtest.LabOrSandbox("1s", "20ms"),
	}
	must(c.T, os.WriteFile(env["OS_CLIENT_CONFIG_FILE"], c.Cloud.CloudsYAML(), 0o600))
	return func(line string) string {
		c.T.Helper()
		var stdout, stderr bytes.Buffer
		code := cli.Main(c.T.Context(), strings.Fields(line), cli.IO{
			In: strings.NewReader(""), Out: &stdout, Err: &stderr, Getenv: func(name string) string { return env[name] },
			Network: cloudtest.LoopbackOnly(dial.Network{}),
		})
		c.T.Logf("$ plumb %s\n%s%s", line, &stdout, &stderr)
		if code != 0 {
			c.T.Fatalf("plumb %s: exit code %d", line, code)
		}
		return stdout.String() + stderr.String()
	}
}

func TestDeletingAClusterTakesItsServicesLoadBalancers(t *testing.T) {
	c := ccmtest.New(t)
	cloud, plumb := c.Cloud, shellOn(c)
	everything := func() (all []string) {
		for _, r := range cloud.Everything() {
			all = append(all, r.String()+" "+r.ID())
		}
		slices.Sort(all)
		return all
	}
	before := everything()

	plumb(`create cluster --zones az1 --node-count 1 --image lab-image --node-size small --control-plane-size small
		--os-ext-net public --etcd-clusters main --set spec.etcdClusters[0].etcdMembers[0].volumeSize=1 --yes`)
	table := strings.Fields(plumb("get clusters"))
	node := ccmtest.Machine{Name: "nodes-az1-1-demo-k8s-local", Port: cloud.Named(cloudtest.Port, "port-nodes-az1-1-demo-k8s-local")}
	node.Address = node.Port.Text("fixed_ips.ip_address")
	c.Register(node.Name)
	c.Configure("[LoadBalancer]\nmanage-security-groups=true\nfloating-network-id=%s", c.Public.ID())
	controller := c.Start("--owner=" + table[len(table)-1])

	// The Service has the name of one of the cluster's own parts.
	c.Expose("api", 80)
	balancer := c.AwaitServing("api", node)
	c.Settle()
	controller.Stop()
	groups := c.GroupsOn(node)
	if len(groups) != 2 || !strings.HasPrefix(groups[0], "lb-sg-") || balancer.FloatingIP.JSON == nil {
		t.Fatalf("want a floating IP and a group of the Service's, got %v and %v", balancer.FloatingIP, groups)
	}

	t.Log("What is the Service's is no business of an update's.")
	cloud.Proxy.Drain()
	for _, line := range []string{"update cluster", "update cluster --prune --allow-disruption --yes"} {
		said := plumb(line)
		says(t, line, said, "No changes.")
		for _, word := range []string{"Service", "LoadBalancer", "FloatingIP", "SecurityGroup/"} {
			if strings.Contains(said, word) {
				t.Errorf("%s says %q", line, word)
			}
		}
	}
	equal(t, "the writes", ccmtest.Writes(cloud.Proxy.Drain()), nil)

	t.Log("Its group stays on a port whose other groups change.")
	plumb("edit ig nodes-az1 --set spec.additionalSecurityGroups=masters.demo.k8s.local")
	plumb("update cluster --yes")
	equal(t, "the node's groups", c.GroupsOn(node), []string{groups[0], "masters.demo.k8s.local", "nodes.demo.k8s.local"})

	says(t, "the preview", plumb("delete cluster demo.k8s.local"), "LoadBalancer/", "api")
	plumb("delete cluster demo.k8s.local --yes")
	equal(t, "what is left", everything(), before)
}
