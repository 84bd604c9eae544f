package engine

import (
	"time"
)

// Intent is what is to become of a root's resources.
type Intent int

const (
	// Wanted resources are kept as declared.
	Wanted Intent = iota
	// Deleted resources are deleted because someone deleted their root.
	Deleted
	// Pruned resources are deleted because their root is no longer declared. Those that hold data need approval.
	Pruned
	// Released resources lose their marks and stay.
	Released
)

// Root is a declared object with all that it expands into. The loop only ever removes what is marked
// as belonging to a root that it has been given: nothing is inferred from silence.
type Root struct {
	Key    Key
	Wants  []Want
	Intent Intent
	// Generation comes back in reports, to say which version of the object they are about.
	Generation int64

	// Kinds names further kinds in which the root may have resources or claims from earlier wants.
	Kinds      []string
	Claims     ClaimScope
	Disruption DisruptionPolicy

	// Consent limits the writes for this root. Nil means Harmless.
	Consent Consent
	// Adopt takes over unmarked resources of the declared names, and AdoptFrom those of that owner.
	Adopt     bool
	AdoptFrom string

	// CreatePendingUntil is when a create that another loop sent for this root can no longer take effect.
	CreatePendingUntil time.Time
	// ResyncPeriod, if it is shorter than the loop's, is how often the cloud is read while this root is set.
	ResyncPeriod time.Duration
}

// ClaimScope says which entries in others' shared lists a root takes for its own, and so removes if it does not want them.
type ClaimScope int

const (
	// WhileClaiming takes the entries that are recorded as the root's, as long as one of its wants is a Claim.
	// A record holds only a short hash, so a root that never claims must not be mistaken for one that does.
	WhileClaiming ClaimScope = iota
	// RecordedEntries takes them even if none of its wants is a Claim now.
	RecordedEntries
	// AllReferences also takes any entry that points at one of the root's resources, since nobody else would add one.
	// No record is written for such an entry.
	AllReferences
)

// DisruptionPolicy says how a root's members are disrupted, and which of its changes need approval.
type DisruptionPolicy struct {
	// Group, if set, lets only one member be disrupted at a time among all the roots that share it.
	Group string
	// Scalable says that dropping a whole member is itself the approval to delete the resources of that name.
	Scalable bool
	// ApprovedByEdit names kinds for which editing the root is approval enough to update or delete a resource,
	// because the edit asks for exactly that. A replacement still needs approval.
	ApprovedByEdit []string
	// Losses adds, by kind, a risk to dropping a resource: to deleting it, and to taking it out of a list.
	Losses map[string]string
}
