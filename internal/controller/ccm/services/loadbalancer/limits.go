package loadbalancer

import (
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// Limits say which of a Service's writes have to wait. They order changes across resources, so that a way for
// traffic is closed only once another is open.
type Limits struct {
	// Served says that the load balancer has been in use, so it is not recreated for having failed.
	Served bool
	// Recreate allows that all the same, and recreating what has vanished together with much else.
	Recreate bool
	// KeepRules keeps the Service's rules in all groups but these two, while those do not yet cover every member.
	KeepRules             bool
	OwnGroup, SharedGroup string
	// KeepGroupOnPorts keeps the Service's group on a Node that has left, until the pools no longer have it.
	KeepGroupOnPorts bool
	// KeepClaim keeps the Service's listeners and tag on a load balancer that it shared and is about to adopt.
	// Until the adoption can start, they look like a claim that has been dropped.
	KeepClaim bool
}

// Allows is the root's consent. Editing a Service is the request to rebuild a listener, but never to give up an address.
func (l Limits) Allows(act engine.Act) bool {
	switch removes := act.Removes != ""; {
	// Unlike the Service's own load balancer, one that is only claimed has a key without a namespace.
	case l.KeepClaim && act.Key.Kind == kind.LoadBalancer && act.Key.Namespace == "":
		return false
	case removes && act.Key.Kind == kind.SecurityGroup:
		return !l.KeepRules || act.ID == l.OwnGroup || act.ID == l.SharedGroup
	case removes && act.Key.Kind == kind.Port:
		return !l.KeepGroupOnPorts
	case act.Action == engine.Replace && act.Key.Kind == kind.LoadBalancer && l.Served && !l.Recreate:
		return false
	default:
		return !act.Risky || act.Action == engine.Update || (act.Action == engine.Create && l.Recreate)
	}
}
