// Package keystone has the kind of OpenStack's identity service.
package keystone

import (
	"context"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

type project struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	DomainID    string   `json:"domain_id"`
	Enabled     bool     `json:"enabled"`
	Tags        []string `json:"tags"`
}

// Project returns the driver of that kind. It can only be imported.
func Project(s *client.Session) *engine.Driver {
	collection := kind.Collection[project, project]{Service: s.Identity, Path: "projects", Key: "project", Observe: observeProject}
	return engine.Kind[struct{}, api.ProjectFilter, project]{
		Traits: engine.Traits{Name: kind.Project},
		Match: func(f api.ProjectFilter, _ *engine.Resolver) func(engine.Resource[project]) bool {
			return func(p engine.Resource[project]) bool {
				return kind.Is(f.Name, p.Name) && kind.Tagged(f.TagFilter, p.State.Tags)
			}
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Resource[project], error) {
			path := "auth/projects"
			if s.Admin {
				path = "projects"
			}
			projects, err := client.List[project](ctx, s.Identity, path, "projects", nil)
			return kind.Map(projects, observeProject), err
		},
		Get: collection.Get,
	}.Driver()
}

func observeProject(p project) engine.Resource[project] {
	status := &api.ProjectResourceStatus{Name: p.Name, Description: p.Description, DomainID: p.DomainID, Enabled: &p.Enabled, Tags: kind.SortedText(p.Tags)}
	return engine.Resource[project]{Observed: engine.Observed{ID: p.ID, Name: p.Name, Status: status}, State: p}
}
