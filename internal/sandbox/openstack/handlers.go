package openstack

import "net/http"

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
