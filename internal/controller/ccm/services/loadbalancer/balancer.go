package loadbalancer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// wantBalancer asks for the load balancer, or for the Service's part of a shared one.
func (r *recipe) wantBalancer() error {
	spec := r.placed()
	if r.lb != nil {
		r.warnOfFixed(spec)
		spec = api.LoadBalancerResource{}
	} else if spec.PortRef == "" && spec.SubnetRef == "" && spec.NetworkRef == "" {
		spec.SubnetRef = r.subnetOfFirstMember()
		if spec.SubnetRef == "" {
			return errors.New("no Node's address shows which subnet the load balancer belongs on; wait for a Node, or set subnet-id in the config")
		}
	}
	if r.lb == nil && spec.VIPAddress == "" && r.isFree(r.lastAddress, spec.SubnetRef) {
		spec.VIPAddress = r.lastAddress
	}
	r.memberSubnetID = cmp.Or(r.annotated.MemberSubnetID, r.ofClass.MemberSubnetID, r.Placement.MemberSubnetID, r.Placement.SubnetID, spec.SubnetRef)
	if r.lb != nil {
		r.memberSubnetID = cmp.Or(r.memberSubnetID, r.lb.status.VIPSubnetID)
	}

	var err error
	if spec.Listeners, err = r.listeners(r.isIPv6(spec.SubnetRef)); err != nil {
		return err
	}
	if r.lb == nil && r.Provider == "" {
		// What a listener may have depends on the provider, which is known only once the cloud has chosen it.
		spec.Listeners = nil
	}
	if r.Features.Tags {
		spec.Tags = append([]string{r.name}, r.balancerTags...)
	} else if len(r.balancerTags)+len(r.listenerTags)+len(r.poolTags) > 0 {
		r.warn(ReasonSettingIgnored, "tags are ignored: they came with Octavia's API 2.5")
	}
	spec.SubnetRef, spec.NetworkRef, spec.PortRef = engine.ByID(spec.SubnetRef), engine.ByID(spec.NetworkRef), engine.ByID(spec.PortRef)
	r.want(r.balancerWant(spec))
	return nil
}

// balancerWant completes a spec that has the Service's listeners and tags.
func (r *recipe) balancerWant(spec api.LoadBalancerResource) engine.Want {
	spec.SerialAPICalls = r.SerialAPICalls
	inherits := slices.Sorted(maps.Keys(r.ownListeners()))
	if r.lb != nil {
		inherits = append(inherits, r.ownTags()...)
	}
	if r.Shares {
		return engine.Want{Key: r.claimKey(kind.LoadBalancer), Mode: engine.Claim, Locator: engine.Locate(engine.Listed, r.lb.ID), Spec: spec, Lists: engine.ListPolicy{Inherited: inherits}}
	}

	spec.Name, spec.CascadeDelete = r.name, &r.Config.LoadBalancer.CascadeDelete
	spec.Description = fmt.Sprintf("Kubernetes external service %s from cluster %s", r.subject(), r.Name)
	switch {
	case r.lb == nil:
	case !r.namesService(r.lb.Name) && (isServiceName(r.lb.Name) || r.lb.Name == legacyName(r.service)):
		spec.Name, spec.Description = r.lb.Name, r.lb.status.Description
	case r.lb.Name != r.name:
		r.warn(ReasonRename, "the load balancer %s is renamed %s", r.lb.Name, r.name)
	}
	spec.Description = r.describe(kind.LoadBalancer, spec.Description, "")
	want := engine.Want{
		Key: r.key(kind.LoadBalancer), Spec: spec,
		Lists: engine.ListPolicy{Inherited: inherits, Foreign: map[string]engine.Policy{"listeners": engine.Keep}},
	}
	if r.lb == nil {
		want.LastID = r.id
	}
	r.Limits.KeepClaim = r.lb != nil && r.lb.unmarked()
	return takeOver(want, r.lb)
}

func (r *recipe) ownTags() []string {
	return slices.DeleteFunc(slices.Clone(r.lb.status.Tags), func(tag string) bool { return !r.isOwnTag(tag) })
}

