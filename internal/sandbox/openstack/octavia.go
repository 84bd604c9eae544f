package openstack

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	octaviaPrefix    = "/load-balancer"
	octaviaLastMinor = 26
)

type octaviaTables struct {
	balancers  *table[balancer]
	listeners  *table[listener]
	pools      *table[memberPool]
	monitors   *table[monitor]
	l7Policies *table[l7Policy]
	holds      *table[hold]
	offers     *table[offer]

	listenersByBalancer  *index[listener]
	listenersByPool      *index[listener]
	poolsByBalancer      *index[memberPool]
	monitorsByPool       *index[monitor]
	l7PoliciesByListener *index[l7Policy]
	l7PoliciesByPool     *index[l7Policy]

	// These faults, like quotas, are not saved.
	failingCreates   int
	lostCertificates map[string]bool
}

func newOctaviaTables(db *database) octaviaTables {
	t := octaviaTables{
		balancers:        newTable[balancer](db, "loadbalancers"),
		listeners:        newTable[listener](db, "listeners"),
		pools:            newTable[memberPool](db, "pools"),
		monitors:         newTable[monitor](db, "healthmonitors"),
		l7Policies:       newTable[l7Policy](db, "l7policies"),
		holds:            newTable[hold](db, "octavia_holds"),
		offers:           newTable[offer](db, "octavia_offers"),
		lostCertificates: map[string]bool{},
	}
	t.listenersByBalancer = t.listeners.indexBy(func(l listener) string { return l.BalancerID })
	t.listenersByPool = t.listeners.indexBy(func(l listener) string { return string(l.PoolID) })
	t.poolsByBalancer = t.pools.indexBy(func(p memberPool) string { return p.BalancerID })
	t.monitorsByPool = t.monitors.indexBy(func(m monitor) string { return m.PoolID })
	t.l7PoliciesByListener = t.l7Policies.indexBy(func(p l7Policy) string { return p.ListenerID })
	t.l7PoliciesByPool = t.l7Policies.indexBy(func(p l7Policy) string { return string(p.PoolID) })
	return t
}

func octavia() service {
	all := routes{"GET /providers": (*call).listProviders}
	for _, kind := range []routes{balancerRoutes, listenerRoutes, poolRoutes, memberRoutes, monitorRoutes, l7PolicyRoutes, offerRoutes()} {
		maps.Copy(all, kind)
	}
	versioned := routes{}
	for route, h := range all {
		// Clients differ in which of the two they use.
		versioned[strings.Replace(route, " ", " /v2/lbaas", 1)] = h
		versioned[strings.Replace(route, " ", " /v2.0/lbaas", 1)] = h
	}
	return service{
		prefix:    octaviaPrefix,
		open:      routes{"GET /": (*call).listOctaviaVersions},
		routes:    versioned,
		errorBody: octaviaErrorBody,
	}
}

func (c *call) listOctaviaVersions() (reply, error) {
	versions := make([]apiVersion, octaviaLastMinor+1)
	for minor := range versions {
		versions[minor] = apiVersion{ID: fmt.Sprint("v2.", minor), Status: "SUPPORTED", Links: []link{{"self", c.origin + octaviaPrefix + "/v2"}}}
	}
	versions[octaviaLastMinor].Status = "CURRENT"
	return enveloped(http.StatusOK, "versions", versions)
}

func octaviaErrorBody(e *apiError) any {
	switch {
	case e == errUnauthorized:
		return keystoneErrorBody(e)
	case e.kind == errNoSuchPath.kind:
		return struct {
			Code        int    `json:"code"`
			Title       string `json:"title"`
			Description string `json:"description"`
		}{e.status, http.StatusText(e.status), e.message}
	}
	blame := "Client"
	if e.status >= http.StatusInternalServerError {
		blame = "Server"
	}
	return struct {
		Code  string     `json:"faultcode"`
		Text  string     `json:"faultstring"`
		Debug nullString `json:"debuginfo"`
	}{Code: blame, Text: e.message}
}

var errOctaviaPolicy = forbidden("Policy does not allow this request to be performed.")

func validationFailure(format string, args ...any) error {
	return badRequest("Validation failure: "+format, args...)
}

func invalidOption(value, option string) error {
	return badRequest("%s is not a valid option for %s", value, option)
}

// A part is what a load balancer and everything in it have in common.
type part struct {
	ID           string     `json:"id"`
	Name         string     `json:"name"`
	ProjectID    string     `json:"project_id"`
	TenantID     string     `json:"tenant_id"`
	Provisioning string     `json:"provisioning_status"`
	Operating    string     `json:"operating_status"`
	AdminStateUp bool       `json:"admin_state_up"`
	Tags         []string   `json:"tags"`
	CreatedAt    string     `json:"created_at"`
	UpdatedAt    nullString `json:"updated_at"`
}

func (p part) key() string  { return p.ID }
func (p part) common() part { return p }

