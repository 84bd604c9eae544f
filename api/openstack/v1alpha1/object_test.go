package v1alpha1

import (
	"maps"
	"testing"
)

func TestAccessors(t *testing.T) {
	port := &Port{}
	var object Manageable[PortResource, PortFilter, PortResourceStatus] = port
	if id, filter := object.Imported(); id != "" || filter != nil {
		t.Errorf("an empty port imports %q, %v", id, filter)
	}
	port.Spec.Import = &PortImport{ID: "a", Filter: &PortFilter{Name: "b"}}
	if id, filter := object.Imported(); id != "a" || filter.Name != "b" {
		t.Errorf("Imported() = %q, %v", id, filter)
	}
	object.Common().Status.ID = "c"
	object.SetObserved(&PortResourceStatus{Name: "d"})
	if port.Status.ID != "c" || port.Status.Resource.Name != "d" {
		t.Errorf("status: %+v", port.Status)
	}
}

func TestResolveReturnsThePoliciesThatAreSet(t *testing.T) {
	for _, tc := range []struct {
		foreign Foreign
		want    map[string]bool
	}{
		{PortForeign{}.Resolve(), map[string]bool{}},
		{PortForeign{AllowedAddressPairs: ForeignRemove}.Resolve(), map[string]bool{"allowedAddressPairs": true}},
		{SecurityGroupForeign{Tags: ForeignRemove, Rules: ForeignKeep}.Resolve(), map[string]bool{"tags": true, "rules": false}},
	} {
		if !maps.Equal(tc.foreign.Remove, tc.want) {
			t.Errorf("Remove = %v, want %v", tc.foreign.Remove, tc.want)
		}
	}
}
