// Package spec puts a cluster together from the manifests in its state store, and edits those as text, so that
// comments and the fields that Plumb does not act on stay as they were written.
package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object/manifest"
)

// Spec is a cluster with the manifests that it was read from.
type Spec struct {
	cluster.Cluster
	// Objects has the Cluster, then its groups by name, then its SSH key.
	Objects []manifest.Object
}

// FileOf names a stored manifest in messages. Its lines are those that get -o yaml prints.
func FileOf(kind, name string) string { return strings.ToLower(kind) + "/" + name }

// Read parses a stored cluster, with any revised objects in place of those of the same kind and name.
// What it returns has passed the schemas, but not [Spec.Check].
func Read(stored *store.Cluster, revised ...manifest.Object) (*Spec, error) {
	return read(manifest.ParseStored, stored, revised)
}

// ReadPorts is Read by way of [manifest.ParsePorts].
func ReadPorts(stored *store.Cluster, revised ...manifest.Object) (*Spec, error) {
	return read(manifest.ParsePorts, stored, revised)
}

func read(parse func(...manifest.File) ([]manifest.Object, manifest.Problems), stored *store.Cluster, revised []manifest.Object) (*Spec, error) {
	var files []manifest.File
	for _, d := range stored.Documents {
		if !slices.ContainsFunc(revised, func(o manifest.Object) bool { return o.Kind == d.Kind && o.Name == d.Name }) {
			files = append(files, manifest.File{Name: FileOf(d.Kind, d.Name), Text: d.Text})
		}
	}
	objects, problems := parse(files...)
	if len(problems) > 0 {
		return nil, problems
	}
	s := &Spec{Cluster: cluster.Cluster{Owner: stored.Owner}, Objects: append(objects, revised...)}
	slices.SortStableFunc(s.Objects, func(a, b manifest.Object) int {
		return engine.Key{Kind: a.Kind, Name: a.Name}.Compare(engine.Key{Kind: b.Kind, Name: b.Name})
	})
	for _, o := range s.Objects {
		switch value := o.Value.(type) {
		case *api.Cluster:
			s.Cluster.Cluster = value
		case *api.InstanceGroup:
			s.Groups = append(s.Groups, value)
		case *api.SSHCredential:
			s.PublicKey = value.Spec.PublicKey
		}
	}
	if s.Cluster.Cluster == nil {
		return nil, fmt.Errorf("there is no Cluster named %s among the manifests; add it", stored.Name)
	}
	return s, nil
}

// Documents returns the spec as the store takes it.
func (s *Spec) Documents() (documents []store.Document) {
	for _, o := range s.Objects {
		documents = append(documents, store.Document{Kind: o.Kind, Name: o.Name, Text: o.Text})
	}
	return documents
}

// Object returns the manifest of a root: a group's own, or else the Cluster's.
func (s *Spec) Object(root engine.Key) manifest.Object {
	return s.Objects[max(0, slices.IndexFunc(s.Objects, func(o manifest.Object) bool { return o.Kind == root.Kind && o.Name == root.Name }))]
}

// ClusterOf returns the name of the cluster that an object says it belongs to, if it says.
func ClusterOf(o manifest.Object) string {
	if o.Kind == api.KindCluster {
		return o.Name
	}
	return cmp.Or(o.Value.GetLabels()[api.LabelCluster], o.Value.GetLabels()[api.LabelKOpsCluster])
}

// Findings are those of [cluster.Findings], with their files and lines.
type Findings struct {
	Problems, Warnings, Gaps manifest.Problems
	// Layout are those of the Problems that keep the cluster's resources from being worked out.
	Layout manifest.Problems
}

// Check finds what the schemas cannot.
func (s *Spec) Check() Findings {
	found := s.Cluster.Check()
	var keys []string
	var refused, unsupported manifest.Problems
	for _, o := range s.Objects {
		root := engine.Key{Kind: o.Kind, Name: o.Name}
		refuse := func(path, message string) {
			found.Problems = append(found.Problems, engine.Problem{Root: root, Path: path, Message: message})
		}
		if name := ClusterOf(o); name != "" && name != s.Name {
			refuse("metadata.labels", fmt.Sprintf("it is labelled for the cluster %s; make that %s", name, s.Name))
		}
		if o.Kind == api.KindSSHCredential {
			keys = append(keys, o.Name)
			if len(keys) > 1 {
				refuse("", "a server takes one key, and the cluster has "+keys[0]+"; replace or delete that one")
			}
			if err := CheckPublicKey(o.Value.(*api.SSHCredential).Spec.PublicKey); err != nil {
				refuse("spec.publicKey", err.Error())
			}
		}
		refused = append(refused, o.Refused...)
		if len(o.Unsupported) > 0 {
			message := "Plumb does not act on " + strings.Join(o.Unsupported, ", ")
			unsupported = append(unsupported, manifest.Problem{Position: o.Position(o.Unsupported[0]), Object: o.String(), Message: message})
		}
	}
	problems := slices.Concat(refused, s.Locate(slices.Concat(found.Problems, found.Settings)))
	problems.Sort()
	warnings := slices.Concat(unsupported, s.Locate(found.Warnings))
	warnings.Sort()
	return Findings{problems, warnings, s.Locate(found.Gaps), s.Locate(found.Problems)}
}

// Locate adds files and lines to the engine's problems.
func (s *Spec) Locate(problems []engine.Problem) (located manifest.Problems) {
	for _, p := range problems {
		o := s.Object(p.Root)
		if p.Path != "" {
			p.Message = p.Path + ": " + p.Message
		}
		located = append(located, manifest.Problem{Position: o.Position(p.Path), Object: o.String(), Message: p.Message})
	}
	located.Sort()
	return located
}

// CheckPublicKey never quotes the text, which may be a private key given by mistake.
func CheckPublicKey(text string) error {
	switch _, _, options, rest, err := ssh.ParseAuthorizedKey([]byte(text)); {
	case strings.Contains(text, "PRIVATE KEY"):
		return errors.New("this is a private key, which must not leave its owner; give the public one, whose file ends in .pub")
	case err != nil || len(options) > 0 || strings.HasPrefix(strings.TrimSpace(text), "#"):
		return errors.New("this is not an SSH public key; give one line such as ssh-keygen writes to a .pub file")
	case strings.TrimSpace(string(rest)) != "":
		return errors.New("this has more than one key, and a server takes one; keep one line")
	default:
		return nil
	}
}
