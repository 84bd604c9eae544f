package engine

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
	// MissingInput names an input that the spec lacks. The resource is read, but not compared or written.
	MissingInput string

	Locator Locator
	// LastID is the id that the resource last had. It can prevent a create, and authorises nothing.
	// An import by filter keeps to it, whatever else matches.
	LastID string
	// Adopt takes over an unmarked resource of the declared name. A Claim takes over the entries that it wants and finds.
	Adopt bool
	// Retain leaves the resource in the cloud, unmarked, when it is no longer wanted.
	Retain bool

	Lifecycle Lifecycle
	Lists     ListPolicy

	// Member groups the wants of one of a root's like parts, such as a server with its port and volume.
	// Members are disrupted one at a time.
	Member string

	// Source maps a field of Spec, or "" for the whole, to its path in the root's manifest. It is optional.
	Source func(field string) string
}

// Problem returns a problem with a field of the want's spec, or with "" for the whole.
func (w *Want) Problem(root Key, field, message string) Problem {
	if w.Source != nil {
		field = w.Source(field)
	}
	return Problem{Root: root, Path: field, Message: message}
}

// LocatorType is a way to find a want's resource.
type LocatorType int

const (
	// Listed goes by the ids, if there are any: the resource to import, an unmarked one to adopt, or those to claim
	// entries in. Of several, those that do not exist are skipped. With no id, it goes by the mark or the filter.
	Listed LocatorType = iota
	// Pinned manages the resource with this id and no other, so none is created in its place.
	Pinned
	// Named imports the one resource in scope with this name or id.
	Named
	// Delegated imports by id the resource of an object that another loop manages, perhaps in this very scope.
	Delegated
)

// Locator says how to find a want's resource.
type Locator struct {
	Type   LocatorType
	Values []string
}

// Locate returns a Locator.
func Locate(how LocatorType, values ...string) Locator { return Locator{how, values} }

// Value returns the first id or name, or "".
func (l Locator) Value() string {
	if len(l.Values) == 0 {
		return ""
	}
	return l.Values[0]
}

// ID returns the first id, or "".
func (l Locator) ID() string {
	if l.Type == Named {
		return ""
	}
	return l.Value()
}

// Lifecycle overrides, for one want, how fields change.
type Lifecycle struct {
	// ReplaceOnChange names fields whose change replaces the resource, although the cloud could do it in place.
	ReplaceOnChange []string
	// IgnoreChanges names write-only fields that have done their work, and are no longer compared.
	IgnoreChanges []string
}

// ListPolicy says what a want does about the entries of its shared lists that have no manager.
type ListPolicy struct {
	// Foreign overrides the defaults, by the lists' names.
	Foreign map[string]Policy
	// Keep holds patterns for the names of entries that stay whatever Foreign says.
	Keep []string
	// Inherited holds the keys of entries that a predecessor added, and that count as the want's own.
	Inherited []string
	// Authoritative lets a Claim decide about all entries of the lists that Foreign names, as if it managed the
	// resource. It then needs no record of which entries are its own, and leaves none.
	Authoritative bool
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
