package openstack

import (
	"fmt"
	"net/http"
)

// apiError is a refusal. Each service has its own form for it.
type apiError struct {
	status  int
	kind    string // Neutron's error type
	message string
}

// These two come from layers in front of a service, so they have forms of their own.
var (
	errNoSuchPath   = fail(http.StatusNotFound, "HTTPNotFound", "The resource could not be found.")
	errUnauthorized = fail(http.StatusUnauthorized, "", "The request you have made requires authentication.")
)

func (e *apiError) Error() string { return e.message }

func fail(status int, kind, format string, args ...any) *apiError {
	return &apiError{status, kind, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return fail(http.StatusBadRequest, "HTTPBadRequest", format, args...)
}

func forbidden(format string, args ...any) error {
	return fail(http.StatusForbidden, "HTTPForbidden", format, args...)
}

func notFound(format string, args ...any) error {
	return fail(http.StatusNotFound, "", format, args...)
}

func conflict(format string, args ...any) error {
	return fail(http.StatusConflict, "", format, args...)
}

// plainErrorBody is the form of an error that comes from the web framework, not from a
// service's own code. Glance uses it for everything.
func plainErrorBody(e *apiError) any {
	title := http.StatusText(e.status)
	return struct {
		Message string `json:"message"`
		Code    string `json:"code"`
		Title   string `json:"title"`
	}{e.message + "<br /><br />\n\n\n", fmt.Sprint(e.status, " ", title), title}
}
