package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Volume is a disk in Cinder.
// +plumb:kind=Volume
// +plumb:sharedList=metadata,Keep
// +plumb:statusColumn

// VolumeResource is the desired state of a volume.
type VolumeResource struct {
	// name is the volume's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// description is free text about the volume.
	// +kubebuilder:validation:MaxLength=255
	Description string `json:"description,omitempty"`

	// size is the volume's size in GiB.
	// +required
	// +kubebuilder:validation:Minimum=1
	Size int `json:"size"`

	// volumeTypeRef names the VolumeType object that selects the storage.
	// Omitted, it is the cloud's default type.
	VolumeTypeRef Ref `json:"volumeTypeRef,omitempty"`

	// imageRef names the Image object that the volume is filled from, which
	// makes it bootable. Omitted, it starts empty.
	ImageRef Ref `json:"imageRef,omitempty"`

	// availabilityZone is the zone that the volume is in. Omitted, the cloud
	// chooses.
	AvailabilityZone Text `json:"availabilityZone,omitempty"`

	// metadata are keys and values stored with the volume.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Metadata []VolumeMetadata `json:"metadata,omitempty"`
}

// VolumeMetadata is one entry of a volume's metadata.
type VolumeMetadata struct {
	// name is the entry's key. It may not start with plumb1.
	// +required
	Name VolumeMetadataKey `json:"name"`

	// value is the text stored under the key.
	// +required
	// +kubebuilder:validation:MaxLength=255
	Value string `json:"value"`
}

// VolumeFilter selects one volume by its attributes.
// +kubebuilder:validation:MinProperties=1
type VolumeFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// description matches the whole description.
	Description Text `json:"description,omitempty"`

	// size matches the size in GiB.
	// +kubebuilder:validation:Minimum=1
	Size int `json:"size,omitempty"`

	// availabilityZone matches the zone that it is in.
	AvailabilityZone Text `json:"availabilityZone,omitempty"`
}

// VolumeResourceStatus is the observed state of a volume.
type VolumeResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is its description.
	Description string `json:"description,omitempty"`

	// size is its size in GiB.
	Size int `json:"size,omitempty"`

	// status is the state that the cloud reports, such as available or in-use.
	Status string `json:"status,omitempty"`

	// availabilityZone is the zone that it is in.
	AvailabilityZone string `json:"availabilityZone,omitempty"`

	// attachments list which servers have it attached.
	// +listType=atomic
	Attachments []VolumeAttachmentStatus `json:"attachments,omitempty"`

	// volumeType is the name of its type.
	VolumeType string `json:"volumeType,omitempty"`

	// snapshotID is the id of the snapshot that it was created from, if any.
	SnapshotID string `json:"snapshotID,omitempty"`

	// sourceVolID is the id of the volume that it was cloned from, if any.
	SourceVolID string `json:"sourceVolID,omitempty"`

	// backupID is the id of the backup that it was restored from, if any.
	BackupID string `json:"backupID,omitempty"`

	// metadata are its keys and values.
	// +listType=atomic
	Metadata []NameValue `json:"metadata,omitempty"`

	// userID is the id of the user who created it.
	UserID string `json:"userID,omitempty"`

	// bootable says whether a server can boot from it.
	Bootable *bool `json:"bootable,omitempty"`

	// imageID is the id of the image that it was filled from, if any.
	ImageID string `json:"imageID,omitempty"`

	// encrypted says whether it is encrypted.
	Encrypted *bool `json:"encrypted,omitempty"`

	// replicationStatus is the state of its replication.
	ReplicationStatus string `json:"replicationStatus,omitempty"`

	// consistencyGroupID is the id of its consistency group, if any.
	ConsistencyGroupID string `json:"consistencyGroupID,omitempty"`

	// multiattach says whether several servers may attach it at once.
	Multiattach *bool `json:"multiattach,omitempty"`

	// host is the back end that stores it. Usually only an administrator sees
	// this.
	Host string `json:"host,omitempty"`

	// tenantID is the id of the project that it belongs to.
	TenantID string `json:"tenantID,omitempty"`

	// createdAt is when it was created.
	CreatedAt *metav1.Time `json:"createdAt,omitempty"`

	// updatedAt is when it last changed.
	UpdatedAt *metav1.Time `json:"updatedAt,omitempty"`
}

// VolumeAttachmentStatus is a volume's attachment to one server.
type VolumeAttachmentStatus struct {
	// attachmentID is the attachment's id.
	AttachmentID string `json:"attachmentID,omitempty"`

	// serverID is the server's id.
	ServerID string `json:"serverID,omitempty"`

	// device is the disk's path as the cloud expects the guest to see it.
	Device string `json:"device,omitempty"`

	// attachedAt is when it was attached.
	AttachedAt *metav1.Time `json:"attachedAt,omitempty"`
}
