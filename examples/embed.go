// Package examples embeds the manifests that plumb init writes, so that they are the very ones that are tested.
package examples

import "embed"

// Starters has a folder of manifests for each cloud.
//
//go:embed quickstart vsphere
var Starters embed.FS
