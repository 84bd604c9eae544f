package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
)

// InstanceGroup is a number of identical servers, named after the group with
// the suffixes -1, -2 and so on. On OpenStack each has a port of the same name;
// on vSphere each is a VSphereMachine created from a template.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.minSize,statuspath=.status.replicas
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=Size,type=integer,JSONPath=`.spec.minSize`
// +kubebuilder:printcolumn:name=Running,type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name=Outdated,type=integer,JSONPath=`.status.outdatedReplicas`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type InstanceGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec InstanceGroupSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status InstanceGroupStatus `json:"status,omitempty,omitzero"`
}

// InstanceGroupSpec declares a group's members.
// +kubebuilder:validation:XValidation:rule="!has(self.floatingNetworkRef) || (has(self.associatePublicIp) && self.associatePublicIp)",message="floatingNetworkRef needs associatePublicIp: true"
// +kubebuilder:validation:XValidation:rule="has(self.rootVolumeSize) == (has(self.bootFromVolume) && self.bootFromVolume)",message="rootVolumeSize and bootFromVolume: true go together; set both or neither"
// +kubebuilder:validation:XValidation:rule="!has(self.rootVolumeType) || (has(self.bootFromVolume) && self.bootFromVolume)",message="rootVolumeType needs bootFromVolume: true"
// +kubebuilder:validation:XValidation:rule="has(self.machineTemplateRef) || (has(self.machineType) && has(self.image) && has(self.subnetRefs))",message="set machineType, image and subnetRefs, or for vSphere, machineTemplateRef"
// +kubebuilder:validation:XValidation:rule="!has(self.machineTemplateRef) || !(has(self.machineType) || has(self.image) || has(self.zones) || has(self.subnetRefs) || has(self.securityGroupRefs) || has(self.additionalSecurityGroups) || has(self.allowedAddressPairs) || has(self.associatePublicIp) || has(self.bootFromVolume) || has(self.keypairRef) || has(self.cloudLabels) || has(self.serverGroupPolicy) || has(self.foreign) || has(self.cloudCredentialsRef))",message="with machineTemplateRef, the template describes the members; keep only minSize, userData and managedOptions beside it"
type InstanceGroupSpec struct {
	// minSize is the number of members.
	// +required
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MinSize int `json:"minSize"`

	// machineTemplateRef names the VSphereMachineTemplate object that members
	// are created from. Omitted, the group is on OpenStack, and needs
	// machineType, image and subnetRefs.
	MachineTemplateRef openstack.Ref `json:"machineTemplateRef,omitempty"`

	// machineType is the name or id of the members' flavor in the cloud.
	MachineType openstack.Text `json:"machineType,omitempty"`

	// image is the name or id of the members' image in the cloud.
	Image openstack.Text `json:"image,omitempty"`

	// zones are the availability zones that members are placed in, in turn.
	// Omitted, the cloud chooses.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Zones []openstack.Text `json:"zones,omitempty"`

	// subnetRefs name the Subnet objects that members are placed on, in turn.
	// Each member is on one.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	SubnetRefs []openstack.Ref `json:"subnetRefs,omitempty"`

	// securityGroupRefs name SecurityGroup objects that apply to every member's
	// port. With neither these nor additionalSecurityGroups, none does.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	SecurityGroupRefs []openstack.Ref `json:"securityGroupRefs,omitempty"`

	// additionalSecurityGroups are the names or ids of groups that already
	// exist in the cloud, and apply to every member's port as well. A name must
	// match exactly one group.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	AdditionalSecurityGroups []openstack.Text `json:"additionalSecurityGroups,omitempty"`

	// allowedAddressPairs are further source addresses that every member may
	// send from, such as a virtual IP or a range of pods.
	// +kubebuilder:validation:MaxItems=128
	// +listType=atomic
	AllowedAddressPairs []openstack.AllowedAddressPair `json:"allowedAddressPairs,omitempty"`

	// associatePublicIp gives each member a floating IP. Omitted, they have
	// none.
	AssociatePublicIP bool `json:"associatePublicIp,omitempty"`

	// floatingNetworkRef names the external Network object that the floating
	// IPs come from. It needs associatePublicIp. Omitted, it is the cloud's
	// only external network.
	FloatingNetworkRef openstack.Ref `json:"floatingNetworkRef,omitempty"`

	// bootFromVolume gives each member a root volume created from the image.
	// Omitted, members boot from the flavor's own disk.
	BootFromVolume bool `json:"bootFromVolume,omitempty"`

	// rootVolumeSize is the size of each root volume in GiB. It is required
	// with bootFromVolume, and not allowed without.
	// +kubebuilder:validation:Minimum=1
	RootVolumeSize int `json:"rootVolumeSize,omitempty"`

	// rootVolumeType is the name or id of the root volumes' type. It needs
	// bootFromVolume. Omitted, it is the cloud's default type.
	RootVolumeType openstack.Text `json:"rootVolumeType,omitempty"`

	// userData is what cloud-init, or its like, is given at each member's first
	// boot. Omitted, there is none, or on vSphere, the template's.
	UserData *openstack.UserData `json:"userData,omitempty"`

	// keypairRef names the KeyPair object whose public key members are given.
	// Omitted, they get none.
	KeypairRef openstack.Ref `json:"keypairRef,omitempty"`

	// cloudLabels become every member's server metadata. Keys are made of
	// letters, digits, spaces and the signs - _ : and the dot, and may not
	// start with plumb1.
	// +kubebuilder:validation:MaxProperties=128
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[a-zA-Z0-9_:. -]+$') && size(k) <= 255)",message="a key takes 1 to 255 letters, digits, spaces and the signs - _ : ."
	// +kubebuilder:validation:XValidation:rule="self.all(k, !k.matches('^(?i)plumb1'))",message="the prefix plumb1 is reserved for ownership marks; choose another"
	// +kubebuilder:validation:XValidation:rule="self.all(k, size(self[k]) <= 255)",message="a value takes at most 255 characters"
	CloudLabels map[string]string `json:"cloudLabels,omitempty"`

	// serverGroupPolicy is how members are placed on hosts. Omitted, it is
	// soft-anti-affinity: apart where possible.
	ServerGroupPolicy openstack.ServerGroupPolicy `json:"serverGroupPolicy,omitempty"`

	// foreign says what happens to entries that others add to the shared lists
	// of the members' servers and ports.
	Foreign InstanceGroupForeign `json:"foreign,omitempty,omitzero"`

	// managedOptions tunes how the members are treated.
	ManagedOptions *openstack.DriftOptions `json:"managedOptions,omitempty"`

	// cloudCredentialsRef says where the operator finds this object's
	// credentials. Omitted, those that Plumb was started with are used.
	CloudCredentialsRef *openstack.CloudCredentialsRef `json:"cloudCredentialsRef,omitempty"`
}

