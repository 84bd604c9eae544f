package convert

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// serverSet is the metadata that belongs to the old object, and would be refused or wrong on a new one.
var serverSet = []string{
	"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generateName", "generation",
	"managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid",
}

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// isLive reports whether an object was exported from a cluster.
func isLive(n *yaml.Node) bool {
	return text(n, "status", "id") != "" || get(n, "status", "conditions") != nil ||
		text(n, "metadata", "uid") != "" || text(n, "metadata", "resourceVersion") != ""
}

// takeOver turns a live object into a manifest for the same resource, and reports whether one is needed.
func (s *subject) takeOver() (keep bool) {
	metadata := get(s.node, "metadata")
	if at := get(metadata, "deletionTimestamp"); at != nil {
		s.warn(at, "it is being deleted, and is left out; let ORC finish before the handover, or its resource stays behind")
		return false
	}
	for _, owner := range items(metadata, "ownerReferences") {
		if s.kind == kind.RouterInterface && text(owner, "kind") == kind.Subnet {
			// Plumb's Subnet adopts its interface by itself.
			return false
		}
		s.warn(owner, fmt.Sprintf("it belongs to %s/%s, which may need it or create it again; the new object has no owner", text(owner, "kind"), text(owner, "name")))
	}

	s.keepDirections()
	yamldoc.Remove(s.node, "status")
	yamldoc.Remove(metadata, serverSet...)
	yamldoc.Remove(get(metadata, "annotations"), lastApplied)
	retain(get(metadata, "finalizers"), func(f *yaml.Node) bool { return !strings.HasPrefix(f.Value, orcGroup+"/") })
	switch {
	case !s.managed || s.id == "":
	case onlyImported(s.kind):
		s.importInstead()
	default:
		set(s.node, s.id, "metadata", "annotations", api.AnnotationAdopt)
	}
	dropEmptyLists(metadata, "annotations", "finalizers")
	return true
}

func onlyImported(kind string) bool {
	root, _ := schema.Of(kind)
	return slices.ContainsFunc(root.Properties["spec"].Rules, func(r schema.Rule) bool { return r.Expression == "has(self.__import__)" })
}

// importInstead keeps a resource that Plumb cannot manage within reach of the objects that refer to it.
func (s *subject) importInstead() {
	spec := get(s.node, "spec")
	yamldoc.Remove(spec, "resource", "managedOptions")
	set(s.node, string(api.ManagementPolicyUnmanaged), "spec", "managementPolicy")
	set(s.node, s.id, "spec", "import", "id")
	s.warn(s.node, fmt.Sprintf("Plumb only imports a %s, so this one is now imported by its id, and is never changed or deleted", s.kind))
}

// keepDirections gives a rule without a direction that of the rule which ORC took it to mean.
func (s *subject) keepDirections() {
	declared := items(s.node, "spec", "resource", "rules")
	for _, rule := range declared {
		if text(rule, "direction") != "" {
			continue
		}
		var directions []string
		for _, actual := range items(s.node, "status", "resource", "rules") {
			direction := text(actual, "direction")
			matched := slices.ContainsFunc(declared, func(other *yaml.Node) bool {
				return text(other, "direction") == direction && sameTraffic(other, actual)
			})
			if sameTraffic(rule, actual) && !matched {
				directions = append(directions, direction)
			}
		}
		if len(directions) == 1 {
			set(rule, directions[0], "direction")
		}
	}
}

func sameTraffic(a, b *yaml.Node) bool {
	paths := [][]string{{"ethertype"}, {"protocol"}, {"remoteIPPrefix"}, {"remoteGroupID"}, {"portRange", "min"}, {"portRange", "max"}}
	return !slices.ContainsFunc(paths, func(path []string) bool { return text(a, path...) != text(b, path...) })
}
