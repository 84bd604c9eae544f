package sandbox

import (
	"cmp"
	"net/http"
	"slices"
)

const (
	providerAmphora = "amphora"
	providerOVN     = "ovn"

	algorithmOfOVN = "SOURCE_IP_PORT"
)

func (c *call) listProviders() (reply, error) {
	type providerView struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	return enveloped(http.StatusOK, "providers", []providerView{{providerAmphora, "Amphora provider"}, {providerOVN, "OVN provider"}})
}

func (b balancer) unsupported(format string, args ...any) error {
	return fail(http.StatusNotImplemented, "", "Provider '"+b.Provider+"' does not support a requested option: "+format, args...)
}

func isDatagram(protocol string) bool { return protocol == "UDP" || protocol == "SCTP" }

func (b balancer) supportsProtocol(protocol string) error {
	if b.Provider == providerOVN && protocol != "TCP" && !isDatagram(protocol) {
		return b.unsupported("OVN provider does not support %s protocol", protocol)
	}
	return nil
}

func (b balancer) supportsListener(l listener) error {
	if b.Provider == providerOVN && len(l.AllowedCIDRs) > 0 {
		return b.unsupported("OVN provider does not support allowed_cidrs option")
	}
	return b.supportsProtocol(l.Protocol)
}

func (b balancer) supportsPool(p memberPool) error {
	switch {
	case b.Provider == providerOVN && p.Algorithm != algorithmOfOVN:
		return cmp.Or(b.supportsProtocol(p.Protocol), b.unsupported("OVN provider does not support %s algorithm", p.Algorithm))
	case b.Provider == providerAmphora && p.Algorithm == algorithmOfOVN:
		return b.unsupported("Amphora provider does not support %s algorithm.", p.Algorithm)
	}
	return b.supportsProtocol(p.Protocol)
}

func (b balancer) supportsMonitor(m monitor) error {
	if b.Provider == providerOVN && m.Type != "TCP" && m.Type != "UDP-CONNECT" {
		return b.unsupported("OVN provider does not support %s health monitor type. Supported types: UDP-CONNECT, TCP", m.Type)
	}
	return nil
}

func (s *state) supportsMember(b balancer, p memberPool, m member) error {
	mixed := m.Address.Is4() != b.VIPAddress.Is4()
	switch {
	case b.Provider != providerOVN:
		if mixed && isDatagram(p.Protocol) {
			return b.unsupported("This provider doesn't support mixing IPv4 and IPv6 addresses for its VIP and members in %s load balancers.", p.Protocol)
		}
	case m.MonitorPort != nil || m.MonitorAddress != nil:
		return b.unsupported("OVN Load Balancer does not support different member monitor address or port.")
	case mixed:
		return b.unsupported("OVN provider does not support mixing IPv4/IPv6 configuration within the same Load Balancer.")
	case m.SubnetID == "" && !s.subnets.at(b.VIPSubnetID).CIDR.Contains(m.Address):
		return b.unsupported("Subnet is required, or Loadbalancer associated with Pool must have a subnet, " +
			"for Member creation with OVN Provider Driver if it is not the same as LB VIP subnet")
	}
	return nil
}

// An offer is a flavor, an availability zone, or the profile of either, which an admin sets up.
type offer struct {
	Kind        string `json:"kind,omitempty"`
	ID          string `json:"id,omitempty"` // a zone has none
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Enabled     *bool  `json:"enabled,omitempty"`

	FlavorProfileID string `json:"flavor_profile_id,omitempty"`
	ZoneProfileID   string `json:"availability_zone_profile_id,omitempty"`

	Provider   string `json:"provider_name,omitempty"`
	FlavorData string `json:"flavor_data,omitempty"`
	ZoneData   string `json:"availability_zone_data,omitempty"`
}

const (
	flavorOffer = "flavor"
	zoneOffer   = "availability_zone"
)

func (o offer) key() string     { return o.Kind + "/" + cmp.Or(o.ID, o.Name) }
func (o offer) profile() string { return o.Kind + "_profile/" + o.FlavorProfileID + o.ZoneProfileID }

func (o offer) shown() offer {
	o.Kind = ""
	return o
}

