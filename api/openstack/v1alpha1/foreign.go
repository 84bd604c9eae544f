package v1alpha1

// ForeignPolicy says what happens to an entry that someone else added to a list
// which Plumb shares.
// +kubebuilder:validation:Enum=Keep;Remove
type ForeignPolicy string

// The values of ForeignPolicy.
const (
	ForeignKeep   ForeignPolicy = "Keep"
	ForeignRemove ForeignPolicy = "Remove"
)

// Foreign is the spec.foreign of any kind.
// +kubebuilder:object:generate=false
type Foreign struct {
	// Keep holds patterns for the names of entries that always stay.
	Keep []Glob
	// Remove says, by a list's key in spec.foreign, whether its other foreign
	// entries are removed. A list whose policy is omitted has no key here: its
	// default is in the kind's field table.
	Remove map[string]bool
}

// NewForeign returns the Foreign for some policies, by their lists' keys.
func NewForeign(keep []Glob, policies map[string]ForeignPolicy) Foreign {
	foreign := Foreign{Keep: keep, Remove: map[string]bool{}}
	for list, policy := range policies {
		if policy != "" {
			foreign.Remove[list] = policy == ForeignRemove
		}
	}
	return foreign
}

// TagsForeign is spec.foreign for the kinds that share only their tags.
type TagsForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags is the policy for tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`
}
