package loadbalancer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// external reports whether the Service is to be reached through a floating IP.
func (r *recipe) external() bool {
	return !r.internal && !r.ipv6 && !r.isIPv6(cmp.Or(r.ofClass.SubnetID, r.annotated.SubnetID, r.Placement.SubnetID))
}

func (r *recipe) ownFloatingIP() *floatingIP { return r.cloud.floatingIPs.byRoot[r.Root.Key.Marked()] }

// awaitsFloatingIP reports whether a load balancer that has no floating IP is to get one.
func (r *recipe) awaitsFloatingIP() bool {
	if r.Shares {
		return !r.lb.unmarked() && r.cloud.floatingIPs.byRoot[r.lb.Stamp.Mark.Root] != nil
	}
	return r.ownFloatingIP() != nil || r.floatingNetworkID() != ""
}

// heldFloatingIP returns the floating IP that the Service has, or takes over with its load balancer.
func (r *recipe) heldFloatingIP() *floatingIP {
	switch own, bound := r.ownFloatingIP(), r.cloud.floatingIPOn(r.lb); {
	case own != nil || r.Shares:
		return own
	case bound != nil && bound.unmarked():
		return bound
	case bound == nil && r.external():
		// It was left unbound when the load balancer was deleted.
		return r.cloud.floatingIPs.find(func(f *floatingIP) bool {
			return f.unmarked() && f.status.PortID == "" && slices.Contains(r.published(), f.status.FloatingIP) &&
				strings.Contains(f.status.Description, floatingIPPhrase+" "+r.subject()+" ")
		})
	default:
		return nil
	}
}

// keeps reports whether a floating IP outlives its use.
func (r *recipe) keeps(f *floatingIP) bool { return r.keepFloatingIP || userProvided(f) }

// userProvided reports whether a floating IP is the user's, and not one that was created for a Service.
func userProvided(f *floatingIP) bool {
	return !strings.Contains(f.status.Description, floatingIPPhrase) && (f.unmarked() || f.Stamp.Mark.Retain)
}

func (r *recipe) wantFloatingIP() error {
	held, bound := r.heldFloatingIP(), r.cloud.floatingIPOn(r.lb)
	switch {
	case !r.external() || r.Shares:
		r.explainNoFloatingIP(bound)
		// A mark cannot say "unbind, then release", so the want stays until only the release is left.
		if held != nil && (held.unmarked() || held.Stamp.Mark.Retain != r.keeps(held) || (r.keeps(held) && held.status.PortID != "")) {
			r.want(r.floatingIPWant(held, api.FloatingIPResource{}))
		}
	case held != nil && bound != nil && bound != held:
		r.warn(ReasonSettingIgnored, "someone has bound the floating IP %s in place of %s, which is kept unbound; delete the one that is not wanted",
			bound.status.FloatingIP, held.status.FloatingIP)
		r.want(r.floatingIPWant(held, api.FloatingIPResource{}))
	case bound == nil && r.restricted != nil:
		if held != nil {
			return fmt.Errorf("the floating IP %s is not bound: %w", held.status.FloatingIP, r.restricted)
		}
	case held != nil:
		r.warnOfFixedAddress(held)
		r.want(r.floatingIPWant(held, api.FloatingIPResource{LoadBalancerRef: r.service.Name}))
	case bound == nil:
		return r.wantNewFloatingIP()
	}
	return nil
}

func (r *recipe) explainNoFloatingIP(bound *floatingIP) {
	switch {
	case r.internal && bound != nil && (r.Shares || bound != r.heldFloatingIP()):
		r.warn(ReasonSettingIgnored, "the Service is internal, but can be reached at %s, which is not Plumb's to unbind", bound.status.FloatingIP)
	case r.internal:
	case r.ipv6:
		r.warn(ReasonForcedInternal, "an IPv6 Service gets no floating IP")
	case !r.external():
		r.warn(ReasonFloatingIPSkipped, "the load balancer's address is IPv6, so it gets no floating IP")
	case bound == nil && r.lb.Stamp.Mark == nil:
		r.warn(ReasonFloatingIPSkipped, "the shared load balancer has no floating IP, and a Service that joins it cannot add one")
	}
}

// floatingIPWant asks for a floating IP that exists, as it is, apart from where it leads.
func (r *recipe) floatingIPWant(f *floatingIP, spec api.FloatingIPResource) engine.Want {
	spec.FloatingNetworkRef, spec.Description = engine.ByID(f.status.FloatingNetworkID), f.status.Description
	if !userProvided(f) {
		spec.Description = r.floatingIPDescription()
	}
	if f.unmarked() {
		spec.FloatingIP = f.status.FloatingIP
	}
	return takeOver(engine.Want{Key: r.key(kind.FloatingIP), Spec: spec, Retain: r.keeps(f)}, f)
}

// userFloatingIPWant takes over a free floating IP that the Service names. One that was kept from an earlier Service
// gets a new description, or it would pass for one that was created for this Service, and be deleted with it.
func (r *recipe) userFloatingIPWant(f *floatingIP, spec api.FloatingIPResource) engine.Want {
	status := *f.status
	if !userProvided(f) {
		status.Description = "Kept from an earlier Kubernetes Service"
	}
	return r.floatingIPWant(&floatingIP{f.Observed, &status}, spec)
}

func (r *recipe) floatingIPDescription() string {
	return r.describe(kind.FloatingIP, fmt.Sprintf("%s %s from cluster %s", floatingIPPhrase, r.subject(), r.Name), "")
}

