package manifest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	cluster "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
)

var storedKinds = map[string]Value{
	cluster.KindCluster: &cluster.Cluster{}, cluster.KindInstanceGroup: &cluster.InstanceGroup{}, cluster.KindSSHCredential: &cluster.SSHCredential{},
}

// isStored tells what belongs in a state store from an InstanceGroup that stands alone.
func isStored(root *node) bool {
	kind, apiVersion := root.spelled("kind"), root.spelled("apiVersion")
	if apiVersion == cluster.APIVersion && kind == cluster.KindInstanceGroup {
		return root.get("spec").has("role")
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
// so that no other field can stand in the way.
func ParsePorts(files ...File) ([]Object, Problems) { return parseStored(files, true) }

func parseStored(files []File, portsOnly bool) (objects []Object, problems Problems) {
	for _, file := range files {
		roots, mistakes := parse(file.Text)
		for _, mistake := range mistakes {
			problems.add(Position{file.Name, mistake.line}, "%s", mistake.message)
		}
		sources := slices.Collect(Documents(file.Text))
		_, isJSON := parseJSON(file.Text)
		for _, root := range roots {
			items := []*node{root}
			switch {
			case root.shape == list:
				items = root.items
			case strings.HasSuffix(root.spelled("kind"), "List"):
				items = root.elements("items")
			}
			for _, item := range items {
				c := &checker{object: Object{Kind: item.spelled("kind"), Name: item.get("metadata").spelled("name"), file: file.Name, root: item}}
				c.decodeStored(portsOnly)
				// The author's own text has their comments.
				if i := lastBefore(sources, item.line); item == root && !isJSON && i >= 0 {
					c.object.Text = strings.TrimRight(strings.TrimLeft(sources[i].Text, "\n"), " ")
				}
				objects, problems = append(objects, c.object), append(problems, c.problems...)
			}
		}
	}
	problems.Sort()
	return objects, problems
}

// lastBefore returns the index of the document that holds a line.
func lastBefore(sources []Document, line int) int {
	after, _ := slices.BinarySearchFunc(sources, line, func(d Document, line int) int { return cmp.Compare(d.Before, line) })
	return after - 1
}

func (c *checker) decodeStored(portsOnly bool) {
	o := &c.object
	apiVersion := o.root.spelled("apiVersion")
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
		c.reportAt("metadata.name", "metadata.name: %s is not a valid name; %s", quote(o.Name), nameCure(o.Name))
	}
	c.tolerates = func(parent place, key string, s *schema.Node) bool {
		path := indexes.ReplaceAllString(parent.path, "")
		if _, listed := KOpsField(o.Kind, path, key); listed {
			return true
		}
		// kOps has more than are listed, but what resembles a field of Plumb's is more likely a slip.
		// A pod network that was passed over would get the rules of the default one.
		_, open := KOpsField(o.Kind, path, anyField)
		return (open || portsOnly || isKOps(apiVersion) && strings.HasPrefix(parent.path, "spec") && parent.path != "spec.networking") &&
			spelling.Suggest(key, s.Names()) == ""
	}
	s := StoredSchema(o.Kind)
	if portsOnly {
		s.Properties["spec"] = portFields[o.Kind]
	}
	sound := c.check(s)
	o.Value = storedKinds[o.Kind].DeepCopyObject().(Value)
	if err := json.Unmarshal(sound, o.Value); err != nil {
		c.reportAt("", "cannot be decoded: %v", err)
	}
	o.Value.SetName(o.Name)
	o.Text, o.Invalid = Encode(o.root.tree()), len(c.problems) > 0
}

func (n *node) tree() *yaml.Node {
	tree := &yaml.Node{Kind: yaml.ScalarNode, Value: n.text}
	switch n.shape {
	case list:
		tree.Kind = yaml.SequenceNode
		for _, item := range n.items {
			tree.Content = append(tree.Content, item.tree())
		}
	case mapping:
		tree.Kind = yaml.MappingNode
		for _, f := range n.fields {
			tree.Content = append(tree.Content, Text(f.key), f.value.tree())
		}
	case text:
		return Text(n.text)
	}
	return tree
}

// Text returns a scalar that is read back as this very text.
func Text(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if plainShape(value) != text {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// Encode writes a tree as kubectl and kOps indent theirs.
func Encode(tree *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(tree) // A tree of valid text always encodes, and a Builder never fails.
	return out.String()
}
