package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	standalone "plumb.dev/plumb/api/v1alpha1"
)

// InstanceGroup is a number of identical servers in a Cluster, which gives it
// the subnets, security groups and key pair that a group on its own has to
// name.
// +kubebuilder:object:root=true
type InstanceGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec InstanceGroupSpec `json:"spec"`
}

// The annotations of an InstanceGroup.
const (
	AnnotationPrefix = "openstack.kops.io/"
	// AnnotationVolumeBoot is "true" or "enabled" to boot from a volume.
	AnnotationVolumeBoot = AnnotationPrefix + "osVolumeBoot"
	// AnnotationVolumeSize is that volume's size in GiB. It overrides rootVolumeSize.
	AnnotationVolumeSize = AnnotationPrefix + "osVolumeSize"
	// AnnotationAffinity is the server group's policy, or [NoServerGroup]. Omitted, it is anti-affinity.
	AnnotationAffinity = AnnotationPrefix + "serverGroupAffinity"
	// AnnotationServerGroup has all groups with one value share a server group.
	AnnotationServerGroup = AnnotationPrefix + "serverGroupName"
	// AnnotationAddressPair, with any suffix, is an allowed address pair: IP-or-CIDR[,MAC].
	AnnotationAddressPair = AnnotationPrefix + "allowedAddressPair/"
)

// NoServerGroup is the value of [AnnotationAffinity] for servers that are in no server group.
const NoServerGroup = "none"

// Role is what a group's servers are for.
// +kubebuilder:validation:Enum=ControlPlane;Master;Node;Bastion
type Role string

// The roles. Master is another spelling of ControlPlane.
const (
	RoleControlPlane Role = "ControlPlane"
	RoleMaster       Role = "Master"
	RoleNode         Role = "Node"
	RoleBastion      Role = "Bastion"
)

// InstanceGroupSpec declares a group's members.
type InstanceGroupSpec struct {
	// role is ControlPlane, Node or Bastion.
	// +required
	Role Role `json:"role"`

	// machineType is the name or id of the flavor.
	MachineType string `json:"machineType,omitempty"`

	// image is the name or id of the image.
	Image string `json:"image,omitempty"`

	// minSize is how many servers are created. Omitted, it is 2 for nodes, else
	// 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MinSize *int `json:"minSize,omitempty"`

	// maxSize is the number above which servers are deleted. Omitted, it is
	// minSize.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MaxSize *int `json:"maxSize,omitempty"`

	// subnets name those of the Cluster that members are placed on, in turn.
	Subnets []openstack.Text `json:"subnets,omitempty"`

	// zones are those that members run in, in turn. Omitted, each runs in the
	// zone of its subnet.
	Zones []openstack.Text `json:"zones,omitempty"`

	// associatePublicIp: false withholds the floating IP that a bastion gets, and
	// a server on a Public or Utility subnet. A new group of nodes that omits it
	// is stored with false.
	AssociatePublicIP *bool `json:"associatePublicIp,omitempty"`

	// rootVolumeSize is the size in GiB of the volume that each server boots from,
	// if the flavor has no disk or the annotation osVolumeBoot asks for one.
	// Omitted, a new volume has 30, or the image's minimum if that is more.
	// +kubebuilder:validation:Minimum=0
	RootVolumeSize int `json:"rootVolumeSize,omitempty"`

	// rootVolumeType is the name or id of that volume's type. Omitted, the cloud
	// chooses.
	RootVolumeType string `json:"rootVolumeType,omitempty"`

	// additionalSecurityGroups are the names or ids of groups that the cloud has,
	// which every member's port gets beside its role's.
	AdditionalSecurityGroups []openstack.Text `json:"additionalSecurityGroups,omitempty"`

	// cloudLabels become every member's metadata, on top of the Cluster's.
	CloudLabels map[string]string `json:"cloudLabels,omitempty"`

	// nodeLabels are given to each Node as it registers.
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`

	// taints are too. Each is written like key=value:NoSchedule.
	Taints []string `json:"taints,omitempty"`

	// kubelet is laid over the Cluster's.
	Kubelet Kubelet `json:"kubelet,omitempty,omitzero"`

	// containerd is laid over the Cluster's.
	Containerd Containerd `json:"containerd,omitempty,omitzero"`

	// sysctlParameters are set after the Cluster's.
	SysctlParameters []string `json:"sysctlParameters,omitempty"`

	// additionalUserData are further parts for cloud-init. Its scripts run before
	// Kubernetes is installed.
	AdditionalUserData []UserDataPart `json:"additionalUserData,omitempty"`

	// fileAssets are written beside the Cluster's.
	FileAssets []FileAsset `json:"fileAssets,omitempty"`

	// rollingUpdate overrides the Cluster's, field by field.
	RollingUpdate RollingUpdate `json:"rollingUpdate,omitempty,omitzero"`

	// foreign says what happens to entries that others add to the members'
	// servers and ports.
	Foreign standalone.InstanceGroupForeign `json:"foreign,omitempty,omitzero"`
}

// Role returns the group's role, in one spelling.
func (g *InstanceGroup) Role() Role { return g.Spec.Role.Spelled() }

// ServerGroupPolicy returns the value of [AnnotationAffinity], with its default.
func (g *InstanceGroup) ServerGroupPolicy() string {
	return cmp.Or(g.Annotations[AnnotationAffinity], string(openstack.AntiAffinity))
}

// Spelled returns ControlPlane for Master.
func (r Role) Spelled() Role {
	if r == RoleMaster {
		return RoleControlPlane
	}
	return r
}

// Sizes returns minSize and maxSize, with their defaults.
func (g *InstanceGroup) Sizes() (least, most int) {
	switch {
	case g.Spec.MinSize != nil:
		least = *g.Spec.MinSize
	case g.Role() == RoleNode:
		least = 2
	default:
		least = 1
	}
	if g.Spec.MaxSize == nil {
		return least, least
	}
	return least, *g.Spec.MaxSize
}

// SSHCredential is the public key that a Cluster's servers are given.
// +kubebuilder:object:root=true
type SSHCredential struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec SSHCredentialSpec `json:"spec"`
}

// SSHCredentialSpec holds a public key.
type SSHCredentialSpec struct {
	// publicKey is a line of authorized_keys.
	// +required
	PublicKey string `json:"publicKey"`
}
