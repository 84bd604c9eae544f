package cluster

import (
	"fmt"
	"slices"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
)

const (
	openStackPath = "spec.cloudConfig.openstack"
	externalPath  = openStackPath + ".router.externalNetwork"
)

func (c Cluster) addNetwork(r *Recipe) {
	config := c.openStack()
	if c.Spec.NetworkID != "" {
		r.importNetwork(networkName, api.NetworkImport{ID: c.Spec.NetworkID}, "spec.networkID")
	} else {
		r.add(&api.Network{ObjectMeta: r.meta(networkName), Spec: api.NetworkSpec{
			Resource: &api.NetworkResource{Name: c.Name, AvailabilityZoneHints: config.Network.AvailabilityZoneHints},
		}}, from("metadata.name"))
	}
	if config.Router.ExternalNetwork != "" {
		r.importNetwork(externalName, externalNamed(config.Router.ExternalNetwork), externalPath)
	}
	if c.servicesNetwork() == servicesNetworkName {
		r.importNetwork(servicesNetworkName, externalNamed(c.balancer().FloatingNetwork), balancerPath+".floatingNetwork")
	}
	var router string
	if c.hasRouter() {
		router = routerName
		r.add(&api.Router{ObjectMeta: r.meta(router), Spec: api.RouterSpec{Resource: &api.RouterResource{
			Name: dashed(c.Name), ExternalGateways: []api.ExternalGateway{{NetworkRef: externalName}}, AvailabilityZoneHints: config.Router.AvailabilityZoneHints,
		}}}, from(externalPath))
	}
	for i, s := range c.Spec.Subnets {
		source := fmt.Sprintf("spec.subnets[%d]", i)
		if s.ID != "" {
			r.importSubnet(subnetRef(s.Name), api.SubnetImport{ID: s.ID}, source+".id")
			continue
		}
		r.add(&api.Subnet{ObjectMeta: r.meta(subnetRef(s.Name)), Spec: api.SubnetSpec{Resource: &api.SubnetResource{
			Name: s.Name + "." + c.Name, NetworkRef: networkName, IPVersion: 4, CIDR: s.CIDR, DNSNameservers: c.resolvers(), RouterRef: router,
		}}}, from(source))
	}
}

const servicesNetworkName = "cluster:services"

// servicesNetwork names the part from which Services get floating IPs, or is "" if the spec gives an id or nothing.
func (c Cluster) servicesNetwork() string {
	switch external, balancer := c.openStack().Router.ExternalNetwork, c.balancer(); {
	case balancer.FloatingNetworkID != "":
		return ""
	case balancer.FloatingNetwork != "" && balancer.FloatingNetwork != external:
		return servicesNetworkName
	case external != "":
		return externalName
	default:
		return ""
	}
}

func externalNamed(name string) api.NetworkImport {
	return api.NetworkImport{Filter: &api.NetworkFilter{Name: name, External: new(true)}}
}

// subnetRef is in lower case, because Neutron ignores case when it compares the tags of marks.
func subnetRef(name string) string { return strings.ToLower(name) }

// hasRouter takes subnets that the user brings to be routed already.
func (c Cluster) hasRouter() bool {
	return c.openStack().Router.ExternalNetwork != "" && !slices.ContainsFunc(c.Spec.Subnets, func(s stored.Subnet) bool { return s.ID != "" })
}

// LacksPodRoutes reports whether the pod network depends on routes that no router of the cluster's can hold.
func (c Cluster) LacksPodRoutes() bool {
	return bootstrap.Network(c.Spec.Networking) == "kubenet" && !c.hasRouter()
}

func (c Cluster) resolvers() []string {
	return strings.FieldsFunc(c.openStack().Router.DNSServers, func(r rune) bool { return r == ',' || r == ' ' })
}

// subnet returns the zero Subnet for a name that Check refuses.
func (c Cluster) subnet(name string) stored.Subnet {
	if i := slices.IndexFunc(c.Spec.Subnets, func(s stored.Subnet) bool { return s.Name == name }); i >= 0 {
		return c.Spec.Subnets[i]
	}
	return stored.Subnet{}
}

// ownRanges are those that the cluster's addresses come from, or none if the spec does not say.
func (c Cluster) ownRanges() (ranges []string) {
	if c.Spec.NetworkCIDR != "" {
		return []string{c.Spec.NetworkCIDR}
	}
	for _, s := range c.Spec.Subnets {
		if s.CIDR == "" {
			return nil
		}
		ranges = append(ranges, s.CIDR)
	}
	return ranges
}
