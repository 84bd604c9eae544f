package v1alpha1

// Image is a disk image in Glance.
// +plumb:kind=Image
// +plumb:sharedList=tags,Keep
// +plumb:statusColumn

// ImageResource is the desired state of an image.
type ImageResource struct {
	// name is the image's name in the cloud. Omitted, it is the object's name.
	Name Name `json:"name,omitempty"`

	// protected guards the image against deletion and replacement, Plumb's own
	// included. Omitted, it is not protected.
	Protected bool `json:"protected,omitempty"`

	// tags are labels on the image.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Tags []Text `json:"tags,omitempty"`

	// visibility says who may see the image; public usually takes an
	// administrator. Omitted, the cloud chooses.
	Visibility ImageVisibility `json:"visibility,omitempty"`

	// content is the image's data.
	// +required
	Content ImageContent `json:"content"`

	// properties tell Nova how to run the image. One that is omitted is removed
	// from the image; those that have no field here are left alone.
	Properties ImageProperties `json:"properties,omitempty,omitzero"`
}

// ImageVisibility says who may see an image.
// +kubebuilder:validation:Enum=public;private;shared;community
type ImageVisibility string

// The values of ImageVisibility.
const (
	ImagePublic    ImageVisibility = "public"
	ImagePrivate   ImageVisibility = "private"
	ImageShared    ImageVisibility = "shared"
	ImageCommunity ImageVisibility = "community"
)

// ImageFilter selects one image by its attributes.
// +kubebuilder:validation:MinProperties=1
type ImageFilter struct {
	// name matches the whole name.
	Name Text `json:"name,omitempty"`

	// visibility matches who may see the image.
	Visibility ImageVisibility `json:"visibility,omitempty"`

	// tags must all be on the image.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Tags []Text `json:"tags,omitempty"`
}

// ImageStatus reports on an image.
type ImageStatus struct {
	CommonStatus `json:",inline"`

	// resource is the image as the cloud last showed it.
	Resource *ImageResourceStatus `json:"resource,omitempty"`

	// downloadAttempts counts the tries to get its data into Glance, the
	// present or successful one included.
	DownloadAttempts int `json:"downloadAttempts,omitempty"`
}

// ConditionDownloading is true while an image's data is being transferred, and
// its message shows the progress.
const ConditionDownloading = "Downloading"

// ImageResourceStatus is the observed state of an image.
type ImageResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// status is the state that the cloud reports, such as active or queued.
	Status string `json:"status,omitempty"`

	// protected says whether it is guarded against deletion.
	Protected bool `json:"protected,omitempty"`

	// visibility says who may see it.
	Visibility string `json:"visibility,omitempty"`

	// hash is the digest of its data.
	Hash *ImageHash `json:"hash,omitempty"`

	// sizeB is the size of its data in bytes.
	SizeB int64 `json:"sizeB,omitempty"`

	// virtualSizeB is the size of the disk that it holds, in bytes.
	VirtualSizeB int64 `json:"virtualSizeB,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`
}

// ImageHash is the digest of an image's data.
type ImageHash struct {
	// algorithm is the hash function, such as sha512.
	Algorithm string `json:"algorithm,omitempty"`

	// value is the digest in hexadecimal.
	Value string `json:"value,omitempty"`
}