// placed returns what can only be chosen when a load balancer is created, with bare ids.
func (r *recipe) placed() api.LoadBalancerResource {
	first, second := r.ofClass, r.annotated
	if r.internal {
		first, second = second, first
	}
	spec := api.LoadBalancerResource{Provider: r.Provider, PortRef: r.portID}
	if r.portID == "" {
		spec.SubnetRef = cmp.Or(first.SubnetID, second.SubnetID, r.Placement.SubnetID)
		spec.NetworkRef = cmp.Or(first.NetworkID, second.NetworkID, r.Placement.NetworkID)
	}
	if r.internal || r.isIPv6(spec.SubnetRef) {
		spec.VIPAddress = r.service.Spec.LoadBalancerIP
	}
	if r.Features.Flavors && !r.isOVN() {
		spec.FlavorID = r.FlavorID
	} else if r.FlavorID != "" {
		r.warn(ReasonSettingIgnored, "flavor-id is ignored: it needs Octavia's API 2.6, and a provider other than ovn")
	}
	if r.Features.Zones && !r.isOVN() {
		spec.AvailabilityZone = r.AvailabilityZone
	} else if r.AvailabilityZone != "" {
		r.warn(ReasonZonesIgnored, "availability-zone is ignored: it needs Octavia's API 2.14, and a provider other than ovn")
	}
	return spec
}

// warnOfFixed warns of each setting that counts only at creation. Recreating the load balancer would cut its connections.
func (r *recipe) warnOfFixed(asked api.LoadBalancerResource) {
	has := r.lb.status
	for _, setting := range []struct{ name, asked, has string }{
		{"lb-provider", providerFamily(cmp.Or(asked.Provider, has.Provider)), providerFamily(has.Provider)},
		{"subnet-id", cmp.Or(asked.SubnetRef, has.VIPSubnetID), has.VIPSubnetID},
		{"network-id", cmp.Or(asked.NetworkRef, has.VIPNetworkID), has.VIPNetworkID},
		{"port-id", cmp.Or(asked.PortRef, has.VIPPortID), has.VIPPortID},
		{"spec.loadBalancerIP", cmp.Or(asked.VIPAddress, has.VIPAddress), has.VIPAddress},
		{"flavor-id", asked.FlavorID, has.FlavorID},
		{"availability-zone", asked.AvailabilityZone, has.AvailabilityZone},
	} {
		if !r.Shares && !strings.EqualFold(setting.asked, setting.has) {
			r.warn(ReasonSettingIgnored, "%s asks for %q, but the load balancer was created with %q and Octavia cannot change that; %s",
				setting.name, setting.asked, setting.has, howToRecreate)
		}
	}
}

func providerFamily(provider string) string {
	if provider == "octavia" || provider == "amphorav2" {
		return "amphora"
	}
	return provider
}

// isOVN goes by the load balancer that there is, whatever the config has come to say.
func (r *recipe) isOVN() bool {
	if r.lb != nil {
		return r.lb.status.Provider == "ovn"
	}
	return r.Provider == "ovn"
}

// isIPv6 reports the family that the load balancer has, or will have on this subnet.
func (r *recipe) isIPv6(subnetID string) bool {
	if r.lb != nil && r.lb.status.VIPAddress != "" {
		return strings.Contains(r.lb.status.VIPAddress, ":")
	}
	if s := r.cloud.subnets.byID[subnetID]; s != nil {
		return s.status.IPVersion == 6
	}
	return r.ipv6
}

// isFree reports whether a subnet can give out an address. The port of the vanished load balancer may still be in the cache.
func (r *recipe) isFree(address, subnetID string) bool {
	holder := r.cloud.portAt(address, subnetID)
	return r.cloud.subnetHolds(subnetID, address) && (holder == nil || (r.id != "" && strings.HasSuffix(holder.Name, r.id)))
}

func (r *recipe) subnetOfFirstMember() string {
	for _, member := range r.members {
		if p := r.portOf(member); p != nil {
			return p.status.FixedIPs[slices.IndexFunc(p.status.FixedIPs, func(f api.FixedIPStatus) bool { return f.IP == member.Address })].SubnetID
		}
	}
	return ""
}

// portOf trusts an address only together with its server or its subnet, since networks can overlap.
func (r *recipe) portOf(member api.Member) *port {
	candidates := r.cloud.portsAt[member.Address]
	serverID := r.Nodes.serverOf(member.Name)
	if i := slices.IndexFunc(candidates, func(p *port) bool { return serverID != "" && p.status.DeviceID == serverID }); i >= 0 {
		return candidates[i]
	}
	return r.cloud.portAt(member.Address, r.memberSubnetID)
}
