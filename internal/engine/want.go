package engine

import (
	"slices"
	"time"
)

// Mode is how much say a want has over its resource.
type Mode int

const (
	// Manage creates, updates and deletes the resource.
	Manage Mode = iota
	// Import finds an existing resource for others to refer to, and never writes to it.
	Import
	// Claim keeps entries in the shared lists of a resource that it never creates or deletes.
	Claim
)

// Want is one resource that a root asks for.
type Want struct {
	Key  Key
	Mode Mode
	// Spec is the kind's spec type, or for an Import its filter type. Of a Claim's, only the shared lists count.
	Spec any
	// ID names the resource to import or claim, or an unmarked one to take over.
	ID string
	// Also names further resources on which a Claim is made. Those that do not exist are passed over.
	Also []string
	// Sole says that the want is about the resource with this ID and no other, so none is made in its place.
	Sole bool
	// Lookup imports the one resource in scope with this name or id.
	Lookup string

	// Adopt takes over an unmarked resource of the declared name. A Claim takes over the entries that it wants and finds.
	Adopt bool
	// Dictates lets a Claim decide about all entries of the lists that its Foreign names, as a holder would.
	// It then needs no record of which are its own, and leaves none.
	Dictates bool
	// Inherits has the keys of entries that a predecessor added. Unless someone has claimed them, they are the want's own.
	Inherits []string
	// Elsewhere says that an import stands for an object which another loop looks after, perhaps in this very scope.
	Elsewhere bool
	// MissingInput names an input that the spec lacks. The resource is read, but not compared or written.
	MissingInput string

	// Fixed names fields whose change replaces the resource, although the cloud could make it in place.
	Fixed []string
	// Spent names write-only fields that have done their work, and are no longer compared.
	Spent []string

	Foreign ForeignPolicy
	// Retain leaves the resource in the cloud, unmarked, when it is no longer wanted.
	Retain bool
	// LastID is the id that the resource last had. It can veto a create, and authorises nothing.
	// An import by filter keeps to it, whatever else matches.
	LastID string

	// Member groups the wants of one of a root's like parts, which are disrupted one at a time.
	// The part is out of service while its Vital resource is.
	Member string
	Vital  bool

	// Source maps a field of Spec, or "" for the whole, to its path in the root's manifest. It is optional.
	Source func(field string) string
}

// Intent is what is to become of a root's resources.
type Intent int

const (
	// Wanted resources are kept as declared.
	Wanted Intent = iota
	// Deleted resources go because someone deleted their root.
	Deleted
	// Pruned resources go because their root is no longer declared. Those that hold data need consent.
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
	Kinds []string
	// Elastic says that dropping a whole member is itself the consent to delete the resources of that name.
	Elastic bool
	// Losses adds, by kind, a risk to dropping a resource: to deleting it, and to taking it out of a list.
	Losses map[string]string
	// ApprovedByEdit names kinds for which editing the root is approval enough to update or delete a resource,
	// because the edit asks for exactly that. A replacement still needs approval.
	ApprovedByEdit []string
	// MayHaveClaims says that the root may have claimed entries earlier, though none of its wants is a Claim now.
	MayHaveClaims bool
	// Cohort, if set, has the members of all roots that share it take their turns together.
	Cohort string
	// Recalls says that nobody else puts the root's resources into a list. Such an entry is then the root's claim,
	// wherever it is found, and needs no record.
	Recalls bool

	// Consent limits the writes for this root. Nil means Harmless.
	Consent Consent
	// Adopt takes over unmarked resources of the declared names, and AdoptFrom those of that owner.
	Adopt     bool
	AdoptFrom string
	// CreatePendingUntil is when a create that another loop sent for this root can no longer turn up. See [Loop.Doubt].
	CreatePendingUntil time.Time
	// ResyncPeriod, if it is shorter than the loop's, is how often the cloud is read while this root is set.
	ResyncPeriod time.Duration

	// claimant is the root's By in records.
	claimant string
	needs    []need
}

// claims reports whether the root speaks for the entries recorded under its claimant. That is a short hash,
// so roots that never claim must not be mistaken for one that does.
func (r *Root) claims() bool {
	return r.MayHaveClaims || r.Recalls || slices.ContainsFunc(r.Wants, func(w Want) bool { return w.Mode == Claim })
}

func (r *Root) allows(act Act) bool {
	if r.Consent == nil {
		return Harmless(act)
	}
	return r.Consent(act)
}

// Problem is a fault in what was declared.
type Problem struct {
	Root Key
	// Path is the place in the root's manifest, such as spec.resource.networkRef.
	Path    string
	Message string
	// Missing is the object that a dangling reference names.
	Missing Key
}

func (w *Want) problem(root Key, field, message string) Problem {
	if w.Source != nil {
		field = w.Source(field)
	}
	return Problem{Root: root, Path: field, Message: message}
}
