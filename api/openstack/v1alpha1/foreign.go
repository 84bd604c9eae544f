package v1alpha1

// ForeignPolicy is the fate of an entry that someone else added to a list which
// Plumb shares.
// +kubebuilder:validation:Enum=Keep;Remove
type ForeignPolicy string

// The values of ForeignPolicy.
const (
	ForeignKeep   ForeignPolicy = "Keep"
	ForeignRemove ForeignPolicy = "Remove"
)

// Foreign is the spec.foreign of any kind, with its defaults filled in.
// +kubebuilder:object:generate=false
type Foreign struct {
	// Keep holds patterns for the names of entries that always stay.
	Keep []Glob
	// Remove says, by a list's key in spec.foreign, whether its other foreign
	// entries go.
	Remove map[string]bool
}

// TagsForeign is spec.foreign for the kinds that share only their tags.
type TagsForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags decides about tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`
}

// Resolve fills in the defaults.
func (f TagsForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"tags": f.Tags == ForeignRemove,
	}}
}

// RouterForeign is spec.foreign for a Router.
type RouterForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags decides about tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`

	// routes decides about routes that someone else added. Omitted, it is Keep.
	Routes ForeignPolicy `json:"routes,omitempty"`
}

// Resolve fills in the defaults.
func (f RouterForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"tags":   f.Tags == ForeignRemove,
		"routes": f.Routes == ForeignRemove,
	}}
}

// SecurityGroupForeign is spec.foreign for a SecurityGroup.
type SecurityGroupForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags decides about tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`

	// rules decides about rules that someone else added. Omitted, it is Remove,
	// since they grant access.
	Rules ForeignPolicy `json:"rules,omitempty"`
}

// Resolve fills in the defaults.
func (f SecurityGroupForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"tags":  f.Tags == ForeignRemove,
		"rules": f.Rules != ForeignKeep,
	}}
}

// PortForeign is spec.foreign for a Port.
type PortForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags decides about tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`

	// securityGroups decides about security groups that someone else added.
	// Omitted, it is Remove, since they grant access.
	SecurityGroups ForeignPolicy `json:"securityGroups,omitempty"`

	// allowedAddressPairs decides about address pairs that someone else added.
	// Omitted, it is Keep.
	AllowedAddressPairs ForeignPolicy `json:"allowedAddressPairs,omitempty"`
}

// Resolve fills in the defaults.
func (f PortForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"tags":                f.Tags == ForeignRemove,
		"securityGroups":      f.SecurityGroups != ForeignKeep,
		"allowedAddressPairs": f.AllowedAddressPairs == ForeignRemove,
	}}
}

// TrunkForeign is spec.foreign for a Trunk.
type TrunkForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags decides about tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`

	// subports decides about subports that someone else added. Omitted, it is
	// Keep.
	Subports ForeignPolicy `json:"subports,omitempty"`
}

// Resolve fills in the defaults.
func (f TrunkForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"tags":     f.Tags == ForeignRemove,
		"subports": f.Subports == ForeignRemove,
	}}
}

// ServerForeign is spec.foreign for a Server.
type ServerForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// tags decides about tags that someone else added. Omitted, it is Keep.
	Tags ForeignPolicy `json:"tags,omitempty"`

	// metadata decides about metadata keys that someone else added. Omitted, it
	// is Keep.
	Metadata ForeignPolicy `json:"metadata,omitempty"`

	// volumes decides about attached volumes that someone else added. Omitted,
	// it is Keep.
	Volumes ForeignPolicy `json:"volumes,omitempty"`

	// ports decides about attached ports that someone else added. Omitted, it
	// is Keep.
	Ports ForeignPolicy `json:"ports,omitempty"`
}

// Resolve fills in the defaults.
func (f ServerForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"tags":     f.Tags == ForeignRemove,
		"metadata": f.Metadata == ForeignRemove,
		"volumes":  f.Volumes == ForeignRemove,
		"ports":    f.Ports == ForeignRemove,
	}}
}

// VolumeForeign is spec.foreign for a Volume.
type VolumeForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []Glob `json:"keep,omitempty"`

	// metadata decides about metadata keys that someone else added. Omitted, it
	// is Keep.
	Metadata ForeignPolicy `json:"metadata,omitempty"`
}

// Resolve fills in the defaults.
func (f VolumeForeign) Resolve() Foreign {
	return Foreign{Keep: f.Keep, Remove: map[string]bool{
		"metadata": f.Metadata == ForeignRemove,
	}}
}
