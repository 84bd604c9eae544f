package openstack

import (
	"net/http"
	"strings"
)

type project struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
}

func (p project) key() string { return p.ID }

type projectView struct {
	project
	DomainID string            `json:"domain_id"`
	ParentID string            `json:"parent_id"`
	Enabled  bool              `json:"enabled"`
	IsDomain bool              `json:"is_domain"`
	Options  struct{}          `json:"options"`
	Links    map[string]string `json:"links"`
}

func (c *call) viewProject(p project) projectView {
	p.Tags = unordered(c, p.Tags)
	return projectView{
		project: p, DomainID: defaultDomain.ID, ParentID: defaultDomain.ID, Enabled: true,
		Links: map[string]string{"self": c.origin + "/identity/v3/projects/" + p.ID},
	}
}

func (s *state) addProject(p project) {
	s.projects.put(p)
	s.defaultGroup(p.ID)
}

func (s *state) projectsNamed(name string) []project {
	return s.projects.where(func(p project) bool { return strings.EqualFold(p.Name, name) })
}

func (c *call) projectList(projects []project) (reply, error) {
	type pages struct {
		Self     string     `json:"self"`
		Next     nullString `json:"next"`
		Previous nullString `json:"previous"`
	}
	return reply{http.StatusOK, struct {
		Projects []projectView `json:"projects"`
		Links    pages         `json:"links"`
	}{unordered(c, mapSlice(projects, c.viewProject)), pages{Self: c.origin + c.request.URL.RequestURI()}}}, nil
}

func (c *call) listOwnProjects() (reply, error) {
	own := c.users.at(c.token.UserID).ProjectID
	return c.projectList(c.projects.where(func(p project) bool { return p.ID == own }))
}

func (c *call) listProjects() (reply, error) {
	if c.query.Has("name") {
		return c.projectList(c.projectsNamed(c.query.Get("name")))
	}
	return c.projectList(c.projects.all())
}

func (c *call) project(id string) (project, error) {
	return findVisible(c.projects, id, func(project) bool { return true }, "", "Could not find project: %s.")
}

func (c *call) showProject() (reply, error) {
	if !c.owns(c.param("id")) {
		return reply{}, notAuthorizedTo("get_project")
	}
	return show("project", (*call).project, (*call).viewProject)(c)
}

func (c *call) createProject(p project) (reply, error) {
	switch {
	case p.Name == "":
		return reply{}, badRequest("'name' is a required property")
	case len(c.projectsNamed(p.Name)) > 0:
		return reply{}, conflict("Conflict occurred attempting to store project - it is not permitted to have two projects with the same name in the same domain : %s.", p.Name)
	}
	p.ID = newHexID()
	c.addProject(p)
	return enveloped(http.StatusCreated, "project", c.viewProject(p))
}

// deleteProject leaves the project's resources behind, as Keystone does.
func (c *call) deleteProject(p project) (reply, error) {
	c.projects.remove(p.ID)
	return bodiless(http.StatusNoContent)
}
