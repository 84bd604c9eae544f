// Package kind holds what the kinds of every OpenStack service have in common: their names,
// the words of an import filter, and the way a stamp is kept in metadata.
package kind

// The kinds' names, as manifests and marks spell them.
const (
	AddressScope    = "AddressScope"
	Flavor          = "Flavor"
	FloatingIP      = "FloatingIP"
	Image           = "Image"
	KeyPair         = "KeyPair"
	LoadBalancer    = "LoadBalancer"
	Network         = "Network"
	Port            = "Port"
	Project         = "Project"
	Router          = "Router"
	RouterInterface = "RouterInterface"
	SecurityGroup   = "SecurityGroup"
	Server          = "Server"
	ServerGroup     = "ServerGroup"
	Subnet          = "Subnet"
	Trunk           = "Trunk"
	Volume          = "Volume"
	VolumeType      = "VolumeType"
)
