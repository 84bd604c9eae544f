// Package convert rewrites the objects of the OpenStack Resource Controller (ORC), and of Cluster API's provider for
// vSphere (CAPV), as Plumb's.
//
// A document that needs only a new apiVersion has it put into its text, so that every other byte stays.
// One that loses or gains fields is encoded again.
package convert

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/object/schema"
)

const (
	orcGroup      = "openstack.k-orc.cloud"
	orcAPIVersion = orcGroup + "/v1alpha1"
	apiVersion    = "openstack.plumb.dev/v1alpha1"

	marker = "---"
)

// Result is what some files convert to.
type Result struct {
	// Text is one YAML stream. What could not be converted is in it as it was.
	Text string
	// Problems must be fixed before Text can be used. Warnings are where its meaning may have changed.
	Problems, Warnings manifest.Problems
	// Handover is the order in which to move, with its commands.
	Handover string
}

// Files converts ORC's and CAPV's objects in the files, and passes all else through.
func Files(files []manifest.File) Result {
	c := converter{found: inventoryOf(files)}
	var texts []string
	for _, file := range files {
		texts = append(texts, c.file(file))
	}
	c.Text = join(texts)
	c.checkExport()
	c.Problems.Sort()
	c.Warnings.Sort()
	if len(c.old) > 0 {
		c.warnOfDefaults()
		c.Handover = handover(c.old)
	}
	if len(c.capv) > 0 {
		c.Handover += c.handoverFromCAPV()
	}
	if c.Handover == "" && len(c.Problems) == 0 && !c.repointed {
		c.Problems = manifest.Problems{{Message: "the input holds none of ORC's or CAPV's objects; they have the apiVersion " + orcAPIVersion + ", or the group " + capvGroup}}
	}
	return c.Result
}

// join makes one stream of several. It adds no empty document, at which some YAML readers stop.
func join(streams []string) string {
	var out strings.Builder
	for _, stream := range streams {
		if strings.TrimSpace(stream) == "" {
			continue
		}
		if out.Len() > 0 && !strings.HasPrefix(stream, marker) {
			out.WriteString(marker + "\n")
		}
		out.WriteString(strings.TrimSuffix(stream, "\n") + "\n")
	}
	return out.String()
}

type converter struct {
	Result
	found inventory
	// old are ORC's objects, as they were.
	old []orcObject
	// capv are CAPV's, and referrers the live objects that were exported with them.
	capv      []*subject
	referrers []referrer
	// repointed says that a manifest referred to one of CAPV's objects.
	repointed bool
}

func (c *converter) file(file manifest.File) string {
	documents, isJSON := documentsOf(file)
	if isJSON {
		var texts []string
		for _, d := range documents {
			texts = append(texts, c.document(d))
		}
		return join(texts)
	}
	var out strings.Builder
	done := 0
	for _, d := range documents {
		gap, text := file.Text[done:d.Offset], c.document(d)
		if text == "" {
			gap = strings.TrimSuffix(gap, marker)
		}
		out.WriteString(gap + text)
		done = d.Offset + len(d.Text)
	}
	return out.String() + file.Text[done:]
}

// document returns the new text of a document, or "" if it is left out.
func (c *converter) document(d *document) string {
	if d.err != nil {
		c.Problems = append(c.Problems, manifest.Problem{Position: d.err.Position, Message: d.err.Message})
		return d.Text
	}
	if !c.visit(d, d.root(), "") {
		return ""
	}
	text, err := d.render()
	if err != nil {
		c.Problems = append(c.Problems, manifest.Problem{Position: d.at(d.root().Line), Message: fmt.Sprintf("cannot be written again: %v", err)})
		return d.Text
	}
	c.check(d, text)
	return text
}

// visit converts an object or a list of them, and reports whether it stays. implied is the kind of a typed list's items.
func (c *converter) visit(d *document, n *yaml.Node, implied string) (keep bool) {
	kind, version := text(n, "kind"), text(n, "apiVersion")
	if implied != "" && kind == "" {
		kind, version = implied, orcAPIVersion
	}
	// A misspelt version must be reported, not passed through as someone else's.
	isORC := strings.Contains(strings.ToLower(version), "k-orc")
	itemKind, isList := strings.CutSuffix(kind, "List")
	s := &subject{orcObject: describe(n, kind), converter: c, doc: d, node: n, live: isLive(n), hasFinalizers: len(items(n, "metadata", "finalizers")) > 0}
	switch {
	case n.Kind == yaml.SequenceNode:
		d.rewritten = retain(n, func(item *yaml.Node) bool { return c.visit(d, item, implied) }) || d.rewritten
	case isList && get(n, "items") != nil && isORC:
		d.retype(n, apiVersion)
		c.visit(d, get(n, "items"), itemKind)
	case isList && get(n, "items") != nil && isCAPV(groupOf(n), kind):
		d.retype(n, vsphereVersion)
		fallthrough
	case kind == "List" && get(n, "items") != nil:
		c.visit(d, get(n, "items"), "")
	case isORC:
		return s.convert(version)
	case isCAPV(groupOf(n), kind):
		return s.convertCAPV(version)
	case kind != "":
		return s.convertOther()
	}
	return true
}

func (s *subject) convert(version string) (keep bool) {
	switch {
	case version != orcAPIVersion:
		s.refuse(s.node, fmt.Sprintf("only %s can be converted, not %q", orcAPIVersion, version))
		return true
	case s.kind == "":
		s.refuse(s.node, "kind is missing; add one, such as kind: Network")
		return true
	case schema.APIVersion(s.kind) != apiVersion:
		hint := "manage it with another tool, and remove it here"
		if i := slices.IndexFunc(schema.Kinds(), func(known string) bool { return strings.EqualFold(known, s.kind) && known != s.kind }); i >= 0 {
			hint = fmt.Sprintf("did you mean %q?", schema.Kinds()[i])
		}
		s.refuse(s.node, fmt.Sprintf("Plumb has no kind %s; %s", s.kind, hint))
		return true
	}
	s.converter.old = append(s.converter.old, s.orcObject)
	if s.live {
		s.doc.rewritten = true
		if !s.takeOver() {
			return false
		}
	}
	s.doc.retype(s.node, apiVersion)
	s.doc.converted[s.String()] = true
	s.warnOfMeaning()
	return true
}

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
