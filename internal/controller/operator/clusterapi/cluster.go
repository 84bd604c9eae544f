package clusterapi

import (
	"errors"

	core "sigs.k8s.io/cluster-api/api/core/v1beta2"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
)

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
