package openstack

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxBody bounds a request, an image upload included.
const maxBody = 256 << 20

// A service is one OpenStack API. Routes are keyed by a method and a
// [http.ServeMux] path below the service's prefix.
type service struct {
	prefix string
	open   routes // need no token
	routes routes
	// admit, if set, checks each authenticated request before its handler.
	admit func(*call) error
	// errorBody formats an error in the service's own way.
	errorBody func(*apiError) any
}

type (
	routes  map[string]handler
	handler func(*call) (reply, error)
)

// A call is one request, inside its transaction.
type call struct {
	*state
	request *http.Request
	query   url.Values
	body    []byte
	header  http.Header // of the reply
	origin  string      // scheme and host, as the client knows them
	token   token
	minor   int // the microversion after the dot
}

type reply struct {
	status int
	body   any // encoded as JSON, unless it is a []byte; nil for none
}

// enveloped is a reply in the usual form, {"name": value}.
func enveloped[T any](status int, name string, value T) (reply, error) {
	return reply{status, map[string]T{name: value}}, nil
}

func bodiless(status int) (reply, error) { return reply{status: status}, nil }

type link struct {
	Rel  string `json:"rel"`
	Href string `json:"href"`
}

func (c *call) param(name string) string { return c.request.PathValue(name) }
func (c *call) isAdmin() bool            { return slices.Contains(c.token.Roles, roleAdmin) }

// owns reports whether the caller may treat a project's resources as its own.
func (c *call) owns(projectID string) bool { return projectID == c.token.ProjectID || c.isAdmin() }

// unordered copies a list whose order the cloud does not promise, for a reply.
func unordered[T any](c *call, list []T) []T {
	list = cloned(list)
	if c.options.Shuffle {
		rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return list
}

func isWrite(method string) bool { return method != http.MethodGet && method != http.MethodHead }

func (c *Cloud) mount(svc service) {
	add := func(route string, h handler) {
		method, path, _ := strings.Cut(route, " ")
		c.mux.Handle(method+" "+svc.prefix+path, c.serve(svc, h))
	}
	for route, h := range svc.open {
		// Clients ask for version documents with and without a final slash.
		route = strings.TrimSuffix(route, "/")
		add(route, h)
		add(route+"/{$}", h)
	}
	for route, h := range svc.routes {
		add(route, svc.guard(h))
	}
	c.mux.Handle(svc.prefix+"/", c.serve(svc, func(c *call) (reply, error) {
		if err := c.authenticate(); err != nil {
			return reply{}, err
		}
		return reply{}, errNoSuchPath
	}))
}

// guard puts in front of h the checks that all authenticated routes share.
func (svc service) guard(h handler) handler {
	return func(c *call) (reply, error) {
		if err := c.authenticate(); err != nil {
			return reply{}, err
		}
		if svc.admit != nil {
			if err := svc.admit(c); err != nil {
				return reply{}, err
			}
		}
		if isWrite(c.request.Method) && !slices.Contains(c.token.Roles, roleMember) {
			return reply{}, fail(http.StatusForbidden, "PolicyNotAuthorized",
				"Policy doesn't allow %s %s to be performed.", c.request.Method, strings.TrimPrefix(c.request.URL.Path, svc.prefix))
		}
		return h(c)
	}
}

// serve runs h as a transaction. Reading the request and encoding the reply
// happen outside it, so a slow client holds up nobody else.
func (c *Cloud) serve(svc service, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer reply
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			err = badRequest("The request's body could not be read: %v.", err)
		} else {
			err = c.transact(func(s *state) (err error) {
				answer, err = h(&call{state: s, request: r, query: r.URL.Query(), body: body, header: w.Header(), origin: origin(r)})
				return err
			})
		}
		if err != nil {
			failure, ok := errors.AsType[*apiError](err)
			if !ok {
				failure = fail(http.StatusInternalServerError, "HTTPInternalServerError", "%v", err)
			}
			answer = reply{failure.status, svc.errorBody(failure)}
		}
		answer.write(w)
	}
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("X-Openstack-Request-Id", "req-"+newUUID())
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	if data, ok := r.body.([]byte); ok {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		w.WriteHeader(r.status)
		_, _ = w.Write(data) // fails only if the client has gone
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	if list, ok := r.body.(io.WriterTo); ok {
		_, _ = list.WriteTo(w) // fails only if the client has gone
		return
	}
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	_ = out.Encode(r.body) // fails only if the client has gone
}

// on hands h the row whose id is in the path.
func on[T any](find func(*call, string) (T, error), h func(*call, T) (reply, error)) handler {
	return func(c *call) (reply, error) {
		r, err := find(c, c.param("id"))
		if err != nil {
			return reply{}, err
		}
		return h(c, r)
	}
}

// show answers with a view of the row whose id is in the path.
func show[T, V any](name string, find func(*call, string) (T, error), view func(*call, T) V) handler {
	return on(find, func(c *call, r T) (reply, error) { return enveloped(http.StatusOK, name, view(c, r)) })
}

// forAdmins answers everyone but an administrator with refusal.
func forAdmins(refusal error, h handler) handler {
	return func(c *call) (reply, error) {
		if !c.isAdmin() {
			return reply{}, refusal
		}
		return h(c)
	}
}

// findVisible returns the row with this id if sees accepts it. Otherwise it returns a 404 with Neutron's error type,
// if any, and a message that is formatted with the id.
func findVisible[T row](rows *table[T], id string, sees func(T) bool, kind, format string) (T, error) {
	r, ok := rows.get(id)
	if !ok || !sees(r) {
		return r, fail(http.StatusNotFound, kind, format, id)
	}
	return r, nil
}

// withBody hands h the member of the body called name, as the service's decode reads it.
func withBody[In any](decode func(*call, string) (In, error), name string, h func(*call, In) (reply, error)) handler {
	return func(c *call) (reply, error) {
		in, err := decode(c, name)
		if err != nil {
			return reply{}, err
		}
		return h(c, in)
	}
}
