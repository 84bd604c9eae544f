package cluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
)

// Cluster is a stored cluster with all that belongs to it.
type Cluster struct {
	*stored.Cluster
	Groups    []*stored.InstanceGroup
	PublicKey string
	// Owner is the id that marks its resources.
	Owner string
	Facts Facts
}

// RootRecipe is one root of a Cluster.
type RootRecipe struct {
	Recipe
	// Kind and Name are the root's. Kinds lists all in which it can own resources, whatever the spec is today.
	Kind, Name string
	Kinds      []string
	// Losses says, by kind, what is at stake when the spec drops such a resource.
	Losses map[string]string
	// Group is nil for what the Cluster itself declares.
	Group *stored.InstanceGroup
}

// KindAPI is the kind of the root that has the API's load balancer. It is apart from the Cluster's own because it
// refers to the control plane's ports, and so cannot be planned without them.
const KindAPI = "ClusterAPI"

// The names by which the parts refer to each other. One with a colon is only looked up.
const (
	networkName  = "network"
	routerName   = "router"
	externalName = "cluster:external"
	apiName      = "api"
)

// Expand returns the Cluster's own root, that of its API, and one for each group. The cluster must pass Check.
func (c Cluster) Expand(membership Membership, inputs BootInputs) []RootRecipe {
	shared := RootRecipe{
		Recipe: Recipe{name: "cluster"}, Kind: stored.KindCluster, Name: c.Name,
		Kinds: []string{"Network", "Subnet", "Router", "RouterInterface", "SecurityGroup", "KeyPair", "ServerGroup", "Volume"},
	}
	if !c.hasRouter() {
		shared.Losses = lossOf("the servers lose their way to the outside", "Router", "RouterInterface")
	}
	c.addNetwork(&shared.Recipe)
	c.addSecurityGroups(&shared.Recipe)
	keyPair := c.addKeyPair(&shared.Recipe)
	volumes := c.addEtcdVolumes(&shared.Recipe)
	c.addSharedServerGroups(&shared.Recipe)

	var groups []RootRecipe
	for _, g := range c.Groups {
		groups = append(groups, RootRecipe{
			Recipe: c.expandGroup(g, keyPair, volumes[g.Name], membership, inputs), Kind: stored.KindInstanceGroup, Name: g.Name, Kinds: Kinds, Group: g,
			Losses: lossOf("etcd loses a volume", "Volume"),
		})
	}
	endpoint := RootRecipe{Recipe: Recipe{name: apiName}, Kind: KindAPI, Name: c.Name, Kinds: []string{"LoadBalancer", "FloatingIP"}}
	endpoint.Losses = lossOf("the API loses an address that its clients may use", endpoint.Kinds...)
	if c.HasLoadBalancer() {
		c.addLoadBalancer(&endpoint.Recipe, groups, membership.OutOfLoadBalancer)
	}
	return append([]RootRecipe{shared, endpoint}, groups...)
}

func lossOf(loss string, kinds ...string) map[string]string {
	losses := map[string]string{}
	for _, kind := range kinds {
		losses[kind] = loss
	}
	return losses
}

func (c Cluster) openStack() stored.OpenStack { return c.Spec.CloudConfig.OpenStack }

func dashed(name string) string { return strings.ReplaceAll(name, ".", "-") }

// Group returns the instance group with this name, or nil.
func (c Cluster) Group(name string) *stored.InstanceGroup {
	if i := slices.IndexFunc(c.Groups, func(g *stored.InstanceGroup) bool { return g.Name == name }); i >= 0 {
		return c.Groups[i]
	}
	return nil
}

func (c Cluster) has(role stored.Role) bool {
	return slices.ContainsFunc(c.Groups, func(g *stored.InstanceGroup) bool { return g.Role() == role })
}

// addKeyPair returns the name that the servers refer to, or "" if they get no key.
func (c Cluster) addKeyPair(r *Recipe) string {
	fields := strings.Fields(c.PublicKey)
	if c.Spec.SSHKeyName != "" || len(fields) < 2 {
		return r.lookUp("KeyPair", c.Spec.SSHKeyName, "spec.sshKeyName")
	}
	// A new key is a new key pair, so that new servers can have it while the others stay. Names are unique to a
	// user, who may have two clusters of one name.
	sum := sha256.Sum256([]byte(fields[1]))
	name := fmt.Sprintf("ssh-%x", sum[:4])
	r.add(&api.KeyPair{ObjectMeta: r.meta(name), Spec: api.KeyPairSpec{Resource: &api.KeyPairResource{
		Name: fmt.Sprintf("kubernetes-%s-%s-%x", dashed(c.Name), c.Owner, sum[:4]), PublicKey: fields[0] + " " + fields[1],
	}}}, from("metadata.name"))
	return name
}

const defaultEtcdSize = 20

// addEtcdVolumes returns the volumes by the group whose server has them. They are the Cluster's, and so outlive it.
func (c Cluster) addEtcdVolumes(r *Recipe) map[string][]api.ServerVolume {
	var labels []api.VolumeMetadata
	for _, key := range slices.Sorted(maps.Keys(c.Spec.CloudLabels)) {
		labels = append(labels, api.VolumeMetadata{Name: key, Value: c.Spec.CloudLabels[key]})
	}
	byGroup := map[string][]api.ServerVolume{}
	for i, etcd := range c.Spec.EtcdClusters {
		for j, member := range etcd.Members {
			name, source := etcdVolume(etcd, member), fmt.Sprintf("spec.etcdClusters[%d].etcdMembers[%d]", i, j)
			part := from(source)
			part.Zone, _ = roundRobin(c.ZonesOf(c.Group(member.InstanceGroup)), 0)
			r.add(&api.Volume{ObjectMeta: r.meta(name), Spec: api.VolumeSpec{Resource: &api.VolumeResource{
				Name: name + "." + c.Name, Size: cmp.Or(member.VolumeSize, defaultEtcdSize), Metadata: labels,
				VolumeTypeRef: r.lookUp("VolumeType", member.VolumeType, source+".volumeType"),
			}}}, part)
			byGroup[member.InstanceGroup] = append(byGroup[member.InstanceGroup], api.ServerVolume{VolumeRef: name})
		}
	}
	return byGroup
}
