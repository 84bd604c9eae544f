package convert

import (
	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/object/manifest"
)

// orcObject is what the handover needs to know of one of ORC's objects.
type orcObject struct {
	kind, namespace, name string
	// id is that of its resource, which only a live object knows.
	id string
	// secret holds its credentials.
	secret  string
	managed bool
	// routed is set for a Subnet with a routerRef, for which ORC creates a RouterInterface.
	routed bool
}

func describe(n *yaml.Node, itsKind string) orcObject {
	return orcObject{
		kind: itsKind, namespace: text(n, "metadata", "namespace"), name: text(n, "metadata", "name"),
		id:      text(n, "status", "id"),
		secret:  text(n, "spec", "cloudCredentialsRef", "secretName"),
		managed: text(n, "spec", "managementPolicy") != "unmanaged",
		routed:  itsKind == kind.Subnet && text(n, "spec", "resource", "routerRef") != "",
	}
}

func (o orcObject) String() string { return manifest.Object{Kind: o.kind, Name: o.name}.String() }

// subject is an object that is being converted.
type subject struct {
	orcObject
	converter *converter
	doc       *document
	node      *yaml.Node
	// live says that it was exported from a cluster, and hasFinalizers that it had finalizers there.
	live, hasFinalizers bool
}

func (s *subject) problem(at *yaml.Node, message string) manifest.Problem {
	return manifest.Problem{Position: s.doc.at(at.Line), Object: s.String(), Message: message}
}

func (s *subject) warn(at *yaml.Node, message string) {
	s.converter.Warnings = append(s.converter.Warnings, s.problem(at, message))
}

func (s *subject) refuse(at *yaml.Node, message string) {
	s.converter.Problems = append(s.converter.Problems, s.problem(at, message))
}
