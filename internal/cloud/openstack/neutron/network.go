package neutron

import (
	"context"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type network struct {
	common
	Up, Shared             bool
	External, PortSecurity *bool
	MTU                    int
	DNSDomain              string
	Zones                  []string
}

// Network returns the driver of that kind.
func Network(s *client.Session) *engine.Driver {
	networks := networks(s)
	return engine.Kind[api.NetworkResource, api.NetworkFilter, network]{
		Traits: engine.Traits{Name: kind.Network},
		Fields: commonFields(networks.common,
			engine.OnByDefault("adminStateUp", engine.InPlace, func(n *network) *bool { return &n.Up }).WithImpacts(networkDownImpacts),
			engine.Scalar("shared", engine.InPlace, func(n *network) *bool { return &n.Shared }).WithImpacts(networkSharingImpacts),
			engine.Switch("external", engine.InPlace, func(n *network) **bool { return &n.External }),
			engine.Switch("portSecurityEnabled", engine.InPlace, func(n *network) **bool { return &n.PortSecurity }),
			engine.Scalar("mtu", engine.InPlace, func(n *network) *int { return &n.MTU }).Computed(),
			engine.Scalar("dnsDomain", engine.InPlace, func(n *network) *string { return &n.DNSDomain }),
			engine.Set("availabilityZoneHints", engine.Replacement, func(n *network) *[]string { return &n.Zones }).Computed(),
		),
		Desired: desireNetwork, Identify: network.identify, Match: matchNetwork,
		List: networks.listShared, Get: networks.get, Create: networks.create, Update: networks.update, Delete: networks.delete,
		Preflight: engine.Preflight[network]{Delete: func(ctx context.Context, n engine.Resource[network], _ []engine.Impact) error {
			return recheckNetwork(ctx, s, n.ID)
		}, Preview: previewZoneHints(s, func(n network) []string { return n.Zones })},
	}.Driver()
}

func desireNetwork(spec api.NetworkResource, r *engine.Resolver) network {
	return network{
		common: desireCommon(r, spec.Name, spec.Description, spec.Tags, spec.ProjectRef),
		Up:     kind.OrTrue(spec.AdminStateUp), Shared: orFalse(spec.Shared),
		External: spec.External, PortSecurity: spec.PortSecurityEnabled,
		MTU: spec.MTU, DNSDomain: strings.ToLower(spec.DNSDomain), Zones: spec.AvailabilityZoneHints,
	}
}

func matchNetwork(f api.NetworkFilter, r *engine.Resolver) func(engine.Resource[network]) bool {
	matches := commonFilter{f.Name, f.Description, f.ProjectRef, f.TagFilter}.resolve(r)
	return func(n engine.Resource[network]) bool {
		return matches(n.State.common) && kind.IsSet(f.External, *n.State.External)
	}
}

type networkWire struct {
	attributes
	Up              bool     `json:"admin_state_up"`
	Shared          bool     `json:"shared"`
	External        bool     `json:"router:external"`
	PortSecurity    *bool    `json:"port_security_enabled"`
	MTU             int      `json:"mtu"`
	DNSDomain       string   `json:"dns_domain"`
	Zones           []string `json:"availability_zone_hints"`
	Subnets         []string `json:"subnets"`
	NetworkType     string   `json:"provider:network_type"`
	PhysicalNetwork string   `json:"provider:physical_network"`
	SegmentationID  int      `json:"provider:segmentation_id"`
}

type networkBody struct {
	commonBody
	Up           *bool     `json:"admin_state_up,omitempty"`
	Shared       *bool     `json:"shared,omitempty"`
	External     *bool     `json:"router:external,omitempty"`
	PortSecurity *bool     `json:"port_security_enabled,omitempty"`
	MTU          *int      `json:"mtu,omitempty"`
	DNSDomain    *string   `json:"dns_domain,omitempty"`
	Zones        *[]string `json:"availability_zone_hints,omitempty"`
}

func networks(s *client.Session) collection[networkWire, network, networkBody] {
	return collection[networkWire, network, networkBody]{
		session: s, path: "networks", key: "network",
		common:  func(n *network) *common { return &n.common },
		observe: func(w networkWire) engine.Resource[network] { return observeNetwork(s, w) },
		body: func(n network, w request) networkBody {
			return networkBody{
				commonBody: w.commonBody, Up: flag(w, "adminStateUp", n.Up), Shared: value(w, "shared", n.Shared),
				External: choice(w, "external", n.External), PortSecurity: choice(w, "portSecurityEnabled", n.PortSecurity),
				MTU: value(w, "mtu", n.MTU), DNSDomain: value(w, "dnsDomain", n.DNSDomain),
				Zones: items(w, "availabilityZoneHints", n.Zones),
			}
		},
	}
}

func observeNetwork(s *client.Session, w networkWire) engine.Resource[network] {
	o, c := w.observe(s)
	o.Public, o.Phase = w.Shared || w.External, phaseOf(w.Status)
	status := &api.NetworkResourceStatus{
		Name: w.Name, Description: c.Description, ProjectID: w.ProjectID, Status: w.Status, Tags: c.Tags,
		AdminStateUp: &w.Up, AvailabilityZoneHints: kind.SortedText(w.Zones), DNSDomain: w.DNSDomain, MTU: w.MTU,
		PortSecurityEnabled: w.PortSecurity, External: &w.External, Shared: &w.Shared, Subnets: kind.SortedText(w.Subnets),
		NeutronTimes: w.times(),
	}
	if w.NetworkType != "" {
		status.Provider = &api.ProviderStatus{NetworkType: w.NetworkType, PhysicalNetwork: w.PhysicalNetwork, SegmentationID: w.SegmentationID}
	}
	o.Status = status
	return engine.Resource[network]{Observed: o, State: network{c, w.Up, w.Shared, &w.External, w.PortSecurity, w.MTU, w.DNSDomain, w.Zones}}
}
