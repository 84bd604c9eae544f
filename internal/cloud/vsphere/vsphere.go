// Package vsphere gathers the kinds that Plumb has on vSphere.
package vsphere

import (
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/engine"
)

// Drivers returns every kind, working through one session. With a nil session they can still check
// a spec and describe their fields.
func Drivers(s *client.Session) []*engine.Driver {
	return []*engine.Driver{machine.Driver(s)}
}
