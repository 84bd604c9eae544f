// Package vsphere gathers the kinds that Plumb has on vSphere.
package vsphere

import (
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/vsphere/client"
	"plumb.dev/plumb/internal/vsphere/machine"
)

// Drivers returns every kind, working through one session. With a nil session they can still check
// a spec and describe their fields.
func Drivers(s *client.Session) []*engine.Driver {
	return []*engine.Driver{machine.Driver(s)}
}
