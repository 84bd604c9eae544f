package operator

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// inUseFinalizer keeps what an object needs, such as its credentials, until that object has cleaned up.
const inUseFinalizer = "plumb.dev/in-use"

func guarded(obj client.Object) bool { return slices.Contains(obj.GetFinalizers(), inUseFinalizer) }

// unguarded reports whether an object lacks the finalizer, and can still be given it.
func unguarded(obj client.Object) bool { return !guarded(obj) && obj.GetDeletionTimestamp() == nil }

// misguarded returns copies of the objects that are to gain or lose the finalizer.
func misguarded[T client.Object](all map[types.NamespacedName]T, inUse map[types.NamespacedName]bool) (wrong []client.Object) {
	for name, obj := range all {
		if (inUse[name] && unguarded(obj)) || (!inUse[name] && guarded(obj)) {
			wrong = append(wrong, obj.DeepCopyObject().(client.Object))
		}
	}
	return wrong
}
