package neutron

// commonBody is the part of a request that every kind has.
type commonBody struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	ProjectID   string  `json:"project_id,omitempty"`
}

// request tells a kind which fields to send: in a create those that have a value, in an update those that change.
type request struct {
	commonBody
	changed func(field string) bool
}

func (w request) creating() bool { return w.changed == nil }

func (w request) sends(field string, given bool) bool {
	if w.creating() {
		return given
	}
	return w.changed(field)
}

func value[T comparable](w request, field string, v T) *T {
	var omitted T
	return pointerIf(w.sends(field, v != omitted), v)
}

// flag is value for a boolean that is sent even when it is false.
func flag(w request, field string, v bool) *bool { return pointerIf(w.sends(field, true), v) }

// choice is value for a boolean that can be left to the cloud.
func choice(w request, field string, v *bool) *bool {
	return pointerIf(w.sends(field, v != nil), orFalse(v))
}

func items[T any](w request, field string, v []T) *[]T {
	return pointerIf(w.sends(field, len(v) > 0), append([]T{}, v...))
}

func pointerIf[T any](send bool, v T) *T {
	if !send {
		return nil
	}
	return &v
}

// orFalse is for a boolean that is false unless it is set to true.
func orFalse(v *bool) bool { return v != nil && *v }
