package neutron

import (
	"encoding/json"
)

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
