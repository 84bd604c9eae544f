package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Image is a disk image in Glance.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Status,type=string,JSONPath=`.status.resource.status`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`
type Image struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is what is declared.
	// +required
	Spec ImageSpec `json:"spec"`

	// status is what was last seen in the cloud. It is ignored in a manifest.
	Status ImageStatus `json:"status,omitempty,omitzero"`
}

// ImageList is a list of Image objects.
// +kubebuilder:object:root=true
type ImageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Image `json:"items"`
}

// ImageSpec declares a managed or an imported image.
// +kubebuilder:validation:XValidation:rule="has(self.resource) != has(self.__import__)",message="set exactly one of resource and import"
type ImageSpec struct {
	CommonSpec `json:",inline"`

	// resource is the image to create and keep as declared. It is required
	// unless the object is imported.
	Resource *ImageResource `json:"resource,omitempty"`

	// import finds an existing image, which is never changed or deleted. It
	// needs managementPolicy: unmanaged.
	Import *ImageImport `json:"import,omitempty"`

	// foreign decides about entries that others add to the image's shared
	// lists.
	Foreign TagsForeign `json:"foreign,omitempty,omitzero"`
}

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

// ImageImport finds an existing image by exactly one of id and filter.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ImageImport struct {
	// id is the image's id in the cloud.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	ID string `json:"id,omitempty"`

	// filter describes the image. Exactly one must match all that is set here.
	Filter *ImageFilter `json:"filter,omitempty"`
}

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

// ConditionDownloading is true while an image's data is on its way, and its message tells the progress.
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

// Common implements Object.
func (i *Image) Common() Common {
	return Common{Spec: i.Spec.CommonSpec, Foreign: i.Spec.Foreign.Resolve(), Status: &i.Status.CommonStatus}
}

// Desired implements Manageable.
func (i *Image) Desired() *ImageResource { return i.Spec.Resource }

// Imported implements Importable.
func (i *Image) Imported() (string, *ImageFilter) {
	return (*selector[ImageFilter])(i.Spec.Import).split()
}

// SetObserved implements Importable.
func (i *Image) SetObserved(seen *ImageResourceStatus) { i.Status.Resource = seen }