func offerRoutes() routes {
	all := routes{}
	for path, kind := range map[string]string{
		"/flavors": flavorOffer, "/flavorprofiles": flavorOffer + "_profile",
		"/availabilityzones": zoneOffer, "/availabilityzoneprofiles": zoneOffer + "_profile",
	} {
		all["GET "+path] = func(c *call) (reply, error) {
			return enveloped(http.StatusOK, kind+"s", mapSlice(c.offers.where(func(o offer) bool { return o.Kind == kind }), offer.shown))
		}
		all["GET "+path+"/{id}"] = func(c *call) (reply, error) {
			o, err := c.offer(kind)
			return showPart(c, http.StatusOK, kind, o.shown(), err)
		}
		all["POST "+path] = func(c *call) (reply, error) { return c.postOffer(kind) }
		all["DELETE "+path+"/{id}"] = func(c *call) (reply, error) { return c.deleteOffer(kind) }
	}
	return all
}

func (c *call) offer(kind string) (offer, error) {
	o, ok := c.offers.get(kind + "/" + c.param("id"))
	if !ok {
		return o, notFound("%s %s not found.", kind, c.param("id"))
	}
	return o, nil
}

func (c *call) postOffer(kind string) (reply, error) {
	if !c.isAdmin() {
		return reply{}, errOctaviaPolicy
	}
	o, err := decodeOctavia[offer](c, kind)
	if err := cmp.Or(err, mandatory("name", o.Name != "")); err != nil {
		return reply{}, err
	}
	if o.Kind, o.ID = kind, newUUID(); kind == zoneOffer {
		o.ID = ""
	}
	if kind == flavorOffer || kind == zoneOffer {
		if _, ok := c.offers.get(o.profile()); !ok {
			return reply{}, notFound("%s not found.", o.profile())
		}
		o.Enabled = cmp.Or(o.Enabled, new(true))
	} else if o.Provider != providerAmphora {
		return reply{}, fail(http.StatusNotImplemented, "", "Provider '%s' does not support a requested action: "+
			"This provider does not support validating %ss.", o.Provider, kind)
	}
	c.offers.put(o)
	return enveloped(http.StatusCreated, kind, o.shown())
}

func (c *call) deleteOffer(kind string) (reply, error) {
	o, err := c.offer(kind)
	switch {
	case err != nil:
		return reply{}, err
	case !c.isAdmin():
		return reply{}, errOctaviaPolicy
	case slices.ContainsFunc(c.offers.all(), func(user offer) bool { return user.profile() == o.key() }),
		slices.ContainsFunc(c.balancers.all(), func(b balancer) bool {
			return flavorOffer+"/"+string(b.FlavorID) == o.key() || zoneOffer+"/"+string(b.Zone) == o.key()
		}):
		return reply{}, conflict("%s %s is in use and cannot be modified.", kind, c.param("id"))
	}
	c.offers.remove(o.key())
	return bodiless(http.StatusNoContent)
}

// chooseOffers settles the provider, the flavor and the zone. Only amphora has the last two.
func (c *call) chooseOffers(b *balancer, in balancerInput) error {
	b.Provider, b.FlavorID, b.Zone = in.Provider.or(providerAmphora), nullString(in.FlavorID), nullString(in.Zone.value)
	flavor, knownFlavor := c.offers.get(flavorOffer + "/" + string(b.FlavorID))
	zone, knownZone := c.offers.get(zoneOffer + "/" + string(b.Zone))
	switch {
	case b.FlavorID != "" && !knownFlavor:
		return validationFailure("Invalid flavor_id.")
	case in.Zone.set && !knownZone:
		return validationFailure("Invalid availability zone.")
	case knownFlavor && !*flavor.Enabled:
		return badRequest("The selected flavor is not allowed in this deployment: %s", b.FlavorID)
	case knownZone && !*zone.Enabled:
		return badRequest("The selected availability_zone is not allowed in this deployment: %s", b.Zone)
	case knownFlavor && b.Provider != providerAmphora:
		return badRequest("Flavor '%s' is not compatible with provider '%s'", b.FlavorID, b.Provider)
	case b.Provider != providerAmphora && b.Provider != providerOVN:
		return badRequest("Provider '%s' is not enabled.", b.Provider)
	case knownZone && b.Provider == providerOVN:
		return fail(http.StatusNotImplemented, "", "Provider 'ovn' does not support a requested action: "+
			"This provider does not support validating availability zones.")
	}
	return nil
}