// InstanceGroupForeign is spec.foreign for an InstanceGroup.
type InstanceGroupForeign struct {
	// keep lists patterns, such as backup-*, for entries that always stay,
	// whatever their list's policy. They match an entry's name, with * for any
	// text, ? for one character and [a-z] for one of a set.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Keep []openstack.Glob `json:"keep,omitempty"`

	// securityGroups is the policy for security groups that someone else added.
	// Omitted, it is Remove, since they grant access.
	SecurityGroups openstack.ForeignPolicy `json:"securityGroups,omitempty"`

	// allowedAddressPairs is the policy for address pairs that someone else
	// added. Omitted, it is Keep.
	AllowedAddressPairs openstack.ForeignPolicy `json:"allowedAddressPairs,omitempty"`

	// tags is the policy for tags that someone else added. Omitted, it is Keep.
	Tags openstack.ForeignPolicy `json:"tags,omitempty"`

	// metadata is the policy for metadata keys that someone else added.
	// Omitted, it is Keep.
	Metadata openstack.ForeignPolicy `json:"metadata,omitempty"`

	// volumes is the policy for attached volumes that someone else added.
	// Omitted, it is Keep.
	Volumes openstack.ForeignPolicy `json:"volumes,omitempty"`

	// ports is the policy for attached ports that someone else added. Omitted,
	// it is Keep.
	Ports openstack.ForeignPolicy `json:"ports,omitempty"`
}

// InstanceGroupStatus sums up a group's members.
type InstanceGroupStatus struct {
	openstack.SyncStatus `json:",inline"`

	// replicas is the number of members that have a server.
	// +optional
	Replicas int `json:"replicas"`

	// readyReplicas is the number of members that can be used.
	// +optional
	ReadyReplicas int `json:"readyReplicas"`

	// outdatedReplicas is the number of members that wait for a disruptive
	// change or a replacement.
	// +optional
	OutdatedReplicas int `json:"outdatedReplicas"`

	// members describe each member.
	// +listType=map
	// +listMapKey=name
	Members []Member `json:"members,omitempty"`
}

// Member is the observed state of one member of a group.
type Member struct {
	// name is the name of its server and of its port.
	// +required
	Name string `json:"name"`

	// serverID is the id of its server, if it has one.
	ServerID string `json:"serverID,omitempty"`

	// status is the state of its server, such as BUILD, ACTIVE or poweredOn.
	Status string `json:"status,omitempty"`

	// zone is the availability zone that it runs in.
	Zone string `json:"zone,omitempty"`

	// addresses are the addresses of its port, or those that its guest reports.
	// +listType=atomic
	Addresses []string `json:"addresses,omitempty"`

	// floatingIP is its external address, if it has one.
	FloatingIP string `json:"floatingIP,omitempty"`

	// outdated says that it waits for a disruptive change or a replacement.
	Outdated bool `json:"outdated,omitempty"`
}
