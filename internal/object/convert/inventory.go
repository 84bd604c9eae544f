package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
)

// inventory is every object of the input as it was, for converting one by what another says.
type inventory []*yaml.Node

func inventoryOf(files []manifest.File) (found inventory) {
	var add func(n *yaml.Node)
	add = func(n *yaml.Node) {
		switch {
		case n.Kind == yaml.SequenceNode:
			for _, item := range n.Content {
				add(item)
			}
		case strings.HasSuffix(text(n, "kind"), "List") && get(n, "items") != nil:
			found = append(found, items(n, "items")...)
		default:
			found = append(found, n)
		}
	}
	for _, file := range files {
		documents, _ := documentsOf(file)
		for _, d := range documents {
			if d.err == nil {
				add(d.root())
			}
		}
	}
	return found
}

func (all inventory) first(holds func(*yaml.Node) bool) *yaml.Node {
	if i := slices.IndexFunc(all, holds); i >= 0 {
		return all[i]
	}
	return nil
}

func is(n *yaml.Node, group, kind, namespace string) bool {
	return text(n, "kind") == kind && groupOf(n) == group && text(n, "metadata", "namespace") == namespace
}

func (all inventory) get(group, kind, namespace, name string) *yaml.Node {
	return all.first(func(n *yaml.Node) bool { return text(n, "metadata", "name") == name && is(n, group, kind, namespace) })
}

func (all inventory) hasLiveCAPV() bool {
	return all.first(func(n *yaml.Node) bool { return isCAPV(groupOf(n), text(n, "kind")) && isLive(n) }) != nil
}

// vmOf returns a machine's VSphereVM, or nil.
func (all inventory) vmOf(machine *subject) *yaml.Node {
	return all.first(func(n *yaml.Node) bool {
		return is(n, capvGroup, vmKind, machine.namespace) && slices.ContainsFunc(items(n, "metadata", "ownerReferences"), func(owner *yaml.Node) bool {
			return text(owner, "kind") == machine.kind && text(owner, "name") == machine.name
		})
	})
}

// serverOfSecret returns the vCenter of a VSphereCluster whose credentials are in this Secret, or "".
func (all inventory) serverOfSecret(namespace, name string) string {
	return hostOf(text(all.first(func(n *yaml.Node) bool {
		ref := get(n, "spec", "identityRef")
		return is(n, capvGroup, object.ClusterKind, namespace) && text(ref, "name") == name && text(ref, "kind") != vsphere.KindIdentity
	}), "spec", "server"))
}
