package ccmtest

import (
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// Uninitialized is the taint with which a kubelet registers its Node, for a cloud controller manager to lift.
const Uninitialized = "node.cloudprovider.kubernetes.io/uninitialized"

// Machine is a server with one port, on the cluster's subnet. Both have its name.
type Machine struct {
	Name, Address string
	Server, Port  cloudtest.Resource
}

// Boot creates a server of flavor small in zone az1, whose port has these security groups, and waits until both are ACTIVE.
func (c *Cluster) Boot(name string, groups ...cloudtest.Resource) Machine {
	c.T.Helper()
	port := c.Cloud.Create(cloudtest.Port, "{name: %q, network_id: %q, security_groups: %s}", name, c.Network.ID(), IDs(groups...))
	return c.BootOn(name, port)
}

// BootOn is Boot with a port that exists.
func (c *Cluster) BootOn(name string, port cloudtest.Resource) Machine {
	c.T.Helper()
	server := c.Cloud.Create(cloudtest.Server, "{name: %q, flavorRef: small, imageRef: %q, availability_zone: az1, networks: [{port: %q}]}",
		name, c.image.ID(), port.ID())
	return Machine{
		Name: name, Address: port.Text("fixed_ips.ip_address"),
		Server: c.Cloud.Await(server, "status", "ACTIVE"), Port: c.Cloud.Await(port, "status", "ACTIVE"),
	}
}

// Register creates a Node that is Ready, as a kubelet with --cloud-provider=external does.
func (c *Cluster) Register(name string) {
	c.T.Helper()
	c.Create("Node/"+name, `
metadata: {labels: {kubernetes.io/hostname: %[1]q}}
spec: {taints: [{key: %[2]s, value: "true", effect: NoSchedule}]}
status:
  addresses: [{type: Hostname, address: %[1]q}]
  conditions: [{type: Ready, status: "True", reason: KubeletReady}]`, name, Uninitialized)
}

// AddNode is Boot and then Register.
func (c *Cluster) AddNode(name string, groups ...cloudtest.Resource) Machine {
	c.T.Helper()
	machine := c.Boot(name, groups...)
	c.Register(name)
	return machine
}

// IDs writes the list of the resources' ids.
func IDs(resources ...cloudtest.Resource) string {
	var ids []string
	for _, r := range resources {
		ids = append(ids, `"`+r.ID()+`"`)
	}
	return "[" + strings.Join(ids, ", ") + "]"
}
