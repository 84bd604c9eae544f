package operator

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ipam "sigs.k8s.io/cluster-api/api/ipam/v1beta2"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// crdTimeout bounds all the reads of CRDs in one sync.
const crdTimeout = 10 * time.Second

// decideIntents decides whether each deleted object's resources are deleted with it, or released because the object
// was only deleted as a side effect of deleting its CRD.
//
// The API server marks a CRD as deleted before any of its objects, and keeps it until they are gone. An uncached read
// that begins after an object's deletion was seen therefore cannot miss the CRD's. A watch could.
func (o *operator) decideIntents(ctx context.Context, pass *syncPass) {
	ctx, cancel := context.WithTimeout(ctx, crdTimeout)
	defer cancel()
	type result struct {
		crd *metav1.PartialObjectMetadata
		err error
	}
	byKind := map[string]result{}
	for _, t := range pass.objects {
		decision := pass.decisions[t]
		// A VSphereCluster has no resources.
		if !decision.deleting || decision.ignored || t.key.Kind == object.ClusterKind {
			continue
		}
		r, known := byKind[t.key.Kind]
		if !known {
			r.crd, r.err = o.getCRD(ctx, t.current)
			byKind[t.key.Kind] = r
		}
		switch {
		case t.intent == engine.Released:
		case apierrors.IsNotFound(r.err), r.err == nil && deletedWithCRD(t.current, r.crd):
			t.intent = engine.Released
		case r.err == nil:
			t.intent = engine.Deleted
		case t.intent == engine.Wanted:
			decision.deletionHeld = explainUnreadCRD(r.err)
		}
		decision.intent = t.intent
	}
}

func (o *operator) getCRD(ctx context.Context, obj object.Object) (*metav1.PartialObjectMetadata, error) {
	kind, err := o.client.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	mapping, err := o.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	crd := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	return crd, o.reader.Get(ctx, types.NamespacedName{Name: mapping.Resource.GroupResource().String()}, crd)
}

// deletedWithCRD also covers a CRD whose finalizer was removed by hand. Its objects stay in etcd, marked as deleted,
// and reappear when it is installed again.
func deletedWithCRD(obj object.Object, crd *metav1.PartialObjectMetadata) bool {
	installedAt := crd.CreationTimestamp.Time
	reappeared := obj.GetCreationTimestamp().Time.Before(installedAt) && !obj.GetDeletionTimestamp().After(installedAt)
	return crd.DeletionTimestamp != nil || reappeared
}

func explainUnreadCRD(err error) string {
	const problem = "nothing is deleted until the operator can check that the CRD is not being deleted too"
	if apierrors.IsForbidden(err) {
		return problem + "; allow it to get customresourcedefinitions, by upgrading the chart or applying deploy/rbac.yaml"
	}
	return fmt.Sprintf("%s: %v", problem, err)
}

// orphanClaims keeps the addresses of VMs that outlive their machines. Kubernetes would delete a machine's claims with
// it, and the pool would hand out addresses that are still in use.
func (o *operator) orphanClaims(ctx context.Context, pass *syncPass) {
	for _, t := range pass.objects {
		machine, isMachine := t.current.(*vsphere.VSphereMachine)
		decision := pass.decisions[t]
		if !isMachine || !t.binding.Member || decision.intent == engine.Wanted || !decision.active() || decision.paused {
			continue
		}
		detaches := api.CommonSpec{ManagedOptions: machine.Spec.ManagedOptions}.Detaches()
		if decision.intent != engine.Released && !detaches {
			continue
		}
		claims, err := pass.view.All(&ipam.IPAddressClaim{})
		if err != nil {
			decision.deletionHeld = "its address claims must be kept first: " + err.Error()
		}
		for _, claim := range claims {
			if !metav1.IsControlledBy(claim, machine) {
				continue
			}
			decision.deletionHeld = fmt.Sprintf("waiting to remove it from the owners of the IPAddressClaim %q, so that the VM keeps its address", claim.GetName())
			if err := o.removeOwner(ctx, claim.(*ipam.IPAddressClaim).DeepCopy(), machine.UID); err != nil {
				decision.deletionHeld += ": " + err.Error()
			}
		}
	}
}

func (o *operator) removeOwner(ctx context.Context, claim *ipam.IPAddressClaim, owner types.UID) error {
	ctx, cancel := context.WithTimeout(ctx, host.APITimeout)
	defer cancel()
	return patch(ctx, o.client, claim, func() {
		claim.OwnerReferences = slices.DeleteFunc(claim.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == owner })
	})
}
