package cluster

import (
	"cmp"
	"slices"
	"time"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

const (
	ovn          = "ovn"
	amphora      = "amphora"
	balancerPath = openStackPath + ".loadbalancer"
)

// apiIdleTimeout is how long the load balancer keeps a connection that carries nothing.
const apiIdleTimeout = 4 * time.Hour

// HasLoadBalancer reports whether the API is behind one.
func (c Cluster) HasLoadBalancer() bool {
	return c.Spec.API.LoadBalancer != nil || c.openStack().LoadBalancer != nil
}

// APIEndpoints names the parts at whose addresses the API is reached. A floating IP of the same name may lead to each.
func (c Cluster) APIEndpoints() (keys []engine.Key) {
	if c.HasLoadBalancer() {
		return []engine.Key{{Kind: "LoadBalancer", Name: apiName}}
	}
	for _, g := range c.Groups {
		if g.Role() == stored.RoleControlPlane {
			keys = append(keys, engine.Key{Kind: "Port", Name: MemberName(g.Name, 1)})
		}
	}
	return keys
}

func (c Cluster) balancer() stored.LoadBalancer {
	return *cmp.Or(c.openStack().LoadBalancer, &stored.LoadBalancer{})
}

// namedProvider is empty if the spec leaves the choice to the cloud.
func (c Cluster) namedProvider() string {
	if c.balancer().Provider == "octavia" {
		return amphora
	}
	return c.balancer().Provider
}

// provider is the one that the load balancer has or will have, or "" until the cloud has chosen.
func (c Cluster) provider() string { return cmp.Or(c.namedProvider(), c.Facts.Provider) }

// AwaitsProvider reports whether the load balancer has to be created before its listener can be planned.
// No API says which provider is a cloud's default.
func (c Cluster) AwaitsProvider() bool { return c.HasLoadBalancer() && c.provider() == "" }

func (c Cluster) apiName() string { return cmp.Or(c.Spec.MasterPublicName, "api."+c.Name) }

// addLoadBalancer puts the ports of the control plane's groups behind one address.
func (c Cluster) addLoadBalancer(r *Recipe, groups []RootRecipe, excluded string) {
	config, name := c.balancer(), c.apiName()
	pool := &api.Pool{
		Name: name + "-https", Method: config.Method, MemberPort: apiPort,
		Monitor: &api.Monitor{Name: name, Type: "TCP", Delay: 10, Timeout: 5, MaxRetries: 3},
	}
	for _, g := range groups {
		for _, part := range g.Parts {
			if port, isPort := part.Object.(*api.Port); isPort && g.Group.Role() == stored.RoleControlPlane && port.Name != excluded {
				pool.Members = append(pool.Members, api.Member{
					Name: c.Name + "-" + g.Name, PortRef: port.Name, SubnetRef: port.Spec.Resource.Addresses[0].SubnetRef, Weight: new(1),
				})
			}
		}
	}
	listener := api.Listener{Name: name, Protocol: "TCP", Port: apiPort, Pool: pool}
	if c.provider() == ovn {
		// It has one method, and no list of sources. The control plane's security group has that.
		pool.Method = ""
	} else {
		listener.AllowedCIDRs = c.allowedSources()
	}
	if slices.Contains([]string{amphora, "amphorav2", "octavia"}, c.provider()) {
		// Octavia's default of 50 seconds would cut off a quiet kubectl exec or logs -f.
		idle := int(apiIdleTimeout.Milliseconds())
		listener.TimeoutClientData, listener.TimeoutMemberData = &idle, &idle
		// An API server that allows no anonymous request answers 401, which at least shows that it is serving.
		pool.Monitor.Type, pool.Monitor.URLPath, pool.Monitor.ExpectedCodes = "HTTPS", "/readyz", "200,401"
	}
	listeners := []api.Listener{listener}
	if c.AwaitsProvider() {
		listeners = nil
	}
	r.add(&api.LoadBalancer{ObjectMeta: r.meta(apiName), Spec: api.LoadBalancerSpec{Resource: &api.LoadBalancerResource{
		Name: name, SubnetRef: c.balancerSubnet(r), Provider: c.namedProvider(), FlavorID: config.FlavorID, Listeners: listeners,
	}}}, from(balancerPath))

	if address := c.apiAddress(r); address != nil {
		r.add(&api.FloatingIP{ObjectMeta: r.meta(apiName), Spec: api.FloatingIPSpec{Resource: address}}, from(balancerPath))
	}
}

// allowedSources is empty only if all may connect: Octavia takes no list to mean that, and not that nobody may.
func (c Cluster) allowedSources() []string {
	switch sources := c.apiAccessOverIPv4(); {
	case slices.Contains(sources, "0.0.0.0/0"):
		return nil
	case len(sources) == 0:
		return c.ownRanges()
	default:
		return sources
	}
}

func (c Cluster) apiAccessOverIPv4() []string {
	return slices.DeleteFunc(slices.Clone(c.Spec.KubernetesAPIAccess), isIPv6)
}

func (c Cluster) balancerSubnet(r *Recipe) string {
	if id := c.balancer().SubnetID; id != "" {
		r.importSubnet("api:subnet", api.SubnetImport{ID: id}, balancerPath+".subnetID")
		return "api:subnet"
	}
	private := slices.IndexFunc(c.Spec.Subnets, func(s stored.Subnet) bool { return s.Type == stored.SubnetPrivate })
	return subnetRef(c.Spec.Subnets[max(private, 0)].Name)
}

func (c Cluster) apiIsInternal() bool {
	return c.Spec.API.LoadBalancer != nil && c.Spec.API.LoadBalancer.Type == stored.LoadBalancerInternal
}

// apiAddress returns the load balancer's floating IP, if it has one.
func (c Cluster) apiAddress(r *Recipe) *api.FloatingIPResource {
	config, network := c.balancer(), "api:external"
	switch {
	case c.apiIsInternal():
		return nil
	case config.FloatingNetworkID != "":
		r.importNetwork(network, api.NetworkImport{ID: config.FloatingNetworkID}, balancerPath+".floatingNetworkID")
	case config.FloatingNetwork != "":
		r.importNetwork(network, externalNamed(config.FloatingNetwork), balancerPath+".floatingNetwork")
	default:
		network = externalName
	}
	if config.FloatingSubnet == "" {
		return &api.FloatingIPResource{FloatingNetworkRef: network, LoadBalancerRef: apiName}
	}
	r.importSubnet("api:floating", api.SubnetImport{Filter: &api.SubnetFilter{Name: config.FloatingSubnet, NetworkRef: network}}, balancerPath+".floatingSubnet")
	return &api.FloatingIPResource{FloatingSubnetRef: "api:floating", LoadBalancerRef: apiName}
}

// PendingBackends returns the addresses of a load balancer's members that have never served.
func PendingBackends(balancer *engine.Observed) (addresses []string) {
	for _, listener := range balancer.Status.(*api.LoadBalancerResourceStatus).Listeners {
		for _, m := range cmp.Or(listener.Pool, &api.PoolStatus{}).InactiveMembers {
			if m.ProvisioningStatus == "PENDING_CREATE" {
				addresses = append(addresses, m.Address)
			}
		}
	}
	return addresses
}
