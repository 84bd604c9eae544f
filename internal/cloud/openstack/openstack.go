// Package openstack is the registry of the kinds that Plumb has on OpenStack. Each kind's driver is in its service's package.
package openstack

import (
	"cmp"

	"plumb.dev/plumb/internal/cloud/openstack/cinder"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/engine"
)

// Drivers returns the driver of every kind, all using one session. With a nil session they can still validate
// a spec and describe their fields. This is the only list of kinds that is written by hand.
func Drivers(s *client.Session) []*engine.Driver {
	s = cmp.Or(s, &client.Session{})
	drivers := []*engine.Driver{
		neutron.Network(s),
		neutron.Subnet(s),
		neutron.Router(s),
		neutron.RouterInterface(s),
		neutron.SecurityGroup(s),
		neutron.Port(s),
		neutron.FloatingIP(s),
		neutron.Trunk(s),
		neutron.AddressScope(s),
		nova.Server(s),
		nova.ServerGroup(s),
		nova.KeyPair(s),
		nova.Flavor(s),
		cinder.Volume(s),
		cinder.VolumeType(s),
		glance.Image(s),
		keystone.Project(s),
		octavia.LoadBalancer(s),
	}
	for _, driver := range drivers {
		for list := range driver.Lists {
			// Cloud controller managers give such names to the security groups of their load balancers.
			list.Shared.AlwaysKept = []string{"lb-sg-*"}
		}
	}
	return drivers
}
