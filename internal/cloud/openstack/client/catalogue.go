package client

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

// api is what is known of a service before any cloud is asked.
type api struct {
	name  string   // in metrics
	title string   // in messages
	types []string // in the catalogue: the official type, then its aliases, best first
	path  string   // the version path, for endpoints that have none

	wanted, oldest microversion
}

var (
	neutron  = &api{name: "network", title: "Neutron", types: []string{"network"}, path: "v2.0"}
	glance   = &api{name: "image", title: "Glance", types: []string{"image"}, path: "v2"}
	keystone = &api{name: "identity", title: "Keystone", types: []string{"identity"}, path: "v3"}
	octavia  = &api{name: "load-balancer", title: "Octavia", types: []string{"load-balancer"}, path: "v2"}
	swift    = &api{name: "object-store", title: "Swift", types: []string{"object-store"}, path: "v1"}
	nova     = &api{
		name: "compute", title: "Nova", types: []string{"compute"}, path: "v2.1",
		wanted: microversion{2, 85}, oldest: microversion{2, 64},
	}
	cinder = &api{
		name: "volume", title: "Cinder", types: []string{"block-storage", "volumev3", "block-store", "volume"}, path: "v3",
		wanted: microversion{3, 63}, oldest: microversion{3, 0},
	}
)

var versionInPath = regexp.MustCompile(`/(v\d+)(?:\.\d+)?/`)

// baseURL turns an endpoint into the URL that paths are relative to.
func (a *api) baseURL(endpoint, projectID string) (*url.URL, error) {
	endpoint = strings.NewReplacer("%(project_id)s", projectID, "%(tenant_id)s", projectID).Replace(endpoint)
	base, err := url.Parse(strings.TrimRight(endpoint, "/") + "/")
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, failf(engine.Refused, "the address of %s is not an http or https URL; it should look like https://cloud.example.com/%s", a.title, a.path)
	}
	base.User = nil
	switch version := versionInPath.FindStringSubmatch(base.Path); {
	case version == nil && a == cinder:
		return base.JoinPath(a.path, projectID+"/"), nil // before Yoga, Cinder needs the project in the path
	case version == nil:
		return base.JoinPath(a.path + "/"), nil
	case !strings.HasPrefix(a.path+".", version[1]+"."):
		return nil, failf(engine.NoService, "%s is an API version of %s that Plumb does not speak; it needs %s", base, a.title, a.path)
	}
	return base, nil
}

// catalogue finds endpoints for one project, region and interface.
type catalogue struct {
	entries   []tokens.CatalogEntry
	config    cloudconfig.OpenStack
	projectID string
	region    string
}

func newCatalogue(grant *grant, config cloudconfig.OpenStack) (*catalogue, error) {
	c := &catalogue{entries: grant.Catalog, config: config, projectID: grant.Project.ID, region: config.Region}
	// Keystone is often shared between regions, or listed in one of its own, so it has no say in the choice.
	regions := c.regions(neutron, nova, cinder, glance)
	switch {
	case len(regions) == 0 || slices.Contains(regions, c.region):
	case c.region != "":
		return nil, failf(engine.Refused, "the cloud has no region %q; set %s to one of: %s", c.region, config.Terms().Region, strings.Join(regions, ", "))
	case len(regions) > 1:
		return nil, failf(engine.Refused, "the cloud has several regions; set %s to one of: %s", config.Terms().Region, strings.Join(regions, ", "))
	default:
		c.region = regions[0]
	}
	return c, c.checkOverrides()
}

func (c *catalogue) regions(apis ...*api) []string {
	var regions []string
	for _, a := range apis {
		for _, endpoint := range c.endpoints(a) {
			if region := regionOf(endpoint); region != "" {
				regions = append(regions, region)
			}
		}
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}

// endpoints returns all of a service's endpoints, those of its best type first.
func (c *catalogue) endpoints(a *api) []tokens.Endpoint {
	var endpoints []tokens.Endpoint
	for _, serviceType := range a.types {
		for _, entry := range c.entries {
			if entry.Type == serviceType {
				endpoints = append(endpoints, entry.Endpoints...)
			}
		}
	}
	return endpoints
}

// checkOverrides refuses an endpoint override that the catalogue lists only for other regions. The token is valid
// there too, so the writes would succeed in a region other than the one that the plan names.
func (c *catalogue) checkOverrides() error {
	for _, a := range []*api{neutron, nova, cinder, glance, octavia} {
		override, err := a.baseURL(c.config.EndpointOverrides[a.types[0]], c.projectID)
		if err != nil {
			continue // There is none, or locate reports it.
		}
		var regions []string
		for _, endpoint := range c.endpoints(a) {
			if base, err := a.baseURL(endpoint.URL, c.projectID); err == nil && base.String() == override.String() {
				regions = append(regions, cmp.Or(regionOf(endpoint), c.region))
			}
		}
		if len(regions) > 0 && !slices.Contains(regions, c.region) {
			key := strings.ReplaceAll(a.types[0], "-", "_") + "_endpoint_override"
			return failf(engine.Refused, "%s or OS_%s is the endpoint of region %q, but the region in use is %q; remove the override, or set %s",
				key, strings.ToUpper(key), regions[0], c.region, c.config.Terms().Region)
		}
	}
	return nil
}

func (c *catalogue) locate(a *api) (*url.URL, error) {
	if override := c.config.EndpointOverrides[a.types[0]]; override != "" {
		return a.baseURL(override, c.projectID)
	}
	wanted := cmp.Or(c.config.Interface, "public")
	var unusable error
	for _, endpoint := range c.endpoints(a) {
		if region := regionOf(endpoint); region != "" && region != c.region {
			continue
		}
		if endpoint.Interface != wanted {
			unusable = cmp.Or(unusable, failf(engine.NoService, "the cloud's %s service (%s) has no %s endpoint; set %s to %s",
				a.name, a.title, wanted, c.config.Terms().Interface, endpoint.Interface))
			continue
		}
		base, err := a.baseURL(endpoint.URL, c.projectID)
		if err == nil {
			return base, nil
		}
		unusable = err
	}
	if a == keystone {
		return a.baseURL(c.config.AuthURL, c.projectID)
	}
	if unusable != nil {
		return nil, unusable
	}
	where := ""
	if c.region != "" {
		where = " in region " + c.region
	}
	advice := "do without what needs it"
	if !c.config.FromCloudConf {
		advice += ", or set " + strings.ReplaceAll(a.types[0], "-", "_") + "_endpoint_override in clouds.yaml"
	}
	return nil, failf(engine.NoService, "the cloud lists no %s service (%s)%s; %s", a.name, a.title, where, advice)
}

// regionOf is empty for an endpoint that serves every region.
func regionOf(endpoint tokens.Endpoint) string { return cmp.Or(endpoint.RegionID, endpoint.Region) }
