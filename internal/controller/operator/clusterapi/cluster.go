package clusterapi

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	core "sigs.k8s.io/cluster-api/api/core/v1beta2"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
)

// listZones lists the zones that a cluster chooses. One that cannot be used is left out, and the first such is returned.
func (b *Binding) listZones(v *View, cluster vsphere.VSphereClusterSpec) (unusable error) {
	selector, err := metav1.LabelSelectorAsSelector(cluster.FailureDomainSelector)
	if err != nil {
		return fmt.Errorf("spec.failureDomainSelector is not valid: %w", err)
	}
	zones, err := list[vsphere.VSphereDeploymentZone](v)
	if err != nil {
		return err
	}
	for _, zone := range zones {
		if !selector.Matches(labels.Set(zone.Labels)) || !strings.EqualFold(zone.Spec.Server, cluster.Server) {
			continue
		}
		domain, err := domainOf(v, zone)
		unusable = cmp.Or(unusable, err)
		if err == nil {
			b.domains = append(b.domains, vsphere.FailureDomain{
				Name: zone.Name, ControlPlane: *cmp.Or(zone.Spec.ControlPlane, new(true)),
				Attributes: map[string]string{domain.Region.TagCategory: domain.Region.Name, domain.Zone.TagCategory: domain.Zone.Name},
			})
		}
	}
	if unusable == nil && len(b.domains) == 0 && !selector.Empty() {
		return fmt.Errorf("waiting for a VSphereDeploymentZone that has the server %q and matches spec.failureDomainSelector; for no zones, remove that field", cluster.Server)
	}
	return unusable
}

func domainOf(v *View, zone *vsphere.VSphereDeploymentZone) (*vsphere.VSphereFailureDomainSpec, error) {
	domain, err := need[vsphere.VSphereFailureDomain](v, "", zone.Spec.FailureDomain)
	if err != nil {
		return nil, fmt.Errorf("the zone %q: %w", zone.Name, err)
	}
	topology := domain.Spec.Topology
	is := func(areaType string) bool {
		return domain.Spec.Region.Type == areaType || domain.Spec.Zone.Type == areaType
	}
	var mistake string
	switch {
	case is("ComputeCluster") && topology.ComputeCluster == "":
		mistake = "has the type ComputeCluster; add topology.computeCluster"
	case is("HostGroup") && topology.Hosts == nil:
		mistake = "has the type HostGroup; add topology.hosts"
	case len(topology.Networks) > 0 && len(topology.NetworkConfigurations) > 0:
		mistake = "has both networks and networkConfigurations; keep one"
	default:
		return &domain.Spec, nil
	}
	return nil, fmt.Errorf("the VSphereFailureDomain %q %s", domain.Name, mistake)
}

// applyZone lays a zone over a machine's spec.
func (b *Binding) applyZone(v *View, name string) error {
	zone, err := need[vsphere.VSphereDeploymentZone](v, "", name)
	if err != nil {
		return err
	}
	b.Zone, b.Domain = name, zone.Spec.FailureDomain
	if zone.Spec.Server != "" && !strings.EqualFold(zone.Spec.Server, b.spec.Server) {
		return fmt.Errorf("the zone %q is for the server %q, and the machine for %q; choose another failure domain, or make the two agree", name, zone.Spec.Server, b.spec.Server)
	}
	domain, err := domainOf(v, zone)
	if err != nil {
		return err
	}
	spec, topology, constraint := b.spec, domain.Topology, zone.Spec.PlacementConstraint
	spec.Datacenter, spec.Datastore = topology.Datacenter, cmp.Or(topology.Datastore, spec.Datastore)
	spec.Folder, spec.ResourcePool = cmp.Or(constraint.Folder, spec.Folder), cmp.Or(constraint.ResourcePool, spec.ResourcePool)
	spec.HostAffinity, b.role.ComputeCluster = cmp.Or(topology.Hosts, spec.HostAffinity), topology.ComputeCluster
	if topology.Template != "" {
		// A zone's next template is for its next machines.
		spec.Template, b.ignoreChanges = topology.Template, append(b.ignoreChanges, "template")
	}
	for i, network := range topology.Networks {
		overrideDevice(&spec.Network, i, vsphere.NetworkConfiguration{NetworkName: network})
	}
	for i, configuration := range topology.NetworkConfigurations {
		overrideDevice(&spec.Network, i, configuration)
	}
	return nil
}

func overrideDevice(network *vsphere.NetworkSpec, i int, c vsphere.NetworkConfiguration) {
	if i == len(network.Devices) {
		network.Devices = append(network.Devices, vsphere.NetworkDevice{SkipIPAllocation: true})
	}
	d := &network.Devices[i]
	d.NetworkName, d.DHCP4, d.DHCP6 = c.NetworkName, *cmp.Or(c.DHCP4, &d.DHCP4), *cmp.Or(c.DHCP6, &d.DHCP6)
	d.DHCP4Overrides, d.DHCP6Overrides = cmp.Or(c.DHCP4Overrides, d.DHCP4Overrides), cmp.Or(c.DHCP6Overrides, d.DHCP6Overrides)
	d.Nameservers, d.SearchDomains = orElse(c.Nameservers, d.Nameservers), orElse(c.SearchDomains, d.SearchDomains)
	d.AddressesFromPools = orElse(c.AddressesFromPools, d.AddressesFromPools)
}

func orElse[T any](first, second []T) []T {
	if len(first) > 0 {
		return first
	}
	return second
}

func (b *Binding) bindCluster(v *View, c *vsphere.VSphereCluster) error {
	_, annotated := c.Annotations[core.ManagedByAnnotation]
	_, labelled := c.Labels[core.ManagedByAnnotation]
	b.Member, b.External = true, annotated || labelled
	if b.External {
		return nil
	}
	owner, err := get[core.Cluster](v, c.Namespace, ownerOf(c, core.ClusterKind))
	if err != nil {
		return err
	}
	b.Paused = whyPaused(c, owner)
	if owner == nil {
		return errors.New("waiting for a Cluster to own it; name it in the Cluster's spec.infrastructureRef, with the apiGroup " + vsphere.GroupVersion.Group)
	}
	if b.Paused == "" && c.DeletionTimestamp == nil {
		b.Paused = whyUnreferenced(c, owner, owner.Spec.InfrastructureRef)
	}
	if c.Spec.FailureDomainSelector != nil {
		switch err := b.listZones(v, c.Spec); {
		case errors.Is(err, ErrUnread):
			return err
		case err != nil && len(b.domains) == 0:
			b.Waiting, b.unusable = err.Error(), err.Error()
		case err != nil:
			b.unusable = err.Error()
		}
	}
	return nil
}
