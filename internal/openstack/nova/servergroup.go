package nova

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"unicode/utf8"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/client"
	"plumb.dev/plumb/internal/openstack/kind"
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

// ServerGroup is the kind of that name. Its mark ends its name, and Nova has no way to change either.
func ServerGroup(s *client.Session) *engine.Driver {
	const note = "its servers have to be replaced to join the new group"
	return engine.Kind[api.ServerGroupResource, api.ServerGroupFilter, serverGroup]{
		Traits: engine.Traits{Name: kind.ServerGroup, FixedMark: true, UsedBy: []string{kind.Server}},
		Fields: []engine.Field[serverGroup]{
			engine.Scalar("name", engine.Replacement, func(g *serverGroup) *string { return &g.Name }).Noted(note),
			engine.Scalar("policy", engine.Replacement, func(g *serverGroup) *string { return &g.Policy }).Noted(note),
			engine.Scalar("rules.maxServerPerHost", engine.Replacement, func(g *serverGroup) *int { return &g.PerHost }).Noted(note),
		},
		Desire:   desireServerGroup,
		Identify: func(g serverGroup) []string { return []string{g.Name} },
		Match: func(f api.ServerGroupFilter, _ *engine.Resolver) func(engine.Seen[serverGroup]) bool {
			return func(g engine.Seen[serverGroup]) bool { return kind.Is(f.Name, g.Name) }
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Seen[serverGroup], error) {
			groups, err := listServerGroups(ctx, s)
			return kind.Map(groups, observeServerGroup), err
		},
		Get: func(ctx context.Context, id string) (engine.Seen[serverGroup], error) {
			return kind.Observer(observeServerGroup)(client.Get[serverGroupWire](ctx, s.Compute, client.Path("os-server-groups", id), "server_group"))
		},
		Create: func(ctx context.Context, g serverGroup, stamp engine.Stamp) (engine.Seen[serverGroup], error) {
			body := serverGroupWire{Name: engine.AppendWords(g.Name, stamp.Words()), Policy: g.Policy, Rules: groupRules{g.PerHost}}
			return kind.Observer(observeServerGroup)(client.Create[serverGroupWire](ctx, s.Compute, "os-server-groups", "server_group", body))
		},
		Delete: func(ctx context.Context, g engine.Seen[serverGroup]) error {
			return s.Compute.Delete(ctx, client.Path("os-server-groups", g.ID))
		},
	}.Driver()
}

func desireServerGroup(spec api.ServerGroupResource, r *engine.Resolver) serverGroup {
	g := serverGroup{Name: r.Name(spec.Name), Policy: string(spec.Policy)}
	if spec.Rules != nil {
		g.PerHost = spec.Rules.MaxServerPerHost
	}
	if over := utf8.RuneCountInString(engine.AppendWords(g.Name, []string{r.Mark().String()})) - kind.TextRoom; over > 0 {
		r.Refuse("name", fmt.Sprintf("the name leaves no room for Plumb's mark; shorten it by %d characters", over))
	}
	return g
}

// listServerGroups pages by offset, and nothing says whether a page is the last. A page as long as Nova's
// default limit is taken not to be.
func listServerGroups(ctx context.Context, s *client.Session) ([]serverGroupWire, error) {
	const limit = 1000
	return engine.Once(ctx, "os-server-groups", func() (groups []serverGroupWire, _ error) {
		for query := (url.Values{}); ; query.Set("offset", strconv.Itoa(len(groups))) {
			page, err := client.List[serverGroupWire](ctx, s.Compute, "os-server-groups", "server_groups", query)
			if groups = append(groups, page...); err != nil || len(page) < limit {
				return groups, err
			}
		}
	})
}

func observeServerGroup(w serverGroupWire) engine.Seen[serverGroup] {
	name, words := engine.CutWords(w.Name)
	status := &api.ServerGroupResourceStatus{Name: name, Policy: w.Policy, ProjectID: w.ProjectID, UserID: w.UserID}
	if w.Rules.PerHost > 0 {
		status.Rules = &api.ServerGroupRules{MaxServerPerHost: w.Rules.PerHost}
	}
	return engine.Seen[serverGroup]{
		Observed: engine.Observed{ID: w.ID, Name: name, Scope: w.ProjectID, Stamp: engine.ParseStamp(words), Detail: w.Policy, Status: status},
		State:    serverGroup{name, w.Policy, w.Rules.PerHost},
	}
}
