// Package openstack gathers the kinds that Plumb has on OpenStack. Each is one file in its service's package.
package openstack

import (
	"plumb.dev/plumb/internal/cloud/openstack/cinder"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/glance"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/engine"
)

// Drivers returns every kind, working through one session. With a nil session they can still check
// a spec and describe their fields.
func Drivers(s *client.Session) []*engine.Driver {
	return []*engine.Driver{
		neutron.Network(s), neutron.Subnet(s), neutron.Router(s), neutron.RouterInterface(s),
		neutron.SecurityGroup(s), neutron.Port(s), neutron.FloatingIP(s), neutron.Trunk(s), neutron.AddressScope(s),
		nova.Server(s), nova.ServerGroup(s), nova.KeyPair(s), nova.Flavor(s),
		cinder.Volume(s), cinder.VolumeType(s), glance.Image(s), keystone.Project(s), octavia.LoadBalancer(s),
	}
}
