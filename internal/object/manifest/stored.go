package manifest

import (
	"cmp"
	"regexp"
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
	c.defers = settingsPath.MatchString
	s := StoredSchema(o.Kind)
	if portsOnly {
		s.Properties["spec"] = portFields[o.Kind]
	}
	c.decodeInto(storedKinds[o.Kind].DeepCopyObject().(Value), s)
	o.Text = o.Expanded()
}

// Expanded returns the object as YAML, without comments and with each alias replaced by its value.
func (o Object) Expanded() string {
	text, _ := yamldoc.Encode(o.root.Tree()) // A tree of valid text always encodes.
	return text
}

// settingsPath matches the fields that are passed on to what runs on the servers. A store can hold anything there,
// since Plumb keeps what it does not act on, and acts on more with each release.
var settingsPath = regexp.MustCompile(`^spec\.(kube(APIServer|ControllerManager|Scheduler|Proxy|let)|masterKubelet|containerd|egressProxy|` +
	`encryptionConfig|sysctlParameters|rootVolume(Size|Type)|assets\.containerProxy|networking\.\w+\.\w+|cloudConfig\.openstack\.(monitor|network|services|cloudConf|` +
	`loadbalancer\.(manageSecurityGroups|enableIngressHostname|ingressHostnameSuffix)))\b`)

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
