package openstack

import (
	"cmp"
	"net/http"
	"slices"
)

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

func (o offer) key() string { return o.Kind + "/" + cmp.Or(o.ID, o.Name) }

// profile is the key of a flavor's or a zone's profile.
func (o offer) profile() string {
	if o.Kind == flavorOffer {
		return "flavorprofile/" + o.FlavorProfileID
	}
	return "availability_zone_profile/" + o.ZoneProfileID
}

func (o offer) shown() offer {
	o.Kind = ""
	return o
}

func offerRoutes() routes {
	all := routes{}
	for path, kind := range map[string]string{
		"/flavors": flavorOffer, "/flavorprofiles": "flavorprofile",
		"/availabilityzones": zoneOffer, "/availabilityzoneprofiles": "availability_zone_profile",
	} {
		all["GET "+path] = func(c *call) (reply, error) {
			return enveloped(http.StatusOK, kind+"s", mapSlice(c.offers.where(func(o offer) bool { return o.Kind == kind }), offer.shown))
		}
		all["GET "+path+"/{id}"] = func(c *call) (reply, error) {
			o, err := c.offer(kind)
			return showPart(c, http.StatusOK, kind, o.shown(), err)
		}
		all["POST "+path] = forAdmins(errOctaviaPolicy, func(c *call) (reply, error) { return c.postOffer(kind) })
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
	o, err := decodeOctavia[offer](c, kind)
	if err := cmp.Or(err, mandatory("name", o.Name != "")); err != nil {
		return reply{}, err
	}
	o.Kind, o.ID = kind, newUUID()
	if kind == zoneOffer {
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
	b.Provider, b.FlavorID, b.Zone = in.Provider.or(cmp.Or(c.options.DefaultProvider, providerAmphora)), nullString(in.FlavorID), nullString(in.Zone.value)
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
