package manifest

import (
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// Set is all that some manifests declare.
type Set struct {
	// Objects are in the order of the input. Secrets are not among them.
	Objects []Object
	Secrets Secrets
}

// Secret returns the data of a v1 Secret, with stringData merged in.
func (s *Set) Secret(namespace, name string) (map[string][]byte, bool) {
	data, ok := s.Secrets[SecretName{namespace, name}]
	return data, ok
}

// Secrets holds the data of each Secret.
type Secrets map[SecretName]map[string][]byte

// SecretName identifies a Secret.
type SecretName struct {
	Namespace, Name string
}

// Value is a pointer to one of the API's kinds.
type Value interface {
	metav1.Object
	runtime.Object
}

// Object is one declared object.
type Object struct {
	Kind, Namespace, Name string
	// Value has Plumb's apiVersion, a namespace and no status.
	Value Value
	// Invalid is set if the object has problems. Each wrong value is then left
	// at zero, in a list too, and the rest is decoded.
	Invalid bool
	// Text and Unsupported are for the kinds of a state store: the object as YAML, and the paths of the fields
	// that kOps has and Plumb does not act on.
	Text        string
	Unsupported []string
	// Refused are the faults that keep a cluster from being built, but not from being read: security fields that
	// cannot be honoured, and wrong values among the settings of its servers.
	Refused Problems

	file string
	root *yamldoc.Node
}

// String returns "Kind/name", as a Problem names an object.
func (o Object) String() string {
	if o.Name == "" {
		return o.Kind
	}
	return o.Kind + "/" + o.Name
}

// Position returns where a field, such as "spec.resource.securityGroupRefs[1]",
// is written, or else its nearest ancestor that is. The empty path is the
// object's first line.
func (o Object) Position(fieldPath string) Position {
	if o.root == nil {
		return Position{}
	}
	at, line := o.root, o.root.Line
	for rest := fieldPath; rest != ""; {
		// The key of a label or an annotation may have dots of its own.
		if f := at.Field(rest); f != nil {
			return Position{File: o.file, Line: f.Line}
		}
		step := rest[:strings.IndexAny(rest+".", ".[]")]
		rest = strings.TrimLeft(rest[len(step):], ".[]")
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(at.Items) {
			at, line = at.Items[i], at.Items[i].Line
		} else if f := at.Field(step); f != nil {
			at, line = f.Value, f.Line
		} else {
			break
		}
	}
	return Position{File: o.file, Line: line}
}
