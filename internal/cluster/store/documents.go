package store

import "slices"

// Document returns one of the cluster's manifests, or the zero Document.
func (c *Cluster) Document(kind, name string) Document {
	for _, d := range c.Documents {
		if d.Kind == kind && d.Name == name {
			return d
		}
	}
	return Document{}
}

// Names returns those of the cluster's manifests of a kind.
func (c *Cluster) Names(kind string) (names []string) {
	for _, d := range c.Documents {
		if d.Kind == kind {
			names = append(names, d.Name)
		}
	}
	return names
}

// Without returns a copy of the cluster that lacks one manifest.
func (c *Cluster) Without(unwanted Document) *Cluster {
	rest := *c
	rest.Documents = slices.DeleteFunc(slices.Clone(c.Documents), func(d Document) bool { return d == unwanted })
	return &rest
}
