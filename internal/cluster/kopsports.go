package cluster

import (
	"encoding/base32"
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// The keys of the tags that kOps puts on a server's port.
const (
	kOpsClusterTag = "KubernetesCluster="
	kOpsGroupTag   = "KopsInstanceGroup="
)

// KOpsPorts is what keeps the security groups right on the ports of a cluster that kOps built.
type KOpsPorts struct {
	// Roots has one for each group that has ports.
	Roots []engine.Root
	// Strays names the cluster's ports whose group is not in the spec or has an unknown role, and Portless the groups
	// that should have some.
	Strays, Portless []string
}

// KOpsPorts claims the ports that have kOps's tags for this cluster. Groups whose names match a pattern in keep stay.
func (c Cluster) KOpsPorts(ports []*engine.Observed, keep []string) KOpsPorts {
	var found KOpsPorts
	ids := map[*stored.InstanceGroup][]string{}
	for _, port := range ports {
		status, _ := port.Status.(*api.PortResourceStatus)
		if status == nil || !tagged(status.Tags, kOpsClusterTag+c.Name, strings.HasSuffix(port.Name, "-"+dashed(c.Name))) {
			continue
		}
		i := slices.IndexFunc(c.Groups, func(g *stored.InstanceGroup) bool {
			return roleGroups[g.Role()] != "" && tagged(status.Tags, kOpsGroupTag+dashed(g.Name), c.isPortOf(g, port.Name))
		})
		if i < 0 {
			found.Strays = append(found.Strays, port.Name)
		} else {
			ids[c.Groups[i]] = append(ids[c.Groups[i]], port.ID)
		}
	}
	for _, g := range c.Groups {
		if minSize, _ := g.Sizes(); len(ids[g]) > 0 {
			found.Roots = append(found.Roots, c.claimPorts(g, ids[g], keep))
		} else if minSize > 0 && roleGroups[g.Role()] != "" {
			found.Portless = append(found.Portless, g.Name)
		}
	}
	return found
}

func (c Cluster) isPortOf(g *stored.InstanceGroup, name string) bool {
	return regexp.MustCompile(`^port-` + regexp.QuoteMeta(dashed(g.Name)) + `-\d+-` + regexp.QuoteMeta(dashed(c.Name)) + `$`).MatchString(name)
}

// tagged reports whether a tag is there, whole or as kOps cuts it: to 60 characters, the last six a hash of the whole.
// A tag of that length with no hash could be the start of another's, so it counts only if the port's name agrees.
func tagged(tags []string, tag string, nameAgrees bool) bool {
	const room, hashRoom = 60, 6
	if len(tag) < room {
		return slices.Contains(tags, tag)
	}
	h := fnv.New32a()
	h.Write([]byte(tag))
	hash := strings.ToLower(base32.HexEncoding.EncodeToString(h.Sum(nil)))[:hashRoom]
	return slices.Contains(tags, tag[:room-hashRoom-1]+"-"+hash) || slices.Contains(tags, tag[:room]) && nameAgrees
}

func (c Cluster) claimPorts(g *stored.InstanceGroup, ids, keep []string) engine.Root {
	r := Recipe{name: g.Name}
	groups := []string{r.lookUp("SecurityGroup", roleGroups[g.Role()]+"."+c.Name, "spec.role")}
	if g.Role() == stored.RoleControlPlane && c.openStack().LoadBalancer == nil {
		groups = append(groups, r.lookUp("SecurityGroup", c.apiName(), "spec.role"))
	}
	for i, name := range g.Spec.AdditionalSecurityGroups {
		groups = append(groups, r.lookUp("SecurityGroup", name, fmt.Sprintf("spec.additionalSecurityGroups[%d]", i)))
	}
	root := engine.Root{Key: engine.Key{Kind: stored.KindInstanceGroup, Name: g.Name}}
	for _, lookup := range r.Lookups {
		root.Wants = append(root.Wants, lookup.Want(""))
	}
	root.Wants = append(root.Wants, engine.Want{
		Key: engine.Key{Kind: "Port", Name: g.Name}, Mode: engine.Claim, Locator: engine.Locate(engine.Listed, ids...),
		Spec:  api.PortResource{SecurityGroupRefs: groups},
		Lists: engine.ListPolicy{Authoritative: true, Keep: keep, Foreign: map[string]engine.Policy{"securityGroups": engine.Remove}},
	})
	return root
}
