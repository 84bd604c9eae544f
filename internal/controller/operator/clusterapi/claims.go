package clusterapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipam "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
)

// CAPV's claims have the names that Plumb's do, so a machine that moves from there keeps its addresses.
const (
	capvGroup     = "infrastructure.cluster.x-k8s.io"
	capvFinalizer = "vspherevm." + capvGroup + "/ip-claim-protection"
)

// claimAddresses turns each pool into a static address. It asks for all claims at once, and returns an error for the first that has no address.
func (b *Binding) claimAddresses(v *View, m *vsphere.VSphereMachine, cluster string) (missing error) {
	for i := range b.spec.Network.Devices {
		device := &b.spec.Network.Devices[i]
		for j, pool := range device.AddressesFromPools {
			vm, err := machine.Name(*b.spec, b.role.Machine)
			if err != nil {
				return fmt.Errorf("naming.template: %w", err)
			}
			claim, err := b.claim(v, m, &ipam.IPAddressClaim{
				ObjectMeta: metav1.ObjectMeta{Namespace: m.Namespace, Name: fmt.Sprintf("%s-%d-%d", vm, i, j)},
				Spec:       ipam.IPAddressClaimSpec{ClusterName: cluster, PoolRef: ipam.IPPoolReference{APIGroup: pool.APIGroup, Kind: pool.Kind, Name: pool.Name}},
			})
			if err == nil {
				err = assign(v, claim, device)
			}
			missing = cmp.Or(missing, err)
		}
		device.AddressesFromPools = nil
	}
	return missing
}

// claim returns the claim once it is the machine's. While that is paused, one that it would take over serves too.
func (b *Binding) claim(v *View, m *vsphere.VSphereMachine, wanted *ipam.IPAddressClaim) (*ipam.IPAddressClaim, error) {
	found, err := get[ipam.IPAddressClaim](v, m.Namespace, wanted.Name)
	if err != nil {
		return nil, err
	}
	next := wanted
	if found != nil {
		if pool := found.Spec.PoolRef; pool != wanted.Spec.PoolRef {
			return nil, fmt.Errorf("the IPAddressClaim %q is for the %s %q; undo the edit, or have the Machine replaced", found.Name, pool.Kind, pool.Name)
		}
		if metav1.IsControlledBy(found, m) {
			return found, nil
		}
		for _, owner := range found.OwnerReferences {
			if groupOf(owner) != capvGroup || owner.Kind != "VSphereVM" {
				return nil, fmt.Errorf("waiting for the IPAddressClaim %q to be deleted, since it belongs to another %s %q", found.Name, owner.Kind, owner.Name)
			}
		}
		if b.Paused != "" {
			return found, nil
		}
		next = found.DeepCopy()
		next.Finalizers = slices.DeleteFunc(next.Finalizers, func(f string) bool { return f == capvFinalizer })
	}

	owner, labels := OwnerReference(m), map[string]string{core.ClusterNameLabel: wanted.Spec.ClusterName}
	owner.Controller = new(true)
	if filter, set := m.Labels[core.WatchLabel]; set {
		labels[core.WatchLabel] = filter
	}
	maps.Copy(labels, next.Labels)
	next.OwnerReferences, next.Labels = []metav1.OwnerReference{owner}, labels
	b.Claims = append(b.Claims, next)
	return nil, fmt.Errorf("waiting for the IPAddressClaim %q to be written", next.Name)
}

func assign(v *View, claim *ipam.IPAddressClaim, device *vsphere.NetworkDevice) error {
	if claim.Status.AddressRef.Name == "" {
		waiting := fmt.Errorf("waiting for the %s %q to give the IPAddressClaim %q an address", claim.Spec.PoolRef.Kind, claim.Spec.PoolRef.Name, claim.Name)
		if ready := meta.FindStatusCondition(claim.Status.Conditions, ipam.IPAddressClaimReadyCondition); ready != nil && ready.Status == metav1.ConditionFalse {
			return fmt.Errorf("%w: %s", waiting, cmp.Or(ready.Message, ready.Reason))
		}
		return waiting
	}
	address, err := need[ipam.IPAddress](v, claim.Namespace, claim.Status.AddressRef.Name)
	if err != nil {
		return err
	}
	ip, _ := netip.ParseAddr(address.Spec.Address)
	prefix := netip.PrefixFrom(ip, int(*cmp.Or(address.Spec.Prefix, new(int32(-1)))))
	gateway, _ := netip.ParseAddr(address.Spec.Gateway)
	if !prefix.IsValid() || (address.Spec.Gateway != "" && gateway.BitLen() != ip.BitLen()) {
		return fmt.Errorf("the address, prefix and gateway of the IPAddress %q do not fit together; correct its pool", address.Name)
	}
	device.IPAddrs = append(device.IPAddrs, prefix.String())
	if ip.Is4() {
		device.Gateway4 = cmp.Or(device.Gateway4, address.Spec.Gateway)
	} else {
		device.Gateway6 = cmp.Or(device.Gateway6, address.Spec.Gateway)
	}
	return nil
}
