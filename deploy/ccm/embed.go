// Package ccm embeds the cloud controller manager's rights, so that a cluster which Plumb builds gets the very ones
// that are tested.
package ccm

import _ "embed"

// RBAC is rbac.yaml.
//
//go:embed rbac.yaml
var RBAC string

// AccessRules is access-rules.json: the calls to OpenStack that a control plane makes, as Keystone takes them for an
// application credential. Its paths begin with ** because endpoints may have any prefix.
//
//go:embed access-rules.json
var AccessRules string
