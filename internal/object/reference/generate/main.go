// Generate writes the pages of docs that come from tables. It is run by hack/generate, from the root of the repository.
package main

import (
	"log"
	"os"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/controller/ccm/services/loadbalancer"
	"plumb.dev/plumb/internal/object/reference"
)

func main() {
	for path, text := range map[string]string{
		"docs/fields.md":             reference.Markdown(),
		"docs/cluster-components.md": spec.ComponentsReference(),
		"docs/annotations.md":        loadbalancer.Markdown(),
		"docs/cloud-conf.md":         cloudconfig.CloudConfReference(),
		"docs/vsphere-conf.md":       cloudconfig.VSphereConfReference(),
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
