package neutron

import (
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// This file declares what changes to Neutron's resources destroy, detach, interrupt or open.
// Those of a security group are in delete.go.

func portDeleteImpacts(observed engine.Resource[port], cloud engine.Inventory) []engine.Impact {
	impacts := kind.Map(observed.State.Addresses, func(a address) engine.Impact { return addressLost(a.IP, false) })
	// A server, a trunk or a load balancer holds the delete up. Neutron takes the port from any other device.
	if device := observed.State.otherDevice; device != "" {
		impacts = append(impacts, engine.Impact{Type: engine.Detaches, Description: "takes the port away from " + device, NeedsApproval: true})
	}
	return append(impacts, FloatingIPImpacts(engine.RefTo(kind.Port, observed.ID), cloud)...)
}

func addressLost(ip string, needsApproval bool) engine.Impact {
	return engine.Impact{Type: engine.Destroys, Part: ip, Description: "releases the address " + ip, NeedsApproval: needsApproval}
}

// FloatingIPImpacts lists what deleting a port does to floating IPs.
func FloatingIPImpacts(port engine.Ref, cloud engine.Inventory) (impacts []engine.Impact) {
	for _, f := range referrers[floatingIP](cloud, kind.FloatingIP, port) {
		if f.State.Port == port {
			impacts = append(impacts, engine.Impact{
				Type: engine.Detaches, Resource: engine.RefTo(kind.FloatingIP, f.ID),
				Description:   "disassociates floating IP " + f.Name + " from port " + cloud.Name(port),
				NeedsApproval: !cloud.LetsGo(engine.RefTo(kind.FloatingIP, f.ID), port),
			})
		}
		impacts = append(impacts, forwardingsLost(f, port, "")...)
	}
	return impacts
}

// referrers returns the resources of a kind that refer to another, with their states.
func referrers[S any](cloud engine.Inventory, kindName string, to engine.Ref) []engine.Resource[S] {
	return kind.Map(cloud.Referrers(kindName, to), func(referrer *engine.Observed) engine.Resource[S] {
		resource, _ := engine.Find[S](cloud, engine.RefTo(kindName, referrer.ID))
		return resource
	})
}

// forwardingsLost lists a floating IP's port forwardings to one address of a port, or with none named, to any.
func forwardingsLost(f engine.Resource[floatingIP], port engine.Ref, ip string) (impacts []engine.Impact) {
	for _, fw := range f.State.forwardings {
		if fw.PortID == port.ID && kind.Is(ip, fw.Address) {
			name := fmt.Sprintf("%s %s:%d", fw.Protocol, f.Name, fw.External)
			impacts = append(impacts, engine.Impact{
				Type: engine.Destroys, Resource: engine.RefTo(kind.FloatingIP, f.ID), Part: name,
				Description: "deletes the port forwarding of " + name, Remedy: "remove that port forwarding first",
			})
		}
	}
	return impacts
}

func portInUse(observed engine.Resource[port], cloud engine.Inventory) bool {
	return observed.State.hasDevice || len(cloud.Referrers(kind.FloatingIP, engine.RefTo(kind.Port, observed.ID))) > 0
}

func portAddressImpacts(have engine.Resource[port], want port, cloud engine.Inventory) (impacts []engine.Impact) {
	for _, a := range have.State.Addresses {
		if !slices.Contains(want.Addresses, a) {
			impacts = append(impacts, addressLost(a.IP, portInUse(have, cloud)))
			impacts = append(impacts, strandedFloatingIPs(have.ID, a.IP, cloud)...)
		}
	}
	return impacts
}

// strandedFloatingIPs lists the floating IPs of others that point at an address which a port gives up. Plumb's own follow the port.
func strandedFloatingIPs(portID, ip string, cloud engine.Inventory) (impacts []engine.Impact) {
	port := engine.RefTo(kind.Port, portID)
	for _, f := range referrers[floatingIP](cloud, kind.FloatingIP, port) {
		impacts = append(impacts, forwardingsLost(f, port, ip)...)
		if f.State.FixedIP == ip && !cloud.Owns(engine.RefTo(kind.FloatingIP, f.ID)) {
			impacts = append(impacts, engine.Impact{
				Type: engine.Detaches, Resource: engine.RefTo(kind.FloatingIP, f.ID), NeedsApproval: true,
				Description: "cuts off floating IP " + f.Name + ", which still points at " + ip,
			})
		}
	}
	return impacts
}

func portDownImpacts(have engine.Resource[port], want port, cloud engine.Inventory) []engine.Impact {
	if want.Up {
		return nil
	}
	return interruption("stops all traffic through port "+have.Label(), portInUse(have, cloud))
}

func portSecurityImpacts(have engine.Resource[port], want port, _ engine.Inventory) []engine.Impact {
	if orFalse(want.Security) {
		return nil
	}
	return opening("opens port " + have.Label() + " to all traffic")
}

func interruption(description string, needsApproval bool) []engine.Impact {
	return []engine.Impact{{Type: engine.Interrupts, Description: description, NeedsApproval: needsApproval}}
}

// opening needs no approval: it is for a setting that says explicitly that access is to be wider.
func opening(description string) []engine.Impact {
	return []engine.Impact{{Type: engine.Opens, Description: description}}
}

// carriesServers reports whether a server has a port in a network or a subnet.
func carriesServers(ref engine.Ref, cloud engine.Inventory) bool {
	return slices.ContainsFunc(cloud.Referrers(kind.Port, ref), func(port *engine.Observed) bool { return len(port.AttachedTo) > 0 })
}

func networkDownImpacts(have engine.Resource[network], want network, cloud engine.Inventory) []engine.Impact {
	if want.Up {
		return nil
	}
	return interruption("takes network "+have.Label()+" down", carriesServers(engine.RefTo(kind.Network, have.ID), cloud))
}

func networkSharingImpacts(have engine.Resource[network], want network, _ engine.Inventory) []engine.Impact {
	if !want.Shared {
		return nil
	}
	return opening("opens network " + have.Label() + " to every project")
}

func subnetDHCPImpacts(have engine.Resource[subnet], want subnet, cloud engine.Inventory) []engine.Impact {
	if want.DHCP {
		return nil
	}
	return interruption("stops renewing the DHCP leases in "+have.State.CIDR, carriesServers(engine.RefTo(kind.Subnet, have.ID), cloud))
}

func routerHasInterfaces(id string, cloud engine.Inventory) bool {
	return len(cloud.Referrers(kind.RouterInterface, engine.RefTo(kind.Router, id))) > 0
}

func routerDownImpacts(have engine.Resource[router], want router, cloud engine.Inventory) []engine.Impact {
	if want.Up {
		return nil
	}
	return interruption("stops all traffic through router "+have.Label(), routerHasInterfaces(have.ID, cloud))
}

func routerGatewayImpacts(have engine.Resource[router], _ router, cloud engine.Inventory) []engine.Impact {
	return gatewayLost(have.State, routerHasInterfaces(have.ID, cloud))
}

func gatewayLost(r router, needsApproval bool) []engine.Impact {
	if r.Gateway.IsZero() {
		return nil
	}
	description := "deletes the router's external gateway"
	if len(r.gatewayIPs) > 0 {
		description += ", and releases the address " + strings.Join(r.gatewayIPs, ", ")
	}
	return []engine.Impact{{Type: engine.Destroys, Part: "gateway", Description: description, NeedsApproval: needsApproval}}
}

func routerDeleteImpacts(observed engine.Resource[router], _ engine.Inventory) []engine.Impact {
	impacts := gatewayLost(observed.State, false)
	for _, r := range observed.State.Routes {
		impacts = append(impacts, engine.Impact{Type: engine.Destroys, Part: r.String(), Description: "deletes the route " + r.String(), NeedsApproval: true})
	}
	return impacts
}

func routerInterfaceDeleteImpacts(observed engine.Resource[routerInterface], cloud engine.Inventory) (impacts []engine.Impact) {
	if observed.State.Router.IsZero() {
		return nil
	}
	// One interface can serve several IPv6 subnets.
	for _, ref := range observed.Uses {
		if ref.Kind == kind.Subnet {
			impacts = append(impacts, engine.Impact{
				Type: engine.Detaches, Resource: ref, NeedsApproval: carriesServers(ref, cloud),
				Description: "disconnects subnet " + cloud.Name(ref) + " from router " + cloud.Name(observed.State.Router),
			})
		}
	}
	return impacts
}

func floatingIPDeleteImpacts(observed engine.Resource[floatingIP], _ engine.Inventory) []engine.Impact {
	return []engine.Impact{addressLost(observed.State.Address, true)}
}

// floatingIPPortImpacts needs no approval for a move from one port to another, which is what a floating IP is for.
func floatingIPPortImpacts(have engine.Resource[floatingIP], want floatingIP, cloud engine.Inventory) (impacts []engine.Impact) {
	if old := have.State.Port; !old.IsZero() {
		impacts = append(impacts, engine.Impact{
			Type: engine.Detaches, Part: old.ID, NeedsApproval: want.Port.IsZero(),
			Description: "disassociates floating IP " + have.State.Address + " from port " + cloud.Name(old),
		})
	}
	return impacts
}

func subportImpacts(have engine.Resource[trunk], sub subport, _ *subport, cloud engine.Inventory) []engine.Impact {
	parent, found := engine.Find[port](cloud, have.State.Parent)
	return []engine.Impact{{
		Type: engine.Detaches, Resource: sub.Port, NeedsApproval: !found || parent.State.hasDevice,
		Description: "detaches subport " + cloud.Name(sub.Port) + " from trunk " + have.Label(),
	}}
}

func trunkDeleteImpacts(observed engine.Resource[trunk], cloud engine.Inventory) (impacts []engine.Impact) {
	for _, sub := range observed.State.Subports {
		impacts = append(impacts, subportImpacts(observed, sub, nil, cloud)...)
	}
	return impacts
}

// CreatedByOctavia reports whether a load balancer's port is Octavia's own, and not one that it was given.
func CreatedByOctavia(ref engine.Ref, cloud engine.Inventory) bool {
	observed, found := engine.Find[port](cloud, ref)
	return !found || observed.State.ofLoadBalancer
}
