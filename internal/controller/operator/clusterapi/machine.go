package clusterapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	core "sigs.k8s.io/cluster-api/api/core/v1beta2"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
)

// bindMachine fails only if the machine's vCenter, or whether it is paused, is not known.
func (b *Binding) bindMachine(v *View, m *vsphere.VSphereMachine) (err error) {
	owner, clusterName := v.machineNaming(m), m.Labels[core.ClusterNameLabel]
	ownerName := ownerOf(m, "Machine")
	b.Member = owner != nil || ownerName != "" || clusterName != ""
	if !b.Member {
		return nil
	}
	if ownerName != "" {
		if owner, err = get[core.Machine](v, m.Namespace, ownerName); err != nil {
			return err
		}
	}
	if owner != nil {
		clusterName = owner.Spec.ClusterName
	}
	cluster, err := get[core.Cluster](v, m.Namespace, clusterName)
	if err != nil {
		return err
	}
	b.Paused = whyPaused(m, cluster)
	if b.Paused == "" && owner != nil {
		b.Paused = whyUnreferenced(m, owner, owner.Spec.InfrastructureRef)
	}

	b.spec = m.Spec.DeepCopy()
	infra, err := v.infrastructureOf(m.Namespace, clusterName, cluster)
	switch {
	case err != nil && (m.Spec.IdentityRef == nil || errors.Is(err, ErrUnread)):
		return err
	case infra != nil:
		b.Cluster = infra.Name
		inherit(b.spec, infra.Spec)
	case cluster == nil && m.Spec.Server == "":
		return fmt.Errorf("waiting for the Cluster %q, which does not exist", clusterName)
	}

	switch {
	case err != nil:
	case ownerName == "" || owner == nil:
		err = errors.New("waiting for a Machine to own it")
	case cluster == nil:
		err = fmt.Errorf("waiting for the Cluster %q, which does not exist", clusterName)
	default:
		b.role.Machine = owner.Name
		if b.spec.AntiAffinityGroup == "" && (infra == nil || !infra.Spec.DisableClusterModule) {
			b.spec.AntiAffinityGroup, b.role.ImpliesGroup = antiAffinityGroupOf(owner), true
		}
		err = b.gatherInputs(v, m, owner, cluster)
	}
	if err != nil {
		b.Waiting = err.Error()
	}
	return nil
}

// infrastructureOf returns a Cluster's VSphereCluster, or nil if it has none. Where the Cluster is gone or names
// another provider's, the one that it owns serves.
func (v *View) infrastructureOf(namespace, clusterName string, cluster *core.Cluster) (*vsphere.VSphereCluster, error) {
	if cluster != nil && refers(cluster.Spec.InfrastructureRef, &vsphere.VSphereCluster{}) {
		return need[vsphere.VSphereCluster](v, namespace, cluster.Spec.InfrastructureRef.Name)
	}
	all, err := list[vsphere.VSphereCluster](v)
	if i := slices.IndexFunc(all, func(c *vsphere.VSphereCluster) bool {
		return c.Namespace == namespace && clusterName != "" && ownerOf(c, core.ClusterKind) == clusterName
	}); i >= 0 {
		return all[i], nil
	}
	return nil, err
}

func inherit(spec *vsphere.VSphereMachineSpec, cluster vsphere.VSphereClusterSpec) {
	spec.Server = cmp.Or(spec.Server, cluster.Server)
	if strings.EqualFold(spec.Server, cluster.Server) {
		spec.Thumbprint = cmp.Or(spec.Thumbprint, cluster.Thumbprint)
	}
	spec.IdentityRef = cmp.Or(spec.IdentityRef, cluster.IdentityRef)
	spec.AddressRules = cmp.Or(spec.AddressRules, cluster.AddressRules)
}

// antiAffinityGroupOf names the anti-affinity group of a Machine's control plane or deployment. It is in the notes of VMs.
func antiAffinityGroupOf(machine *core.Machine) string {
	if _, controlPlane := machine.Labels[core.MachineControlPlaneLabel]; controlPlane {
		return machine.Spec.ClusterName + ".control-plane"
	}
	return machine.Labels[core.MachineDeploymentNameLabel]
}

// gatherInputs returns an error for the first input that is missing. What only a new VM needs is not waited for once there is one.
func (b *Binding) gatherInputs(v *View, m *vsphere.VSphereMachine, owner *core.Machine, cluster *core.Cluster) error {
	provisioned, data := m.Spec.ProviderID != "", owner.Spec.Bootstrap.DataSecretName
	switch {
	case m.Spec.UserData != nil:
		return errors.New("it has both spec.userData and its Machine's bootstrap data; remove spec.userData")
	case provisioned:
		b.ignoreChanges = append(b.ignoreChanges, "userData")
	case !isTrue(cluster.Status.Initialization.InfrastructureProvisioned):
		return fmt.Errorf("waiting for the infrastructure of the Cluster %q to be provisioned", cluster.Name)
	case data == nil || *data == "":
		return errors.New("waiting for its bootstrap data: the Machine has no spec.bootstrap.dataSecretName yet")
	default:
		b.spec.UserData = &vsphere.UserData{SecretRef: *data}
	}
	if zone := owner.Spec.FailureDomain; zone != "" {
		if err := b.applyZone(v, zone); err != nil {
			return err
		}
	}
	return b.claimAddresses(v, m, cluster.Name)
}
