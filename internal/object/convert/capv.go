package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/yamldoc"
)

const (
	capvGroup = "infrastructure.cluster.x-k8s.io"
	// vmKind is CAPV's record of one VM. Deleting it deletes the VM.
	vmKind = "VSphereVM"

	pausedAnnotation = "cluster.x-k8s.io/paused"
	clonedFrom       = "cluster.x-k8s.io/cloned-from-groupkind"
)

var vsphereVersion = vsphere.GroupVersion.String()

// isCAPV allows for the other providers that share CAPV's group.
func isCAPV(group, kind string) bool { return group == capvGroup && strings.HasPrefix(kind, "VSphere") }

func groupOf(n *yaml.Node) string {
	group, _, _ := strings.Cut(text(n, "apiVersion"), "/")
	return group
}

// convertCAPV converts one of CAPV's objects, and reports whether it stays.
func (s *subject) convertCAPV(version string) (keep bool) {
	s.converter.capv = append(s.converter.capv, s)
	switch {
	case version != capvGroup+"/v1beta1" && version != capvGroup+"/v1beta2":
		s.refuse(s.node, fmt.Sprintf("only v1beta1 and v1beta2 can be converted, not %q; export it again from the cluster", version))
		return true
	case s.kind == vmKind && s.live:
		return false
	case schema.APIVersion(s.kind) != vsphereVersion:
		s.refuse(s.node, fmt.Sprintf("Plumb has no kind %s; declare a VSphereMachine, or remove it here", s.kind))
		return true
	}
	s.doc.rewritten, s.doc.converted[s.String()] = true, true
	s.doc.retype(s.node, vsphereVersion)
	if s.live {
		s.stripCAPVState()
	}
	switch spec := get(s.node, "spec"); s.kind {
	case machine.Kind:
		s.convertMachineSpec(spec)
	case object.TemplateKind:
		s.convertMachineSpec(get(spec, "template", "spec"))
	case object.ClusterKind:
		s.convertClusterSpec(spec)
		s.warnOfCluster(spec)
	case "VSphereClusterTemplate":
		s.convertClusterSpec(get(spec, "template", "spec"))
	case vsphere.KindIdentity:
		if !s.live {
			s.warn(s.node, "put its Secret into the operator's namespace, with the key server, and with thumbprint if its clusters have one")
		}
	case "VSphereDeploymentZone":
		dropBlanks(spec, get(spec, "placementConstraint"))
		bareServer(spec)
	case "VSphereFailureDomain":
		s.convertFailureDomain(spec)
	}
	return true
}

// stripCAPVState turns a live object into a manifest. It keeps Cluster API's owners, whose UIDs stay the same.
func (s *subject) stripCAPVState() {
	metadata := get(s.node, "metadata")
	switch {
	case get(metadata, "deletionTimestamp") != nil:
		s.refuse(s.node, "it is being deleted; let CAPV finish, and export again")
	case get(metadata, "labels", "topology.cluster.x-k8s.io/owned") != nil && s.kind == object.ClusterKind:
		s.refuse(s.node, "it was created from a ClusterClass, and Cluster API does not let such a cluster change its provider; create a new cluster from the converted class")
	case s.kind == machine.Kind && text(s.node, "spec", "providerID") == "":
		s.refuse(s.node, "it has no providerID yet, so its VM cannot be taken over; let CAPV finish, or delete its Machine, and export again")
	}
	yamldoc.Remove(s.node, "status")
	yamldoc.Remove(metadata, slices.DeleteFunc(slices.Clone(serverSet), func(key string) bool { return key == "ownerReferences" })...)
	retain(get(metadata, "ownerReferences"), func(owner *yaml.Node) bool { return groupOf(owner) != capvGroup })
	retain(get(metadata, "finalizers"), func(f *yaml.Node) bool { return !strings.Contains(f.Value, capvGroup) })

	annotations := get(metadata, "annotations")
	if at := get(annotations, pausedAnnotation); at != nil {
		s.warn(at, "the annotation "+pausedAnnotation+" is left out, since the handover puts it on all of CAPV's objects; add it again if it was yours")
	}
	yamldoc.Remove(annotations, lastApplied, pausedAnnotation, "cluster.x-k8s.io/conversion-data")
	// A control plane replaces each machine that was not created from its template, by name and by kind.
	if from := get(annotations, clonedFrom); from != nil {
		from.Value = strings.Replace(from.Value, capvGroup, vsphere.GroupVersion.Group, 1)
	}
	dropEmptyLists(metadata, "annotations", "finalizers", "ownerReferences")
}

// convertOther handles any other object: it may refer to CAPV's, or hold their credentials.
func (s *subject) convertOther() (keep bool) {
	references := referencesIn(get(s.node, "spec"), []string{"spec"})
	if s.live && s.converter.found.hasLiveCAPV() {
		// It exists, and is patched by the handover. Applied from an export, it would undo what has changed since.
		s.doc.rewritten = true
		s.converter.referrers = append(s.converter.referrers, referrer{s, references})
		return false
	}
	for _, ref := range references {
		s.doc.versions[ref.value], s.converter.repointed = ref.converted(), true
	}
	if s.kind == "ClusterClass" && len(references) > 0 {
		s.convertPatches()
	}
	if server := s.converter.found.serverOfSecret(s.namespace, s.name); s.kind == "Secret" && server != "" {
		s.doc.rewritten = true
		set(s.node, server, "stringData", "server")
	}
	return true
}

// reference is the apiGroup or the apiVersion of a reference to one of CAPV's objects.
type reference struct {
	path       []string
	value      *yaml.Node
	kind, name string
}

func (r reference) converted() string {
	if r.path[len(r.path)-1] == "apiGroup" {
		return vsphere.GroupVersion.Group
	}
	return vsphereVersion
}

// referencesIn goes by shape, and so serves for any control plane provider's kinds.
func referencesIn(n *yaml.Node, path []string) (found []reference) {
	if n == nil {
		return nil
	}
	for _, key := range []string{"apiGroup", "apiVersion"} {
		if group, _, _ := strings.Cut(text(n, key), "/"); isCAPV(group, text(n, "kind")) {
			return []reference{{append(slices.Clone(path), key), get(n, key), text(n, "kind"), text(n, "name")}}
		}
	}
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.SequenceNode:
			found = append(found, referencesIn(child, append(path, fmt.Sprint(i)))...)
		case i%2 == 1:
			found = append(found, referencesIn(child, append(path, n.Content[i-1].Value))...)
		}
	}
	return found
}

func (s *subject) convertPatches() {
	for _, patch := range items(s.node, "spec", "patches") {
		for _, definition := range items(patch, "definitions") {
			if !strings.HasPrefix(text(definition, "selector", "kind"), "VSphere") {
				continue
			}
			for _, step := range items(definition, "jsonPatches") {
				parts := strings.Split(text(step, "path"), "/")
				// A field that was blank is now left out. To add one that is there is to replace it, unless it is a list's item.
				if _, notIndex := strconv.Atoi(parts[len(parts)-1]); text(step, "op") == "replace" && notIndex != nil {
					s.doc.versions[get(step, "op")] = "add"
				}
				for _, part := range parts {
					if hint, renamed := renamedFields[part]; renamed {
						s.warn(step, fmt.Sprintf("this patch writes %s, which Plumb does not have; %s", part, hint))
					}
				}
			}
		}
	}
}
