package operator

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// inUseFinalizer keeps what an object needs, such as its credentials, until that object has cleaned up.
const inUseFinalizer = "plumb.dev/in-use"

func hasInUseFinalizer(obj client.Object) bool {
	return slices.Contains(obj.GetFinalizers(), inUseFinalizer)
}

// needsInUseFinalizer reports whether an object lacks the finalizer, and can still be given it.
func needsInUseFinalizer(obj client.Object) bool {
	return !hasInUseFinalizer(obj) && obj.GetDeletionTimestamp() == nil
}

// withWrongFinalizer returns copies of the objects that are to gain or lose the finalizer.
func withWrongFinalizer[T client.Object](all map[types.NamespacedName]T, inUse map[types.NamespacedName]bool) (wrong []client.Object) {
	for name, obj := range all {
		if (inUse[name] && needsInUseFinalizer(obj)) || (!inUse[name] && hasInUseFinalizer(obj)) {
			wrong = append(wrong, obj.DeepCopyObject().(client.Object))
		}
	}
	return wrong
}
