package operator

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object"
)

func (w *world) template(namespace, name string) (*vsphere.VSphereMachineTemplate, bool) {
	if name == "" {
		return nil, false
	}
	all, _ := w.view.All(&vsphere.VSphereMachineTemplate{})
	template, found := all[types.NamespacedName{Namespace: namespace, Name: name}].(*vsphere.VSphereMachineTemplate)
	return template, found
}

func templateOf(obj object.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: object.TemplateOf(obj)}
}

// templateVersion names the content of an object's template. It is empty if there is none.
func (w *world) templateVersion(obj object.Object) string {
	if template, found := w.template(obj.GetNamespace(), object.TemplateOf(obj)); found {
		return fmt.Sprint(template.UID, "/", template.Generation)
	}
	return ""
}

func (w *world) templateIsUnguarded(obj object.Object) bool {
	template, found := w.template(obj.GetNamespace(), object.TemplateOf(obj))
	return found && unguarded(template)
}