func (r *recipe) wantNewFloatingIP() error {
	spec := api.FloatingIPResource{LoadBalancerRef: r.service.Name, FloatingIP: r.service.Spec.LoadBalancerIP}
	if named := r.cloud.floatingIPs.find(func(f *floatingIP) bool { return f.status.FloatingIP == spec.FloatingIP }); named != nil {
		if named.status.PortID != "" || !named.unmarked() {
			return fmt.Errorf("the floating IP %s is in use, or another's; free it, or change spec.loadBalancerIP", spec.FloatingIP)
		}
		r.want(r.userFloatingIPWant(named, spec))
		return nil
	}

	networkID := r.floatingNetworkID()
	if networkID == "" {
		r.warn(ReasonNoExternalNetwork, "the project sees no external network, so the Service is reached at the load balancer's own address; set floating-network-id")
		return nil
	}
	if r.cloud.networks.byID[networkID] == nil {
		return fmt.Errorf("the project sees no network with the id %s; correct floating-network-id, which takes no name", networkID)
	}
	if spec.FloatingIP != "" {
		r.warn(ReasonSettingIgnored, "spec.loadBalancerIP, %s, is not a floating IP of the project, and most clouds let only an administrator choose one; "+
			"if this one refuses, name an address that the project has, or none", spec.FloatingIP)
	}
	subnetIDs, err := r.floatingSubnetIDs(networkID)
	if err != nil {
		return err
	}
	if len(subnetIDs) > 0 && spec.FloatingIP == "" {
		spec.FloatingSubnetRef = engine.ByID(subnetIDs[r.Exhausted[r.Root.Key]%len(subnetIDs)])
	}
	spec.FloatingNetworkRef, spec.Description = engine.ByID(networkID), r.floatingIPDescription()
	r.want(engine.Want{Key: r.key(kind.FloatingIP), Spec: spec, Retain: r.keepFloatingIP})
	return nil
}

func (r *recipe) namedFloatingNetworkID() string {
	return cmp.Or(r.ofClass.FloatingNetworkID, r.annotated.FloatingNetworkID, r.Placement.FloatingNetworkID)
}

// floatingNetworkID falls back on the first external network that may have IPv4: its subnets are often hidden.
func (r *recipe) floatingNetworkID() string {
	if named := r.namedFloatingNetworkID(); named != "" {
		return named
	}
	if s := r.cloud.subnets.byID[r.floatingPlacement().FloatingSubnetID]; s != nil {
		return s.status.NetworkID
	}
	mayBeIPv4 := func(id string) bool { s := r.cloud.subnets.byID[id]; return s == nil || s.status.IPVersion == 4 }
	first := r.cloud.networks.find(func(n *network) bool {
		return n.status.External != nil && *n.status.External && slices.ContainsFunc(n.status.Subnets, mayBeIPv4)
	})
	if first == nil {
		return ""
	}
	return first.ID
}

// floatingPlacement returns the first place that says anything about the floating IP's subnet.
func (r *recipe) floatingPlacement() cloudconfig.Placement {
	for _, p := range []cloudconfig.Placement{r.ofClass, r.annotated} {
		if p.FloatingSubnetID+p.FloatingSubnet+p.FloatingSubnetTags != "" {
			return p
		}
	}
	return r.Placement
}

// floatingSubnetIDs returns the subnets to try in turn, or none if any will do.
func (r *recipe) floatingSubnetIDs(networkID string) ([]string, error) {
	p := r.floatingPlacement()
	if p.FloatingSubnetID != "" {
		return []string{p.FloatingSubnetID}, nil
	}
	if p.FloatingSubnet+p.FloatingSubnetTags == "" {
		return nil, nil
	}
	matches, err := cloudconfig.SubnetFilter(p.FloatingSubnet, p.FloatingSubnetTags)
	if err != nil {
		return nil, fmt.Errorf("floating-subnet: %w", err)
	}
	var ids []string
	for _, s := range r.cloud.subnets.all {
		if s.status.NetworkID == networkID && s.status.IPVersion == 4 && matches(s.Name, s.status.Tags) {
			ids = append(ids, s.ID)
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("the project sees no subnet of the network %s that matches floating-subnet and floating-subnet-tags; correct them, or use floating-subnet-id", networkID)
	}
	return ids, nil
}

// warnOfFixedAddress warns of settings that ask for another address than clients have been given.
func (r *recipe) warnOfFixedAddress(f *floatingIP) {
	mayHold := func(subnetID string) bool {
		if r.cloud.subnets.byID[subnetID] != nil {
			return r.cloud.subnetHolds(subnetID, f.status.FloatingIP)
		}
		n := r.cloud.networks.byID[f.status.FloatingNetworkID]
		return n == nil || slices.Contains(n.status.Subnets, subnetID)
	}
	var setting string
	subnetIDs, err := r.floatingSubnetIDs(f.status.FloatingNetworkID)
	switch asked := r.service.Spec.LoadBalancerIP; {
	case asked == f.status.FloatingIP:
		return
	case asked != "":
		setting = "spec.loadBalancerIP"
	case cmp.Or(r.namedFloatingNetworkID(), f.status.FloatingNetworkID) != f.status.FloatingNetworkID:
		setting = "floating-network-id"
	case err != nil || (len(subnetIDs) > 0 && !slices.ContainsFunc(subnetIDs, mayHold)):
		setting = "the floating subnet"
	default:
		return
	}
	r.warn(ReasonSettingIgnored, "%s asks for another address than %s, which clients may depend on; to give it up, annotate the Service with %s=true, and then remove that",
		setting, f.status.FloatingIP, annotationInternal)
}
