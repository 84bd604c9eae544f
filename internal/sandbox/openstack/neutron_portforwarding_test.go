package openstack_test

import (
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// This is not among the facts, because the lab has no port forwarding.
func TestPortForwardingsProtectTheirFloatingIPAndAreDeletedWithTheirTarget(t *testing.T) {
	_, c := start(t, sandbox.Options{})
	newScript(t, c, nil, time.Millisecond).run(`
GET network/networks?name=public => 200 {"networks": [{"id": "?public"}]}
POST network/networks {"network": {}} => 201 {"network": {"id": "?net"}}
POST network/subnets {"subnet": {"network_id": "$net", "ip_version": 4, "cidr": "10.1.0.0/24"}} => 201 {"subnet": {"id": "?subnet"}}
POST network/routers {"router": {"external_gateway_info": {"network_id": "$public"}}} => 201 {"router": {"id": "?router"}}
PUT network/routers/$router/add_router_interface {"subnet_id": "$subnet"} => 200
POST network/floatingips {"floatingip": {"floating_network_id": "$public"}} => 201 {"floatingip": {"id": "?ip"}}
POST network/ports {"port": {"network_id": "$net", "fixed_ips": [{"ip_address": "10.1.0.10"}, {"ip_address": "10.1.0.11"}]}} => 201 {"port": {"id": "?port"}}
POST network/floatingips/$ip/port_forwardings {"port_forwarding": {"protocol": "tcp", "external_port": 80,
  "internal_port_id": "$port", "internal_ip_address": "10.1.0.10", "internal_port": 80}} => 201
POST network/floatingips/$ip/port_forwardings {"port_forwarding": {"protocol": "tcp", "external_port": 81,
  "internal_port_id": "$port", "internal_ip_address": "10.1.0.11", "internal_port": 80}} => 201
DELETE network/floatingips/$ip => 409
PUT network/floatingips/$ip {"floatingip": {"port_id": "$port", "fixed_ip_address": "10.1.0.10"}} => 409
PUT network/routers/$router/remove_router_interface {"subnet_id": "$subnet"} => 409
PUT network/ports/$port {"port": {"fixed_ips": [{"ip_address": "10.1.0.11"}]}} => 200
GET network/floatingips/$ip => 200 {"floatingip": {"port_id": null, "router_id": "$router", "port_forwardings": [{"external_port": 81}]}}
DELETE network/ports/$port => 204
GET network/floatingips/$ip/port_forwardings => 200 {"port_forwardings": []}
`)
}
