package object

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/kind"
)

// SetStatus writes the status of a root or a part, given the changes of its root.
// The result depends on the old status only for the times at which conditions last changed.
func SetStatus(obj Object, changes []*engine.Change, now time.Time) {
	key := KeyOf(obj)
	own := slices.DeleteFunc(slices.Clone(changes), func(c *engine.Change) bool { return c.Key != key && c.Root != key })
	switch obj := obj.(type) {
	case *v1alpha1.InstanceGroup:
		setGroupStatus(obj, own)
		setConditions(&obj.Status.Conditions, obj, own, obj.Status.ReadyReplicas >= obj.Spec.MinSize, now)
	case api.Object:
		// A twin has the same key, and comes later.
		seen := &engine.Observed{}
		if i := slices.IndexFunc(own, func(c *engine.Change) bool { return c.Key == key && c.Seen != nil }); i >= 0 {
			seen = own[i].Seen
		}
		status := obj.Common().Status
		status.ID, status.LastSyncTime = seen.ID, &metav1.Time{Time: now}
		bindings[key.Kind].observe(obj, seen.Status)
		setConditions(&status.Conditions, obj, own, available(seen), now)
	}
}

// Found returns an object for a resource that no manifest declares: a name and a status, without a spec.
func Found(c *engine.Change, now time.Time) Object {
	obj := typed(bindings[c.Key.Kind].empty.DeepCopyObject().(api.Object))
	obj.SetNamespace(c.Key.Namespace)
	obj.SetName(c.Key.Name)
	SetStatus(obj, []*engine.Change{c}, now)
	return obj
}

func available(seen *engine.Observed) bool {
	return seen.ID != "" && seen.Phase == engine.Ready && !seen.Stopped
}

func setGroupStatus(group *v1alpha1.InstanceGroup, changes []*engine.Change) {
	byName := map[string][]*engine.Change{}
	for _, c := range changes {
		byName[c.Key.Name] = append(byName[c.Key.Name], c)
	}
	status := v1alpha1.InstanceGroupStatus{Conditions: group.Status.Conditions}
	for n := range group.Spec.MinSize {
		member := v1alpha1.Member{Name: cluster.MemberName(group.Name, n+1)}
		for _, c := range byName[member.Name] {
			if c.Seen == nil {
				continue
			}
			member.Outdated = member.Outdated || c.Effect() != engine.InPlace
			switch observed := c.Seen.Status.(type) {
			case *api.ServerResourceStatus:
				member.ServerID, member.Status, member.Zone = c.Seen.ID, observed.Status, observed.AvailabilityZone
				status.Replicas++
				if available(c.Seen) {
					status.ReadyReplicas++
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

// urgency lists the standings that speak for an object, the most telling first.
var urgency = []engine.Standing{engine.Invalid, engine.Unknown, engine.Failing, engine.Held, engine.Working, engine.Due, engine.Blocked, engine.Waiting}

func setConditions(conditions *[]metav1.Condition, obj Object, changes []*engine.Change, usable bool, now time.Time) {
	set := func(name string, holds bool, reason, message string) {
		status := metav1.ConditionFalse
		if holds {
			status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: name, Status: status, Reason: reason, Message: message,
			ObservedGeneration: obj.GetGeneration(), LastTransitionTime: metav1.Time{Time: now},
		})
	}
	reason, message := summarise(KeyOf(obj), changes)
	set(api.ConditionProgressing, reason == api.ReasonProgressing || reason == api.ReasonTransientError, reason, message)
	switch {
	case usable:
		set(api.ConditionAvailable, true, api.ReasonSuccess, "it is available")
	case reason == api.ReasonSuccess:
		set(api.ConditionAvailable, false, api.ReasonProgressing, "it is as declared, but not running")
	default:
		set(api.ConditionAvailable, false, reason, message)
	}
}

// summarise sums up an object's changes in the one that matters most.
func summarise(key engine.Key, changes []*engine.Change) (reason, message string) {
	for _, standing := range urgency {
		i := slices.IndexFunc(changes, func(c *engine.Change) bool { return c.Standing == standing })
		if i < 0 {
			continue
		}
		c := changes[i]
		if message = cmp.Or(c.Reason, pending(c)); c.Key != key {
			message = c.Key.String() + ": " + message
		}
		switch standing {
		case engine.Invalid:
			return api.ReasonInvalidConfiguration, message
		case engine.Unknown, engine.Failing:
			return api.ReasonTransientError, message
		default:
			return api.ReasonProgressing, message
		}
	}
	return api.ReasonSuccess, "it is as declared"
}

func pending(c *engine.Change) string {
	if c.Action != engine.Update && c.Action != engine.Replace {
		return fmt.Sprintf("a %s is due", c.Action)
	}
	return "it differs from what is declared in " + strings.Join(kind.Map(c.Diffs, func(d engine.Diff) string { return d.Field }), ", ")
}
