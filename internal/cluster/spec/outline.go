package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/object/manifest"
)

// Outline is a new cluster as the flags of create cluster describe it.
type Outline struct {
	Name                         string
	Zones, ControlPlaneZones     []string
	ControlPlane, Nodes, Bastion Machines
	Image, KubernetesVersion     string
	ControllerImage              string
	ControlPlaneAffinity         string
	AssociatePublicIP            *bool
	CloudLabels                  map[string]string

	NetworkCIDR, NetworkID      string
	SubnetIDs, UtilitySubnetIDs []string
	Topology, Networking        string
	Router                      api.Router

	LoadBalancerType, APIName string
	LoadBalancer              api.LoadBalancer
	AdminAccess, SSHAccess    []string

	EtcdClusters    []string
	EtcdStorageType string
}

// Machines describes the servers of one role. A nil Count asks for the default.
type Machines struct {
	Count          *int
	Size, Image    string
	SecurityGroups []string
	// VolumeSize, if set, makes the servers boot from volumes of that many GiB.
	VolumeSize int
}

var networkings = map[string]api.Networking{
	"kubenet": {Kubenet: &api.Marker{}}, "kindnet": {Kindnet: &api.Marker{}}, "cilium": {Cilium: &api.Cilium{}},
	"calico": {Calico: &api.Calico{}}, "kube-router": {KubeRouter: &api.Marker{}}, "cni": {CNI: &api.Marker{}},
	"flannel": {Flannel: &api.Flannel{Backend: "vxlan"}}, "flannel-vxlan": {Flannel: &api.Flannel{Backend: "vxlan"}},
	"flannel-udp": {Flannel: &api.Flannel{Backend: "udp"}},
}

var affinities = []string{string(openstack.SoftAntiAffinity), string(openstack.AntiAffinity), api.NoServerGroup}

var balancerTypes = map[string]string{"": "", "public": api.LoadBalancerPublic, "internal": api.LoadBalancerInternal}

