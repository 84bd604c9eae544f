package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
)

// Kinds lists all kinds in which a group can own resources, whatever its spec is today.
var Kinds = []string{"Server", "Port", "FloatingIP", "Volume", "ServerGroup"}

// MemberName is the name of a group's nth server, counting from 1, and of its port, volume and floating IP.
func MemberName(group string, n int) string { return fmt.Sprintf("%s-%d", group, n) }

// groupContext is what a Cluster decides for one of its groups. The zero value suits a group on its own.
type groupContext struct {
	// numbers are those of the members, in place of 1 to minSize.
	numbers []int
	// nameInCloud is optional.
	nameInCloud func(kind, name string) string
	// serverGroup names one that is shared with other groups.
	serverGroup   string
	noServerGroup bool
	// private names the subnets whose members get no floating IP.
	private []string
	// volumes go to the first member.
	volumes     []api.ServerVolume
	configDrive *bool
}

func (s groupContext) name(kind, name string) string {
	if s.nameInCloud == nil {
		return ""
	}
	return s.nameInCloud(kind, name)
}

// Expand turns a group into a server group and, for each member, a port and a server with what else it asks for.
func Expand(group *v1alpha1.InstanceGroup) Recipe { return expandIn(groupContext{}, group) }

func expandIn(s groupContext, group *v1alpha1.InstanceGroup) Recipe {
	r := Recipe{namespace: group.Namespace, name: group.Name}
	spec := group.Spec
	if s.serverGroup == "" && !s.noServerGroup {
		s.serverGroup = group.Name
		r.addServerGroup(group.Name, s.name("ServerGroup", group.Name), cmp.Or(spec.ServerGroupPolicy, api.SoftAntiAffinity))
	}

	shared := template{
		groupContext: s,
		spec:         spec,
		flavor:       r.lookUp("Flavor", spec.MachineType, "spec.machineType"),
		image:        r.lookUp("Image", spec.Image, "spec.image"),
		volumeType:   r.lookUp("VolumeType", spec.RootVolumeType, "spec.rootVolumeType"),
		groups:       slices.Clone(spec.SecurityGroupRefs),
		groupSource:  map[string]string{},
	}
	for i := range spec.SecurityGroupRefs {
		shared.groupSource[fmt.Sprintf("securityGroupRefs[%d]", i)] = fmt.Sprintf("spec.securityGroupRefs[%d]", i)
	}
	for i, name := range spec.AdditionalSecurityGroups {
		shared.groups = append(shared.groups, r.lookUp("SecurityGroup", name, fmt.Sprintf("spec.additionalSecurityGroups[%d]", i)))
	}
	shared.floatingNetwork = spec.FloatingNetworkRef
	if spec.AssociatePublicIP && shared.floatingNetwork == "" {
		shared.floatingNetwork = group.Name + ":external"
		r.importNetwork(shared.floatingNetwork, api.NetworkImport{Filter: &api.NetworkFilter{External: new(true)}}, "spec.associatePublicIp")
	}
	for i := range spec.MinSize {
		r.addMember(i, shared)
	}
	for _, n := range s.numbers {
		r.addMember(n-1, shared)
	}
	return r
}

func (r *Recipe) addServerGroup(name, nameInCloud string, policy api.ServerGroupPolicy) {
	r.add(&api.ServerGroup{ObjectMeta: r.meta(name), Spec: api.ServerGroupSpec{
		Resource: &api.ServerGroupResource{Name: nameInCloud, Policy: policy},
	}}, Part{Source: map[string]string{"name": "metadata.name"}})
}

// template holds what all members share.
type template struct {
	groupContext
	spec                                       v1alpha1.InstanceGroupSpec
	flavor, image, volumeType, floatingNetwork string
	groups                                     []string
	groupSource                                map[string]string
}

