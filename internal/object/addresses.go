package object

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// ConditionAddressRules is on a machine that has address rules. It is false while they produce a warning, and on any
// machine whose guest lacks a static address.
const ConditionAddressRules = "AddressRulesMatch"

// Addresses types what a machine's guest reports, by the machine's rules. Until it reports something, there are no warnings.
func Addresses(m *vsphere.VSphereMachine) (decisions []address.Decision, warnings []string) {
	nics := kind.Map(m.Status.Network, func(n vsphere.NetworkStatus) address.NIC { return address.NIC{Network: n.NetworkName, IPs: n.IPAddrs} })
	if !slices.ContainsFunc(nics, func(nic address.NIC) bool { return len(nic.IPs) > 0 }) {
		return nil, nil
	}
	return address.OfMachine(m.Status.Name, nics, rulesOf(m.Spec.AddressRules))
}

func rulesOf(spec *vsphere.AddressRules) *address.MachineRules {
	if spec == nil {
		return nil
	}
	return &address.MachineRules{
		InternalCIDRs: prefixes(spec.InternalCIDRs), ExternalCIDRs: prefixes(spec.ExternalCIDRs), ExcludeCIDRs: prefixes(spec.ExcludeCIDRs),
		InternalNetworks: spec.InternalNetworks, ExternalNetworks: spec.ExternalNetworks, KeepExternal: spec.KeepExternal,
		Unmatched: map[string]address.Type{"": address.External, "External": address.External, "Internal": address.Internal, "Omit": address.Omitted}[string(spec.Unmatched)],
	}
}

// prefixes has only valid CIDRs to read: the schema refuses others.
func prefixes(cidrs []string) []netip.Prefix {
	return kind.Map(cidrs, func(cidr string) netip.Prefix {
		prefix, _ := netip.ParsePrefix(cidr)
		return prefix.Masked()
	})
}

// setMachineStatus types the addresses anew even if the VM cannot be read, since the rules may have changed.
// A clone that is under way is not remembered: were it to fail, it would seem to have vanished.
func setMachineStatus(m *vsphere.VSphereMachine, resource *engine.Observed, outOfDate bool, now time.Time) {
	if observed, ok := resource.Status.(*vsphere.VirtualMachineStatus); ok && !resource.Partial {
		m.Status.ID, m.Status.VirtualMachineStatus = resource.ID, *observed
	} else if !outOfDate {
		m.Status.VirtualMachineStatus = vsphere.VirtualMachineStatus{}
	}
	decisions, warnings := Addresses(m)
	if resource.Warning != "" {
		warnings = append(warnings, resource.Warning)
	}
	m.Status.Addresses = nil
	for _, a := range address.Published(decisions) {
		m.Status.Addresses = append(m.Status.Addresses, vsphere.MachineAddress{Type: string(a.Type), Address: a.Value})
	}

	condition := metav1.Condition{
		Type: ConditionAddressRules, Status: metav1.ConditionTrue, Reason: "Success", Message: "every rule matches an address",
		ObservedGeneration: m.Generation, LastTransitionTime: metav1.Time{Time: now},
	}
	if len(warnings) > 0 {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Warning", strings.Join(warnings, "; ")
	}
	if (m.Spec.AddressRules == nil && len(warnings) == 0) || len(decisions) == 0 {
		meta.RemoveStatusCondition(&m.Status.Conditions, ConditionAddressRules)
	} else {
		meta.SetStatusCondition(&m.Status.Conditions, condition)
	}
}
