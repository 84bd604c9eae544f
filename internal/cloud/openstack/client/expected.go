package client

import (
	"fmt"
	"strings"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

// checkExpected refuses a token for another project or user than the settings name. Keystone does not notice that:
// an application credential, a token and a trust bring their own project, and an id takes precedence over a name.
func (g *grant) checkExpected(config cloudconfig.OpenStack) error {
	actual := map[cloudconfig.TokenAttribute]string{
		cloudconfig.ProjectID: g.Project.ID, cloudconfig.ProjectName: g.Project.Name,
		cloudconfig.ProjectDomainID: g.Project.Domain.ID, cloudconfig.ProjectDomainName: g.Project.Domain.Name,
	}
	// A trust may impersonate the user who made it.
	if config.TrustID == "" {
		actual[cloudconfig.UserID], actual[cloudconfig.Username] = g.User.ID, g.User.Name
	}
	var conflicts []string
	for _, e := range config.Expected {
		if value := actual[e.Attribute]; value != "" && !strings.EqualFold(value, e.Value) {
			conflicts = append(conflicts, fmt.Sprintf("%s (the login's %s is %q)", e.Origin, e.Attribute, value))
		}
	}
	if len(conflicts) == 0 {
		return nil
	}
	return failf(engine.Refused, "the credentials log in to project %q, which conflicts with %s; unset the variables that belong to another login, or use a new shell",
		g.Project.Name, strings.Join(conflicts, ", "))
}
