package openstack

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// standard holds the attributes that every Neutron resource has.
type standard struct {
	ID          string   `json:"id"`
	ProjectID   string   `json:"project_id"`
	TenantID    string   `json:"tenant_id"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	CreatedAt   string   `json:"created_at"`
	UpdatedAt   string   `json:"updated_at"`
	Revision    int      `json:"revision_number"`
}

func (s standard) key() string { return s.ID }

func (s *state) newStandard(projectID string) standard {
	now := s.now.Format(wholeSeconds)
	return standard{ID: newUUID(), ProjectID: projectID, TenantID: projectID, CreatedAt: now, UpdatedAt: now}
}

// touch records that a resource has changed.
func (s *state) touch(r *standard) {
	r.Revision++
	r.UpdatedAt = s.now.Format(wholeSeconds)
}

// A neutronKind serves one collection: T is its row, In the attributes of a
// create or an update, and V what a reply shows. The functions hold what is
// special to the kind; validation, policy, quota, revisions, lists and tags
// are the same for all.
type neutronKind[T row, In, V any] struct {
	name     string // singular, as in JSON
	rows     *table[T]
	schema   schema
	filters  filters[T]
	untagged bool

	standard func(*T) *standard
	// find returns a row that the caller can see, or the kind's own 404.
	find func(*call, string) (T, error)
	// public, if set, reports whether other projects can see a row.
	public func(*call, T) bool
	// deletable, if set, reports whether the caller may delete another project's row.
	deletable func(*call, T) bool
	view      func(*call, T) V
	// create stores the new row.
	create func(*call, standard, In) (T, error)
	// createBulk, if set, replaces calling create for each.
	createBulk func(*call, []creation[In]) ([]T, error)
	// update changes the row, which is then stored for it.
	update func(*call, *T, In) error
	remove func(*call, T) error

	byProject *index[T]
}

// creation is one resource that a request asks for.
type creation[In any] struct {
	base standard
	in   In
}

func (k *neutronKind[T, In, V]) plural() string {
	if stem, ok := strings.CutSuffix(k.name, "y"); ok {
		return stem + "ies"
	}
	return k.name + "s"
}

func (k *neutronKind[T, In, V]) routes() routes {
	k.byProject = k.rows.indexBy(func(r T) string { return k.standard(&r).ProjectID })
	path := "/v2.0/" + strings.ReplaceAll(k.plural(), "_", "-")
	all := routes{
		"GET " + path:              k.list,
		"POST " + path:             k.post,
		"GET " + path + "/{id}":    show(k.name, k.find, k.render),
		"PUT " + path + "/{id}":    k.put,
		"DELETE " + path + "/{id}": k.delete,
	}
	if !k.untagged {
		k.addTagRoutes(all, path+"/{id}/tags")
	}
	return all
}

func (k *neutronKind[T, In, V]) render(c *call, r T) projection[V] {
	base := k.standard(&r)
	base.Tags = unordered(c, base.Tags)
	return projection[V]{k.view(c, r), c.query["fields"]}
}

func (k *neutronKind[T, In, V]) post(c *call) (reply, error) {
	var body map[string]json.RawMessage
	var items []attributes
	if json.Unmarshal(c.body, &body) != nil {
		return reply{}, errMalformedBody
	}
	data, bulk := body[k.plural()]
	if !bulk {
		data = json.RawMessage("[" + string(body[k.name]) + "]")
	}
	if json.Unmarshal(data, &items) != nil || len(items) == 0 {
		return reply{}, badRequest("Unable to find '%s' in request body", k.name)
	}
	wanted, err := k.admit(c, items)
	if err != nil {
		return reply{}, err
	}

	var created []T
	if bulk && k.createBulk != nil {
		created, err = k.createBulk(c, wanted)
	} else {
		created, err = createEach(c, wanted, k.create)
	}
	if err != nil {
		return reply{}, err
	}
	views := mapSlice(created, func(r T) projection[V] { return k.render(c, r) })
	if bulk {
		return enveloped(http.StatusCreated, k.plural(), views)
	}
	return enveloped(http.StatusCreated, k.name, views[0])
}

// admit checks the items of a create against the schema, policy and quota.
func (k *neutronKind[T, In, V]) admit(c *call, items []attributes) ([]creation[In], error) {
	wanted := make([]creation[In], len(items))
	requested := map[string]int{}
	for i, item := range items {
		common, err := k.schema.decode(c, "create_"+k.name, item, &wanted[i].in)
		if err != nil {
			return nil, err
		}
		projectID := common.ProjectID.or(common.TenantID.or(c.token.ProjectID))
		if !c.owns(projectID) {
			return nil, badRequest("Specifying 'project_id' or 'tenant_id' other than the authenticated project in request requires admin or advsvc privileges")
		}
		requested[projectID]++
		if c.overQuota(k.name, requested[projectID], func() int { return k.byProject.count(projectID) }) != nil {
			return nil, overNetworkQuota(k.name)
		}
		wanted[i].base = c.newStandard(projectID)
		wanted[i].base.Description = common.Description.value
	}
	return wanted, nil
}

// createEach stops at the first failure, and returns what it created until then.
func createEach[T, In any](c *call, wanted []creation[In], create func(*call, standard, In) (T, error)) ([]T, error) {
	var created []T
	for _, w := range wanted {
		r, err := create(c, w.base, w.in)
		if err != nil {
			return created, err
		}
		created = append(created, r)
	}
	return created, nil
}

// writable returns the row in the path if the caller may apply verb to it.
func (k *neutronKind[T, In, V]) writable(c *call, verb string) (T, error) {
	r, err := k.find(c, c.param("id"))
	if err != nil {
		return r, err
	}
	base := k.standard(&r)
	mayDelete := verb == "delete" && k.deletable != nil && k.deletable(c, r)
	if !c.owns(base.ProjectID) && !mayDelete {
		return r, disallowed("rule:" + verb + "_" + k.name)
	}
	if want, guarded := c.revisionGuard(); guarded && want != base.Revision {
		return r, revisionMismatch(want, base.Revision)
	}
	return r, nil
}

func (k *neutronKind[T, In, V]) put(c *call) (reply, error) {
	var body map[string]attributes
	if json.Unmarshal(c.body, &body) != nil {
		return reply{}, errMalformedBody
	}
	if body[k.name] == nil {
		return reply{}, badRequest("Unable to find '%s' in request body", k.name)
	}
	var in In
	common, err := k.schema.decode(c, "update_"+k.name, body[k.name], &in)
	if err != nil {
		return reply{}, err
	}
	r, err := k.writable(c, "update")
	if err != nil {
		return reply{}, err
	}
	common.Description.assign(&k.standard(&r).Description)
	if err := k.update(c, &r, in); err != nil {
		return reply{}, err
	}
	c.touch(k.standard(&r)) // even if nothing changed
	k.rows.put(r)
	return enveloped(http.StatusOK, k.name, k.render(c, r))
}

func (k *neutronKind[T, In, V]) delete(c *call) (reply, error) {
	r, err := k.writable(c, "delete")
	if err == nil {
		err = k.remove(c, r)
	}
	return reply{status: http.StatusNoContent}, err
}

// revisionGuard reads If-Match. Neutron ignores one of any other form.
func (c *call) revisionGuard() (revision int, guarded bool) {
	text, ok := strings.CutPrefix(c.request.Header.Get("If-Match"), "revision_number=")
	revision, err := strconv.Atoi(text)
	return revision, ok && err == nil
}

func revisionMismatch(want, have int) error {
	return fail(http.StatusPreconditionFailed, "RevisionNumberConstraintFailed", "Constrained to %d, but current revision is %d", want, have)
}
