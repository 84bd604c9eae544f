package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object is an object of any kind in this group.
// +kubebuilder:object:generate=false
type Object interface {
	metav1.Object
	runtime.Object
	// Common returns the parts that do not depend on the kind.
	Common() Common
}

// Common is what code can read and write without knowing an object's kind.
// +kubebuilder:object:generate=false
type Common struct {
	Spec    CommonSpec
	Foreign Foreign
	// Status points into the object.
	Status *CommonStatus
}

// Importable is an object with filter F and observed state S: every kind but
// RouterInterface.
// +kubebuilder:object:generate=false
type Importable[F, S any] interface {
	Object
	// Imported returns spec.import's id and filter; neither, if it is unset.
	Imported() (id string, filter *F)
	// SetObserved sets status.resource.
	SetObserved(*S)
}

// Manageable is an importable object that can instead declare a resource R.
// +kubebuilder:object:generate=false
type Manageable[R, F, S any] interface {
	Importable[F, S]
	// Desired returns spec.resource, which is nil in an imported object.
	Desired() *R
}
