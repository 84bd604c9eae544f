// Package guestinfo writes and reads the keys of a VM's extraConfig through which cloud-init and Ignition are told
// what to do at boot.
package guestinfo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/api/vsphere/v1alpha1"
)

type metadata struct {
	InstanceID    string   `json:"instance-id"`
	LocalHostname string   `json:"local-hostname"`
	WaitOnNetwork families `json:"wait-on-network"`
	Network       netplan  `json:"network"`
}

type families struct {
	IPv4 bool `json:"ipv4"`
	IPv6 bool `json:"ipv6"`
}

// netplan is written through its json tags, and read through its yaml tags or lower-case field names.
type netplan struct {
	Version   int                 `json:"version"`
	Ethernets map[string]ethernet `json:"ethernets"`
}

type ethernet struct {
	Match          match            `json:"match"`
	SetName        string           `json:"set-name" yaml:"set-name"`
	WakeOnLAN      bool             `json:"wakeonlan"`
	DHCP4          bool             `json:"dhcp4"`
	DHCP6          bool             `json:"dhcp6"`
	AcceptRA       bool             `json:"accept-ra" yaml:"accept-ra"`
	DHCP4Overrides overrides        `json:"dhcp4-overrides,omitzero" yaml:"dhcp4-overrides"`
	DHCP6Overrides overrides        `json:"dhcp6-overrides,omitzero" yaml:"dhcp6-overrides"`
	Addresses      []string         `json:"addresses,omitempty"`
	Gateway4       string           `json:"gateway4,omitempty"`
	Gateway6       string           `json:"gateway6,omitempty"`
	MTU            *int64           `json:"mtu,omitempty"`
	Routes         []v1alpha1.Route `json:"routes,omitempty"`
	Nameservers    *nameservers     `json:"nameservers,omitempty"`
}

type match struct {
	MAC string `json:"macaddress" yaml:"macaddress"`
}

type nameservers struct {
	Addresses []string `json:"addresses,omitempty"`
	Search    []string `json:"search,omitempty"`
}

type overrides struct {
	Hostname     string `json:"hostname,omitempty"`
	RouteMetric  *int32 `json:"route-metric,omitempty" yaml:"route-metric"`
	SendHostname *bool  `json:"send-hostname,omitempty" yaml:"send-hostname"`
	UseDNS       *bool  `json:"use-dns,omitempty" yaml:"use-dns"`
	UseDomains   string `json:"use-domains,omitempty" yaml:"use-domains"`
	UseHostname  *bool  `json:"use-hostname,omitempty" yaml:"use-hostname"`
	UseMTU       *bool  `json:"use-mtu,omitempty" yaml:"use-mtu"`
	UseNTP       *bool  `json:"use-ntp,omitempty" yaml:"use-ntp"`
	UseRoutes    *bool  `json:"use-routes,omitempty" yaml:"use-routes"`
}

// Metadata returns the YAML that names a guest and configures its network, not yet encoded. macs are those of the
// VM's NICs, in the order of network.Devices. The same arguments always give the same bytes.
func Metadata(name string, network v1alpha1.NetworkSpec, macs []string) ([]byte, error) {
	m := metadata{InstanceID: name, LocalHostname: name, Network: netplan{Version: 2, Ethernets: map[string]ethernet{}}}
	named := map[string]int{}
	for i, device := range network.Devices {
		if i >= len(macs) || macs[i] == "" {
			return nil, fmt.Errorf("network.devices[%d] has no MAC address yet", i)
		}
		e := ethernetOf(device, network.Routes)
		e.Match.MAC = strings.ToLower(macs[i]) // as the guest's kernel writes it
		e.SetName = cmp.Or(device.DeviceName, "eth"+strconv.Itoa(i))
		if first, taken := named[e.SetName]; taken {
			return nil, fmt.Errorf("network.devices[%d] and [%d] would both be named %s in the guest; change a deviceName", first, i, e.SetName)
		}
		named[e.SetName] = i
		m.Network.Ethernets["id"+strconv.Itoa(i)] = e
		m.WaitOnNetwork.IPv4 = m.WaitOnNetwork.IPv4 || device.DHCP4
		m.WaitOnNetwork.IPv6 = m.WaitOnNetwork.IPv6 || device.DHCP6
	}
	// This library sorts keys, and quotes what cloud-init's YAML 1.1 would take for a number, such as a MAC address.
	return yaml.Marshal(m)
}

func ethernetOf(device v1alpha1.NetworkDevice, commonRoutes []v1alpha1.Route) ethernet {
	e := ethernet{
		WakeOnLAN: true, DHCP4: device.DHCP4, DHCP6: device.DHCP6, AcceptRA: device.DHCP6,
		DHCP4Overrides: overridesOf(device.DHCP4Overrides), DHCP6Overrides: overridesOf(device.DHCP6Overrides),
		Addresses: device.IPAddrs, Gateway4: device.Gateway4, Gateway6: device.Gateway6, MTU: device.MTU,
	}
	for _, route := range slices.Concat(device.Routes, commonRoutes) {
		route.To = destination(route)
		e.Routes = append(e.Routes, route)
	}
	if len(device.Nameservers)+len(device.SearchDomains) > 0 {
		e.Nameservers = &nameservers{device.Nameservers, device.SearchDomains}
	}
	return e
}

// destination writes a route's range as a CIDR. Netplan also takes "default" and a bare address, but cloud-init
// refuses the first and guesses a prefix length for the second.
func destination(route v1alpha1.Route) string {
	switch {
	case route.To == "default" && strings.Contains(route.Via, ":"):
		return "::/0"
	case route.To == "default":
		return "0.0.0.0/0"
	case strings.Contains(route.To, "/"):
		return route.To
	case strings.Contains(route.To, ":"):
		return route.To + "/128"
	default:
		return route.To + "/32"
	}
}

func overridesOf(o *v1alpha1.DHCPOverrides) overrides {
	if o == nil {
		return overrides{}
	}
	converted := overrides{
		Hostname: o.Hostname, RouteMetric: o.RouteMetric, SendHostname: o.SendHostname, UseDNS: o.UseDNS,
		UseDomains: o.UseDomains, UseHostname: o.UseHostname, UseMTU: o.UseMTU, UseNTP: o.UseNTP,
	}
	if o.UseRoutes != "" {
		converted.UseRoutes = new(o.UseRoutes == "true")
	}
	return converted
}
