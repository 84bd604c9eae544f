package v1alpha1

// Server is a machine in Nova.
// +plumb:kind=Server
// +plumb:sharedList=tags,Keep
// +plumb:sharedList=metadata,Keep
// +plumb:sharedList=volumes,Keep
// +plumb:sharedList=ports,Keep
// +plumb:statusColumn

// ServerResource is the desired state of a server.
// +kubebuilder:validation:XValidation:rule="has(self.imageRef) != has(self.bootVolume)",message="set exactly one of imageRef and bootVolume"
type ServerResource struct {
	// name is the server's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// flavorRef names the Flavor object that gives the server its size.
	// +required
	FlavorRef Ref `json:"flavorRef"`

	// imageRef names the Image object to boot from. Set this or bootVolume.
	ImageRef Ref `json:"imageRef,omitempty"`

	// bootVolume is the volume to boot from. Set this or imageRef.
	BootVolume *BootVolume `json:"bootVolume,omitempty"`

	// ports are the server's network interfaces, in the order in which a new
	// server gets them.
	// +required
	// +listType=map
	// +listMapKey=portRef
	// +kubebuilder:validation:MaxItems=64
	Ports []ServerPort `json:"ports"`

	// volumes are the volumes to attach, besides the boot volume.
	// +listType=map
	// +listMapKey=volumeRef
	// +kubebuilder:validation:MaxItems=64
	Volumes []ServerVolume `json:"volumes,omitempty"`

	// userData is what cloud-init, or its like, is given at first boot.
	// Omitted, there is none.
	UserData *UserData `json:"userData,omitempty"`

	// keypairRef names the KeyPair object whose public key the server is given.
	// Omitted, it gets none.
	KeypairRef Ref `json:"keypairRef,omitempty"`

	// availabilityZone is the zone that the server runs in. Omitted, the cloud
	// chooses.
	AvailabilityZone Text `json:"availabilityZone,omitempty"`

	// configDrive offers metadata and user data on a small disk, for guests
	// that can't reach the metadata service. Omitted, the cloud chooses.
	ConfigDrive *bool `json:"configDrive,omitempty"`

	// tags are labels on the server. They may not hold a comma or a slash, or
	// start with plumb1. Ownership marks count towards Nova's limit of 50.
	// +listType=set
	// +kubebuilder:validation:MaxItems=50
	Tags []ServerTag `json:"tags,omitempty"`

	// metadata are keys and values that the guest can read. Ownership marks
	// count towards Nova's limit of 128.
	// +listType=map
	// +listMapKey=key
	// +kubebuilder:validation:MaxItems=128
	Metadata []ServerMetadata `json:"metadata,omitempty"`

	// schedulerHints guide the choice of a host. Omitted, any host will do.
	SchedulerHints *SchedulerHints `json:"schedulerHints,omitempty"`
}

// BootVolume is the volume that a server boots from.
type BootVolume struct {
	// volumeRef names a Volume object that was created from an image.
	// +required
	VolumeRef Ref `json:"volumeRef"`

	// tag labels the disk in the metadata that the guest can read. Omitted, it
	// has no label.
	// +kubebuilder:validation:MaxLength=255
	Tag string `json:"tag,omitempty"`
}

// ServerPort is a network interface of a server.
type ServerPort struct {
	// portRef names the Port object to attach.
	// +required
	PortRef Ref `json:"portRef"`
}

// ServerVolume is a volume attached to a server.
type ServerVolume struct {
	// volumeRef names the Volume object to attach.
	// +required
	VolumeRef Ref `json:"volumeRef"`

	// device is accepted for compatibility and has no effect: the guest names
	// its own disks.
	// +kubebuilder:validation:MaxLength=255
	Device string `json:"device,omitempty"`
}

// UserData points to a server's user data.
type UserData struct {
	// secretRef names a Secret that holds the user data under the key value.
	// +required
	SecretRef Ref `json:"secretRef"`
}

// ServerMetadata is one entry of a server's metadata.
type ServerMetadata struct {
	// key is made of letters, digits, spaces and the signs - _ : and the dot.
	// It may not start with plumb1.
	// +required
	Key ServerMetadataKey `json:"key"`

	// value is the text stored under the key.
	// +required
	// +kubebuilder:validation:MaxLength=255
	Value string `json:"value"`
}

