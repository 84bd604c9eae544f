package v1alpha1

// These are aliases, not new types: Go code sees plain strings, and the
// bounds that many fields share are written once.

// Ref is the name of another object in the same namespace, never a name or an
// id in the cloud.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=253
type Ref = string

// Text is a short string that isn't empty.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
type Text = string

// Name is the name of a resource in the cloud.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[^,]*$`
type Name = string

// IP is an IPv4 or IPv6 address.
// +kubebuilder:validation:MaxLength=45
// +kubebuilder:validation:XValidation:rule="isIP(self)",message="must be an IP address"
type IP = string

// CIDR is an IPv4 or IPv6 address with a prefix length.
// +kubebuilder:validation:MaxLength=49
// +kubebuilder:validation:Format=cidr
// +kubebuilder:validation:XValidation:rule="isCIDR(self)",message="must be a CIDR"
type CIDR = string

// IPOrCIDR is one address or a range of them.
// +kubebuilder:validation:MaxLength=49
// +kubebuilder:validation:XValidation:rule="isIP(self) || isCIDR(self)",message="must be an IP address or a CIDR"
type IPOrCIDR = string

// MAC is an Ethernet address, written with colons.
// +kubebuilder:validation:Format=mac
// +kubebuilder:validation:Pattern=`^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$`
type MAC = string

// NeutronTag is a tag on a Neutron resource, which can't be searched for if it
// holds a comma.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[^,]*$`
// +kubebuilder:validation:XValidation:rule="!self.lowerAscii().startsWith('plumb1')",message="the prefix plumb1 is reserved for ownership marks; choose another"
type NeutronTag = string

// ServerTag is a tag on a server.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=60
// +kubebuilder:validation:Pattern=`^[^,/]*$`
// +kubebuilder:validation:XValidation:rule="!self.lowerAscii().startsWith('plumb1')",message="the prefix plumb1 is reserved for ownership marks; choose another"
type ServerTag = string

// ServerMetadataKey is a key of a server's metadata.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_:. -]*$`
// +kubebuilder:validation:XValidation:rule="!self.lowerAscii().startsWith('plumb1')",message="the prefix plumb1 is reserved for ownership marks; choose another"
type ServerMetadataKey = string

// VolumeMetadataKey is a key of a volume's metadata.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:XValidation:rule="!self.lowerAscii().startsWith('plumb1')",message="the prefix plumb1 is reserved for ownership marks; choose another"
type VolumeMetadataKey = string

// Glob is a pattern in the syntax of path.Match.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^([^\[\\]|\\.|\[(\^([^\]\\-]|\\.)|[^\^\]\\-]|\\.)(-([^\]\\-]|\\.))?(([^\]\\-]|\\.)(-([^\]\\-]|\\.))?)*\])*$`
type Glob = string