func (r *Recipe) addMember(i int, shared template) {
	spec, name := shared.spec, MemberName(r.name, i+1)
	zone, _ := roundRobin(spec.Zones, i)
	subnet, nth := roundRobin(spec.SubnetRefs, i)
	foreign := spec.Foreign
	part := func(source map[string]string) Part { return Part{Member: name, Zone: zone, Source: source} }

	portSource := maps.Clone(shared.groupSource)
	portSource["addresses[0].subnetRef"] = fmt.Sprintf("spec.subnetRefs[%d]", nth)
	r.add(&api.Port{ObjectMeta: r.meta(name), Spec: api.PortSpec{
		Resource: &api.PortResource{
			Name:      shared.name("Port", name),
			Addresses: []api.Address{{SubnetRef: subnet}}, SecurityGroupRefs: shared.groups, AllowedAddressPairs: spec.AllowedAddressPairs,
		},
		Foreign: api.PortForeign{
			Keep: foreign.Keep, Tags: foreign.Tags, SecurityGroups: foreign.SecurityGroups, AllowedAddressPairs: foreign.AllowedAddressPairs,
		},
	}}, part(portSource))

	server := &api.ServerResource{
		FlavorRef: shared.flavor, ImageRef: shared.image, Ports: []api.ServerPort{{PortRef: name}},
		UserData: spec.UserData, KeypairRef: spec.KeypairRef, AvailabilityZone: zone, Metadata: metadata(spec.CloudLabels),
		Name: shared.name("Server", name), SchedulerHints: &api.SchedulerHints{ServerGroupRef: shared.serverGroup}, ConfigDrive: shared.configDrive,
	}
	if i == 0 {
		server.Volumes = shared.volumes
	}
	if spec.BootFromVolume {
		server.ImageRef, server.BootVolume = "", &api.BootVolume{VolumeRef: name}
		r.add(&api.Volume{ObjectMeta: r.meta(name), Spec: api.VolumeSpec{
			Resource: &api.VolumeResource{Name: shared.name("Volume", name), Size: spec.RootVolumeSize, ImageRef: shared.image, VolumeTypeRef: shared.volumeType},
			Foreign:  api.VolumeForeign{Keep: foreign.Keep},
		}}, part(nil))
	}
	r.add(&api.Server{ObjectMeta: r.meta(name), Spec: api.ServerSpec{
		Resource: server,
		Foreign: api.ServerForeign{
			Keep: foreign.Keep, Tags: foreign.Tags, Metadata: foreign.Metadata, Volumes: foreign.Volumes, Ports: foreign.Ports,
		},
	}}, part(map[string]string{"keypairRef": "spec.keypairRef", "userData": "spec.userData", "userData.secretRef": "spec.userData.secretRef", "availabilityZone": "spec.zones"}))

	if spec.AssociatePublicIP && !slices.Contains(shared.private, subnet) {
		r.add(&api.FloatingIP{ObjectMeta: r.meta(name), Spec: api.FloatingIPSpec{
			Resource: &api.FloatingIPResource{FloatingNetworkRef: shared.floatingNetwork, PortRef: name},
			Foreign:  api.TagsForeign{Keep: foreign.Keep, Tags: foreign.Tags},
		}}, part(map[string]string{"floatingNetworkRef": "spec.floatingNetworkRef"}))
	}
}

// roundRobin deals items out to members round-robin.
func roundRobin(items []string, member int) (item string, index int) {
	if len(items) == 0 {
		return "", 0
	}
	return items[member%len(items)], member % len(items)
}

func metadata(labels map[string]string) []api.ServerMetadata {
	var items []api.ServerMetadata
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		items = append(items, api.ServerMetadata{Key: key, Value: labels[key]})
	}
	return items
}

// Governing names, for each field of a group's spec, the kind and the field that it ends up in.
// minSize and associatePublicIp have none: they add and remove whole resources.
var Governing = map[string]struct{ Kind, Field, Note string }{
	"machineType":              {Kind: "Server", Field: "flavorRef"},
	"image":                    {Kind: "Server", Field: "imageRef", Note: "with bootFromVolume, the root volume is replaced too"},
	"zones":                    {Kind: "Server", Field: "availabilityZone"},
	"subnetRefs":               {Kind: "Port", Field: "addresses", Note: "a subnet of another network replaces the port"},
	"securityGroupRefs":        {Kind: "Port", Field: "securityGroupRefs"},
	"additionalSecurityGroups": {Kind: "Port", Field: "securityGroupRefs"},
	"allowedAddressPairs":      {Kind: "Port", Field: "allowedAddressPairs"},
	"floatingNetworkRef":       {Kind: "FloatingIP", Field: "floatingNetworkRef"},
	"bootFromVolume":           {Kind: "Server", Field: "bootVolume.volumeRef"},
	"rootVolumeSize":           {Kind: "Volume", Field: "size"},
	"rootVolumeType":           {Kind: "Volume", Field: "volumeTypeRef"},
	"userData":                 {Kind: "Server", Field: "userData"},
	"keypairRef":               {Kind: "Server", Field: "keypairRef"},
	"cloudLabels":              {Kind: "Server", Field: "metadata"},
	"serverGroupPolicy":        {Kind: "ServerGroup", Field: "policy"},
}

// Machines turns a group on vSphere into its members. Each is the template, with what the group says on top.
func Machines(group *v1alpha1.InstanceGroup, template *vsphere.VSphereMachineTemplate) []*vsphere.VSphereMachine {
	machines := make([]*vsphere.VSphereMachine, group.Spec.MinSize)
	for i := range machines {
		shape := template.Spec.Template.DeepCopy()
		machines[i] = &vsphere.VSphereMachine{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: group.Namespace, Name: MemberName(group.Name, i+1), Labels: shape.Metadata.Labels, Annotations: shape.Metadata.Annotations,
			},
			Spec: shape.Spec,
		}
		if data := group.Spec.UserData; data != nil && data.SecretRef != "" {
			machines[i].Spec.UserData = &vsphere.UserData{SecretRef: data.SecretRef}
		}
	}
	return machines
}

// Unshareable returns a field of a template that can serve only one machine, or "" if it has none.
func Unshareable(spec vsphere.VSphereMachineSpec) string {
	for i, device := range spec.Network.Devices {
		switch {
		case len(device.IPAddrs) > 0:
			return fmt.Sprintf("network.devices[%d].ipAddrs", i)
		case device.MACAddr != "":
			return fmt.Sprintf("network.devices[%d].macAddr", i)
		}
	}
	return ""
}
