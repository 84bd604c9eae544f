package openstack

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

type neutronTables struct {
	networks     *table[network]
	subnets      *table[subnet]
	ports        *table[port]
	routers      *table[router]
	groups       *table[securityGroup]
	rules        *table[rule]
	floatingIPs  *table[floatingIP]
	trunks       *table[trunk]
	rbacPolicies *table[rbacPolicy]
	strandedIPs  *table[fixedIP]

	subnetsByNetwork           *index[subnet]
	portsByNetwork             *index[port]
	portsByDevice              *index[port]
	portsBySubnet              *index[port]
	portsByAddress             *index[port] // fixedIP.key
	portsByMAC                 *index[port] // macKey
	portsByGroup               *index[port]
	routerPortsBySubnet        *index[port]
	defaultGroups              *index[securityGroup] // by project
	rulesByGroup               *index[rule]
	rulesByRemote              *index[rule]
	rulesByMeaning             *index[rule]
	floatingIPsByPort          *index[floatingIP]
	floatingIPsByRouter        *index[floatingIP]
	trunksByPort               *index[trunk] // parent or subport
	rbacPoliciesByObject       *index[rbacPolicy]
	floatingIPsByForwardedPort *index[floatingIP]

	lastAllocated map[string]fixedIP // by subnet; only a hint, so not saved
}

func newNeutronTables(db *database) neutronTables {
	t := neutronTables{
		networks:      newTable[network](db, "networks"),
		subnets:       newTable[subnet](db, "subnets"),
		ports:         newTable[port](db, "ports"),
		routers:       newTable[router](db, "routers"),
		groups:        newTable[securityGroup](db, "security_groups"),
		rules:         newTable[rule](db, "security_group_rules"),
		floatingIPs:   newTable[floatingIP](db, "floatingips"),
		trunks:        newTable[trunk](db, "trunks"),
		rbacPolicies:  newTable[rbacPolicy](db, "rbac_policies"),
		strandedIPs:   newTable[fixedIP](db, "stranded_ips"),
		lastAllocated: map[string]fixedIP{},
	}
	t.subnetsByNetwork = t.subnets.indexBy(func(s subnet) string { return s.NetworkID })
	t.portsByNetwork = t.ports.indexBy(func(p port) string { return p.NetworkID })
	t.portsByDevice = t.ports.indexBy(func(p port) string { return p.DeviceID })
	t.portsBySubnet = t.ports.indexByEach(port.subnetIDs)
	t.portsByAddress = t.ports.indexByEach(func(p port) []string { return mapSlice(p.FixedIPs, fixedIP.key) })
	t.portsByMAC = t.ports.indexBy(func(p port) string { return macKey(p.NetworkID, p.MAC) })
	t.portsByGroup = t.ports.indexByEach(func(p port) []string { return p.SecurityGroups })
	t.routerPortsBySubnet = t.ports.indexByEach(func(p port) []string {
		if p.DeviceOwner != ownerRouterInterface {
			return nil
		}
		return p.subnetIDs()
	})
	t.defaultGroups = t.groups.indexByEach(securityGroup.defaultOf)
	t.rulesByGroup = t.rules.indexBy(func(r rule) string { return r.GroupID })
	t.rulesByRemote = t.rules.indexBy(func(r rule) string { return string(r.RemoteGroupID) })
	t.rulesByMeaning = t.rules.indexBy(rule.meaning)
	t.floatingIPsByPort = t.floatingIPs.indexBy(func(f floatingIP) string { return string(f.PortID) })
	t.floatingIPsByRouter = t.floatingIPs.indexBy(func(f floatingIP) string { return string(f.RouterID) })
	t.trunksByPort = t.trunks.indexByEach(trunk.portIDs)
	t.rbacPoliciesByObject = t.rbacPolicies.indexBy(func(p rbacPolicy) string { return p.ObjectID })
	t.floatingIPsByForwardedPort = t.floatingIPs.indexByEach(func(f floatingIP) []string {
		return mapSlice(f.Forwardings, func(forwarding portForwarding) string { return forwarding.PortID })
	})
	return t
}

