// Package v1alpha1 holds the kinds that a state store keeps: a Cluster, its
// instance groups and its SSH key. Only the command line knows them. Their
// fields have the names that kOps gives them, so kOps's manifests are read into
// the same types.
//
// +kubebuilder:object:generate=true
// +groupName=plumb.dev
package v1alpha1

// The versions under which these kinds are read.
const (
	APIVersion     = "plumb.dev/v1alpha1"
	KOpsAPIVersion = "kops.k8s.io/v1alpha2"
)

// The kinds.
const (
	KindCluster       = "Cluster"
	KindInstanceGroup = "InstanceGroup"
	KindSSHCredential = "SSHCredential"
)

// Either label ties an instance group or an SSH key to its cluster.
const (
	LabelCluster     = "plumb.dev/cluster"
	LabelKOpsCluster = "kops.k8s.io/cluster"
)
