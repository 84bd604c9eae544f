package clusterapi

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "sigs.k8s.io/cluster-api/api/core/v1beta2"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

const conditionZones = "FailureDomainsReady"

// ProviderID returns what is to be written into a machine's spec, if anything. That waits until the VM is as declared,
// since from then on it can no longer be replaced.
func (b *Binding) ProviderID(report *engine.Report) string {
	if b.spec == nil || b.spec.ProviderID != "" || b.Paused != "" || report.Intent != engine.Wanted || !report.Settled() {
		return ""
	}
	for _, c := range report.Changes {
		if c.Observed != nil && !c.Observed.Partial {
			return vsphere.ProviderIDPrefix + c.Observed.ID
		}
	}
	return ""
}

// WhyNotReady says what keeps an object from being Ready for Cluster API, though the engine may have nothing left to do.
func (b *Binding) WhyNotReady(obj object.Object, report *engine.Report) string {
	switch obj := obj.(type) {
	case *vsphere.VSphereCluster:
		if b.Waiting == "" && !obj.Status.Initialization.Provisioned {
			return b.Paused
		}
		return b.Waiting
	case *vsphere.VSphereMachine:
		awaitsAddress := slices.ContainsFunc(report.Changes, func(c *engine.Change) bool { return c.Observed != nil && c.Observed.Transitional })
		if b.Member && awaitsAddress && !obj.Status.Initialization.Provisioned {
			return "waiting for the guest to report an address, which takes VMware Tools"
		}
	}
	return ""
}

// SetStatus adds the contract's fields to a status that is otherwise up to date.
func (b *Binding) SetStatus(obj object.Object, now time.Time) {
	if !b.Member {
		return
	}
	conditions := &object.SyncStatus(obj).Conditions
	set := func(name string, status metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: name, Status: status, Reason: reason, Message: message, ObservedGeneration: obj.GetGeneration(), LastTransitionTime: metav1.Time{Time: now},
		})
	}
	if b.Paused != "" {
		set(core.PausedCondition, metav1.ConditionTrue, core.PausedReason, b.Paused)
	} else {
		set(core.PausedCondition, metav1.ConditionFalse, core.NotPausedReason, "")
	}

	switch obj := obj.(type) {
	case *vsphere.VSphereCluster:
		status := &obj.Status
		if b.Unresolved == nil {
			status.FailureDomains = b.domains
		}
		switch {
		case b.Unresolved != nil, obj.Spec.FailureDomainSelector == nil:
			meta.RemoveStatusCondition(conditions, conditionZones)
		case b.unusable != "":
			set(conditionZones, metav1.ConditionFalse, api.ReasonInvalidConfiguration, b.unusable)
		default:
			set(conditionZones, metav1.ConditionTrue, api.ReasonSuccess, "every zone that is chosen is offered")
		}
		status.Initialization.Provisioned = status.Initialization.Provisioned || meta.IsStatusConditionTrue(*conditions, api.ConditionReady)
	case *vsphere.VSphereMachine:
		status := &obj.Status
		bound := obj.Spec.ProviderID != "" && strings.EqualFold(obj.Spec.ProviderID, status.ProviderID)
		reachable := slices.ContainsFunc(status.Network, func(nic vsphere.NetworkStatus) bool { return len(nic.IPAddrs) > 0 })
		status.Initialization.Provisioned = status.Initialization.Provisioned || (bound && reachable && b.Paused == "")
		if bound && b.Waiting == "" && b.Unresolved == nil {
			status.FailureDomain = b.Zone
		}
	}
}

// TemplateStatus describes the Node that a machine would be. What the spec leaves to vCenter's template is left out.
func TemplateStatus(spec vsphere.VSphereMachineSpec) vsphere.VSphereMachineTemplateStatus {
	status := vsphere.VSphereMachineTemplateStatus{
		Capacity: map[string]resource.Quantity{}, NodeInfo: vsphere.NodeInfo{Architecture: "amd64", OperatingSystem: "linux"},
	}
	if spec.OS == vsphere.Windows {
		status.NodeInfo.OperatingSystem = "windows"
	}
	for name, amount := range map[string]*resource.Quantity{
		"cpu":               resource.NewQuantity(int64(spec.NumCPUs), resource.DecimalSI),
		"memory":            resource.NewQuantity(spec.MemoryMiB<<20, resource.BinarySI),
		"ephemeral-storage": resource.NewQuantity(int64(spec.DiskGiB)<<30, resource.BinarySI),
	} {
		if !amount.IsZero() {
			status.Capacity[name] = *amount
		}
	}
	return status
}
