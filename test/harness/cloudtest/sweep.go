package cloudtest

import (
	"net/http"
	"slices"
)

// sweep leaves nothing in the test's projects, because Keystone deletes a project and not its resources.
func (c *Cloud) sweep() {
	c.t.Helper()
	for _, kind := range Managed {
		resources := c.List(kind)
		for _, r := range resources {
			c.unblockDelete(r)
		}
		c.Delete(resources...)
	}
	// What is left is the default groups, which only an administrator may delete.
	for _, project := range c.projects {
		c.Admin.Delete(c.Admin.Query(SecurityGroup, "project_id="+project)...)
	}
}

// unblockDelete undoes what would make the cloud refuse to delete a resource.
func (c *Cloud) unblockDelete(r Resource) {
	c.t.Helper()
	switch r.Kind {
	case Router:
		c.Update(r, "{routes: []}")
		for _, port := range c.Query(Port, "device_owner=network:router_interface&device_id="+r.ID()) {
			c.Call(http.MethodPut, r.URL+"/remove_router_interface", "{port_id: %q}", port.ID())
		}
	case Image:
		c.Update(r, "{protected: false}")
	case Trunk:
		c.Update(r, "{admin_state_up: true}")
	case Volume:
		c.Eventually(r.String()+" is at rest", func() bool {
			status := c.Read(r).Text("status")
			return status == "available" || status == "error"
		})
	}
}

func (a *Account) deleteCloudWide() {
	a.t.Helper()
	slices.Reverse(a.cloudWide)
	a.Delete(a.cloudWide...)
}
