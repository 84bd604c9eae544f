package ccm

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func nodeShutDown(want bool) ccmtest.State {
	return ccmtest.State{Words: fmt.Sprint("tainted as shut down: ", want), Holds: func(o ccmtest.Object) bool {
		return slices.Contains(o.Texts("spec.taints.key"), "node.cloudprovider.kubernetes.io/shutdown") == want
	}}
}

func nodeReadiness(c *ccmtest.Cluster, name, status string) {
	c.PatchStatus("Node/"+name, "{conditions: [{type: Ready, status: %q}]}", status)
}

// nodeOf creates an initialised Node that is Ready, with or without its provider id.
func nodeOf(c *ccmtest.Cluster, m ccmtest.Machine, withID bool) {
	id := map[bool]string{true: "openstack:///" + m.Server.ID()}[withID]
	c.Create("Node/"+m.Name, `{spec: {providerID: %q}, status: {conditions: [{type: Ready, status: "True"}]}}`, id)
}

func nodesWhere(c *ccmtest.Cluster, holds func(corev1.Node) bool) int {
	var list corev1.NodeList
	must(c.T, c.Kube.Client.List(c.T.Context(), &list))
	return len(slices.DeleteFunc(list.Items, func(n corev1.Node) bool { return !holds(n) }))
}

func nodeAddressesBecome(c *ccmtest.Cluster, name string, want ...string) {
	c.T.Helper()
	ccmtest.Becomes(c, "the addresses of "+name, func() []string { return c.Get("Node/" + name).Addresses() }, want)
}

func TestANodeGetsItsIDLabelsAndAddressesAndFollowsItsServer(t *testing.T) {
	c := ccmtest.New(t)
	c.Cloud.Proxy.Intercept(cloudtest.Shuffle)
	c.Start()
	m := c.AddNode("n1")
	node := c.Await("Node/n1", ccmtest.Initialized)
	equal(t, "the provider id", node.Text("spec.providerID"), "openstack:///"+m.Server.ID())
	equal(t, "the labels", []string{node.Label(corev1.LabelInstanceTypeStable), node.Label(corev1.LabelTopologyZone), node.Label(corev1.LabelTopologyRegion)},
		[]string{"small", "az1", "RegionOne"})
	nodeAddressesBecome(c, "n1", "InternalIP "+m.Address, "Hostname n1")

	c.Cloud.Update(m.Port, "{fixed_ips: [{subnet_id: %q, ip_address: 10.40.0.251}]}", c.Subnet.ID())
	nodeAddressesBecome(c, "n1", "InternalIP 10.40.0.251", "Hostname n1")
	c.AwaitEvent("Node/n1", "AddressesChanged", "add InternalIP 10.40.0.251")
	floating := c.Cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, port_id: %q}", c.Public.ID(), m.Port.ID()).Text("floating_ip_address")
	nodeAddressesBecome(c, "n1", "InternalIP 10.40.0.251", "ExternalIP "+floating, "Hostname n1")

	c.Cloud.Call(http.MethodPost, m.Server.URL+"/action", "{os-stop: null}")
	nodeReadiness(c, "n1", "Unknown")
	c.Await("Node/n1", nodeShutDown(true))
	nodeReadiness(c, "n1", "True")
	c.Await("Node/n1", nodeShutDown(false))
}

func TestNetworkingTypesTheAddressesOfPortsAndSubports(t *testing.T) {
	c := ccmtest.New(t)
	vlan := c.Cloud.Create(cloudtest.Network, "{name: vlan}")
	c.Cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.41.0.0/24}", vlan.ID())
	parent, sub := c.Cloud.Create(cloudtest.Port, "{network_id: %q}", c.Network.ID()), c.Cloud.Create(cloudtest.Port, "{network_id: %q}", vlan.ID())
	c.Cloud.Create(cloudtest.Trunk, "{port_id: %q, sub_ports: [{port_id: %q, segmentation_type: vlan, segmentation_id: 7}]}", parent.ID(), sub.ID())
	m, tagged := c.BootOn("n1", parent), sub.Text("fixed_ips.ip_address")
	c.Cloud.Call(http.MethodPost, m.Server.URL+"/metadata", "{metadata: {hostname: n1.example}}")
	c.Register("n1")
	controller := c.StartWith([]string{"OS_CCM_REGIONAL=true"})
	equal(t, "the provider id", c.Await("Node/n1", ccmtest.Initialized).Text("spec.providerID"), "openstack://RegionOne/"+m.Server.ID())
	nodeAddressesBecome(c, "n1", "InternalIP "+m.Address, "InternalIP "+tagged, "Hostname n1.example")

	// The API server gathers addresses by type, so this order cannot be stored, and must not be written for ever.
	floating := c.Cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, port_id: %q}", c.Public.ID(), m.Port.ID())
	public := floating.Text("floating_ip_address")
	c.Configure("[Networking]\naddress-sort-order=10.41.0.0/16,%s/32", public)
	nodeAddressesBecome(c, "n1", "InternalIP "+tagged, "InternalIP "+m.Address, "ExternalIP "+public, "Hostname n1.example")
	_, code := c.Run("--dry-run", "--once")
	equal(t, "the exit code of a dry run", code, 0)
	c.Cloud.Delete(floating)

	c.Configure("[Networking]\npublic-network-name=vlan\naddress-sort-order=10.41.0.0/16")
	nodeAddressesBecome(c, "n1", "ExternalIP "+tagged, "InternalIP "+m.Address, "Hostname n1.example")
	controller.Stop()

	c.Configure("[Networking]\ninternal-network-name=nodes")
	out, code := c.Run("--dry-run", "--once")
	says(t, "the dry run", out, "Node/n1: addresses: remove ExternalIP "+tagged+" (no internal-network-name names its network)")
	equal(t, "its exit code", code, 2)
	equal(t, "the addresses after it", len(c.Get("Node/n1").Addresses()), 3)
}

