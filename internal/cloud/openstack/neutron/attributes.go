package neutron

import (
	"net/netip"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// attributes are those that every resource has in a reply.
type attributes struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	ProjectID   string    `json:"project_id"`
	Status      string    `json:"status"`
	Tags        []string  `json:"tags"`
	Revision    int       `json:"revision_number"`
	CreatedAt   kind.Time `json:"created_at"`
	UpdatedAt   kind.Time `json:"updated_at"`
}

// common is the part of a state that every kind has.
type common struct {
	Name, Description string
	Tags              []string
	// Project is zero for the session's own.
	Project engine.Ref

	stored kind.Layout
	// tagless says that the cloud has no tags, and so no place for the mark's copy.
	tagless bool
}

func (c common) layOut(text string, stamp engine.Stamp) kind.Layout {
	layout := kind.LayOut(text, stamp)
	if c.tagless {
		layout.Copy = nil
	}
	return layout
}

func (a attributes) observe(s *client.Session) (engine.Observed, common) {
	c := common{Name: a.Name}
	o := engine.Observed{ID: a.ID, Name: a.Name, Revision: a.Revision, Created: a.CreatedAt.Time, Scope: a.ProjectID, CloudStatus: a.Status}
	c.Description, c.Tags, o.Stamp, c.stored = kind.ReadStamp(a.Description, a.Tags)
	c.tagless = a.Tags == nil
	o.StampNeedsRepair = !c.stored.Equal(c.layOut(c.Description, o.Stamp))
	if a.ProjectID != s.ProjectID {
		c.Project = engine.RefTo(kind.Project, a.ProjectID)
	}
	return o, c
}

func (a attributes) times() api.NeutronTimes {
	return api.NeutronTimes{CreatedAt: a.CreatedAt.Status(), UpdatedAt: a.UpdatedAt.Status(), RevisionNumber: a.Revision}
}

func desireCommon(r *engine.Resolver, name, description string, tags []string, projectRef string) common {
	kind.CheckDescription(r, "description", description, kind.DescriptionRoom(r.Mark()))
	return common{Name: r.Name(name), Description: description, Tags: tags, Project: r.Scope("projectRef", kind.Project, projectRef)}
}

// commonFields are the rows that every field table here begins with. The first is the name.
func commonFields[S any](of func(*S) *common, rest ...engine.Field[S]) []engine.Field[S] {
	return append([]engine.Field[S]{
		engine.Scalar("name", engine.InPlace, func(s *S) *string { return &of(s).Name }),
		engine.Scalar("description", engine.InPlace, func(s *S) *string { return &of(s).Description }),
		engine.Shared("tags", "tags", engine.Keep, func(s *S) *[]string { return &of(s).Tags }, engine.TextEntry),
		engine.Scalar("projectRef", engine.Replacement, func(s *S) *engine.Ref { return &of(s).Project }),
	}, rest...)
}

func (c common) identify() []string { return []string{c.Name} }

// commonFilter is the part of an import filter that every kind has.
type commonFilter struct {
	name, description, projectRef string
	tags                          api.TagFilter
}

func (f commonFilter) resolve(r *engine.Resolver) func(common) bool {
	r.Scope("projectRef", kind.Project, f.projectRef)
	return func(c common) bool {
		return kind.Is(f.name, c.Name) && kind.Is(f.description, c.Description) && kind.Tagged(f.tags, c.Tags)
	}
}

func phaseOf(status string) engine.Phase {
	switch status {
	case "BUILD", "ALLOCATING":
		return engine.Busy
	case "ERROR":
		return engine.Failed
	default:
		return engine.Ready
	}
}

// canonical formats an address or a prefix as Neutron does. Host bits stay.
func canonical(text string) string {
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.String()
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.String()
	}
	return text
}

// route is a static route of a router or a subnet.
type route struct {
	Destination string `json:"destination"`
	NextHop     string `json:"nexthop"`
}

func (r route) String() string { return r.Destination + " via " + r.NextHop }

func (r route) canonical() route { return route{canonical(r.Destination), canonical(r.NextHop)} }

func desireRoutes(routes []api.Route) []route {
	return kind.Map(routes, func(r api.Route) route { return route(r).canonical() })
}

func routeStatus(routes []route) []api.RouteStatus {
	return kind.Map(kind.Sorted(routes, route.String), func(r route) api.RouteStatus { return api.RouteStatus(r) })
}