func neutron(s *state) service {
	all := routes{
		"GET /v2.0/extensions":               (*call).listExtensions,
		"GET /v2.0/extensions/{alias}":       (*call).showExtension,
		"GET /v2.0/availability_zones":       (*call).listNetworkZones,
		"GET /v2.0/quotas/{project}/details": (*call).showNetworkUsage,

		"PUT /v2.0/routers/{id}/add_router_interface":    (*call).addRouterInterface,
		"PUT /v2.0/routers/{id}/remove_router_interface": (*call).removeRouterInterface,

		"GET /v2.0/floatingips/{id}/port_forwardings":                 on((*call).floatingIP, (*call).listPortForwardings),
		"POST /v2.0/floatingips/{id}/port_forwardings":                (*call).createPortForwarding,
		"DELETE /v2.0/floatingips/{id}/port_forwardings/{forwarding}": on((*call).floatingIP, (*call).deletePortForwarding),
	}
	for _, kind := range []routes{
		s.networkKind().routes(), s.subnetKind().routes(), s.portKind().routes(), s.routerKind().routes(),
		s.securityGroupKind().routes(), s.ruleKind().routes(), s.floatingIPKind().routes(), s.trunkRoutes(),
		s.rbacPolicyKind().routes(),
	} {
		maps.Copy(all, kind)
	}
	return service{
		prefix: "/network",
		open: routes{"GET /": func(c *call) (reply, error) {
			return enveloped(http.StatusOK, "versions", []apiVersion{
				{ID: "v2.0", Status: "CURRENT", Links: []link{{"self", c.origin + "/network/v2.0/"}}},
			})
		}},
		routes:    all,
		errorBody: neutronErrorBody,
	}
}

func neutronErrorBody(e *apiError) any {
	if e == errUnauthorized {
		return keystoneErrorBody(e)
	}
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
		Detail  string `json:"detail"`
	}
	return map[string]detail{"NeutronError": {Type: e.kind, Message: e.message}}
}

var errNeutronCrashed = fail(http.StatusInternalServerError, "HTTPInternalServerError",
	"Request Failed: internal server error while processing your request.")

func invalidInput(format string, args ...any) error {
	return fail(http.StatusBadRequest, "InvalidInput", "Invalid input for operation: "+format+".", args...)
}

func invalidAttribute(name, format string, args ...any) error {
	return badRequest("Invalid input for "+name+". Reason: "+format+".", args...)
}

// badRequestFor is a request that is well formed, but makes no sense for the resource.
func badRequestFor(resource, format string, args ...any) error {
	return fail(http.StatusBadRequest, "BadRequest", "Bad "+resource+" request: "+format+".", args...)
}

func disallowed(policy string) error {
	return fail(http.StatusForbidden, "PolicyNotAuthorized", "%s is disallowed by policy", policy)
}

// extensions are those that the sandbox implements. The lab has all but port forwarding.
var extensions = strings.Fields(`
	allowed-address-pairs availability_zone binding dns-integration ext-gw-mode external-net
	extra_dhcp_opt extraroute filter-validation fip-port-details floating-ip-port-forwarding
	expose-port-forwarding-in-fip rbac-policies rbac-security-groups trunk-details net-mtu net-mtu-writable
	network_availability_zone pagination port-security project-id provider quota_details revision-if-match router
	router_availability_zone security-group security-groups-normalized-cidr
	security-groups-shared-filtering standard-attr-description standard-attr-revisions
	standard-attr-tag standard-attr-timestamp stateful-security-group subnet-dns-publish-fixed-ip trunk`)

type extensionView struct {
	Alias       string `json:"alias"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Links       []link `json:"links"`
}

func viewExtension(alias string) extensionView {
	return extensionView{Alias: alias, Name: alias, Links: []link{}}
}

func (c *call) listExtensions() (reply, error) {
	return enveloped(http.StatusOK, "extensions", unordered(c, mapSlice(extensions, viewExtension)))
}

func (c *call) showExtension() (reply, error) {
	alias := c.param("alias")
	if !slices.Contains(extensions, alias) {
		return reply{http.StatusNotFound, plainErrorBody(fail(http.StatusNotFound, "", "Extension with alias %s does not exist", alias))}, nil
	}
	return enveloped(http.StatusOK, "extension", viewExtension(alias))
}

func (c *call) listNetworkZones() (reply, error) {
	type zoneView struct {
		Name     string `json:"name"`
		Resource string `json:"resource"`
		State    string `json:"state"`
	}
	return enveloped(http.StatusOK, "availability_zones", mapSlice(zones, func(zone string) zoneView {
		return zoneView{zone, "router", "available"}
	}))
}

func checkZoneHints(hints []string) error {
	for _, zone := range hints {
		if !slices.Contains(zones, zone) {
			return fail(http.StatusNotFound, "AvailabilityZoneNotFound", "AvailabilityZone %s could not be found.", zone)
		}
	}
	return nil
}
