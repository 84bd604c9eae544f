package convert

import (
	"fmt"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/object/schema"
)

// warnOfMeaning says where Plumb reads this object differently from ORC.
func (s *subject) warnOfMeaning() {
	switch {
	case !s.managed:
	case s.kind == kind.KeyPair, s.kind == kind.ServerGroup:
		s.warn(s.node, fmt.Sprintf("Nova cannot put a mark on a %s that exists, so Plumb uses one that it takes over as it is, and never deletes it", s.kind))
	case s.kind == kind.SecurityGroup:
		for _, rule := range items(s.node, "spec", "resource", "rules") {
			if text(rule, "direction") == "" {
				s.warn(rule, "the rule has no direction: ORC matches a rule of either, but Plumb lets this traffic in; write direction: ingress or egress")
			}
		}
	}
}

// warnOfDefaults says once what holds for many objects.
func (c *converter) warnOfDefaults() {
	var sharesLists, lacksID bool
	for _, o := range c.old {
		root, _ := schema.Of(o.kind)
		sharesLists = sharesLists || (o.managed && root.Properties["spec"].Properties["foreign"] != nil)
		lacksID = lacksID || (o.managed && o.id == "")
	}
	if sharesLists {
		c.Warnings = append(c.Warnings, manifest.Problem{Message: "ORC removes the tags, metadata, address pairs and attachments that a spec omits, " +
			"but Plumb keeps those that it did not add; for ORC's way set the list to Remove in spec.foreign"})
	}
	if lacksID {
		c.Warnings = append(c.Warnings, manifest.Problem{Message: "an object without status.id takes nothing over, and its plan stops at a resource of the same name; " +
			"if ORC has created the resources, convert its live objects: kubectl get openstack -A -o yaml"})
	}
}

// longestOwner takes all the room that a mark has for one, since the real owner is not known yet.
var longestOwner = strings.Repeat("o", 63)

// check reads a converted document as plumb plan would, and reports what it finds on the lines of the input.
func (c *converter) check(d *document, converted string) {
	if len(d.converted) == 0 {
		return
	}
	origin, lines := d.origins(converted), strings.Split(converted, "\n")
	declared, problems := manifest.Parse(manifest.File{Name: d.file, Text: converted})
	for _, p := range problems {
		// clusterctl fills in a template's variables later.
		if line := max(p.Position.Line, 1); d.converted[p.Object] && (line > len(lines) || !strings.Contains(lines[line-1], "${")) {
			p.Position = origin(p.Position.Line)
			c.Problems = append(c.Problems, p)
		}
	}
	drivers := openstack.Drivers(nil)
	for _, o := range declared.Objects {
		if o.Invalid || !d.converted[o.String()] || schema.APIVersion(o.Kind) != apiVersion {
			continue
		}
		for _, p := range engine.Check(longestOwner, drivers, []engine.Root{object.Expand(o.Value, object.Inputs{Secrets: declared.Secret}).Root}) {
			// What a reference names may well be in another file.
			if p.Missing != (engine.Key{}) {
				continue
			}
			if p.Path == "spec.resource.description" {
				p.Message += " (a short --owner leaves up to 23 more)"
			}
			c.Warnings = append(c.Warnings, manifest.Problem{Position: origin(o.Position(p.Path).Line), Object: o.String(), Message: p.Path + ": " + p.Message})
		}
	}
}
