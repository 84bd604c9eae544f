package safety

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// othersChanges are what other people do in the project. Each says what it did, or nothing if it was not possible.
var othersChanges = map[string]func(*world, *choice) string{
	"someone attaches a volume": func(w *world, c *choice) string {
		fragile := pick(c, true, false)
		server, exists := w.someServer(c)
		if !exists || len(w.cloud.List(cloudtest.Volume)) >= defaultQuotas["volumes"]/2 {
			return ""
		}
		volume := w.cloud.Create(cloudtest.Volume, `{"name": "backup", "size": 1}`)
		w.rest()
		w.cloud.AttachVolume(server, volume, fragile)
		return fmt.Sprintf("backup to %s, delete_on_termination %t", server, fragile)
	},
	"someone attaches a port": func(w *world, c *choice) string {
		server, exists := w.someServer(c)
		if !exists {
			return ""
		}
		network := w.built["Network/back"].ID()
		if pick(c, true, false) {
			w.cloud.Call(http.MethodPost, server.URL+"/os-interface", `{"interfaceAttachment": {"net_id": %q}}`, network)
			return "one that Nova creates, to " + server.String()
		}
		w.attachPort(server, w.cloud.Create(cloudtest.Port, `{"name": "probe", "network_id": %q}`, network))
		return "probe to " + server.String()
	},
	"the neighbour takes what is free": func(w *world, c *choice) string {
		o := oneOf(c, w.data, w.logs, w.extraPort, w.dbPort)
		r, exists := w.resourceOf(o)
		switch {
		case exists && r.Text("status") == "available":
			w.cloud.AttachVolume(w.neighbour, r, false)
		case exists && o.kind == "Port" && r.Text("device_id") == "":
			w.attachPort(w.neighbour, r)
		default:
			return ""
		}
		return o.String()
	},
	"someone adds a floating IP": func(w *world, c *choice) string {
		targets := w.cloud.List(cloudtest.Port)
		taken := w.cloud.List(cloudtest.FloatingIP)
		targets = slices.DeleteFunc(targets, func(p cloudtest.Resource) bool {
			isTaken := slices.ContainsFunc(taken, func(f cloudtest.Resource) bool { return f.Text("port_id") == p.ID() })
			return isTaken || strings.HasPrefix(p.Text("device_owner"), "network:")
		})
		if len(targets) == 0 {
			return ""
		}
		slices.SortFunc(targets, func(a, b cloudtest.Resource) int {
			return strings.Compare(b.Text("fixed_ips.ip_address"), a.Text("fixed_ips.ip_address"))
		})
		port := pick(c, targets...)
		w.cloud.Create(cloudtest.FloatingIP, `{"floating_network_id": %q, "port_id": %q}`, w.public.ID(), port.ID())
		return fmt.Sprintf("on %s at %s", port, port.Text("fixed_ips.ip_address"))
	},
	"someone's rule names a group": func(w *world, c *choice) string {
		remote, exists := w.resourceOf(oneOf(c, w.app, w.peer))
		if !exists {
			return ""
		}
		group := w.theirGroup
		if ours, exists := w.resourceOf(pick(c, w.shared, w.peer)); exists && pick(c, false, true) {
			group = ours
		}
		w.addRules(group, remote.ID(), w.unusedPort())
		return fmt.Sprintf("in %s, from %s", group, remote)
	},
	"someone adds a rule": func(w *world, c *choice) string {
		group, exists := w.resourceOf(oneOf(c, w.app, w.peer))
		if !exists {
			return ""
		}
		w.addRules(group, "", w.unusedPort())
		return "to " + group.String()
	},
	"someone adds a group to a port": func(w *world, c *choice) string {
		o := oneOf(c, w.dbPort, w.extraPort)
		port, exists := w.resourceOf(o)
		if !exists || slices.Contains(port.Texts("security_groups"), w.theirGroup.ID()) {
			return ""
		}
		w.cloud.Update(port, `{"security_groups": [%s]}`, each(append(port.Texts("security_groups"), w.theirGroup.ID()), strconv.Quote))
		return o.String()
	},
	"someone edits the load balancer": func(w *world, c *choice) string {
		balancer, exists := w.resourceOf(w.balancer)
		if !exists {
			return ""
		}
		listeners := slices.DeleteFunc(w.cloud.List(cloudtest.Listener), func(l cloudtest.Resource) bool {
			return l.Text("loadbalancers.id") != balancer.ID() || l.Text("protocol_port") != "80" || l.Text("default_pool_id") == ""
		})
		what := pick(c, "a member", "an allowed range", "a listener")
		switch {
		case what == "a listener":
			w.cloud.Create(cloudtest.Listener, `{"loadbalancer_id": %q, "protocol": "TCP", "protocol_port": %d}`, balancer.ID(), w.unusedPort())
		case len(listeners) == 0:
			return ""
		case what == "a member":
			pool := cloudtest.Resource{JSON: cloudtest.JSON{"id": listeners[0].Text("default_pool_id")}}
			w.cloud.Call(http.MethodPost, w.cloud.URL(cloudtest.MembersOf(pool)), `{"member": {"address": "10.9.0.203", "protocol_port": %d}}`, w.unusedPort())
		default:
			w.cloud.Update(listeners[0], `{"allowed_cidrs": ["172.16.0.0/12"]}`)
		}
		return what
	},
	"someone adds a DNS server": func(w *world, _ *choice) string {
		subnet := w.cloud.Read(w.built["Subnet/net"])
		if slices.Contains(subnet.Texts("dns_nameservers"), "10.0.2.53") {
			return ""
		}
		w.cloud.Update(subnet, `{"dns_nameservers": [%s]}`, each(append(subnet.Texts("dns_nameservers"), "10.0.2.53"), strconv.Quote))
		return "10.0.2.53"
	},
	"someone reuses a name": func(w *world, c *choice) string {
		o := oneOf(c, w.data, w.dbPort, w.app)
		if len(w.cloud.List(kinds[o.kind])) >= 8 {
			return ""
		}
		switch o.kind {
		case "Volume":
			w.cloud.Create(cloudtest.Volume, `{"name": %q, "size": 2}`, o.name())
		case "Port":
			w.cloud.Create(cloudtest.Port, `{"name": %q, "network_id": %q}`, o.name(), w.built["Network/net"].ID())
		default:
			w.cloud.Create(cloudtest.SecurityGroup, `{"name": %q}`, o.name())
		}
		return o.String()
	},
	"someone makes an import's filter match another group": func(w *world, _ *choice) string {
		if len(w.cloud.List(cloudtest.SecurityGroup)) >= 8 {
			return ""
		}
		w.cloud.Update(w.built[w.shared.String()], `{"description": "retired"}`)
		w.addRules(w.build(cloudtest.SecurityGroup, "shared", `{"name": "shared", "description": "current"}`), "", w.unusedPort())
		return w.shared.String()
	},
	"someone deletes a volume": func(w *world, c *choice) string {
		o := oneOf(c, w.data, w.logs)
		volume, exists := w.resourceOf(o)
		if !exists {
			return ""
		}
		if server := volume.Text("attachments.server_id"); server != "" {
			w.cloud.Call(http.MethodDelete, w.cloud.URL(cloudtest.Server)+"/"+server+"/os-volume_attachments/"+volume.ID(), "")
			w.rest()
		}
		w.cloud.Call(http.MethodDelete, volume.URL, "")
		return o.String()
	},
	"someone deletes a server": func(w *world, c *choice) string {
		server, exists := w.someServer(c)
		if !exists || pick(c, true, false) {
			return ""
		}
		w.cloud.Call(http.MethodDelete, server.URL, "")
		return server.String()
	},
}

// someServer picks a running server other than the neighbour's.
func (w *world) someServer(c *choice) (cloudtest.Resource, bool) {
	servers := slices.DeleteFunc(w.cloud.List(cloudtest.Server), func(s cloudtest.Resource) bool {
		return s.ID() == w.neighbour.ID() || s.Text("status") != "ACTIVE"
	})
	if len(servers) == 0 {
		return cloudtest.Resource{}, false
	}
	slices.SortFunc(servers, func(a, b cloudtest.Resource) int { return strings.Compare(a.Name(), b.Name()) })
	return pick(c, servers...), true
}

// unusedPort is a TCP port that no earlier move has used.
func (w *world) unusedPort() int { return 9000 + len(w.story) }

func (w *world) attachPort(server, port cloudtest.Resource) {
	w.cloud.Call(http.MethodPost, server.URL+"/os-interface", `{"interfaceAttachment": {"port_id": %q}}`, port.ID())
}