// SchedulerHints guide Nova's choice of a host. Most need a scheduler filter
// that the cloud may not have enabled.
type SchedulerHints struct {
	// serverGroupRef names the ServerGroup object that the server is a member
	// of.
	ServerGroupRef Ref `json:"serverGroupRef,omitempty"`

	// sameHostServerRefs name Server objects whose host the server must share.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	SameHostServerRefs []Ref `json:"sameHostServerRefs,omitempty"`

	// differentHostServerRefs name Server objects whose hosts the server must
	// avoid.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	DifferentHostServerRefs []Ref `json:"differentHostServerRefs,omitempty"`

	// query is a condition that the host must meet, in the JSON of Nova's
	// JsonFilter.
	// +kubebuilder:validation:MaxLength=1024
	Query string `json:"query,omitempty"`

	// targetCell is the cell that the server must be in.
	// +kubebuilder:validation:MaxLength=255
	TargetCell string `json:"targetCell,omitempty"`

	// differentCell lists cells that the server must avoid.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=1024
	DifferentCell []string `json:"differentCell,omitempty"`

	// buildNearHostIP is the range that the host's own address must be in.
	BuildNearHostIP CIDR `json:"buildNearHostIP,omitempty"`

	// additionalProperties are further hints, passed to the scheduler as they
	// are.
	AdditionalProperties map[string]string `json:"additionalProperties,omitempty"`
}

// ServerFilter selects one server by its attributes.
// +kubebuilder:validation:MinProperties=1
type ServerFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// availabilityZone matches the zone that it runs in.
	AvailabilityZone Text `json:"availabilityZone,omitempty"`

	TagFilter `json:",inline"`
}

// ServerResourceStatus is the observed state of a server.
type ServerResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// hostID identifies its host: within a project, servers on one host have
	// the same.
	HostID string `json:"hostID,omitempty"`

	// status is the state that the cloud reports, such as BUILD, ACTIVE or
	// ERROR.
	Status string `json:"status,omitempty"`

	// fault is the cloud's reason for the state ERROR.
	Fault string `json:"fault,omitempty"`

	// flavor is the name of its flavor.
	Flavor string `json:"flavor,omitempty"`

	// imageID is the id of its image, or empty if it boots from a volume.
	ImageID string `json:"imageID,omitempty"`

	// availabilityZone is the zone that it runs in.
	AvailabilityZone string `json:"availabilityZone,omitempty"`

	// serverGroups are the ids of the server groups that it is in.
	// +listType=atomic
	ServerGroups []string `json:"serverGroups,omitempty"`

	// volumes are the volumes attached to it.
	// +listType=atomic
	Volumes []ServerVolumeStatus `json:"volumes,omitempty"`

	// interfaces are its network interfaces.
	// +listType=atomic
	Interfaces []ServerInterfaceStatus `json:"interfaces,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// metadata are its keys and values.
	// +listType=atomic
	Metadata []ServerMetadataStatus `json:"metadata,omitempty"`

	// configDrive says whether it has a config drive.
	ConfigDrive bool `json:"configDrive,omitempty"`
}

// ServerVolumeStatus is a volume attached to a server.
type ServerVolumeStatus struct {
	// id is the volume's id.
	ID string `json:"id,omitempty"`
}

// ServerInterfaceStatus is a network interface as Nova shows it.
type ServerInterfaceStatus struct {
	// portID is the id of its port.
	PortID string `json:"portID,omitempty"`

	// netID is the id of its network.
	NetID string `json:"netID,omitempty"`

	// macAddr is its Ethernet address.
	MACAddr string `json:"macAddr,omitempty"`

	// portState is the state of its port, such as ACTIVE or DOWN.
	PortState string `json:"portState,omitempty"`

	// fixedIPs are its addresses.
	// +listType=atomic
	FixedIPs []ServerFixedIPStatus `json:"fixedIPs,omitempty"`
}

// ServerFixedIPStatus is an address of a network interface.
type ServerFixedIPStatus struct {
	// ipAddress is the address.
	IPAddress string `json:"ipAddress,omitempty"`

	// subnetID is the id of its subnet.
	SubnetID string `json:"subnetID,omitempty"`
}

// ServerMetadataStatus is an entry of a server's metadata as the cloud shows
// it.
type ServerMetadataStatus struct {
	// key is the entry's key.
	Key string `json:"key,omitempty"`

	// value is the entry's value.
	Value string `json:"value,omitempty"`
}
