// Package machine is the kind VSphereMachine.
package machine

import (
	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/vsphere/client"
)

// Kind is the kind's name.
const Kind = "VSphereMachine"

// Spec is a machine's spec, with the content of the Secret that it names.
type Spec struct {
	api.VSphereMachineSpec
	UserData []byte
	// Format is cloud-config, which is assumed, or ignition.
	Format string
}

// Driver is the kind, working through one session.
func Driver(*client.Session) *engine.Driver {
	return engine.Kind[Spec, struct{}, struct{}]{
		Traits: engine.Traits{Name: Kind},
		Desire: func(Spec, *engine.Resolver) struct{} { return struct{}{} },
	}.Driver()
}
