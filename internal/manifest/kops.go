package manifest

import "strings"

// anyField stands for the many settings of a component, which are not listed.
const anyField = "*"

// unsupportedFields has, by kind and parent, the fields of kOps that Plumb keeps and does not act on. A list ends in [].
var unsupportedFields = map[string]string{
	"Cluster spec": `additionalNetworkCIDRs[] additionalPolicies additionalSans[] addons[] assets authentication authorization
		certManager channel cloudControllerManager clusterAutoscaler clusterDNSDomain configBase configStore containerd
		containerRuntime dnsControllerGossipConfig dnsZone docker egressProxy encryptionConfig externalDns externalPolicies
		fileAssets[] gossipConfig hooks[] iam isolateMasters keyStore kubeControllerManager kubeDNS kubelet kubeProxy
		kubernetesVersion kubeScheduler masterInternalName masterKubelet metricsServer nodeAuthorization nodeProblemDetector
		nonMasqueradeCIDR ntp packages[] project rollingUpdate secretStore serviceAccountIssuerDiscovery serviceClusterIPRange
		snapshotController sysctlParameters[] target updatePolicy useHostCertificates`,
	"Cluster spec.subnets":                  "region egress publicIP ipv6CIDR",
	"Cluster spec.topology":                 "bastion masters nodes",
	"Cluster spec.api.loadBalancer":         "additionalSecurityGroups[] class idleTimeoutSeconds sslCertificate subnets[] useForInternalApi",
	"Cluster spec.etcdClusters":             "backups cpuRequest enableEtcdTLS enableTLSAuth heartbeatInterval image leaderElectionTimeout manager memoryRequest provider version",
	"Cluster spec.etcdClusters.etcdMembers": "encryptedVolume volumeIops volumeThroughput",
	"Cluster spec.kubeAPIServer":            anyField,

	"Cluster spec.networking.calico":        anyField,
	"Cluster spec.networking.cilium":        anyField,
	"Cluster spec.networking.cilium.hubble": anyField,
	"Cluster spec.networking.cni":           anyField,
	"Cluster spec.networking.flannel":       anyField,
	"Cluster spec.networking.kindnet":       anyField,

	"Cluster spec.cloudConfig":                        "manageStorageClasses",
	"Cluster spec.cloudConfig.openstack":              "blockStorage insecureSkipVerify monitor",
	"Cluster spec.cloudConfig.openstack.router":       "externalSubnet",
	"Cluster spec.cloudConfig.openstack.network":      "addressSortOrder internalNetworkNames[] ipv6SupportDisabled publicNetworkNames[]",
	"Cluster spec.cloudConfig.openstack.loadbalancer": "enableIngressHostname ingressHostnameSuffix manageSecurityGroups",

	"InstanceGroup spec": `additionalUserData[] autoscale compressUserData containerd fileAssets[] hooks[] instanceMetadata kubelet
		manager maxPrice nodeLabels packages[] rollingUpdate rootVolumeSize rootVolumeType sysctlParameters[] taints[] updatePolicy
		volumeMounts[] volumes[]`,
}

// kOpsFields returns the unsupported fields under a parent, and whether each is a list.
func kOpsFields(kind, parent string) map[string]bool {
	fields := map[string]bool{}
	for word := range strings.FieldsSeq(unsupportedFields[kind+" "+parent]) {
		name, isList := strings.CutSuffix(word, "[]")
		fields[name] = isList
	}
	return fields
}

// IsKOpsList reports whether a field that no schema has, such as spec.taints, is a list.
func IsKOpsList(kind, parent, field string) bool { return kOpsFields(kind, parent)[field] }