func TestNodesWhoseServersWereDeletedAreRemoved(t *testing.T) {
	c := ccmtest.New(t)
	with, without, stays := c.Boot("with"), c.Boot("without"), c.Boot("stays")
	nodeOf(c, with, true)
	nodeOf(c, without, false)
	nodeOf(c, stays, true)
	c.Start()
	nodeAddressesBecome(c, "without", "InternalIP "+without.Address)
	c.Cloud.Delete(with.Server, without.Server)
	for _, name := range []string{"stays", "with", "without"} {
		nodeReadiness(c, name, "Unknown")
	}
	c.Await("Node/with", ccmtest.Gone)
	c.Await("Node/without", ccmtest.Gone)
	c.Periods(2)
	equal(t, "the Nodes that are left", nodesWhere(c, func(corev1.Node) bool { return true }), 1)
}

func TestNoNodeIsRemovedWhenEveryServerSeemsDeleted(t *testing.T) {
	c := ccmtest.New(t)
	count := ccmtest.LabOrSandbox(5, 10)
	for i := range count {
		m := c.Boot(fmt.Sprint("n", i))
		nodeOf(c, m, i%2 == 0)
		nodeReadiness(c, m.Name, "Unknown")
	}
	controller := c.Start()
	c.Periods(2)

	const novaNotFound = `{"itemNotFound": {"code": 404, "message": "Instance could not be found."}}`
	answer := func(contentType, notFound, list string) {
		c.Cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if !strings.Contains(r.URL.Path, "/servers/") {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", contentType)
			if list != "" && strings.HasSuffix(r.URL.Path, "/detail") {
				fmt.Fprint(w, list)
				return
			}
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, notFound)
		})
	}
	allStay := func(why ...string) {
		t.Helper()
		controller.AwaitLog(append(why, "the Node is kept")...)
		c.Periods(3)
		equal(t, "the Nodes", nodesWhere(c, func(corev1.Node) bool { return true }), count)
	}
	vanished := fmt.Sprintf("%d of %[1]d Nodes have vanished at once", count)
	answer("application/json", novaNotFound, `{"servers": []}`)
	allStay(vanished)
	controller.Stop()
	controller = c.Start()
	allStay(vanished)
	answer("application/json", novaNotFound, "")
	allStay("cannot be listed", "could not be found")
	answer("text/html", "<html><h1>404 Not Found</h1></html>", "")
	allStay("cannot be listed", "the endpoint may be wrong")
}

func TestManyNodesInitialiseFromSharedReadsOfAThrottledCloud(t *testing.T) {
	c := ccmtest.New(t, cloudtest.Transition(time.Millisecond))
	count, image := ccmtest.LabOrSandbox(3, 500), c.Cloud.Stock(cloudtest.Image, "lab-image")
	wide := c.Cloud.Create(cloudtest.Network, "{name: wide}")
	c.Cloud.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.48.0.0/20}", wide.ID())
	for i := range count {
		c.Cloud.Create(cloudtest.Server, "{name: n%d, flavorRef: small, imageRef: %q, networks: [{uuid: %q}]}", i, image.ID(), wide.ID())
		c.Register(fmt.Sprint("n", i))
	}

	const wait, refusals = time.Second, 2
	var mu sync.Mutex
	var lists []time.Time
	throttle := sandbox.Fail(func(r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if !strings.HasSuffix(r.URL.Path, "/servers/detail") {
			return false
		}
		lists = append(lists, time.Now())
		return len(lists) <= refusals
	}, http.StatusTooManyRequests, wait)
	c.Cloud.Proxy.Intercept(throttle)
	controller := c.Start("--resync-period=10s", "--concurrent-node-syncs=16")
	ccmtest.Becomes(c, "the initialised Nodes", func() int {
		time.Sleep(wait / 2) // The list is a long one.
		return nodesWhere(c, func(n corev1.Node) bool { return n.Spec.ProviderID != "" && len(n.Status.Addresses) == 2 })
	}, count)
	controller.Stop()

	requests := c.Cloud.Proxy.Drain()
	if len(requests) > 100 {
		t.Errorf("%d Nodes took %d requests", count, len(requests))
	}
	for i := range refusals {
		if gap := lists[i+1].Sub(lists[i]); gap < wait {
			t.Errorf("Nova asked for %s of quiet, and got %s", wait, gap)
		}
	}
}
