package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

// DefaultNamespace is the namespace of an object that names none.
const DefaultNamespace = "default"

// Key names a declared or expanded object.
type Key struct{ Kind, Namespace, Name string }

func (k Key) String() string {
	if k.Namespace == "" || k.Namespace == DefaultNamespace {
		return k.Kind + "/" + k.Name
	}
	return k.Kind + "/" + k.Namespace + "/" + k.Name
}

// Compare orders keys by kind, namespace and name, with web-2 before web-10.
func (k Key) Compare(other Key) int {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return cmp.Or(
		cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Namespace, other.Namespace),
		cmp.Compare(stem(k.Name), stem(other.Name)),
		cmp.Compare(len(k.Name), len(other.Name)),
		cmp.Compare(k.Name, other.Name),
	)
}

// Ref points at a resource in the cloud. The zero Ref points at nothing.
type Ref struct {
	Kind, ID string
	// Pending stands in for ID, with an object's name, until that resource has been created.
	Pending string
}

// RefTo returns a Ref to the resource with this id, or the zero Ref if id is empty.
func RefTo(kind, id string) Ref {
	if id == "" {
		return Ref{}
	}
	return Ref{Kind: kind, ID: id}
}

// RefsTo returns a Ref for each id.
func RefsTo(kind string, ids []string) []Ref {
	refs := make([]Ref, len(ids))
	for i, id := range ids {
		refs[i] = RefTo(kind, id)
	}
	return refs
}

// IsZero reports whether r points at nothing.
func (r Ref) IsZero() bool { return r == Ref{} }

func (r Ref) String() string {
	if r.Pending != "" {
		return r.Pending + " (new)"
	}
	return r.ID
}

// Lower case only, because Neutron compares tags and descriptions without regard to case.
var hashEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// hash returns the first n characters of a digest of parts. Marks store these, so it must never change.
func hash(n int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hashEncoding.EncodeToString(sum[:])[:n]
}
