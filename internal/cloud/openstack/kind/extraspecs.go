package kind

import (
	"context"
	"maps"
	"slices"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
)

// ExtraSpecs are the settings of a flavor or a volume type, which are owned as a whole.
type ExtraSpecs = []extraSpec

type extraSpec api.ExtraSpec

func (e extraSpec) String() string { return e.Name + "=" + e.Value }

// DesireExtraSpecs takes them from a spec.
func DesireExtraSpecs(specs []api.ExtraSpec) ExtraSpecs {
	return Map(specs, func(s api.ExtraSpec) extraSpec { return extraSpec(s) })
}

// ReadExtraSpecs takes them from a reply.
func ReadExtraSpecs(raw map[string]string) ExtraSpecs {
	return Map(slices.Sorted(maps.Keys(raw)), func(name string) extraSpec { return extraSpec{name, raw[name]} })
}

// NewExtraSpecs returns those of next that have lacks, as a request has them.
func NewExtraSpecs(have, next ExtraSpecs) map[string]string {
	raw := map[string]string{}
	for _, spec := range next {
		if !slices.Contains(have, spec) {
			raw[spec.Name] = spec.Value
		}
	}
	return raw
}

// LosesExtraSpecs reports whether one of have is removed or changed.
func LosesExtraSpecs(have, next ExtraSpecs) bool { return len(NewExtraSpecs(next, have)) > 0 }

// UpdateExtraSpecs adds to the collection at path before it removes from it.
func UpdateExtraSpecs(ctx context.Context, s *client.Service, path string, have, next ExtraSpecs) error {
	if raw := NewExtraSpecs(have, next); len(raw) > 0 {
		if err := client.Post(ctx, s, path, "extra_specs", raw); err != nil {
			return err
		}
	}
	name := func(spec extraSpec) string { return spec.Name }
	kept := Map(next, name)
	return DeleteEach(ctx, s, path, slices.DeleteFunc(Map(have, name), func(n string) bool { return slices.Contains(kept, n) }))
}
