// Package ccm embeds the cloud controller manager's rights, so that a cluster which Plumb builds gets the very ones
// that are tested.
package ccm

import _ "embed"

// RBAC is rbac.yaml.
//
//go:embed rbac.yaml
var RBAC string
