package operator

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object"
)

// templates holds every VSphereMachineTemplate. Like a Secret, one is an input to objects, and has no status.
type templates struct {
	changed func()

	mu     sync.Mutex
	latest map[types.NamespacedName]*vsphere.VSphereMachineTemplate
	// current stands still for a whole sync, so that a group's vCenter and its members come from one version.
	current map[types.NamespacedName]*vsphere.VSphereMachineTemplate
}

func newTemplates(changed func()) *templates {
	return &templates{changed: changed, latest: map[types.NamespacedName]*vsphere.VSphereMachineTemplate{}}
}

func (t *templates) see(obj client.Object, gone bool) {
	name := client.ObjectKeyFromObject(obj)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest[name] = obj.(*vsphere.VSphereMachineTemplate); gone {
		delete(t.latest, name)
	}
	t.changed()
}

func (t *templates) beginSync() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current = maps.Clone(t.latest)
}

func (t *templates) get(namespace, name string) (*vsphere.VSphereMachineTemplate, bool) {
	template, found := t.current[types.NamespacedName{Namespace: namespace, Name: name}]
	return template, found
}

func templateOf(obj object.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: object.TemplateOf(obj)}
}

// version names the content of an object's template. It is empty if there is none.
func (t *templates) version(obj object.Object) string {
	if template := t.current[templateOf(obj)]; template != nil {
		return fmt.Sprint(template.UID, "/", template.Generation)
	}
	return ""
}

func (t *templates) unguarded(obj object.Object) bool {
	template := t.current[templateOf(obj)]
	return template != nil && unguarded(template)
}

func (t *templates) guard(ctx context.Context, c client.Client, objects []*tracked) error {
	inUse := map[types.NamespacedName]bool{}
	for _, user := range objects {
		inUse[templateOf(user.current)] = true
	}
	return guard(ctx, c, misguarded(t.current, inUse))
}
