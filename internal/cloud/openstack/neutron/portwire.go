package neutron

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type fixedIP struct {
	SubnetID string `json:"subnet_id"`
	IP       string `json:"ip_address,omitempty"`
}

func (f fixedIP) String() string { return f.IP }

// profile is a port's binding profile, whose keys belong to drivers and go back as they came.
type profile map[string]json.RawMessage

// binding says where a port's trusted flag lives: in an attribute of its own, or before 2024.2, in the profile.
type binding struct {
	hasAttribute bool
	profile      profile
}

type portWire struct {
	attributes
	NetworkID   string          `json:"network_id"`
	Addresses   []fixedIP       `json:"fixed_ips"`
	Pairs       []pair          `json:"allowed_address_pairs"`
	Groups      []string        `json:"security_groups"`
	Up          bool            `json:"admin_state_up"`
	Security    *bool           `json:"port_security_enabled"`
	Trusted     json.RawMessage `json:"trusted"`
	Profile     profile         `json:"binding:profile"`
	Propagate   *bool           `json:"propagate_uplink_status"`
	VNICType    string          `json:"binding:vnic_type"`
	MAC         string          `json:"mac_address"`
	Host        string          `json:"binding:host_id"`
	DeviceID    string          `json:"device_id"`
	DeviceOwner string          `json:"device_owner"`
}

// portAttributes are those that Plumb sets itself, and so valueSpecs may not.
var portAttributes = without(kind.Attributes[portWire](), []string{"device_id", "device_owner", "binding:profile"})

type portBody struct {
	commonBody
	NetworkID   *string    `json:"network_id,omitempty"`
	Addresses   *[]fixedIP `json:"fixed_ips,omitempty"`
	Pairs       *[]pair    `json:"allowed_address_pairs,omitempty"`
	Groups      *[]string  `json:"security_groups,omitempty"`
	Up          *bool      `json:"admin_state_up,omitempty"`
	Security    *bool      `json:"port_security_enabled,omitempty"`
	Trusted     *bool      `json:"trusted,omitempty"`
	Profile     profile    `json:"binding:profile,omitempty"`
	Propagate   *bool      `json:"propagate_uplink_status,omitempty"`
	VNICType    *string    `json:"binding:vnic_type,omitempty"`
	MAC         *string    `json:"mac_address,omitempty"`
	Host        *string    `json:"binding:host_id,omitempty"`
	DeviceOwner string     `json:"device_owner,omitempty"`

	extra []api.ValueSpec
}

// MarshalJSON adds the attributes that the spec gives by name.
func (b portBody) MarshalJSON() ([]byte, error) {
	type plain portBody
	data, err := json.Marshal(plain(b))
	if err != nil || len(b.extra) == 0 {
		return data, err
	}
	var all map[string]json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		return nil, err
	}
	for _, extra := range b.extra {
		if all[extra.Key], err = json.Marshal(extra.Value); err != nil {
			return nil, err
		}
	}
	return json.Marshal(all)
}

func ports(s *client.Session) collection[portWire, port, portBody] {
	return collection[portWire, port, portBody]{
		session: s, path: "ports", key: "port",
		common:  func(p *port) *common { return &p.common },
		observe: func(w portWire) engine.Resource[port] { return observePort(s, w) },
		body:    portRequest,
	}
}

func portRequest(p port, w request) portBody {
	body := portBody{
		commonBody: w.commonBody, NetworkID: value(w, "networkRef", p.Network.ID),
		Addresses: items(w, "addresses", kind.Map(p.Addresses, func(a address) fixedIP { return fixedIP{a.Subnet.ID, a.IP} })),
		Pairs:     items(w, "allowedAddressPairs", p.Pairs),
		// A create that names no groups, not even an empty list, gets the project's default one.
		Groups: pointerIf(w.sends("securityGroupRefs", true), kind.Map(p.Groups, kind.ID)),
		Up:     flag(w, "adminStateUp", p.Up), Security: choice(w, "portSecurity", p.Security),
		Propagate: choice(w, "propagateUplinkStatus", p.Propagate),
		VNICType:  value(w, "vnicType", p.VNICType), MAC: value(w, "macAddress", p.MAC), Host: value(w, "hostID", p.Host),
	}
	if w.creating() {
		// The reply shows where the trusted flag goes, so that is left to the first update.
		body.extra = p.ValueSpecs
		return body
	}
	if body.MAC != nil && len(p.Pairs) > 0 {
		// Neutron would leave the old MAC in the pairs that follow the port's own.
		body.Pairs = new(kind.Map(p.Pairs, func(pr pair) pair { return pair{pr.IP, cmp.Or(pr.MAC, p.MAC)} }))
	}
	body.Trusted = choice(w, "trustedVIF", p.Trusted)
	if body.Trusted != nil && !p.binding.hasAttribute {
		body.Profile = profile{}
		maps.Copy(body.Profile, p.binding.profile)
		body.Profile["trusted"], body.Trusted = json.RawMessage(strconv.FormatBool(*body.Trusted)), nil
	}
	return body
}

