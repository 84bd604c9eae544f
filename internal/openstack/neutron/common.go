package neutron

import (
	"encoding/json"
	"net/netip"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/openstack/client"
	"plumb.dev/plumb/internal/openstack/kind"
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
	laid := kind.LayOut(text, stamp)
	if c.tagless {
		laid.Copy = nil
	}
	return laid
}

func (a attributes) observe(s *client.Session) (engine.Observed, common) {
	c := common{Name: a.Name}
	o := engine.Observed{ID: a.ID, Name: a.Name, Revision: a.Revision, Created: a.CreatedAt.Time, Scope: a.ProjectID, Word: a.Status}
	c.Description, c.Tags, o.Stamp, c.stored = kind.ReadStamp(a.Description, a.Tags)
	c.tagless = a.Tags == nil
	o.Untidy = !c.stored.Equal(c.layOut(c.Description, o.Stamp))
	if a.ProjectID != s.ProjectID {
		c.Project = engine.RefTo(kind.Project, a.ProjectID)
	}
	return o, c
}

func (a attributes) times() api.NeutronTimes {
	return api.NeutronTimes{CreatedAt: a.CreatedAt.Status(), UpdatedAt: a.UpdatedAt.Status(), RevisionNumber: a.Revision}
}

func desireCommon(r *engine.Resolver, name, description string, tags []string, projectRef string) common {
	kind.Describable(r, "description", description, kind.DescriptionRoom(r.Mark()))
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

// commonBody is the part of a request that every kind has.
type commonBody struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	ProjectID   string  `json:"project_id,omitempty"`
}

// writing tells a kind which fields to send: in a create those that have a value, in an update those that change.
type writing struct {
	commonBody
	changed func(field string) bool
}

func (w writing) creating() bool { return w.changed == nil }

func (w writing) sends(field string, given bool) bool {
	return w.creating() && given || !w.creating() && w.changed(field)
}

func value[T comparable](w writing, field string, v T) *T {
	var omitted T
	return pointerIf(w.sends(field, v != omitted), v)
}

// flag is value for a boolean that is sent even when it is false.
func flag(w writing, field string, v bool) *bool { return pointerIf(w.sends(field, true), v) }

// choice is value for a boolean that can be left to the cloud.
func choice(w writing, field string, v *bool) *bool {
	return pointerIf(w.sends(field, v != nil), set(v))
}

func items[T any](w writing, field string, v []T) *[]T {
	return pointerIf(w.sends(field, len(v) > 0), append([]T{}, v...))
}

func pointerIf[T any](send bool, v T) *T {
	if !send {
		return nil
	}
	return &v
}

// nullable is a string that is sent as null when it is empty, which is how Neutron is told to clear it.
type nullable string

func (n nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// on is for a boolean that is true unless it is set to false.
func on(v *bool) bool { return v == nil || *v }

// set is for a boolean that is false unless it is set to true.
func set(v *bool) bool { return v != nil && *v }

// canonical spells an address or a prefix as Neutron does. Host bits stay.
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
