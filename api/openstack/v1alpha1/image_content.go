package v1alpha1

// ImageContent is an image's data and its format.
type ImageContent struct {
	// containerFormat is what the disk is wrapped in. Omitted, it is bare.
	// +kubebuilder:validation:Enum=ami;ari;aki;bare;ovf;ova;docker;compressed
	ContainerFormat string `json:"containerFormat,omitempty"`

	// diskFormat is the format of the disk, once it is decompressed.
	// +required
	// +kubebuilder:validation:Enum=ami;ari;aki;vhd;vhdx;vmdk;raw;qcow2;vdi;ploop;iso
	DiskFormat string `json:"diskFormat"`

	// download says where the data comes from. Glance fetches it if it can,
	// unless there is a hash, decompress or a password; otherwise it passes
	// through Plumb.
	// +required
	Download ImageDownload `json:"download"`
}

// ImageDownload is the source of an image's data.
type ImageDownload struct {
	// url is an http or https address that is not link-local. Plans and status
	// never show its credentials or its query. New credentials do not replace
	// the image; any other change does.
	// +required
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.startsWith('http://') || self.startsWith('https://')",message="must begin with http:// or https://"
	URL string `json:"url"`

	// decompress is the compression to undo on the way. Omitted, the file is
	// stored as it is.
	// +kubebuilder:validation:Enum=xz;gz;bz2
	Decompress string `json:"decompress,omitempty"`

	// hash is the digest of the file as it is served, before decompress. An
	// image whose file has another never becomes active.
	Hash *ImageDownloadHash `json:"hash,omitempty"`
}

// ImageDownloadHash is the digest that a file must have.
// +kubebuilder:validation:XValidation:rule="self.value.matches('^[0-9a-fA-F]*$') && size(self.value) == (self.algorithm == 'md5' ? 32 : self.algorithm == 'sha1' ? 40 : self.algorithm == 'sha256' ? 64 : 128)",message="value is not a digest of that algorithm"
type ImageDownloadHash struct {
	// algorithm is the hash function.
	// +required
	// +kubebuilder:validation:Enum=md5;sha1;sha256;sha512
	Algorithm string `json:"algorithm"`

	// value is the digest in hexadecimal.
	// +required
	// +kubebuilder:validation:MaxLength=128
	Value string `json:"value"`
}

// ImageProperties tell Nova how to run an image.
type ImageProperties struct {
	// minDiskGB is the smallest root disk that it boots from.
	// +kubebuilder:validation:Minimum=1
	MinDiskGB int `json:"minDiskGB,omitempty"`

	// minMemoryMB is the least memory that it boots with.
	// +kubebuilder:validation:Minimum=1
	MinMemoryMB int `json:"minMemoryMB,omitempty"`

	// architecture is the kind of CPU that it needs.
	// +kubebuilder:validation:Enum=aarch64;alpha;armv7l;cris;i686;ia64;lm32;m68k;microblaze;microblazeel;mips;mipsel;mips64;mips64el;openrisc;parisc;parisc64;ppc;ppc64;ppcemb;s390;s390x;sh4;sh4eb;sparc;sparc64;unicore32;x86_64;xtensa;xtensaeb
	Architecture string `json:"architecture,omitempty"`

	// hypervisorType is the hypervisor that it needs.
	// +kubebuilder:validation:Enum=hyperv;ironic;lxc;qemu;uml;vmware;xen
	HypervisorType string `json:"hypervisorType,omitempty"`

	// operatingSystem says what is installed on it.
	OperatingSystem ImageOperatingSystem `json:"operatingSystem,omitempty,omitzero"`

	// hardware shapes the servers that boot from it.
	Hardware ImageHardware `json:"hardware,omitempty,omitzero"`
}

// ImageOperatingSystem says what is installed on an image.
type ImageOperatingSystem struct {
	// distro is the distribution.
	// +kubebuilder:validation:Enum=arch;centos;debian;fedora;freebsd;gentoo;mandrake;mandriva;mes;msdos;netbsd;netware;openbsd;opensolaris;opensuse;rocky;rhel;sled;ubuntu;windows
	Distro string `json:"distro,omitempty"`

	// version is the distribution's version.
	Version Text `json:"version,omitempty"`
}

// ImageHardware shapes the servers that boot from an image.
type ImageHardware struct {
	// cpuSockets is the preferred number of sockets.
	// +kubebuilder:validation:Minimum=1
	CPUSockets int `json:"cpuSockets,omitempty"`

	// cpuCores is the preferred number of cores in a socket.
	// +kubebuilder:validation:Minimum=1
	CPUCores int `json:"cpuCores,omitempty"`

	// cpuThreads is the preferred number of threads in a core.
	// +kubebuilder:validation:Minimum=1
	CPUThreads int `json:"cpuThreads,omitempty"`

	// cpuPolicy says whether virtual CPUs are pinned to the host's.
	// +kubebuilder:validation:Enum=shared;dedicated
	CPUPolicy string `json:"cpuPolicy,omitempty"`

	// cpuThreadPolicy says how pinned CPUs use the host's sibling threads.
	// +kubebuilder:validation:Enum=prefer;isolate;require
	CPUThreadPolicy string `json:"cpuThreadPolicy,omitempty"`

	// cdromBus is the controller for CD-ROM drives.
	// +kubebuilder:validation:Enum=scsi;virtio;uml;xen;ide;usb;lxc
	CDROMBus string `json:"cdromBus,omitempty"`

	// diskBus is the controller for disks.
	// +kubebuilder:validation:Enum=scsi;virtio;uml;xen;ide;usb;lxc
	DiskBus string `json:"diskBus,omitempty"`

	// scsiModel is the model of the SCSI controller.
	// +kubebuilder:validation:Enum=virtio-scsi
	SCSIModel string `json:"scsiModel,omitempty"`

	// vifModel is the model of the network cards.
	// +kubebuilder:validation:Enum=e1000;e1000e;ne2k_pci;pcnet;rtl8139;virtio;vmxnet3
	VIFModel string `json:"vifModel,omitempty"`

	// rngModel is the model of the random number generator.
	RNGModel Text `json:"rngModel,omitempty"`

	// qemuGuestAgent says whether servers get a channel to the QEMU guest
	// agent.
	QEMUGuestAgent *bool `json:"qemuGuestAgent,omitempty"`
}