func (w portWire) trusted() *bool {
	raw := w.Trusted
	if raw == nil {
		raw = w.Profile["trusted"]
	}
	if trusted, err := strconv.ParseBool(strings.Trim(string(raw), `"`)); err == nil {
		return &trusted
	}
	return nil
}

func (w portWire) onServer() bool {
	return w.DeviceID != "" && strings.HasPrefix(w.DeviceOwner, "compute:")
}

// otherDevice names the device that has the port, unless that is one whose use of it Plumb follows.
func (w portWire) otherDevice() string {
	if w.DeviceID == "" || w.onServer() || w.DeviceOwner == subportOwner || strings.HasPrefix(w.DeviceID, "lb-") {
		return ""
	}
	return strings.TrimSpace(w.DeviceOwner + " " + w.DeviceID)
}

// ofLoadBalancer knows the ports that Octavia creates, and deletes with their load balancer. Those of ovn have no owner.
func (w portWire) ofLoadBalancer() bool {
	return (w.DeviceOwner == "Octavia" && strings.HasPrefix(w.Name, "octavia-lb-")) || strings.HasPrefix(w.Name, "ovn-lb-")
}

func observePort(s *client.Session, w portWire) engine.Resource[port] {
	o, c := w.observe(s)
	addresses := kind.Sorted(w.Addresses, fixedIP.String)
	p := port{
		common: c, Network: engine.RefTo(kind.Network, w.NetworkID),
		Addresses: kind.Map(addresses, func(f fixedIP) address { return address{engine.RefTo(kind.Subnet, f.SubnetID), canonical(f.IP)} }),
		Pairs:     ownMACOmitted(w.Pairs, canonicalMAC(w.MAC)), Groups: engine.RefsTo(kind.SecurityGroup, w.Groups),
		Up: w.Up, Security: w.Security, Trusted: w.trusted(), Propagate: w.Propagate,
		VNICType: w.VNICType, MAC: canonicalMAC(w.MAC), Host: w.Host, binding: binding{w.Trusted != nil, w.Profile},
	}
	p.hasDevice, p.ofLoadBalancer, p.otherDevice = w.DeviceID != "", w.ofLoadBalancer(), w.otherDevice()
	p.unlinked = w.DeviceID == "" && strings.HasPrefix(w.DeviceOwner, "compute:")
	// Neutron's own ports are deleted with their network, and a router's is a RouterInterface.
	if !strings.HasPrefix(w.DeviceOwner, "network:") && !w.ofLoadBalancer() {
		o.Uses = append(append(kind.Map(p.Addresses, func(a address) engine.Ref { return a.Subnet }), p.Network), p.Groups...)
	}
	if w.onServer() {
		o.AttachedTo = []engine.Ref{engine.RefTo(kind.Server, w.DeviceID)}
	}
	// The status follows the binding late, in both directions.
	unbound := w.DeviceID == "" && w.Host == "" && w.DeviceOwner != subportOwner
	o.Transitional = w.Status == "BUILD" || (w.onServer() && w.Up && w.Status == "DOWN") || (unbound && w.Status == "ACTIVE")
	o.Detail = strings.Join(kind.Map(addresses, fixedIP.String), ", ")
	status := &api.PortResourceStatus{
		Name: w.Name, Description: c.Description, NetworkID: w.NetworkID, ProjectID: w.ProjectID, Status: w.Status, Tags: c.Tags,
		AdminStateUp: &w.Up, MACAddress: w.MAC, DeviceID: w.DeviceID, DeviceOwner: w.DeviceOwner,
		AllowedAddressPairs: kind.Map(kind.Sorted(w.Pairs, pair.String), func(p pair) api.AllowedAddressPairStatus { return api.AllowedAddressPairStatus(p) }),
		FixedIPs:            kind.Map(addresses, func(f fixedIP) api.FixedIPStatus { return api.FixedIPStatus{IP: f.IP, SubnetID: f.SubnetID} }),
		SecurityGroups:      kind.SortedText(w.Groups), PropagateUplinkStatus: w.Propagate, VNICType: w.VNICType,
		TrustedVIF: p.Trusted, PortSecurityEnabled: w.Security, HostID: w.Host, NeutronTimes: w.times(),
	}
	// A cloud without address pairs has no list of them, which is not the same as an empty one.
	if w.Pairs == nil {
		status.AllowedAddressPairs = nil
	}
	o.Status = status
	return engine.Resource[port]{Observed: o, State: p}
}

// NoBalancerPorts reports whether the project is known to have no port that Octavia created.
func NoBalancerPorts(ctx context.Context, s *client.Session) bool {
	ports := ports(s)
	wires, err := ports.fetch(ctx, ports.inProjects(engine.Query{}))
	return err == nil && !slices.ContainsFunc(wires, func(w portWire) bool { return w.ofLoadBalancer() || strings.HasPrefix(w.DeviceID, "lb-") })
}
