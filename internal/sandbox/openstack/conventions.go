package openstack

// This file holds the conventions that Nova and Cinder share.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// versionRange is the microversions that a service speaks.
type versionRange struct {
	service            string // as in the OpenStack-API-Version header
	major, first, last int
}

func (v versionRange) text(minor int) string { return fmt.Sprintf("%d.%d", v.major, minor) }

func (v versionRange) document(self string) apiVersion {
	return apiVersion{ID: "v" + v.text(v.first), Status: "CURRENT", Min: v.text(v.first), Max: v.text(v.last), Links: []link{{"self", self}}}
}

// negotiate settles the microversion of a call.
func (v versionRange) negotiate(c *call) error {
	asked, ok := strings.CutPrefix(c.request.Header.Get("OpenStack-API-Version"), v.service+" ")
	if !ok && v.service == "compute" {
		asked = c.request.Header.Get("X-OpenStack-Nova-API-Version")
	} else if !ok {
		asked = ""
	}
	switch asked {
	case "":
		c.minor = v.first
	case "latest":
		c.minor = v.last
	default:
		var major int
		if _, err := fmt.Sscanf(asked, "%d.%d", &major, &c.minor); err != nil {
			return badRequest("API Version String %s is of invalid format. Must be of format MajorNum.MinorNum.", asked)
		}
		if major != v.major || c.minor < v.first || c.minor > v.last {
			return fail(http.StatusNotAcceptable, "", "Version %s is not supported by the API. Minimum is %s and maximum is %s.",
				asked, v.text(v.first), v.text(v.last))
		}
	}
	c.header.Set("OpenStack-API-Version", v.service+" "+v.text(c.minor))
	return nil
}

var faultNames = map[int]string{
	http.StatusBadRequest:            "badRequest",
	http.StatusForbidden:             "forbidden",
	http.StatusNotFound:              "itemNotFound",
	http.StatusConflict:              "conflictingRequest",
	http.StatusRequestEntityTooLarge: "overLimit",
}

func faultBody(e *apiError) any {
	switch e {
	case errUnauthorized:
		return keystoneErrorBody(e)
	case errNoSuchPath:
		return plainErrorBody(e)
	}
	type detail struct {
		Code       int     `json:"code"`
		Message    string  `json:"message"`
		RetryAfter *string `json:"retryAfter,omitempty"`
	}
	name, ok := faultNames[e.status]
	if !ok {
		name = "computeFault"
	}
	return map[string]detail{name: {e.status, e.message, only(e.status == http.StatusRequestEntityTooLarge, "0")}}
}

// schemaError quotes the offending value whole, as the real services do, even
// if it holds a secret.
func schemaError(field string, value any, format string, args ...any) error {
	return badRequest("Invalid input for field/attribute %s. Value: %v. %s", field, value, fmt.Sprintf(format, args...))
}

var pythonQuotes = strings.NewReplacer(`"`, `'`)

// decodeMember reads the member of the body called name, and refuses fields
// that T lacks.
func decodeMember[T any](c *call, name string) (in T, err error) {
	var body attributes
	if json.Unmarshal(c.body, &body) != nil {
		return in, badRequest("Malformed request body")
	}
	data, ok := body[name]
	if !ok {
		return in, badRequest("'%s' is a required property", name)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return in, c.unexpectedField(name, strings.Trim(field, `"`))
		}
		return in, schemaError(name, pythonQuotes.Replace(string(data)), "%v", err)
	}
	return in, nil
}

func (c *call) unexpectedField(member, field string) error {
	var body attributes
	_ = json.Unmarshal(c.body, &body) // it has been decoded before
	return schemaError(member, pythonQuotes.Replace(string(body[member])), "Additional properties are not allowed ('%s' was unexpected)", field)
}

// actionName returns the one key of the body of a POST to …/action.
func (c *call) actionName() (string, error) {
	var body attributes
	if json.Unmarshal(c.body, &body) != nil || len(body) != 1 {
		return "", badRequest("Malformed request body")
	}
	return body.names()[0], nil
}

func checkLength(field, text string, limit int) error {
	if longerThan(limit, text) {
		return schemaError(field, text, "'%s' is too long", text)
	}
	return nil
}

// listsProject reports whether a list includes a project's resources. Unlike
// in Neutron, even an admin has to ask for those of other projects.
func (c *call) listsProject(projectID string) bool {
	all := c.query.Get("all_tenants")
	if !c.isAdmin() || !c.query.Has("all_tenants") || all == "0" || strings.EqualFold(all, "false") {
		return projectID == c.token.ProjectID
	}
	wanted := c.query.Get("project_id") + c.query.Get("tenant_id")
	return wanted == "" || wanted == projectID
}

func (c *call) wantsDetail() bool { return strings.HasSuffix(c.request.URL.Path, "/detail") }

// summary is an entry of a list without details.
type summary struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Links []link `json:"links"`
}

func (c *call) listZones() (reply, error) {
	type zoneView struct {
		Name  string          `json:"zoneName"`
		State map[string]bool `json:"zoneState"`
		Hosts *struct{}       `json:"hosts"`
	}
	return enveloped(http.StatusOK, "availabilityZoneInfo", mapSlice(zones, func(zone string) zoneView {
		return zoneView{Name: zone, State: map[string]bool{"available": true}}
	}))
}

// querySelector turns the query into a test of whether a row is listed. filter returns nil for a parameter without effect.
func querySelector[T any](c *call, projectOf func(T) string, filter func(name, value string) (func(T) bool, error)) (func(T) bool, error) {
	tests := []func(T) bool{func(r T) bool { return c.listsProject(projectOf(r)) }}
	for name := range c.query {
		test, err := filter(name, c.query.Get(name))
		if err != nil {
			return nil, err
		}
		if test != nil {
			tests = append(tests, test)
		}
	}
	return allOf(tests), nil
}
