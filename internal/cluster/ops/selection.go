package ops

import (
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
)

// Selection limits an operation to the groups that match both lists. An empty list matches every group.
type Selection struct{ Groups, Roles []string }

// skipped returns the names of the groups that are not selected.
func (sel Selection) skipped(s *spec.Spec) (names []string, _ error) {
	var roles []api.Role
	for _, name := range sel.Roles {
		role, err := ParseRole(name)
		if err != nil {
			return nil, err
		}
		roles = append(roles, role)
	}
	for _, name := range sel.Groups {
		if _, err := Group(&store.Cluster{Name: s.Name, Documents: s.Documents()}, name); err != nil {
			return nil, err
		}
	}
	for _, g := range s.Groups {
		nameMatches := len(sel.Groups) == 0 || slices.Contains(sel.Groups, g.Name)
		roleMatches := len(roles) == 0 || slices.Contains(roles, g.Role())
		if !nameMatches || !roleMatches {
			names = append(names, g.Name)
		}
	}
	return names, nil
}

// ParseRole accepts a role in any of the spellings that kOps's flags do.
func ParseRole(name string) (api.Role, error) {
	switch strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "-", ""), "s") {
	case "node":
		return api.RoleNode, nil
	case "controlplane", "master":
		return api.RoleControlPlane, nil
	case "bastion":
		return api.RoleBastion, nil
	default:
		return "", fmt.Errorf("there is no role %q; use node, control-plane or bastion", name)
	}
}
