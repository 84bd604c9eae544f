package openstack

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// attributes are the members of a JSON object, not yet decoded.
type attributes map[string]json.RawMessage

func (a attributes) names() []string { return slices.Sorted(maps.Keys(a)) }

// decodeInto fills a struct one attribute at a time, so that a failure can
// name the attribute.
func (a attributes) decodeInto(target any) (failed string, err error) {
	for _, name := range a.names() {
		if err := json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", name, a[name]), target); err != nil {
			return name, err
		}
	}
	return "", nil
}

// access says who may send an attribute, and when.
type access uint8

const (
	onCreate access = 1 << iota
	onUpdate
	required
	adminOnCreate
	adminOnUpdate

	readOnly  access = 0
	mutable          = onCreate | onUpdate
	adminOnly        = adminOnCreate | adminOnUpdate
)

// schema lists the attributes that a kind has besides the standard ones.
type schema map[string]access

var standardSchema = schema{
	"description": mutable, "project_id": onCreate, "tenant_id": onCreate,
	"id": readOnly, "tags": readOnly, "created_at": readOnly, "updated_at": readOnly, "revision_number": readOnly,
}

type standardInput struct {
	Name        optional[string] `json:"name"`
	Description optional[string] `json:"description"`
	ProjectID   optional[string] `json:"project_id"`
	TenantID    optional[string] `json:"tenant_id"`
}

var errMalformedBody = fail(http.StatusBadRequest, "MalformedRequestBody", "Malformed request body: Cannot understand JSON.")

// decode checks the attributes sent for a policy action such as create_port,
// and decodes them into in.
func (s schema) decode(c *call, action string, attrs attributes, in any) (standardInput, error) {
	var common standardInput
	if err := s.check(c, action, attrs); err != nil {
		return common, err
	}
	for _, target := range []any{&common, in} {
		if name, err := attrs.decodeInto(target); err != nil {
			return common, invalidAttribute(name, "%s is not a valid value", attrs[name])
		}
	}
	for name, text := range map[string]string{"name": common.Name.value, "description": common.Description.value} {
		if string(attrs[name]) == "null" {
			return common, invalidAttribute(name, "'None' is not a valid string")
		}
		if err := checkText(name, text); err != nil {
			return common, err
		}
	}
	return common, nil
}

func (s schema) check(c *call, action string, attrs attributes) error {
	creating := strings.HasPrefix(action, "create_")
	for _, name := range attrs.names() {
		allowed, known := s[name]
		if !known {
			allowed, known = standardSchema[name]
		}
		switch {
		case !known:
			return badRequest("Unrecognized attribute(s) '%s'", name)
		case creating && allowed&onCreate == 0:
			return badRequest("Attribute '%s' not allowed in POST", name)
		case !creating && allowed&onUpdate == 0:
			return badRequest("Cannot update read-only attribute %s", name)
		}
		// Policy overlooks a default value in a create, but not in an update.
		reserved := creating && allowed&adminOnCreate != 0 && string(attrs[name]) != "false" ||
			!creating && allowed&adminOnUpdate != 0
		if reserved && !c.isAdmin() {
			return disallowed(fmt.Sprintf("(rule:%[1]s and rule:%[1]s:%[2]s)", action, name))
		}
	}
	for name, allowed := range s {
		if _, sent := attrs[name]; creating && allowed&required != 0 && !sent {
			return badRequest("Failed to parse request. Required attribute '%s' not specified", name)
		}
	}
	return nil
}

func checkText(name, text string) error {
	if longerThan(maxText, text) {
		return invalidAttribute(name, "'%s' exceeds maximum length of %d", text, maxText)
	}
	// Neutron's tables hold three bytes per character, too few for an emoji.
	if strings.ContainsFunc(text, func(r rune) bool { return r > 0xffff }) {
		return errNeutronCrashed
	}
	return nil
}
