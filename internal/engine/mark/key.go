package mark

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

// The longest owner, namespace and name that a mark stores unchanged.
const maxOwner, maxNamespace, maxName = 24, 20, 32

// Marked returns k as a mark stores it.
func (k Key) Marked() Key {
	return Key{k.Kind, shorten(k.Namespace, maxNamespace), shorten(k.Name, maxName)}
}

// StoredOwner returns an owner's name as a mark stores it.
func StoredOwner(name string) string { return shorten(name, maxOwner) }

// shorten leaves its own result unchanged, so a key that was read from a mark can be used like any other.
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return s[:limit-9] + "~" + Hash(8, s)
}

// Lower case only, because some clouds compare tags and descriptions without regard to case.
var hashEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Hash returns the first n characters of a digest of parts. Stamps store these, so it must never change.
func Hash(n int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hashEncoding.EncodeToString(sum[:])[:n]
}
