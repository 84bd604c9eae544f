// Package crds embeds the CustomResourceDefinitions that hack/generate writes
// here, so that the command line checks manifests against the very schemas
// that an API server is given.
package crds

import "embed"

// Files holds one YAML file for each kind.
//
//go:embed *.yaml
var Files embed.FS
