package operator

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object"
)

func (pass *syncPass) template(namespace, name string) (*vsphere.VSphereMachineTemplate, bool) {
	if name == "" {
		return nil, false
	}
	all, _ := pass.view.All(&vsphere.VSphereMachineTemplate{})
	template, found := all[types.NamespacedName{Namespace: namespace, Name: name}].(*vsphere.VSphereMachineTemplate)
	return template, found
}

func templateOf(obj object.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: object.TemplateOf(obj)}
}

// templateVersion names the content of an object's template. It is empty if there is none.
func (pass *syncPass) templateVersion(obj object.Object) string {
	if template, found := pass.template(obj.GetNamespace(), object.TemplateOf(obj)); found {
		return fmt.Sprint(template.UID, "/", template.Generation)
	}
	return ""
}

func (pass *syncPass) templateNeedsFinalizer(obj object.Object) bool {
	template, found := pass.template(obj.GetNamespace(), object.TemplateOf(obj))
	return found && needsInUseFinalizer(template)
}
