package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Image is a disk image in Glance. It can only be imported.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=plumb;openstack
// +kubebuilder:printcolumn:name=ID,type=string,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Available,type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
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

// ImageSpec declares an imported image.
// +kubebuilder:validation:XValidation:rule="has(self.__import__)",message="only import is supported for this kind; set import and managementPolicy: unmanaged"
type ImageSpec struct {
	CommonSpec `json:",inline"`

	// import finds an existing image, which is never changed or deleted. It
	// needs managementPolicy: unmanaged.
	Import *ImageImport `json:"import,omitempty"`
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
}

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
	return Common{Spec: i.Spec.CommonSpec, Status: &i.Status.CommonStatus}
}

// Imported implements Importable.
func (i *Image) Imported() (string, *ImageFilter) {
	return (*selector[ImageFilter])(i.Spec.Import).split()
}

// SetObserved implements Importable.
func (i *Image) SetObserved(seen *ImageResourceStatus) { i.Status.Resource = seen }
