package convert

import (
	"reflect"
	"testing"

	"plumb.dev/plumb/internal/object/manifest"
)

func FuzzFiles(f *testing.F) {
	f.Add("# a\napiVersion: openstack.k-orc.cloud/v1alpha1\nkind: Network\nmetadata: {name: a}\nspec: {resource: {}}\nstatus: {id: b}\n")
	f.Add("apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: VSphereMachine\nmetadata: {name: a}\nspec: {template: b, network: {devices: [{networkName: c}]}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		first, second := Files([]manifest.File{{Name: "a", Text: text}}), Files([]manifest.File{{Name: "a", Text: text}})
		if !reflect.DeepEqual(first, second) {
			t.Errorf("one run gave %+v, and the next %+v", first, second)
		}
	})
}
