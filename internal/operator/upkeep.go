package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ipam "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/clusterapi"
	"plumb.dev/plumb/internal/object"
)

// upkeep writes to the objects that others need, and that have no loop of their own.
func (o *operator) upkeep(ctx context.Context, w *world) error {
	return errors.Join(o.ownSecrets(ctx, w), o.guardSecrets(ctx, w), o.guardInputs(ctx, w), o.writeClaims(ctx, w), o.describeTemplates(ctx, w))
}

// seesAllUsers says whether the operator can tell that something which namespaces share is unused.
func (o *operator) seesAllUsers() bool { return len(o.Namespaces) == 0 }

// guardedSecret returns the Secret that is to stay for as long as these credentials are used.
func (o *operator) guardedSecret(key credentialsKey) types.NamespacedName {
	if key.vcenter.Identity != "" && !o.seesAllUsers() {
		return types.NamespacedName{}
	}
	return key.secret
}

func (o *operator) guardSecrets(ctx context.Context, w *world) error {
	inUse := map[types.NamespacedName]bool{}
	for _, key := range w.credentials {
		inUse[o.guardedSecret(key)] = true
	}
	return guard(ctx, o.client, o.secrets.misguarded(inUse))
}

// ownSecrets has credentials go where their VSphereCluster or identity goes, since clusterctl moves only what is owned.
func (o *operator) ownSecrets(ctx context.Context, w *world) error {
	var errs []error
	for t, key := range w.credentials {
		_, isCluster := t.current.(*vsphere.VSphereCluster)
		owner := t.current
		if !isCluster || !w.terms[t].active() {
			continue
		}
		if key.vcenter.Identity != "" {
			owner, _ = w.view.Identity(key.vcenter.Identity, t.key.Namespace) // credentialsOf has found it.
		}
		secret := o.secrets.copyOf(key.secret)
		if secret != nil && !slices.ContainsFunc(secret.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() }) {
			errs = append(errs, patch(ctx, o.client, secret, func() {
				secret.SetOwnerReferences(append(secret.GetOwnerReferences(), clusterapi.OwnerReference(owner)))
			}))
		}
	}
	return errors.Join(errs...)
}

func (o *operator) guardInputs(ctx context.Context, w *world) error {
	type names = map[types.NamespacedName]bool
	templates, claims, identities, zones, domains, machines := names{}, names{}, names{}, names{}, names{}, map[types.UID]bool{}
	for _, t := range w.objects {
		templates[templateOf(t.current)], machines[t.current.GetUID()] = true, true
		identities[types.NamespacedName{Name: w.credentials[t].vcenter.Identity}] = true
		zones[types.NamespacedName{Name: t.binding.Zone}], domains[types.NamespacedName{Name: t.binding.Domain}] = true, true
	}
	// An address is the guest's for as long as there is a VM, whatever the spec has come to say.
	all, _ := w.view.All(&ipam.IPAddressClaim{})
	for name, claim := range all {
		owner := metav1.GetControllerOfNoCopy(claim)
		claims[name] = owner != nil && machines[owner.UID]
	}

	inUse := map[object.Object]names{&vsphere.VSphereMachineTemplate{}: templates, &ipam.IPAddressClaim{}: claims}
	if o.seesAllUsers() {
		inUse[&vsphere.VSphereClusterIdentity{}], inUse[&vsphere.VSphereDeploymentZone{}], inUse[&vsphere.VSphereFailureDomain{}] = identities, zones, domains
	}
	var wrong []client.Object
	for like, used := range inUse {
		all, _ := w.view.All(like) // An object that needs this kind says why it cannot be read.
		wrong = append(wrong, misguarded(all, used)...)
	}
	return guard(ctx, o.client, wrong)
}

func (o *operator) writeClaims(ctx context.Context, w *world) error {
	var errs []error
	for _, t := range w.objects {
		if !w.terms[t].active() || !t.request.finalized || t.request.deleting {
			continue
		}
		for _, wanted := range t.binding.Claims {
			var err error
			if claim := wanted.DeepCopy(); claim.ResourceVersion == "" {
				claim.Finalizers = []string{inUseFinalizer}
				err = client.IgnoreAlreadyExists(o.client.Create(ctx, claim))
			} else {
				all, _ := w.view.All(claim)
				found := all[client.ObjectKeyFromObject(claim)]
				err = unlessSuperseded(o.client.Patch(ctx, claim, client.MergeFromWithOptions(found, client.MergeFromWithOptimisticLock{})))
			}
			if err != nil {
				o.tell(t, corev1.EventTypeWarning, "WriteFailed", fmt.Sprintf("the IPAddressClaim %q: %v", wanted.Name, err))
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}

func (o *operator) describeTemplates(ctx context.Context, w *world) error {
	var errs []error
	all, _ := w.view.All(&vsphere.VSphereMachineTemplate{})
	for _, obj := range all {
		template := obj.(*vsphere.VSphereMachineTemplate)
		status := clusterapi.TemplateStatus(template.Spec.Template.Spec)
		if clusterapi.Watched(template, o.WatchFilter) && !equality.Semantic.DeepEqual(template.Status, status) {
			template = template.DeepCopy()
			template.Status = status
			errs = append(errs, unlessSuperseded(o.client.Status().Update(ctx, template)))
		}
	}
	return errors.Join(errs...)
}
