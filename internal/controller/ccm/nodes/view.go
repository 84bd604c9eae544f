package nodes

import (
	"fmt"
	"time"

	v1 "k8s.io/api/core/v1"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/engine"
)

// view is the project's servers as they were last read. It never changes once it is made.
type view struct {
	engine.Listing
	byID   map[string]*engine.Observed
	byName map[string][]*engine.Observed

	project, region string
	networking      address.Networking
}

func (v *view) index(listing *engine.Listing) {
	v.Listing, v.byID, v.byName = *listing, map[string]*engine.Observed{}, map[string][]*engine.Observed{}
	for _, server := range listing.Resources {
		v.byID[server.ID] = server
		if v.lists(server) {
			v.byName[server.Name] = append(v.byName[server.Name], server)
		}
	}
}

// lists is false for another project's server, which can only be read by its id.
func (v *view) lists(server *engine.Observed) bool {
	return server.Scope == "" || server.Scope == v.project
}

// record is what is remembered of a Node. It can veto a deletion, and authorises nothing.
type record struct {
	// noticed is when the Node was first seen. A list that began earlier may lack its server, or show a predecessor.
	noticed time.Time
	// id and project say where its server was last found.
	id, project string
}

// missing is the error for a Node whose server the view lacks. id is empty if the server was never known.
type missing struct{ id, name string }

func (m missing) Error() string {
	if m.id != "" {
		return "the project has no server with the id " + m.id
	}
	return fmt.Sprintf("the project has no server named %q; name the Node after its server, or give the kubelet --provider-id", m.name)
}

// find returns a Node's server.
func (v *view) find(node *v1.Node, r record) (*engine.Observed, error) {
	if node.Spec.ProviderID == "" {
		return v.findNamed(node.Name, r)
	}
	region, id, ok := parseProviderID(node.Spec.ProviderID)
	switch {
	case !ok:
		return nil, fmt.Errorf("the provider id %q is not of the form openstack:///ID, so the Node is left alone", node.Spec.ProviderID)
	case region != "" && v.region != "" && region != v.region:
		return nil, fmt.Errorf("the provider id %q is not in the region %q, so the Node is left alone", node.Spec.ProviderID, v.region)
	case v.byID[id] == nil:
		return nil, missing{id: id}
	}
	return v.byID[id], nil
}

func (v *view) findNamed(name string, r record) (*engine.Observed, error) {
	switch named := v.byName[name]; {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return nil, fmt.Errorf("%d servers are named %q; rename all but one, or give the kubelet --provider-id", len(named), name)
	case v.byID[r.id] != nil:
		return v.byID[r.id], nil // It has been renamed.
	}
	return nil, missing{r.id, name}
}

// current returns nil if the latest list succeeded, and began after the Node appeared.
func (v *view) current(r record) error {
	switch {
	case v.Err != nil:
		return fmt.Errorf("the servers cannot be listed: %w", v.Err)
	case v.ListedAt.IsZero() || v.ListedAt.Before(r.noticed):
		return ErrUnread
	}
	return nil
}
