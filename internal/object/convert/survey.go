package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
)

// survey is every object of the input as it was, for converting one by what another says.
type survey []*yaml.Node

func surveyOf(files []manifest.File) (found survey) {
	var add func(n *yaml.Node)
	add = func(n *yaml.Node) {
		switch {
		case n.Kind == yaml.SequenceNode:
			for _, item := range n.Content {
				add(item)
			}
		case strings.HasSuffix(text(n, "kind"), "List") && get(n, "items") != nil:
			for _, item := range items(n, "items") {
				found = append(found, item)
			}
		default:
			found = append(found, n)
		}
	}
	for _, file := range files {
		sources, isJSON := jsonValues(file.Text)
		if !isJSON {
			sources = slices.Collect(manifest.Documents(file.Text))
		}
		for _, source := range sources {
			if d := (&document{Document: source, isJSON: isJSON}); len(d.parse()) == 0 {
				add(d.root())
			}
		}
	}
	return found
}

func (all survey) first(holds func(*yaml.Node) bool) *yaml.Node {
	if i := slices.IndexFunc(all, holds); i >= 0 {
		return all[i]
	}
	return nil
}

func is(n *yaml.Node, group, kind, namespace string) bool {
	return text(n, "kind") == kind && groupOf(n) == group && text(n, "metadata", "namespace") == namespace
}

func (all survey) get(group, kind, namespace, name string) *yaml.Node {
	return all.first(func(n *yaml.Node) bool { return text(n, "metadata", "name") == name && is(n, group, kind, namespace) })
}

func (all survey) hasLiveCAPV() bool {
	return all.first(func(n *yaml.Node) bool { return isCAPV(groupOf(n), text(n, "kind")) && isLive(n) }) != nil
}

// vmOf returns a machine's VSphereVM, or nil.
func (all survey) vmOf(machine *subject) *yaml.Node {
	return all.first(func(n *yaml.Node) bool {
		return is(n, capvGroup, vmKind, machine.namespace) && slices.ContainsFunc(items(n, "metadata", "ownerReferences"), func(owner *yaml.Node) bool {
			return text(owner, "kind") == machine.kind && text(owner, "name") == machine.name
		})
	})
}

// serverOfSecret returns the vCenter of a VSphereCluster whose credentials are in this Secret, or "".
func (all survey) serverOfSecret(namespace, name string) string {
	return hostOf(text(all.first(func(n *yaml.Node) bool {
		ref := get(n, "spec", "identityRef")
		return is(n, capvGroup, object.ClusterKind, namespace) && text(ref, "name") == name && text(ref, "kind") != vsphere.KindIdentity
	}), "spec", "server"))
}
