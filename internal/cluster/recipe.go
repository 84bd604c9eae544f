// Package cluster has the recipes for machines and for the clusters that they form. A recipe expands into plain objects, in memory, and touches no cloud.
package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// Part is one of the objects that a recipe expands into.
type Part struct {
	Object api.Object
	// Member names the machine that the object belongs to, and Zone is that machine's.
	Member, Zone string
	// Source maps the object's fields to the recipe's; "" stands for all that are not listed.
	Source map[string]string
	// Boot is for a server of a cluster.
	Boot kind.Boot
}

// Lookup is a resource that a recipe names by its name or id in the cloud, where other fields name objects.
type Lookup struct {
	Kind string
	// Name is what the parts call it. It has a colon, so no declared object can have it.
	Name, Query string
	Source      string
}

// Want returns the import that does the looking up.
func (l Lookup) Want(namespace string) engine.Want {
	return engine.Want{
		Key:  engine.Key{Kind: l.Kind, Namespace: namespace, Name: l.Name},
		Mode: engine.Import, Locator: engine.Locate(engine.Named, l.Query), Source: func(string) string { return l.Source },
	}
}

// Recipe is what one root expands into.
type Recipe struct {
	Parts   []Part
	Lookups []Lookup

	// The lookups are called after name.
	namespace, name string
}

func (r *Recipe) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.namespace, Name: name}
}

func (r *Recipe) add(object api.Object, part Part) {
	part.Object = object
	r.Parts = append(r.Parts, part)
}

// lookUp returns the name by which the parts refer to a resource of the cloud, or "" for no query.
func (r *Recipe) lookUp(kind, query, source string) string {
	if query == "" {
		return ""
	}
	name := lookupName(r.name, query)
	if !slices.ContainsFunc(r.Lookups, func(l Lookup) bool { return l.Kind == kind && l.Name == name }) {
		r.Lookups = append(r.Lookups, Lookup{kind, name, query, source})
	}
	return name
}

func lookupName(recipe, query string) string { return recipe + ":" + query }

// from is for a part that comes of one field as a whole.
func from(source string) Part { return Part{Source: map[string]string{"": source}} }

var unmanaged = api.CommonSpec{ManagementPolicy: api.ManagementPolicyUnmanaged}

func (r *Recipe) importNetwork(name string, which api.NetworkImport, source string) {
	r.add(&api.Network{ObjectMeta: r.meta(name), Spec: api.NetworkSpec{CommonSpec: unmanaged, Import: &which}}, from(source))
}

func (r *Recipe) importSubnet(name string, which api.SubnetImport, source string) {
	r.add(&api.Subnet{ObjectMeta: r.meta(name), Spec: api.SubnetSpec{CommonSpec: unmanaged, Import: &which}}, from(source))
}
