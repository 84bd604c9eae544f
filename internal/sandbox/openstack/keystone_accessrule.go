package openstack

import (
	"regexp"
	"slices"
	"strings"
)

// An accessRule allows an application credential one kind of call.
type accessRule struct {
	Service string `json:"service"`
	Method  string `json:"method"`
	Path    string `json:"path"`
}

// wildcards turns those of a quoted path back into a pattern.
var wildcards = regexp.MustCompile(`\\\*\\\*|\\\*|\\\{[^}]*\}`)

func (r accessRule) matches(path string) bool {
	pattern := wildcards.ReplaceAllStringFunc(regexp.QuoteMeta(r.Path), func(wildcard string) string {
		if wildcard == `\*\*` {
			return ".*"
		}
		return "[^/]+"
	})
	matched, _ := regexp.MatchString("^"+pattern+"$", path) // A pattern that is not valid matches nothing.
	return matched
}

// passesAccessRules is the check that keystonemiddleware makes in front of each service. Keystone itself makes none.
func (c *call) passesAccessRules(t token) bool {
	a, _ := c.credentials.get(t.CredentialID)
	service, _, _ := strings.Cut(strings.TrimPrefix(c.request.URL.Path, "/"), "/")
	if len(a.AccessRules) == 0 || service == "identity" {
		return true
	}
	if service == "volume" {
		service = "volumev3"
	}
	allowed := slices.ContainsFunc(a.AccessRules, func(r accessRule) bool {
		return r.Service == service && r.Method == c.request.Method && r.matches(c.request.URL.Path)
	})
	if !allowed && len(c.outsideRules) < maxOutsideRules {
		c.outsideRules = append(c.outsideRules, c.request.Method+" "+c.request.URL.Path)
	}
	return allowed && !slices.Contains(c.options.NoServiceType, service)
}

const maxOutsideRules = 20

// OutsideAccessRules returns the first calls that were refused because no access rule of their credential allows them.
func (c *Cloud) OutsideAccessRules() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.state.outsideRules)
}
