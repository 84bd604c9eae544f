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

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/controller/operator/clusterapi"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// upkeep writes to the objects that others need, and that have no loop of their own.
func (o *operator) upkeep(ctx context.Context, w *world) error {
	ctx, cancel := context.WithTimeout(ctx, host.APITimeout)
	defer cancel()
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
	// Another operator keeps the Secrets of its identities in a namespace that this one does not know.
	inUse, theirs := map[types.NamespacedName]bool{}, map[string]bool{}
	for t, key := range w.credentials {
		if w.terms[t].ignored && key.vcenter.Identity != "" {
			theirs[key.secret.Name] = true
		} else {
			inUse[o.guardedSecret(key)] = true
		}
	}
	return o.guard(ctx, w, slices.DeleteFunc(o.secrets.misguarded(inUse), func(s client.Object) bool { return guarded(s) && theirs[s.GetName()] }))
}

// guard puts right what misguarded found.
func (o *operator) guard(ctx context.Context, w *world, wrong []client.Object) error {
	var errs []error
	for _, obj := range wrong {
		if !guarded(obj) || w.doubtful == (engine.Key{}) {
			errs = append(errs, setFinalizer(ctx, o.client, obj, inUseFinalizer, !guarded(obj)))
		}
	}
	return errors.Join(errs...)
}

// ownSecrets has credentials go where their VSphereCluster or identity goes, since clusterctl moves only what is owned.
// A cluster is not Ready before that, or the end of a handover could leave its Secret to the garbage collector.
func (o *operator) ownSecrets(ctx context.Context, w *world) error {
	var errs []error
	for t, key := range w.credentials {
		if !t.binding.Member || !w.terms[t].active() {
			continue
		}
		owner, secret := ownerOfSecret(w, t, key), o.secrets.copyOf(key.secret)
		if owner == nil || secret == nil || slices.ContainsFunc(secret.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() }) {
			continue
		}
		err := patch(ctx, o.client, secret, func() {
			secret.SetOwnerReferences(append(secret.GetOwnerReferences(), clusterapi.OwnerReference(owner)))
		})
		errs = append(errs, err)
		if err != nil && t.key.Kind == object.ClusterKind {
			w.terms[t].scope, w.terms[t].stall = nil, stall{api.ReasonTransientError, fmt.Sprintf("giving %s its owner: %v", key.secretName(), err)}
		}
	}
	return errors.Join(errs...)
}

func ownerOfSecret(w *world, t *tracked, key credentialsKey) object.Object {
	switch {
	case key.vcenter.Identity != "":
		identity, _ := w.view.Identity(key.vcenter.Identity, t.key.Namespace) // credentialsOf has found it.
		return identity
	case t.key.Kind == object.ClusterKind:
		return t.current
	default:
		clusters, _ := w.view.All(&vsphere.VSphereCluster{}) // The binding has read them.
		return clusters[types.NamespacedName{Namespace: t.key.Namespace, Name: t.binding.Cluster}]
	}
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
	return o.guard(ctx, w, wrong)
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
				err = host.IgnoreSuperseded(o.client.Patch(ctx, claim, client.MergeFromWithOptions(found, client.MergeFromWithOptimisticLock{})))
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
			errs = append(errs, host.IgnoreSuperseded(o.client.Status().Update(ctx, template)))
		}
	}
	return errors.Join(errs...)
}
