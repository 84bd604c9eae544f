// Package cluster has the recipes for machines. A recipe expands into plain objects, in memory, and touches no cloud.
package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
)

// Part is one of the objects that a recipe expands into.
type Part struct {
	Object api.Object
	// Member names the machine that the object belongs to, and Zone is that machine's.
	Member, Zone string
	// Source maps the object's fields to the recipe's; "" stands for all that are not listed.
	Source map[string]string
}

// Lookup is a resource that a recipe names by its name or id in the cloud, where other fields name objects.
type Lookup struct {
	Kind string
	// Name is what the parts call it. It has a colon, so no declared object can have it.
	Name, Query string
	Source      string
}

// Recipe is what an instance group expands into.
type Recipe struct {
	Parts   []Part
	Lookups []Lookup

	group *v1alpha1.InstanceGroup
}

// Kinds lists all kinds in which a group can own resources, whatever its spec is today.
var Kinds = []string{"Server", "Port", "FloatingIP", "Volume", "ServerGroup"}

// MemberName is the name of a group's nth server, counting from 1, and of its port, volume and floating IP.
func MemberName(group string, n int) string { return fmt.Sprintf("%s-%d", group, n) }

// Expand turns a group into a server group and, for each member, a port and a server with what else it asks for.
func Expand(group *v1alpha1.InstanceGroup) Recipe {
	r := Recipe{group: group}
	spec := group.Spec
	r.add(&api.ServerGroup{ObjectMeta: r.meta(group.Name), Spec: api.ServerGroupSpec{
		Resource: &api.ServerGroupResource{Policy: cmp.Or(spec.ServerGroupPolicy, api.SoftAntiAffinity)},
	}}, Part{Source: map[string]string{"name": "metadata.name"}})

	shared := template{
		flavor:      r.lookUp("Flavor", spec.MachineType, "spec.machineType"),
		image:       r.lookUp("Image", spec.Image, "spec.image"),
		volumeType:  r.lookUp("VolumeType", spec.RootVolumeType, "spec.rootVolumeType"),
		groups:      slices.Clone(spec.SecurityGroupRefs),
		groupSource: map[string]string{},
	}
	for i := range spec.SecurityGroupRefs {
		shared.groupSource[fmt.Sprintf("securityGroupRefs[%d]", i)] = fmt.Sprintf("spec.securityGroupRefs[%d]", i)
	}
	for i, name := range spec.AdditionalSecurityGroups {
		shared.groups = append(shared.groups, r.lookUp("SecurityGroup", name, fmt.Sprintf("spec.additionalSecurityGroups[%d]", i)))
	}
	if shared.floatingNetwork = spec.FloatingNetworkRef; spec.AssociatePublicIP && shared.floatingNetwork == "" {
		shared.floatingNetwork = group.Name + ":external"
		r.add(&api.Network{ObjectMeta: r.meta(shared.floatingNetwork), Spec: api.NetworkSpec{
			CommonSpec: api.CommonSpec{ManagementPolicy: api.ManagementPolicyUnmanaged},
			Import:     &api.NetworkImport{Filter: &api.NetworkFilter{External: new(true)}},
		}}, Part{Source: map[string]string{"": "spec.associatePublicIp"}})
	}
	for i := range spec.MinSize {
		r.addMember(i, shared)
	}
	return r
}

// template holds the references that all members share.
type template struct {
	flavor, image, volumeType, floatingNetwork string
	groups                                     []string
	groupSource                                map[string]string
}

func (r *Recipe) addMember(i int, shared template) {
	spec, name := r.group.Spec, MemberName(r.group.Name, i+1)
	zone, _ := inTurn(spec.Zones, i)
	subnet, nth := inTurn(spec.SubnetRefs, i)
	foreign := spec.Foreign
	part := func(source map[string]string) Part { return Part{Member: name, Zone: zone, Source: source} }

	portSource := maps.Clone(shared.groupSource)
	portSource["addresses[0].subnetRef"] = fmt.Sprintf("spec.subnetRefs[%d]", nth)
	r.add(&api.Port{ObjectMeta: r.meta(name), Spec: api.PortSpec{
		Resource: &api.PortResource{
			Addresses: []api.Address{{SubnetRef: subnet}}, SecurityGroupRefs: shared.groups, AllowedAddressPairs: spec.AllowedAddressPairs,
		},
		Foreign: api.PortForeign{
			Keep: foreign.Keep, Tags: foreign.Tags, SecurityGroups: foreign.SecurityGroups, AllowedAddressPairs: foreign.AllowedAddressPairs,
		},
	}}, part(portSource))

	server := &api.ServerResource{
		FlavorRef: shared.flavor, ImageRef: shared.image, Ports: []api.ServerPort{{PortRef: name}},
		UserData: spec.UserData, KeypairRef: spec.KeypairRef, AvailabilityZone: zone, Metadata: metadata(spec.CloudLabels),
		SchedulerHints: &api.SchedulerHints{ServerGroupRef: r.group.Name},
	}
	if spec.BootFromVolume {
		server.ImageRef, server.BootVolume = "", &api.BootVolume{VolumeRef: name}
		r.add(&api.Volume{ObjectMeta: r.meta(name), Spec: api.VolumeSpec{
			Resource: &api.VolumeResource{Size: spec.RootVolumeSize, ImageRef: shared.image, VolumeTypeRef: shared.volumeType},
			Foreign:  api.VolumeForeign{Keep: foreign.Keep},
		}}, part(nil))
	}
	r.add(&api.Server{ObjectMeta: r.meta(name), Spec: api.ServerSpec{
		Resource: server,
		Foreign: api.ServerForeign{
			Keep: foreign.Keep, Tags: foreign.Tags, Metadata: foreign.Metadata, Volumes: foreign.Volumes, Ports: foreign.Ports,
		},
	}}, part(map[string]string{"keypairRef": "spec.keypairRef", "userData": "spec.userData", "userData.secretRef": "spec.userData.secretRef"}))

	if spec.AssociatePublicIP {
		r.add(&api.FloatingIP{ObjectMeta: r.meta(name), Spec: api.FloatingIPSpec{
			Resource: &api.FloatingIPResource{FloatingNetworkRef: shared.floatingNetwork, PortRef: name},
			Foreign:  api.TagsForeign{Keep: foreign.Keep, Tags: foreign.Tags},
		}}, part(map[string]string{"floatingNetworkRef": "spec.floatingNetworkRef"}))
	}
}

func (r *Recipe) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.group.Namespace, Name: name}
}

func (r *Recipe) add(object api.Object, part Part) {
	part.Object = object
	r.Parts = append(r.Parts, part)
}

// lookUp returns the name by which the parts refer to a resource of the cloud, or "" for no query.
func (r *Recipe) lookUp(kind, query, source string) string {
	if query == "" {
		return ""
	}
	name := r.group.Name + ":" + query
	if !slices.ContainsFunc(r.Lookups, func(l Lookup) bool { return l.Kind == kind && l.Name == name }) {
		r.Lookups = append(r.Lookups, Lookup{kind, name, query, source})
	}
	return name
}

// inTurn deals items out to members round-robin.
func inTurn(items []string, member int) (item string, index int) {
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
