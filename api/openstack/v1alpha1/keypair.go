package v1alpha1

// KeyPair is a public key that servers are given for logging in. It belongs to
// a user, not to a project.
// +plumb:kind=KeyPair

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
