package main

import (
	"fmt"
	"net/http"

	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/rig"
)

// A cluster is a rig whose cloud has the machines of one run.
type cluster struct {
	*rig.Rig
	size
	groupPerService bool

	// user works in the cloud without the controller's knowledge.
	user          *cloudtest.Account
	subnet, group cloudtest.Resource
	ports         []cloudtest.Resource // by Node
}

func newCluster(t cloudtest.T, r *rig.Rig, size size, groupPerService bool) *cluster {
	user := cloudtest.LogIn(t, r.Cloud)
	c := &cluster{Rig: r, size: size, groupPerService: groupPerService, user: user}
	network := user.Create(cloudtest.Network, "{name: nodes}")
	c.subnet = user.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.0.0.0/16}", network.ID())
	c.group = user.Create(cloudtest.SecurityGroup, "{name: nodes}")
	router := user.Create(cloudtest.Router, "{external_gateway_info: {network_id: %q}}", user.Stock(cloudtest.Network, "public").ID())
	user.Call(http.MethodPut, router.URL+"/add_router_interface", "{subnet_id: %q}", c.subnet.ID())

	image := user.Stock(cloudtest.Image, "lab-image")
	for i := range c.nodes {
		port := user.Create(cloudtest.Port, "{network_id: %q, security_groups: [%q]}", network.ID(), c.group.ID())
		user.Create(cloudtest.Server, "{name: %s, flavorRef: small, imageRef: %q, networks: [{port: %q}]}", nodeName(i), image.ID(), port.ID())
		c.ports = append(c.ports, port)
	}
	return c
}

func (c *cluster) config() string {
	config := fmt.Sprintf("[LoadBalancer]\nsubnet-id=%s\ncreate-monitor=true\nmanage-security-groups=true\n", c.subnet.ID())
	if !c.groupPerService {
		config += "node-security-group=" + c.group.ID() + "\n"
	}
	return config
}

// hasAllMembers reports whether a pool has every Node, and is no longer PENDING.
func (c *cluster) hasAllMembers(pool cloudtest.Resource) bool {
	pool = c.user.Read(pool)
	return len(pool.Objects("members")) == c.nodes && pool.Text("provisioning_status") == "ACTIVE"
}

func (c *cluster) hasAllGroups(port cloudtest.Resource) bool {
	return len(c.user.Read(port).Texts("security_groups")) == 1+c.services
}

// ingressRules returns those of the Nodes' group that match a further query.
func (c *cluster) ingressRules(query string) []cloudtest.Resource {
	return c.user.Query(cloudtest.Rule, "direction=ingress&security_group_id="+c.group.ID()+query)
}