// check returns errors that name the flags.
func (o Outline) check() error {
	var errs []error
	need := func(holds bool, format string, args ...any) {
		if !holds {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	_, knownNetworking := networkings[o.Networking]
	_, knownType := balancerTypes[strings.ToLower(o.LoadBalancerType)]
	count := o.controlPlaneCount()
	need(len(o.Zones) > 0, "--zones is missing; name the availability zones, as in --zones az1,az2")
	need(cmp.Or(o.ControlPlane.Image, o.Image) != "" && cmp.Or(o.Nodes.Image, o.Image) != "", "--image is missing; name an image of the cloud")
	need(o.ControlPlane.Size != "", "--control-plane-size is missing; name a flavor")
	need(o.Nodes.Size != "", "--node-size is missing; name a flavor")
	need(count > 0 && count%2 == 1, "the control plane would have %d servers, and etcd needs an odd number; give --control-plane-count 1 or 3", count)
	need(o.Nodes.Count == nil || *o.Nodes.Count >= 0, "--node-count cannot be below 0")
	need(min(o.ControlPlane.VolumeSize, o.Nodes.VolumeSize) >= 0, "--control-plane-volume-size and --node-volume-size cannot be below 0")
	need(slices.Contains(affinities, o.ControlPlaneAffinity), "--control-plane-affinity is %q; use one of %s", o.ControlPlaneAffinity, strings.Join(affinities, ", "))
	for _, access := range []struct {
		flag   string
		ranges []string
	}{{"--admin-access", o.AdminAccess}, {"--ssh-access", o.SSHAccess}} {
		open := slices.DeleteFunc(slices.Clone(access.ranges), func(cidr string) bool { return !cluster.IsEveryAddress(cidr) })
		need(len(open) == 0 || len(open) == len(access.ranges), "%s has other ranges beside %s, which lets everyone in; give one or the other", access.flag, strings.Join(open, " and "))
	}
	need(o.Topology == "public" || o.Topology == "private", "--topology is %q; use public or private", o.Topology)
	need(knownNetworking, "--networking is %q; use one of %s", o.Networking, strings.Join(slices.Sorted(maps.Keys(networkings)), ", "))
	need(knownType, "--api-loadbalancer-type is %q; use public or internal", o.LoadBalancerType)
	needsFloatingIPs := o.Topology == "public" || o.Bastion.Count != nil
	need(o.Router.ExternalNetwork != "" || !needsFloatingIPs,
		"--os-ext-net is missing; name the external network, or use a network that is routed already, with --network-id, --subnets, --topology private and no bastion")
	need(o.NetworkID != "" || len(o.SubnetIDs)+len(o.UtilitySubnetIDs) == 0, "--subnets and --utility-subnets need --network-id, the network that they are on")
	need(len(o.UtilitySubnetIDs) == 0 || o.Topology == "private", "--utility-subnets needs --topology private")
	need(o.NetworkID == "" || o.NetworkCIDR != "" || (len(o.SubnetIDs) > 0 && o.LoadBalancerType == ""),
		"--network-cidr is missing; with --network-id, give the range that the cluster's subnets are in")
	for _, ids := range [][]string{o.SubnetIDs, o.UtilitySubnetIDs} {
		need(len(ids) <= 1 || len(ids) == len(o.allZones()), "%d subnets are given for %d zones; give one for all, or one for each", len(ids), len(o.allZones()))
	}
	return errors.Join(errs...)
}

func (o Outline) controlPlaneCount() int {
	return *cmp.Or(o.ControlPlane.Count, new(max(1, len(o.ControlPlaneZones))))
}

func (o Outline) allZones() (zones []string) {
	for _, zone := range slices.Concat(o.Zones, o.ControlPlaneZones) {
		if !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}

// Manifests returns the Cluster, and then its groups.
func (o Outline) Manifests() ([]manifest.File, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	c := &api.Cluster{TypeMeta: typeOf(api.KindCluster), ObjectMeta: metav1.ObjectMeta{Name: o.Name}, Spec: api.ClusterSpec{
		CloudProvider: "openstack", KubernetesVersion: o.KubernetesVersion, CloudLabels: o.CloudLabels, NetworkCIDR: o.NetworkCIDR, NetworkID: o.NetworkID, Subnets: o.subnets(),
		Networking: networkings[o.Networking], MasterPublicName: o.APIName, KubernetesAPIAccess: o.AdminAccess, SSHAccess: o.SSHAccess,
	}}
	c.Spec.CloudConfig.OpenStack.Router = o.Router
	// With a config drive, a server gets its user data even if the metadata service is slow or missing.
	c.Spec.CloudConfig.OpenStack.Metadata.ConfigDrive = true
	if o.NetworkID == "" {
		c.Spec.NetworkCIDR = cmp.Or(o.NetworkCIDR, defaultNetworkCIDR)
	}
	c.Spec.CloudControllerManager.Image = o.ControllerImage
	if o.LoadBalancerType != "" {
		c.Spec.API.LoadBalancer = &api.APILoadBalancer{Type: balancerTypes[strings.ToLower(o.LoadBalancerType)]}
		if o.LoadBalancer != (api.LoadBalancer{}) {
			c.Spec.CloudConfig.OpenStack.LoadBalancer = &o.LoadBalancer
		}
	}

	groups := o.controlPlane()
	for _, name := range o.EtcdClusters {
		etcd := api.EtcdCluster{Name: name}
		for _, g := range groups {
			etcd.Members = append(etcd.Members, api.EtcdMember{
				Name: strings.TrimPrefix(g.Name, controlPlanePrefix), InstanceGroup: g.Name, VolumeType: o.EtcdStorageType,
			})
		}
		c.Spec.EtcdClusters = append(c.Spec.EtcdClusters, etcd)
	}
	files := []manifest.File{Write(c)}
	for _, g := range slices.Concat(groups, o.nodes(), o.bastions(c.Spec.Subnets)) {
		files = append(files, Write(g))
	}
	return files, nil
}

// label turns a zone into a part of a name.
func label(zone string) string {
	return strings.Trim(notInLabels.ReplaceAllString(strings.ToLower(zone), "-"), "-")
}

var notInLabels = regexp.MustCompile(`[^a-z0-9]+`)

func (o Outline) subnets() (subnets []api.Subnet) {
	add := func(prefix string, sort api.SubnetType, ids []string) {
		for i, zone := range o.allZones() {
			subnet := api.Subnet{Name: prefix + label(zone), Type: sort, Zone: zone}
			if len(ids) > 0 {
				subnet.ID = ids[i%len(ids)]
			}
			subnets = append(subnets, subnet)
		}
	}
	if o.Topology == "public" {
		add("", api.SubnetPublic, o.SubnetIDs)
		return subnets
	}
	add("", api.SubnetPrivate, o.SubnetIDs)
	// Next to existing subnets, a new one would have no router.
	if len(o.SubnetIDs) == 0 || len(o.UtilitySubnetIDs) > 0 {
		add("utility-", api.SubnetUtility, o.UtilitySubnetIDs)
	}
	return subnets
}

const controlPlanePrefix = "control-plane-"

func (o Outline) controlPlane() (groups []*api.InstanceGroup) {
	zones := o.ControlPlaneZones
	if len(zones) == 0 {
		zones = o.Zones
	}
	for i := range o.controlPlaneCount() {
		zone := label(zones[i%len(zones)])
		name := controlPlanePrefix + zone
		if o.controlPlaneCount() > len(zones) {
			name += fmt.Sprint("-", 1+i/len(zones))
		}
		g := o.group(name, api.RoleControlPlane, o.ControlPlane, 1, zone)
		g.Annotations[api.AnnotationServerGroup], g.Annotations[api.AnnotationAffinity] = controlPlaneServerGroup, o.ControlPlaneAffinity
		groups = append(groups, g)
	}
	return groups
}

// defaultServerGroupMembers is how many servers Nova's default quota allows in a server group.
const defaultServerGroupMembers = 10

func (o Outline) nodes() (groups []*api.InstanceGroup) {
	count := *cmp.Or(o.Nodes.Count, new(len(o.Zones)))
	for i, zone := range o.Zones {
		share := (count + len(o.Zones) - 1 - i) / len(o.Zones)
		g := o.group("nodes-"+label(zone), api.RoleNode, o.Nodes, share, label(zone))
		g.Spec.AssociatePublicIP = cmp.Or(o.AssociatePublicIP, new(false))
		// A rolling update adds one more.
		if share >= defaultServerGroupMembers {
			g.Annotations[api.AnnotationAffinity] = api.NoServerGroup
		}
		groups = append(groups, g)
	}
	return groups
}

func (o Outline) bastions(subnets []api.Subnet) []*api.InstanceGroup {
	if o.Bastion.Count == nil {
		return nil
	}
	utility := slices.IndexFunc(subnets, func(s api.Subnet) bool { return s.Type == api.SubnetUtility })
	machines := Machines{Size: o.Nodes.Size, Image: cmp.Or(o.Bastion.Image, o.Image, o.Nodes.Image)}
	g := o.group("bastions", api.RoleBastion, machines, *o.Bastion.Count, subnets[max(utility, 0)].Name)
	g.Spec.AssociatePublicIP = nil
	return []*api.InstanceGroup{g}
}

func (o Outline) group(name string, role api.Role, m Machines, size int, subnet string) *api.InstanceGroup {
	g := NewGroup(o.Name, name, api.InstanceGroupSpec{
		Role: role, MachineType: m.Size, Image: cmp.Or(m.Image, o.Image), MinSize: &size, MaxSize: &size,
		Subnets: []string{subnet}, AssociatePublicIP: o.AssociatePublicIP, AdditionalSecurityGroups: m.SecurityGroups, RootVolumeSize: m.VolumeSize,
	})
	if m.VolumeSize > 0 {
		g.Annotations[api.AnnotationVolumeBoot] = "true"
	}
	return g
}

// NewGroup returns a group whose servers are kept apart where there are hosts enough. With kOps's default, which
// holds if the annotation is removed, a server that finds no host of its own fails.
func NewGroup(clusterName, name string, spec api.InstanceGroupSpec) *api.InstanceGroup {
	g := &api.InstanceGroup{TypeMeta: typeOf(api.KindInstanceGroup), ObjectMeta: memberOf(clusterName, name), Spec: spec}
	g.Annotations = map[string]string{api.AnnotationAffinity: string(openstack.SoftAntiAffinity)}
	return g
}

// NewKey returns a cluster's SSH key.
func NewKey(clusterName, publicKey string) *api.SSHCredential {
	return &api.SSHCredential{
		TypeMeta: typeOf(api.KindSSHCredential), ObjectMeta: memberOf(clusterName, "admin"),
		Spec: api.SSHCredentialSpec{PublicKey: strings.TrimSpace(publicKey)},
	}
}

func typeOf(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: api.APIVersion, Kind: kind}
}

func memberOf(clusterName, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{api.LabelCluster: clusterName}}
}

// Write returns an object as a manifest.
func Write(object manifest.Value) manifest.File {
	text, _ := yaml.Marshal(object) // The API's types always marshal.
	return manifest.File{Name: FileOf(object.GetObjectKind().GroupVersionKind().Kind, object.GetName()), Text: string(text)}
}
