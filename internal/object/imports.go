package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
)

// PinnedID returns the resource that an import's filter has matched, which the import keeps until the filter is
// edited. It is empty for any other object.
func PinnedID(obj Object) string {
	imported, ok := obj.(api.Object)
	if !ok {
		return ""
	}
	status, hash := imported.Common().Status, filterHash(imported)
	// An older CRD has no filterHash. A settled generation also shows that the id belongs to this filter.
	settled := status.FilterHash == "" && status.SettledGeneration == obj.GetGeneration()
	if hash != "" && (status.FilterHash == hash || settled) {
		return status.ID
	}
	return ""
}

// filterHash is empty unless the object imports by a filter.
func filterHash(obj api.Object) string {
	if !imports(obj) {
		return ""
	}
	id, filter := bindings[KeyOf(obj).Kind].imported(obj)
	if id != "" {
		return ""
	}
	text, _ := json.Marshal(filter) // An API type always marshals.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// setImportedID records an import's resource, or keeps the pinned one if none was seen.
func setImportedID(obj api.Object, resourceID string, outOfDate bool) {
	status, pinned := obj.Common().Status, PinnedID(obj)
	switch {
	case pinned != "":
		status.FilterHash = filterHash(obj)
	case resourceID != "" && !outOfDate:
		status.ID, status.FilterHash = resourceID, filterHash(obj)
	default:
		status.ID, status.FilterHash = resourceID, ""
	}
}
