package openstack

// This file builds handlers out of the steps that many routes share.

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
