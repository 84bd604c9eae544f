package nova

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

type serverGroup struct {
	Name, Policy string
	PerHost      int
}

type serverGroupWire struct {
	ID        string     `json:"id,omitempty"`
	Name      string     `json:"name"`
	Policy    string     `json:"policy"`
	Rules     groupRules `json:"rules,omitzero"`
	Members   []string   `json:"members,omitempty"`
	ProjectID string     `json:"project_id,omitempty"`
	UserID    string     `json:"user_id,omitempty"`
}

type groupRules struct {
	PerHost int `json:"max_server_per_host"`
}

// ServerGroup returns the driver of that kind. Its mark ends its name, and Nova has no way to change either.
func ServerGroup(s *client.Session) *engine.Driver {
	const note = "its servers have to be replaced to join the new group"
	collection := kind.Collection[serverGroupWire, serverGroup]{Service: s.Compute, Path: "os-server-groups", Key: "server_group", Observe: observeServerGroup}
	return engine.Kind[api.ServerGroupResource, api.ServerGroupFilter, serverGroup]{
		Traits: engine.Traits{Name: kind.ServerGroup, ImmutableMark: true},
		Fields: []engine.Field[serverGroup]{
			engine.Scalar("name", engine.Replacement, func(g *serverGroup) *string { return &g.Name }).WithNote(note),
			engine.Scalar("policy", engine.Replacement, func(g *serverGroup) *string { return &g.Policy }).WithNote(note),
			engine.Scalar("rules.maxServerPerHost", engine.Replacement, func(g *serverGroup) *int { return &g.PerHost }).WithNote(note),
		},
		Desired:  desireServerGroup,
		Identify: func(g serverGroup) []string { return []string{g.Name} },
		Match: func(f api.ServerGroupFilter, _ *engine.Resolver) func(engine.Resource[serverGroup]) bool {
			return func(g engine.Resource[serverGroup]) bool { return kind.Is(f.Name, g.Name) }
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Resource[serverGroup], error) {
			groups, err := listServerGroups(ctx, s)
			return kind.Map(groups, observeServerGroup), err
		},
		Get: collection.Get, Delete: collection.Delete,
		Create: func(ctx context.Context, g serverGroup, stamp engine.Stamp) (engine.Resource[serverGroup], error) {
			return collection.Create(ctx, serverGroupWire{Name: mark.AppendWords(g.Name, stamp.Words()), Policy: g.Policy, Rules: groupRules{g.PerHost}})
		},
		DeleteImpacts: serverGroupDeleteImpacts,
	}.Driver()
}

func desireServerGroup(spec api.ServerGroupResource, r *engine.Resolver) serverGroup {
	g := serverGroup{Name: r.Name(spec.Name), Policy: string(spec.Policy)}
	if spec.Rules != nil {
		g.PerHost = spec.Rules.MaxServerPerHost
	}
	kind.CheckName(r, g.Name)
	return g
}

// listServerGroups pages by offset. Nothing says whether a page is the last, nor how long the cloud lets one be,
// so each further page is asked to begin with the entry that ended the one before. That also shows if the list has shifted.
func listServerGroups(ctx context.Context, s *client.Session) ([]serverGroupWire, error) {
	return engine.Once(ctx, "os-server-groups", func() ([]serverGroupWire, error) {
		read := func(query url.Values) ([]serverGroupWire, error) {
			return client.List[serverGroupWire](ctx, s.Compute, "os-server-groups", "server_groups", query)
		}
		groups, err := read(nil)
		for longest, page := len(groups), groups; err == nil && len(page) == longest && longest > 1; {
			if page, err = read(url.Values{"offset": {strconv.Itoa(len(groups) - 1)}}); err != nil {
				break
			}
			known := len(groups)
			for _, g := range page {
				if !slices.ContainsFunc(groups[:known], func(have serverGroupWire) bool { return have.ID == g.ID }) {
					groups = append(groups, g)
				}
			}
			if len(groups) != known+len(page)-1 {
				err = &engine.Error{Message: "Nova's list of server groups changed while it was being read"}
			}
		}
		return groups, err
	})
}

func observeServerGroup(w serverGroupWire) engine.Resource[serverGroup] {
	name, words := mark.CutWords(w.Name)
	status := &api.ServerGroupResourceStatus{Name: name, Policy: w.Policy, ProjectID: w.ProjectID, UserID: w.UserID}
	if w.Rules.PerHost > 0 {
		status.Rules = &api.ServerGroupRules{MaxServerPerHost: w.Rules.PerHost}
	}
	return engine.Resource[serverGroup]{
		Observed: engine.Observed{ID: w.ID, Name: name, Scope: w.ProjectID, Stamp: mark.ParseStamp(words), Detail: w.Policy, Status: status},
		State:    serverGroup{name, w.Policy, w.Rules.PerHost},
	}
}
