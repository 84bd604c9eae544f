package boottest

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// network carries the guests' packets.
type network interface {
	// addressing returns the fields of a config drive that tell a guest how to get its address.
	addressing(port cloudtest.Resource) string
	plug(*Guest)
	unplug(*Guest)
	// sync follows the cloud's routes, floating IPs and load balancers.
	sync()
}

// ovn is the lab's own network, by way of hack/rig/ovn-chassis.
type ovn struct{ *Host }

func (ovn) addressing(cloudtest.Resource) string { return `"type": "ipv4_dhcp"` }
func (o ovn) plug(guest *Guest)                  { o.shell("ovn-chassis plug %s %s", guest.Name, guest.port) }
func (o ovn) unplug(guest *Guest)                { o.shell("ovn-chassis unplug %s", guest.Name) }
func (ovn) sync()                                {}

// openLab makes a project in the rig's lab. Guests cannot reach loopback, so the public endpoints move to the outside address.
func (h *Host) openLab() *cloudtest.Cloud {
	const loopback = "127.0.0.1"
	for _, port := range []string{"5000", "8774", "8776", "8778", "9292", "9696", "9876"} {
		h.relay(net.JoinHostPort(outside, port), net.JoinHostPort(loopback, port))
	}
	cloud := cloudtest.New(h.t, cloudtest.Member)
	endpoints := cloudtest.NewKind("Endpoint", "identity", "/endpoints", "endpoint", "endpoints")
	for _, endpoint := range cloud.Admin.Query(endpoints, "interface=public") {
		cloud.Admin.Call(http.MethodPatch, endpoint.URL, "endpoint: {url: %q}", strings.Replace(endpoint.Text("url"), loopback, outside, 1))
	}
	return cloud
}

// bridge is the sandbox's network: one link for all guests, with the host as their router. It ignores security groups.
// Load balancers are relays, and so is a server's floating IP, for the Kubernetes API's port alone.
type bridge struct {
	*Host
	done   map[string]bool   // the commands that need no repeating
	relays map[string]*relay // by the address that they listen on
}

func (h *Host) newBridge() *bridge {
	b := &bridge{h, map[string]bool{}, map[string]*relay{}}
	h.shell("ip link add cloud up address 02:00:00:00:00:01 type bridge; echo 1 >/proc/sys/net/ipv4/ip_forward")
	h.t.Cleanup(func() {
		b.serve(nil)
		h.shell("ip link delete cloud")
	})
	return b
}

func (b *bridge) once(format string, args ...any) {
	if command := fmt.Sprintf(format, args...); !b.done[command] {
		b.shell("%s", command)
		b.done[command] = true
	}
}

func (b *bridge) addressing(port cloudtest.Resource) string {
	subnet := b.Cloud.Query(cloudtest.Subnet, "id="+port.Text("fixed_ips.subnet_id"))[0]
	mask := net.CIDRMask(netip.MustParsePrefix(subnet.Text("cidr")).Bits(), 32)
	return fmt.Sprintf(`"type": "ipv4", "ip_address": %q, "netmask": %q, "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": %q}]`,
		port.Text("fixed_ips.ip_address"), net.IP(mask), subnet.Text("gateway_ip"))
}

func (b *bridge) plug(guest *Guest) {
	// A server may have its predecessor's address.
	b.shell("ip link set dev %s master cloud up; ip neighbour flush to %s", guest.Name, guest.Address)
}

func (*bridge) unplug(*Guest) {}

func (b *bridge) sync() {
	// The routers come first, so that the subnet of each next hop is among those that are listed next.
	routers := b.Cloud.List(cloudtest.Router)
	for _, subnet := range b.Cloud.List(cloudtest.Subnet) {
		b.once("ip address replace %s/%d dev cloud", subnet.Text("gateway_ip"), netip.MustParsePrefix(subnet.Text("cidr")).Bits())
	}
	for _, router := range routers {
		for _, route := range router.Objects("routes") {
			b.once("ip route replace %s via %s", route.Text("destination"), route.Text("nexthop"))
		}
	}

	wanted := b.balancers()
	private := maps.Clone(wanted)
	for _, floating := range b.Cloud.List(cloudtest.FloatingIP) {
		public, fixed := floating.Text("floating_ip_address"), floating.Text("fixed_ip_address")
		if slices.ContainsFunc(b.Guests(""), func(guest *Guest) bool { return guest.Address == fixed }) {
			wanted[public+":443"] = []string{fixed + ":443"}
		}
		for address, members := range private {
			if port, ok := strings.CutPrefix(address, fixed+":"); ok {
				wanted[public+":"+port] = members
			}
		}
	}
	b.serve(wanted)
}

// balancers returns the members behind each listener's address.
func (b *bridge) balancers() map[string][]string {
	addresses := map[string]string{}
	for _, balancer := range b.Cloud.List(cloudtest.LoadBalancer) {
		addresses[balancer.ID()] = balancer.Text("vip_address")
	}
	members := map[string][]string{}
	for _, listener := range b.Cloud.List(cloudtest.Listener) {
		address, id := addresses[listener.Text("loadbalancers.id")], listener.Text("default_pool_id")
		if address == "" || id == "" {
			continue
		}
		address = net.JoinHostPort(address, listener.Text("protocol_port"))
		pool := cloudtest.Resource{JSON: cloudtest.JSON{"id": id}}
		for _, member := range b.Cloud.ListIfThere(cloudtest.MembersOf(pool)) {
			members[address] = append(members[address], net.JoinHostPort(member.Text("address"), member.Text("protocol_port")))
		}
	}
	return members
}

// serve has a relay listen on each of these addresses, and on no other.
func (b *bridge) serve(wanted map[string][]string) {
	for address, r := range b.relays {
		if wanted[address] == nil {
			r.listener.Close()
			delete(b.relays, address)
		}
	}
	for address, targets := range wanted {
		if b.relays[address] == nil {
			b.once("ip address replace %s/32 dev cloud", netip.MustParseAddrPort(address).Addr())
			r, err := newRelay(address, targets)
			b.must(err)
			b.relays[address] = r
		}
		b.relays[address].targets.Store(&targets)
	}
}
