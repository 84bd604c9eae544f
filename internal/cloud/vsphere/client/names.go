package client

import (
	"path"
	"strings"

	"github.com/vmware/govmomi/vim25/types"
)

var escapes = strings.NewReplacer("%2f", "/", "%2F", "/", "%5c", `\`, "%5C", `\`, "%25", "%")

// Unescape undoes what vCenter does to the slashes and percent signs in a name.
func Unescape(name string) string { return escapes.Replace(name) }

// Names reports whether given is an inventory path, or the end of it. A part may be a pattern, as in */Resources.
func Names(given, inventoryPath string) bool {
	if given == "" || inventoryPath == "" {
		return false
	}
	if Unescape(path.Base(inventoryPath)) == given {
		return true
	}
	given = path.Clean(given)
	parts := strings.Split(inventoryPath, "/")
	if !path.IsAbs(given) {
		parts = parts[max(0, len(parts)-1-strings.Count(given, "/")):]
	}
	end := strings.Join(parts, "/")
	matched, _ := path.Match(given, end)
	return matched || given == end
}

// DatacentersNamed returns those that an entry of a config's datacenters stands for: the one with that very path, or
// else all that it Names.
func (inv *Inventory) DatacentersNamed(given string) (named []types.ManagedObjectReference) {
	for ref := range inv.Entities {
		switch {
		case ref.Type != "Datacenter":
		case inv.Path(ref) == path.Join("/", given):
			return []types.ManagedObjectReference{ref}
		case Names(given, inv.Path(ref)):
			named = append(named, ref)
		}
	}
	return named
}
