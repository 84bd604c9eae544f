package neutron

import (
	"context"
	"strconv"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

type addressScope struct {
	Name    string
	Version int
	Shared  bool
	// Project is zero for the session's own.
	Project engine.Ref
}

type addressScopeWire struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Version   int    `json:"ip_version"`
	Shared    bool   `json:"shared,omitempty"`
	ProjectID string `json:"project_id,omitempty"`
}

type addressScopeEdit struct {
	Name   string `json:"name"`
	Shared bool   `json:"shared,omitempty"`
}

// AddressScope returns the driver of that kind. It has no description, tags or revision, so its mark ends its name.
func AddressScope(s *client.Session) *engine.Driver {
	scopes := collection[addressScopeWire, addressScope, struct{}]{
		session: s, path: "address-scopes", key: "address_scope", extension: "address-scope",
		observe: func(w addressScopeWire) engine.Resource[addressScope] { return observeAddressScope(s, w) },
	}
	return engine.Kind[api.AddressScopeResource, api.AddressScopeFilter, addressScope]{
		Traits: engine.Traits{Name: kind.AddressScope},
		Fields: []engine.Field[addressScope]{
			engine.Scalar("name", engine.InPlace, func(a *addressScope) *string { return &a.Name }),
			engine.Scalar("ipVersion", engine.Replacement, func(a *addressScope) *int { return &a.Version }),
			engine.Scalar("shared", engine.InPlace, func(a *addressScope) *bool { return &a.Shared }).
				Unless(func(have, _ *addressScope) bool { return have.Shared }, engine.Replacement).
				WithNote("sharing starts in place, and ends only by replacement"),
			engine.Scalar("projectRef", engine.Replacement, func(a *addressScope) *engine.Ref { return &a.Project }),
		},
		Desired: func(spec api.AddressScopeResource, r *engine.Resolver) addressScope {
			kind.CheckName(r, r.Name(spec.Name))
			return addressScope{r.Name(spec.Name), spec.IPVersion, orFalse(spec.Shared), r.Scope("projectRef", kind.Project, spec.ProjectRef)}
		},
		Identify: func(a addressScope) []string { return []string{a.Name} },
		Match: func(f api.AddressScopeFilter, r *engine.Resolver) func(engine.Resource[addressScope]) bool {
			r.Scope("projectRef", kind.Project, f.ProjectRef)
			return func(a engine.Resource[addressScope]) bool {
				return kind.Is(f.Name, a.Name) && kind.Is(f.IPVersion, a.State.Version) && kind.IsSet(f.Shared, a.State.Shared)
			}
		},
		List: func(ctx context.Context, q engine.Query) ([]engine.Resource[addressScope], error) {
			// No quota counts them, and they are too rare to be worth a request in every plan.
			if q.BestEffort {
				return nil, nil
			}
			return scopes.listShared(ctx, q)
		},
		Get: scopes.get, Delete: scopes.delete,
		Create: func(ctx context.Context, a addressScope, stamp engine.Stamp) (engine.Resource[addressScope], error) {
			body := addressScopeWire{Name: mark.AppendWords(a.Name, stamp.Words()), Version: a.Version, Shared: a.Shared, ProjectID: a.Project.ID}
			return kind.Observer(scopes.observe)(client.Create[addressScopeWire](ctx, s.Network, scopes.path, scopes.key, body))
		},
		Update: func(ctx context.Context, e *engine.Edit[addressScope]) error {
			body := addressScopeEdit{mark.AppendWords(e.Next.Name, e.After.Words()), e.Changed("shared")}
			return client.Put(ctx, s.Network, client.Path(scopes.path, e.ID), scopes.key, body)
		},
	}.Driver()
}

func observeAddressScope(s *client.Session, w addressScopeWire) engine.Resource[addressScope] {
	name, words := mark.CutWords(w.Name)
	a := addressScope{Name: name, Version: w.Version, Shared: w.Shared}
	if w.ProjectID != s.ProjectID {
		a.Project = engine.RefTo(kind.Project, w.ProjectID)
	}
	return engine.Resource[addressScope]{State: a, Observed: engine.Observed{
		ID: w.ID, Name: name, Scope: w.ProjectID, Public: w.Shared, Stamp: mark.ParseStamp(words), Detail: "IPv" + strconv.Itoa(w.Version),
		Status: &api.AddressScopeResourceStatus{Name: name, ProjectID: w.ProjectID, IPVersion: w.Version, Shared: &w.Shared},
	}}
}
