package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KeyPair is a public key that servers are given for logging in. It belongs to
// a user, not to a project.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type KeyPair struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec KeyPairSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status KeyPairStatus `json:"status,omitempty,omitzero"`
}

// KeyPairList is a list of KeyPair objects.
// +kubebuilder:object:root=true
type KeyPairList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KeyPair `json:"items"`
}

// KeyPairSpec declares a managed or an imported key pair.
// +kubebuilder:validation:XValidation:rule="has(self.resource) != has(self.__import__)",message="set exactly one of resource and import"
type KeyPairSpec struct {
	CommonSpec `json:",inline"`

	// resource is the key pair to create and keep as declared. It is required
	// unless the object is imported.
	Resource *KeyPairResource `json:"resource,omitempty"`

	// import finds an existing key pair, which is never changed or deleted. It
	// needs managementPolicy: unmanaged.
	Import *KeyPairImport `json:"import,omitempty"`
}

// KeyPairResource is the desired state of a key pair.
type KeyPairResource struct {
	// name is the key pair's name in the cloud: letters, digits, spaces and the
	// signs @ . _ and -. Omitted, it is the object's name.
	Name KeyPairName `json:"name,omitempty"`

	// publicKey is the public key, as a line of authorized_keys or as a PEM
	// certificate. Plumb never handles private keys.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	PublicKey string `json:"publicKey"`

	// type is the format of publicKey. Omitted, it is ssh.
	Type KeyPairType `json:"type,omitempty"`
}

// KeyPairName is a name that Nova accepts for a key pair.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9@._ -]*$`
type KeyPairName = string

// KeyPairType is the format of a public key.
// +kubebuilder:validation:Enum=ssh;x509
type KeyPairType string

// The values of KeyPairType.
const (
	KeyPairSSH  KeyPairType = "ssh"
	KeyPairX509 KeyPairType = "x509"
)

// KeyPairImport finds an existing key pair by exactly one of id and filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type KeyPairImport struct {
	// id is the key pair's name, which serves as its id.
	ID Text `json:"id,omitempty"`

	// filter describes the key pair. Exactly one must match all that is set
	// here.
	Filter *KeyPairFilter `json:"filter,omitempty"`
}

// KeyPairFilter selects one key pair by its attributes.
// +kubebuilder:validation:MinProperties=1
type KeyPairFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`
}

// KeyPairStatus reports on a key pair.
type KeyPairStatus struct {
	CommonStatus `json:",inline"`

	// resource is the key pair as the cloud last showed it.
	Resource *KeyPairResourceStatus `json:"resource,omitempty"`
}

// KeyPairResourceStatus is the observed state of a key pair.
type KeyPairResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// fingerprint is the digest of the public key.
	Fingerprint string `json:"fingerprint,omitempty"`

	// publicKey is the public key.
	PublicKey string `json:"publicKey,omitempty"`

	// type is ssh or x509.
	Type string `json:"type,omitempty"`
}

// Common implements Object.
func (k *KeyPair) Common() Common {
	return Common{Spec: k.Spec.CommonSpec, Status: &k.Status.CommonStatus}
}

// Desired implements Manageable.
func (k *KeyPair) Desired() *KeyPairResource { return k.Spec.Resource }

// Imported implements Importable.
func (k *KeyPair) Imported() (string, *KeyPairFilter) {
	return (*selector[KeyPairFilter])(k.Spec.Import).split()
}

// SetObserved implements Importable.
func (k *KeyPair) SetObserved(seen *KeyPairResourceStatus) { k.Status.Resource = seen }
