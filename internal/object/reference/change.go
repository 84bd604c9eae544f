package reference

import (
	"fmt"

	"plumb.dev/plumb/internal/object"
)

// Effect says how the field changes: in place, disruptive or replacement.
// It is empty for a field that is not the cloud's state, such as spec.import.
func (t Topic) Effect() string {
	if field, ok := object.Field(t.Kind, t.Path); ok {
		return field.Effect.String()
	}
	return ""
}

// Remarks returns what else the field table says about the field, each as a clause.
func (t Topic) Remarks() []string {
	field, ok := object.Field(t.Kind, t.Path)
	if !ok {
		return nil
	}
	var remarks []string
	if field.Note != "" {
		remarks = append(remarks, field.Note)
	}
	if field.Computed {
		remarks = append(remarks, "the cloud's choice if omitted")
	}
	if field.WriteOnly {
		remarks = append(remarks, "compared by digest, as the cloud never shows it")
	}
	if field.List != "" {
		remarks = append(remarks, fmt.Sprintf("owned entry by entry, with spec.foreign.%s (default %s) for the entries of others", field.List, field.Foreign))
	}
	return remarks
}
