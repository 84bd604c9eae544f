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

// updateDependencies writes to the objects that others need, and that have no loop of their own.
func (o *operator) updateDependencies(ctx context.Context, pass *syncPass) error {
	ctx, cancel := context.WithTimeout(ctx, host.APITimeout)
	defer cancel()
	return errors.Join(o.ownSecrets(ctx, pass), o.protectSecrets(ctx, pass), o.protectInputs(ctx, pass), o.writeClaims(ctx, pass), o.describeTemplates(ctx, pass))
}

// seesAllUsers says whether the operator can tell that something which namespaces share is unused.
func (o *operator) seesAllUsers() bool { return len(o.Namespaces) == 0 }

// protectedSecret returns the Secret that is to stay for as long as these credentials are used.
func (o *operator) protectedSecret(key credentialsKey) types.NamespacedName {
	if key.vcenter.Identity != "" && !o.seesAllUsers() {
		return types.NamespacedName{}
	}
	return key.secret
}

func (o *operator) protectSecrets(ctx context.Context, pass *syncPass) error {
	// Another operator keeps the Secrets of its identities in a namespace that this one does not know.
	inUse, theirs := map[types.NamespacedName]bool{}, map[string]bool{}
	for t, key := range pass.credentials {
		if pass.decisions[t].ignored && key.vcenter.Identity != "" {
			theirs[key.secret.Name] = true
		} else {
			inUse[o.protectedSecret(key)] = true
		}
	}
	return o.fixFinalizers(ctx, pass, slices.DeleteFunc(o.secrets.withWrongFinalizer(inUse), func(s client.Object) bool { return hasInUseFinalizer(s) && theirs[s.GetName()] }))
}

// fixFinalizers adds the in-use finalizer to the objects that lack it, and removes it from the others.
func (o *operator) fixFinalizers(ctx context.Context, pass *syncPass, wrong []client.Object) error {
	var errs []error
	for _, obj := range wrong {
		if !hasInUseFinalizer(obj) || pass.unreadable == (engine.Key{}) {
			errs = append(errs, setFinalizer(ctx, o.client, obj, inUseFinalizer, !hasInUseFinalizer(obj)))
		}
	}
	return errors.Join(errs...)
}

// ownSecrets makes each VSphereCluster or identity the owner of its Secret, since clusterctl moves only what is owned.
// A cluster is not Ready before that, or the end of a handover could leave its Secret to the garbage collector.
func (o *operator) ownSecrets(ctx context.Context, pass *syncPass) error {
	var errs []error
	for t, key := range pass.credentials {
		if !t.binding.Member || !pass.decisions[t].active() {
			continue
		}
		owner, secret := ownerOfSecret(pass, t, key), o.secrets.copyOf(key.secret)
		if owner == nil || secret == nil || slices.ContainsFunc(secret.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() }) {
			continue
		}
		err := patch(ctx, o.client, secret, func() {
			secret.SetOwnerReferences(append(secret.GetOwnerReferences(), clusterapi.OwnerReference(owner)))
		})
		errs = append(errs, err)
		if err != nil && t.key.Kind == object.ClusterKind {
			pass.decisions[t].scope, pass.decisions[t].blocker = nil, blocker{api.ReasonTransientError, fmt.Sprintf("giving %s its owner: %v", key.secretName(), err)}
		}
	}
	return errors.Join(errs...)
}

func ownerOfSecret(pass *syncPass, t *tracked, key credentialsKey) object.Object {
	switch {
	case key.vcenter.Identity != "":
		identity, _ := pass.view.Identity(key.vcenter.Identity, t.key.Namespace) // credentialsOf has found it.
		return identity
	case t.key.Kind == object.ClusterKind:
		return t.current
	default:
		clusters, _ := pass.view.All(&vsphere.VSphereCluster{}) // The binding has read them.
		return clusters[types.NamespacedName{Namespace: t.key.Namespace, Name: t.binding.Cluster}]
	}
}

func (o *operator) protectInputs(ctx context.Context, pass *syncPass) error {
	type names = map[types.NamespacedName]bool
	templates, claims, identities, zones, domains, machines := names{}, names{}, names{}, names{}, names{}, map[types.UID]bool{}
	for _, t := range pass.objects {
		templates[templateOf(t.current)], machines[t.current.GetUID()] = true, true
		identities[types.NamespacedName{Name: pass.credentials[t].vcenter.Identity}] = true
		zones[types.NamespacedName{Name: t.binding.Zone}], domains[types.NamespacedName{Name: t.binding.Domain}] = true, true
	}
	// An address is the guest's for as long as there is a VM, whatever the spec has come to say.
	all, _ := pass.view.All(&ipam.IPAddressClaim{})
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
		all, _ := pass.view.All(like) // An object that needs this kind says why it cannot be read.
		wrong = append(wrong, withWrongFinalizer(all, used)...)
	}
	return o.fixFinalizers(ctx, pass, wrong)
}

func (o *operator) writeClaims(ctx context.Context, pass *syncPass) error {
	var errs []error
	for _, t := range pass.objects {
		if !pass.decisions[t].active() || !t.request.hasFinalizer || t.request.deleting {
			continue
		}
		for _, wanted := range t.binding.Claims {
			var err error
			if claim := wanted.DeepCopy(); claim.ResourceVersion == "" {
				claim.Finalizers = []string{inUseFinalizer}
				err = client.IgnoreAlreadyExists(o.client.Create(ctx, claim))
			} else {
				all, _ := pass.view.All(claim)
				found := all[client.ObjectKeyFromObject(claim)]
				err = host.IgnoreSuperseded(o.client.Patch(ctx, claim, client.MergeFromWithOptions(found, client.MergeFromWithOptimisticLock{})))
			}
			if err != nil {
				o.recordEvent(t, corev1.EventTypeWarning, "WriteFailed", fmt.Sprintf("the IPAddressClaim %q: %v", wanted.Name, err))
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}

func (o *operator) describeTemplates(ctx context.Context, pass *syncPass) error {
	var errs []error
	all, _ := pass.view.All(&vsphere.VSphereMachineTemplate{})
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

// inUseFinalizer keeps what an object needs, such as its credentials, until that object has cleaned up.
const inUseFinalizer = "plumb.dev/in-use"

func hasInUseFinalizer(obj client.Object) bool {
	return slices.Contains(obj.GetFinalizers(), inUseFinalizer)
}

// needsInUseFinalizer reports whether an object lacks the finalizer, and can still be given it.
func needsInUseFinalizer(obj client.Object) bool {
	return !hasInUseFinalizer(obj) && obj.GetDeletionTimestamp() == nil
}

// withWrongFinalizer returns copies of the objects that are to gain or lose the finalizer.
func withWrongFinalizer[T client.Object](all map[types.NamespacedName]T, inUse map[types.NamespacedName]bool) (wrong []client.Object) {
	for name, obj := range all {
		if (inUse[name] && needsInUseFinalizer(obj)) || (!inUse[name] && hasInUseFinalizer(obj)) {
			wrong = append(wrong, obj.DeepCopyObject().(client.Object))
		}
	}
	return wrong
}
