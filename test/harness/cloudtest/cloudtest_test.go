package cloudtest

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// throughProxy logs the project's user in as the program under test would be.
func throughProxy(t *testing.T, c *Cloud) *Account {
	return logIn(t, httpClient, credentialsOf(t, c.CloudsYAML(), "test"))
}

func TestTheProxySeesEveryService(t *testing.T) {
	t.Parallel()
	c := New(t, Member)
	client := throughProxy(t, c)
	c.Proxy.Drain()

	kinds := []Kind{Network, Server, Volume, Image}
	for _, kind := range kinds {
		if found := client.List(kind); len(found) > 0 {
			t.Errorf("a new project has %v", found)
		}
	}
	client.Create(Network, "{name: seen}")
	c.Create(Network, "{name: unseen}")

	requests := c.Proxy.Drain()
	if len(requests) != len(kinds)+1 {
		t.Fatalf("want a list of each kind and a create, got %v", requests)
	}
	for i, kind := range kinds {
		if !strings.Contains(requests[i].Path, kind.path) || requests[i].IsWrite() {
			t.Errorf("want a list of %s, got %v", kind.Name, requests[i])
		}
	}
	create := requests[len(kinds)]
	if !create.IsWrite() || create.Status != http.StatusCreated || create.Body.Text("network.name") != "seen" || create.Reply.Text("network.id") == "" {
		t.Errorf("want the create with its body and reply, got %#v", create)
	}
}

func TestShuffleChangesOnlyTheOrder(t *testing.T) {
	t.Parallel()
	c := New(t, Member)
	network := c.Create(Network, "{name: tagged}")
	tags := strings.Split("abcdefghijklmnop", "")
	c.Call(http.MethodPut, network.URL+"/tags", "{tags: [%s]}", `"`+strings.Join(tags, `", "`)+`"`)

	c.Proxy.Intercept(Shuffle)
	client := throughProxy(t, c)
	one, another := client.Named(Network, "tagged"), client.Named(Network, "tagged")
	if slices.Equal(one.Values("tags"), another.Values("tags")) {
		t.Errorf("two replies have one order: %v", one.Values("tags"))
	}
	if got := one.Texts("tags"); !slices.Equal(got, tags) {
		t.Errorf("tags are %v, want %v", got, tags)
	}
}

func TestALoadBalancerTakesAFlavorAZoneAndACertificate(t *testing.T) {
	t.Parallel()
	c := New(t, Member)
	subnet := c.Create(Subnet, "{network_id: %q, ip_version: 4, cidr: 10.0.0.0/24}", c.Create(Network, "{}").ID())
	flavor, zone := c.BalancerFlavor(), c.BalancerZone()
	balancer := c.Create(LoadBalancer, "{vip_subnet_id: %q, flavor_id: %q, availability_zone: %q}", subnet.ID(), flavor, zone)
	c.Create(Listener, "{loadbalancer_id: %q, protocol: TERMINATED_HTTPS, protocol_port: 443, default_tls_container_ref: %q}", balancer.ID(), c.Certificate())

	if got := c.Read(balancer); got.Text("flavor_id") != flavor || got.Text("availability_zone") != zone {
		t.Errorf("want flavor %s and zone %s, got %v", flavor, zone, got.JSON)
	}
	if got := c.PartsOf(balancer, Listener); len(got) != 1 || got[0].Text("provisioning_status") != "ACTIVE" {
		t.Errorf("want one ACTIVE listener, got %#v", got)
	}
}
