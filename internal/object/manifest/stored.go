package manifest

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	cluster "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

var storedKinds = map[string]Value{
	cluster.KindCluster: &cluster.Cluster{}, cluster.KindInstanceGroup: &cluster.InstanceGroup{}, cluster.KindSSHCredential: &cluster.SSHCredential{},
}

// isStored reports whether an object belongs in a state store, which a standalone InstanceGroup does not.
func isStored(root *yamldoc.Node) bool {
	kind, apiVersion := root.TextOf("kind"), root.TextOf("apiVersion")
	if apiVersion == cluster.APIVersion && kind == cluster.KindInstanceGroup {
		return root.Get("spec").Has("role")
	}
	return storedKinds[kind] != nil && (apiVersion == cluster.APIVersion || isKOps(apiVersion))
}

func isKOps(apiVersion string) bool {
	return apiVersion == cluster.KOpsAPIVersion || apiVersion == "kops/v1alpha2"
}

// StoredSchema returns the schema of a whole manifest of a kind that a state store keeps.
func StoredSchema(kind string) *schema.Node {
	s := manifestSchema(schema.Stored(kind))
	if kind == cluster.KindSSHCredential {
		metadata := *metadataSchema
		metadata.Required, s.Properties["metadata"], s.Required = nil, &metadata, []string{"spec"}
	}
	return s
}

// ParseStored reads Clusters, their InstanceGroups and their SSH keys, in Plumb's version or in kOps's.
// An object of any other kind is returned with no Value.
func ParseStored(files ...File) ([]Object, Problems) { return parseStored(files, false) }

// ParsePorts is ParseStored for a cluster that stays kOps's. It reads only what decides its ports' security groups,
// so that no other field can cause an error.
func ParsePorts(files ...File) ([]Object, Problems) { return parseStored(files, true) }

func parseStored(files []File, portsOnly bool) (objects []Object, problems Problems) {
	for _, file := range files {
		for d, err := range Syntax.Parse(file.Name, file.Text) {
			if err != nil {
				problems.add(err.Position, "%s", err.Message)
				if len(problems) > maxProblems {
					break
				}
				continue
			}
			root := d.Root
			items := []*yamldoc.Node{root}
			switch {
			case root.Shape == yamldoc.List:
				items = root.Items
			case strings.HasSuffix(root.TextOf("kind"), "List"):
				items = root.ItemsOf("items")
			}
			for _, item := range items {
				c := &checker{object: Object{Kind: item.TextOf("kind"), Name: item.Get("metadata").TextOf("name"), file: file.Name, root: item}}
				c.decodeStored(portsOnly)
				// The author's own text has their comments.
				if item == root && d.Text != "" {
					c.object.Text = strings.TrimRight(strings.TrimLeft(d.Text, "\n"), " ")
				}
				objects, problems = append(objects, c.object), append(problems, c.problems...)
			}
		}
	}
	problems.Sort()
	return objects, problems
}

func (c *checker) decodeStored(portsOnly bool) {
	o := &c.object
	apiVersion := o.root.TextOf("apiVersion")
	if storedKinds[o.Kind] == nil {
		return
	}
	if apiVersion != cluster.APIVersion && !isKOps(apiVersion) {
		c.reportAt("apiVersion", "apiVersion %s has no %s that Plumb knows; write %s or %s", quote(apiVersion), o.Kind, cluster.APIVersion, cluster.KOpsAPIVersion)
	}
	if o.Kind == cluster.KindSSHCredential {
		o.Name = cmp.Or(o.Name, "admin")
	}
	if o.Name != "" && len(validation.IsDNS1123Subdomain(o.Name)) > 0 {
		c.reportAt("metadata.name", "metadata.name: %s is not a valid name; %s", quote(o.Name), nameHint(o.Name))
	}
	c.tolerates = func(parent location, key string, s *schema.Node) bool {
		path := indexes.ReplaceAllString(parent.path, "")
		if _, listed := KOpsField(o.Kind, path, key); listed {
			return true
		}
		// kOps has more than are listed, but what resembles a field of Plumb's is more likely a typo.
		// A pod network that was ignored would get the rules of the default one.
		_, open := KOpsField(o.Kind, path, anyField)
		inKOpsSpec := isKOps(apiVersion) && strings.HasPrefix(parent.path, "spec") && parent.path != "spec.networking"
		return (open || portsOnly || inKOpsSpec) && spelling.Suggest(key, s.Names()) == ""
	}
	s := StoredSchema(o.Kind)
	if portsOnly {
		s.Properties["spec"] = portFields[o.Kind]
	}
	c.decodeInto(storedKinds[o.Kind].DeepCopyObject().(Value), s)
	o.Text, _ = yamldoc.Encode(o.root.Tree()) // A tree of valid text always encodes.
}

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
		rootVolumeIops sysctlParameters[] updatePolicy volumeMounts[] volumes[]`,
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
