package manifest

import (
	"strings"

	cluster "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/object/schema"
)

// anyField stands for the many settings of a component, which are not listed.
const anyField = "*"

// unsupportedFields has, by kind and parent, the fields of kOps that Plumb keeps and does not act on. A list ends in [].
var unsupportedFields = map[string]string{
	"Cluster spec": `additionalNetworkCIDRs[] additionalPolicies addons[] authentication authorization
		certManager channel clusterAutoscaler configBase configStore containerd
		containerRuntime dnsControllerGossipConfig dnsZone docker egressProxy encryptionConfig externalDns externalPolicies
		gossipConfig hooks[] iam isolateMasters keyStore masterInternalName metricsServer nodeAuthorization nodeProblemDetector
		nonMasqueradeCIDR ntp packages[] project secretStore serviceAccountIssuerDiscovery
		snapshotController sysctlParameters[] target updatePolicy useHostCertificates`,
	"Cluster spec.subnets":                  "region egress publicIP ipv6CIDR",
	"Cluster spec.topology":                 "bastion masters nodes",
	"Cluster spec.api.loadBalancer":         "additionalSecurityGroups[] class idleTimeoutSeconds sslCertificate subnets[] useForInternalApi",
	"Cluster spec.etcdClusters":             "backups cpuRequest enableEtcdTLS enableTLSAuth image manager memoryRequest provider",
	"Cluster spec.etcdClusters.etcdMembers": "encryptedVolume volumeIops volumeThroughput",
	"Cluster spec.assets":                   "containerProxy",

	"Cluster spec.kubeAPIServer":          anyField,
	"Cluster spec.kubeControllerManager":  anyField,
	"Cluster spec.kubeScheduler":          anyField,
	"Cluster spec.cloudControllerManager": anyField,
	"Cluster spec.kubeProxy":              anyField,
	"Cluster spec.kubeDNS":                anyField,
	"Cluster spec.kubelet":                anyField,
	"Cluster spec.masterKubelet":          anyField,
	"InstanceGroup spec.kubelet":          anyField,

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

	"InstanceGroup spec": `autoscale compressUserData containerd hooks[] instanceMetadata manager maxPrice packages[]
		rootVolumeIops rootVolumeSize rootVolumeType sysctlParameters[] updatePolicy volumeMounts[] volumes[]`,
}

// KOpsField returns what is known of a field that only kOps has: that it is a list, or just that it exists.
func KOpsField(kind, parent, name string) (s *schema.Node, exists bool) {
	for word := range strings.FieldsSeq(unsupportedFields[kind+" "+parent]) {
		switch word {
		case name:
			return nil, true
		case name + "[]":
			return &schema.Node{Type: schema.Array}, true
		}
	}
	return nil, false
}

// portFields is all of a spec that decides the security groups of the ports that kOps created.
var portFields = map[string]*schema.Node{
	cluster.KindSSHCredential: block(nil),
	cluster.KindCluster: block(fields{
		"masterPublicName": anyText,
		"cloudConfig":      block(fields{"openstack": block(fields{"loadbalancer": block(nil)})}),
	}),
	cluster.KindInstanceGroup: block(fields{
		"role": anyText, "minSize": {Type: schema.Integer}, "maxSize": {Type: schema.Integer},
		"additionalSecurityGroups": {Type: schema.Array, Items: &schema.Node{Type: schema.String, MinLength: new(1)}},
	}),
}

type fields = map[string]*schema.Node

func block(properties fields) *schema.Node {
	return &schema.Node{Type: schema.Object, Properties: properties}
}
