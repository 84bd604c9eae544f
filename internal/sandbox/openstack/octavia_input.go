package openstack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// decodeOctavia reads the member of the body called name, and refuses attributes that T lacks.
func decodeOctavia[T any](c *call, name string) (in T, err error) {
	var body attributes
	if json.Unmarshal(c.body, &body) != nil || body[name] == nil {
		return in, badRequest("Missing argument: %q", name)
	}
	decoder := json.NewDecoder(bytes.NewReader(body[name]))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&in)
	if err == nil {
		return in, nil
	}
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return in, badRequest("Unknown attribute for argument %s: %s", name, strings.Trim(field, `"`))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, invalidField(mismatch.Field, mismatch.Value, "Wrong type.")
	}
	return in, invalidField(name, "", err.Error())
}

func invalidField(name string, value any, reason string) error {
	return badRequest("Invalid input for field/attribute %s. Value: '%v'. %s", name, value, reason)
}

// uuidText is an id in a request, which may be null or absent, but not empty.
type uuidText string

func (id *uuidText) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(id)); err != nil {
		return err
	}
	if string(data) != "null" && !uuidPattern.MatchString(string(*id)) {
		return errors.New("Value should be UUID format")
	}
	return nil
}

func mandatory(name string, present bool) error {
	if !present {
		return invalidField(name, "None", "Mandatory field missing.")
	}
	return nil
}

// checkChoice checks a mandatory attribute against its choices, which spaces separate.
func checkChoice(name, value, choices string) error {
	if value != "" && !slices.Contains(strings.Fields(choices), value) {
		return invalidField(name, value, "Value should be one of: "+strings.ReplaceAll(choices, " ", ", "))
	}
	return mandatory(name, value != "")
}

// A number is an integer attribute. Null brings back its default.
type number struct{ optional[*int] }

func (n number) present() bool { return n.value != nil }

// assignWithin stores the number in dst if the request has it.
func (n number) assignWithin(dst *int, name string, low, high, fallback int) error {
	switch {
	case !n.set:
	case n.value == nil:
		*dst = fallback
	case *n.value < low:
		return invalidField(name, *n.value, "Value should be greater or equal to "+values(low)[0])
	case *n.value > high:
		return invalidField(name, *n.value, "Value should be lower or equal to "+values(high)[0])
	default:
		*dst = *n.value
	}
	return nil
}

const maxPort = 65535

// partInput is what can be set on every part.
type partInput struct {
	Name         optional[string]   `json:"name"`
	AdminStateUp optional[bool]     `json:"admin_state_up"`
	Tags         optional[[]string] `json:"tags"`
}

func (in partInput) applyTo(p *part) error {
	in.AdminStateUp.assign(&p.AdminStateUp)
	if in.Tags.set {
		p.Tags = sortedSet(in.Tags.value...)
	}
	for _, tag := range p.Tags {
		if longerThan(maxText, tag) {
			return tooLong("tags", tag)
		}
	}
	return assignText(&p.Name, "name", in.Name)
}

// describedInput is for the parts that have a description too.
type describedInput struct {
	partInput
	Description optional[string] `json:"description"`
}

func (in describedInput) applyTo(p *part, description *string) error {
	return cmp.Or(in.partInput.applyTo(p), assignText(description, "description", in.Description))
}

func assignText(dst *string, name string, text optional[string]) error {
	text.assign(dst)
	if longerThan(maxText, *dst) {
		return tooLong(name, *dst)
	}
	return nil
}

func tooLong(name, text string) error {
	return invalidField(name, text, "Value should have a maximum character requirement of 255")
}

// ownerInput is accepted in every create. Only a load balancer heeds it.
type ownerInput struct {
	ProjectID string `json:"project_id"`
	TenantID  string `json:"tenant_id"`
}
