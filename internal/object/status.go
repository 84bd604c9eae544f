package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

// SyncStatus returns the part of an object's status that every kind has.
func SyncStatus(obj Object) *api.SyncStatus {
	switch obj := obj.(type) {
	case *v1alpha1.InstanceGroup:
		return &obj.Status.SyncStatus
	case *vsphere.VSphereMachine:
		return &obj.Status.SyncStatus
	case *vsphere.VSphereCluster:
		return &obj.Status.SyncStatus
	default:
		return &obj.(api.Object).Common().Status.SyncStatus
	}
}

// SetStatus writes the status of a root or a part, given the changes of its root. Of the old status only this stays:
// when each condition last changed, the id of what has vanished, and what was last seen of what cannot be read.
func SetStatus(obj Object, changes []*engine.Change, now time.Time) {
	key := KeyOf(obj)
	own := slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool { return c.Key != key && c.Root != key })
	overall := summarize(key, own)
	unreadable := slices.ContainsFunc(own, func(c *engine.Change) bool { return c.OutOfDate && c.Observed == nil })
	// A duplicate has the same key, and comes later.
	resource := &engine.Observed{}
	if i := slices.IndexFunc(own, func(c *engine.Change) bool { return c.Key == key && c.Observed != nil }); i >= 0 {
		resource = own[i].Observed
	}
	switch obj := obj.(type) {
	case *vsphere.VSphereMachine:
		setMachineStatus(obj, resource, overall.outOfDate, now)
		overall.usable = available(resource)
	case *vsphere.VSphereCluster:
		overall.usable = overall.reason == api.ReasonSuccess
	case *v1alpha1.InstanceGroup:
		if !unreadable {
			setGroupStatus(obj, own)
		}
		overall.usable = obj.Status.ReadyReplicas >= obj.Spec.MinSize
	case api.Object:
		if status := obj.Common().Status; resource.ID != "" || !overall.outOfDate {
			if imports(obj) {
				setImportedID(obj, resource.ID, overall.outOfDate)
			} else if resource.ID != "" {
				status.ID, status.FilterHash = resource.ID, ""
			}
			if image, ok := obj.(*api.Image); ok {
				setImageStatus(image, resource, now)
			} else {
				bindings[key.Kind].observe(obj, resource.Status)
			}
		}
		overall.usable = available(resource)
	}
	overall.write(obj, now)
}

// Found returns an object for a resource that no manifest declares: a name and a status, without a spec.
func Found(c *engine.Change, now time.Time) Object {
	kinds := Kinds()
	obj := typed(kinds[slices.IndexFunc(kinds, func(k Object) bool { return KeyOf(k).Kind == c.Key.Kind })])
	obj.SetNamespace(c.Key.Namespace)
	obj.SetName(c.Key.Name)
	SetStatus(obj, []*engine.Change{c}, now)
	return obj
}

func available(resource *engine.Observed) bool {
	return resource.ID != "" && resource.Phase == engine.Ready && !resource.Stopped
}

func setGroupStatus(group *v1alpha1.InstanceGroup, changes []*engine.Change) {
	byName := map[string][]*engine.Change{}
	for _, c := range changes {
		byName[c.Key.Name] = append(byName[c.Key.Name], c)
	}
	status := v1alpha1.InstanceGroupStatus{SyncStatus: group.Status.SyncStatus}
	for n := range group.Spec.MinSize {
		member := v1alpha1.Member{Name: cluster.MemberName(group.Name, n+1)}
		// The id of a server that has vanished is the only memory of it.
		if n < len(group.Status.Members) {
			member.ServerID = group.Status.Members[n].ServerID
		}
		for _, c := range byName[member.Name] {
			if c.Observed == nil {
				continue
			}
			member.Outdated = member.Outdated || c.Effect() != engine.InPlace
			if c.Key.Kind == kind.Server || (c.Key.Kind == machine.Kind && !c.Observed.Partial) {
				member.ServerID, member.Status = c.Observed.ID, c.Observed.CloudStatus
				status.Replicas++
				if available(c.Observed) {
					status.ReadyReplicas++
				}
			}
			switch observed := c.Observed.Status.(type) {
			case *api.ServerResourceStatus:
				member.Status, member.Zone = observed.Status, observed.AvailabilityZone
			case *vsphere.VirtualMachineStatus:
				for _, nic := range observed.Network {
					member.Addresses = append(member.Addresses, nic.IPAddrs...)
				}
			case *api.PortResourceStatus:
				member.Addresses = kind.Map(observed.FixedIPs, func(f api.FixedIPStatus) string { return f.IP })
			case *api.FloatingIPResourceStatus:
				member.FloatingIP = observed.FloatingIP
			}
		}
		if member.Outdated {
			status.OutdatedReplicas++
		}
		status.Members = append(status.Members, member)
	}
	group.Status = status
}

// setImageStatus writes the status of an image. One whose data Plumb downloads has an extra condition.
func setImageStatus(image *api.Image, resource *engine.Observed, now time.Time) {
	observed, exists := resource.Status.(glance.Status)
	image.SetObserved(observed.Resource)
	// Between two attempts there is no image, and the count stays.
	if exists {
		image.Status.DownloadAttempts = observed.Attempts
	}

	conditions := &image.Status.Conditions
	if observed.Attempts == 0 {
		meta.RemoveStatusCondition(conditions, api.ConditionDownloading)
		return
	}
	c := metav1.Condition{
		Type: api.ConditionDownloading, Status: metav1.ConditionFalse, Reason: api.ReasonSuccess, Message: "its data has arrived",
		ObservedGeneration: image.Generation, LastTransitionTime: metav1.Time{Time: now},
	}
	switch {
	case !resource.NeverHeldData:
	case resource.Phase == engine.Busy:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, api.ReasonProgressing, resource.Reason
	default:
		c.Reason, c.Message = api.ReasonTransientError, resource.Reason
	}
	meta.SetStatusCondition(conditions, c)
}

// PinnedID returns the resource that an import's filter has matched, which the import keeps until the filter is
// edited. It is empty for any other object.
func PinnedID(obj Object) string {
	imported, ok := obj.(api.Object)
	if !ok {
		return ""
	}
	status, hash := imported.Common().Status, filterHash(imported)
	// An older CRD has no filterHash. A settled generation also shows that the id belongs to this filter.
	settled := status.FilterHash == "" && status.SettledGeneration == obj.GetGeneration()
	if hash != "" && (status.FilterHash == hash || settled) {
		return status.ID
	}
	return ""
}

// filterHash is empty unless the object imports by a filter.
func filterHash(obj api.Object) string {
	if !imports(obj) {
		return ""
	}
	id, filter := bindings[KeyOf(obj).Kind].imported(obj)
	if id != "" {
		return ""
	}
	text, _ := json.Marshal(filter) // An API type always marshals.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// setImportedID records an import's resource, or keeps the pinned one if none was seen.
func setImportedID(obj api.Object, resourceID string, outOfDate bool) {
	status, pinned := obj.Common().Status, PinnedID(obj)
	switch {
	case pinned != "":
		status.FilterHash = filterHash(obj)
	case resourceID != "" && !outOfDate:
		status.ID, status.FilterHash = resourceID, filterHash(obj)
	default:
		status.ID, status.FilterHash = resourceID, ""
	}
}
