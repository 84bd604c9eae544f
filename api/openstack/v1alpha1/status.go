package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CommonStatus holds the status fields that all kinds of resource share.
type CommonStatus struct {
	// id is the resource's id in the cloud; for a key pair, its name. It stays
	// when a managed resource, or one that a filter has matched, vanishes.
	ID string `json:"id,omitempty"`

	// filterHash identifies the import filter that matched id. The operator
	// keeps to that resource until the filter is edited.
	FilterHash string `json:"filterHash,omitempty"`

	SyncStatus `json:",inline"`
}

// SyncStatus holds the status fields that every kind has.
type SyncStatus struct {
	// conditions say whether it can be used (Available), whether work on it
	// continues (Progressing), and whether it is usable and as declared
	// (Ready).
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// observedGeneration is the generation that this status is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// settledGeneration is the latest generation that the cloud has been equal
	// to. While it is the current one, any difference is drift.
	SettledGeneration int64 `json:"settledGeneration,omitempty"`

	// scope is where the operator works for this object: a region and a project's
	// id, or a vCenter's instance UUID. Credentials for any other are refused.
	Scope string `json:"scope,omitempty"`

	// lastSyncTime is when the rest of this status last changed.
	LastSyncTime *metav1.Time `json:"lastSyncTime,omitempty"`
}

// The types of condition.
const (
	ConditionAvailable   = "Available"
	ConditionProgressing = "Progressing"
	ConditionReady       = "Ready"
)

// The reasons that a condition gives.
const (
	ReasonSuccess              = "Success"
	ReasonProgressing          = "Progressing"
	ReasonTransientError       = "TransientError"
	ReasonInvalidConfiguration = "InvalidConfiguration"
	ReasonUnrecoverableError   = "UnrecoverableError"
	// ReasonHeld is the reason of Ready while a change waits for a person: it
	// is paused, only reported, or lacks consent.
	ReasonHeld = "Held"
)

// The annotations that Plumb reads, on an object of any kind.
const (
	// AnnotationAdopt holds the id of an unmarked resource to take over, or "true" for the one of the declared name.
	AnnotationAdopt = "plumb.dev/adopt"
	// AnnotationPaused stops the operator's writes to the cloud for the object, unless its value is "false".
	AnnotationPaused = "plumb.dev/paused"
	// AnnotationAllowDisruption holds the digest of a plan that the operator may carry out despite its risk.
	AnnotationAllowDisruption = "plumb.dev/allow-disruption"
)