type octaviaRow interface {
	row
	common() part
}

const zonelessSeconds = "2006-01-02T15:04:05"

func (s *state) newPart(projectID string) part {
	return part{
		ID: newUUID(), ProjectID: projectID, TenantID: projectID, AdminStateUp: true,
		Provisioning: pendingCreate, Operating: statusOffline, CreatedAt: s.now.Format(zonelessSeconds),
	}
}

// shown is the part as a reply has it.
func (p part) shown(c *call) part {
	p.Tags = unordered(c, p.Tags)
	return p
}

type idOnly struct {
	ID string `json:"id"`
}

func idsOnly(c *call, ids ...string) []idOnly {
	return unordered(c, mapSlice(ids, func(id string) idOnly { return idOnly{id} }))
}

// findPart returns a row of the caller's. Unlike Neutron, Octavia admits that another project's is there.
func findPart[T octaviaRow](c *call, rows *table[T], noun, id string) (T, error) {
	r, ok := rows.get(id)
	switch {
	case !ok:
		return r, notFound("%s %s not found.", noun, id)
	case !c.owns(r.common().ProjectID):
		return r, errOctaviaPolicy
	}
	return r, nil
}

// checkOctaviaQuota refuses requested more of a resource, given how many of them each row holds.
func checkOctaviaQuota[T octaviaRow](c *call, resource, noun, projectID string, requested int, rows *table[T], size func(T) int) error {
	countUsed := func() (used int) {
		for _, r := range rows.where(func(r T) bool { return r.common().ProjectID == projectID }) {
			used += size(r)
		}
		return used
	}
	if c.overQuota(resource, requested, countUsed) != nil {
		return forbidden("Quota has been met for resources: %s", noun)
	}
	return nil
}

func one[T any](T) int { return 1 }

// showPart answers with one row, unless finding or changing it failed.
func showPart[V any](c *call, status int, name string, view V, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	return enveloped(status, name, projection[V]{view, c.query["fields"]})
}

// getPart answers with the row whose id is in the path.
func getPart[T, V any](name string, find func(*call, string) (T, error), view func(*call, T) V) handler {
	return on(find, func(c *call, r T) (reply, error) { return showPart(c, http.StatusOK, name, view(c, r), nil) })
}

// writePart hands h the row in the path and the member of the body called name. A bad body is reported first.
func writePart[T, In any](name string, find func(*call, string) (T, error), h func(*call, T, In) (reply, error)) handler {
	return func(c *call) (reply, error) {
		in, inErr := decodeOctavia[In](c, name)
		r, err := find(c, c.param("id"))
		if err := cmp.Or(inErr, err); err != nil {
			return reply{}, err
		}
		return h(c, r, in)
	}
}

var partFilters = byAttributes[part](
	"id", "name", "project_id", "provisioning_status", "operating_status", "admin_state_up", "created_at", "updated_at",
)

func partSelector[T octaviaRow](c *call, own filters[T]) (func(T) bool, error) {
	if project := c.query.Get("project_id"); project != "" && !c.owns(project) {
		return nil, errOctaviaPolicy
	}
	tests := []func(T) bool{func(r T) bool { return c.owns(r.common().ProjectID) }}
	for name, params := range c.query {
		matches := oneOf(params)
		switch {
		case slices.Contains(listControls, name) || name == "sort":
		case slices.Contains(tagFilters, name):
			tests = append(tests, func(r T) bool { return matchTags(name, params, r.common().Tags) })
		case partFilters[name] != nil:
			tests = append(tests, func(r T) bool { return matches(partFilters[name](r.common())) })
		case own[name] != nil:
			tests = append(tests, func(r T) bool { return matches(own[name](r)) })
		default:
			return nil, badRequest("One or more arguments are either duplicate or invalid")
		}
	}
	return allOf(tests), nil
}

// listParts answers with one page of rows, which must be in the order of their
// ids. A marker may have been deleted. The link to the next page has Octavia's
// bug: it drops the filters and the fields.
func listParts[T octaviaRow, V any](c *call, name string, rows []T, own filters[T], view func(T) V) (reply, error) {
	selected, err := partSelector(c, own)
	if err != nil {
		return reply{}, err
	}
	limit, err := c.pageLimit()
	if err != nil {
		return reply{}, err
	}
	marker := c.query.Get("marker")
	page := filtered(rows, func(r T) bool { return r.key() > marker && selected(r) })
	list := listing[projection[V]]{name: name}
	if len(page) >= limit {
		page = page[:limit]
		list.links = []link{c.pageLink("next", url.Values{"limit": values(limit), "marker": {page[limit-1].key()}})}
	} else {
		page = unordered(c, page)
	}
	list.items = mapSlice(page, func(r T) projection[V] { return projection[V]{view(r), c.query["fields"]} })
	return reply{http.StatusOK, list}, nil
}
