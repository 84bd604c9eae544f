package cloudtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// JSON is a decoded JSON object.
type JSON map[string]any

// Values returns what is at a path of keys joined by dots. Lists on the way
// are flattened, so fixed_ips.ip_address is all of a port's addresses.
func (j JSON) Values(path string) []any {
	values := []any{map[string]any(j)}
	for key := range strings.SplitSeq(path, ".") {
		var next []any
		for _, value := range values {
			object, _ := value.(map[string]any)
			switch found := object[key].(type) {
			case nil:
			case []any:
				next = append(next, found...)
			default:
				next = append(next, found)
			}
		}
		values = next
	}
	return values
}

// Objects returns the objects at a path.
func (j JSON) Objects(path string) []JSON {
	var objects []JSON
	for _, value := range j.Values(path) {
		if object, ok := value.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// Texts returns the values at a path as sorted text.
func (j JSON) Texts(path string) []string {
	var texts []string
	for _, value := range j.Values(path) {
		texts = append(texts, fmt.Sprint(value))
	}
	slices.Sort(texts)
	return texts
}

// Text returns Texts joined by spaces.
func (j JSON) Text(path string) string { return strings.Join(j.Texts(path), " ") }

// Resource is what the cloud said about a resource at one moment.
type Resource struct {
	JSON
	Kind Kind
	URL  string
}

// ID is the resource's id, or the name of a key pair or a zone.
func (r Resource) ID() string {
	if r.Kind == KeyPair || r.Kind == balancerZone {
		return r.Text("name")
	}
	return r.Text("id")
}

// Name is the first word of the resource's name, which leaves out a mark. A
// floating IP, having no name, is named by the first word of its description.
func (r Resource) Name() string {
	name, _, _ := strings.Cut(cmp.Or(r.Text("name"), r.Text("description")), " ")
	return name
}

func (r Resource) String() string { return r.Kind.Name + "/" + r.Name() }

// implied reports whether Neutron created the resource by itself.
func (r Resource) implied() bool {
	switch r.Kind {
	case SecurityGroup:
		return r.Name() == "default"
	case Port:
		return slices.Contains([]string{"network:distributed", "network:floatingip", "network:router_gateway"}, r.Text("device_owner"))
	default:
		return false
	}
}
