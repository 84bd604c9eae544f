package cloudtest

// Kind is a collection in one of the cloud's APIs.
type Kind struct {
	// Name is Plumb's name for the kind.
	Name string

	service, path    string
	singular, plural string
	// detail is what the path needs for a list of whole resources.
	detail string
	// cloudWide resources outlast any project, so they are remembered in order to be deleted.
	cloudWide bool
}

// The kinds.
var (
	Network       = neutron("Network", "networks", "network")
	Subnet        = neutron("Subnet", "subnets", "subnet")
	Router        = neutron("Router", "routers", "router")
	Port          = neutron("Port", "ports", "port")
	Trunk         = neutron("Trunk", "trunks", "trunk")
	FloatingIP    = neutron("FloatingIP", "floatingips", "floatingip")
	SecurityGroup = neutron("SecurityGroup", "security-groups", "security_group")
	Rule          = neutron("Rule", "security-group-rules", "security_group_rule")

	Server      = Kind{Name: "Server", service: "compute", path: "/servers", singular: "server", plural: "servers", detail: "/detail"}
	ServerGroup = Kind{Name: "ServerGroup", service: "compute", path: "/os-server-groups", singular: "server_group", plural: "server_groups"}
	KeyPair     = Kind{Name: "KeyPair", service: "compute", path: "/os-keypairs", singular: "keypair", plural: "keypairs.keypair"}
	Flavor      = Kind{Name: "Flavor", service: "compute", path: "/flavors", singular: "flavor", plural: "flavors", detail: "/detail", cloudWide: true}

	Volume     = Kind{Name: "Volume", service: "volumev3", path: "/volumes", singular: "volume", plural: "volumes", detail: "/detail"}
	VolumeType = Kind{Name: "VolumeType", service: "volumev3", path: "/types", singular: "volume_type", plural: "volume_types", cloudWide: true}

	Image = Kind{Name: "Image", service: "image", path: "/v2/images", plural: "images"}

	LoadBalancer = octavia("LoadBalancer", "loadbalancers", "loadbalancer")
	Listener     = octavia("Listener", "listeners", "listener")
	Pool         = octavia("Pool", "pools", "pool")
	Monitor      = octavia("Monitor", "healthmonitors", "healthmonitor")

	balancerFlavor        = offer("flavors", "flavor")
	balancerFlavorProfile = offer("flavorprofiles", "flavorprofile")
	balancerZone          = offer("availabilityzones", "availability_zone")
	balancerZoneProfile   = offer("availabilityzoneprofiles", "availability_zone_profile")

	Project      = Kind{Name: "Project", service: "identity", path: "/projects", singular: "project", plural: "projects", cloudWide: true}
	keystoneUser = Kind{Name: "User", service: "identity", path: "/users", singular: "user", plural: "users", cloudWide: true}
)

// Managed are the kinds that Plumb creates, users before what they use.
var Managed = []Kind{LoadBalancer, Server, Volume, Image, ServerGroup, KeyPair, FloatingIP, Router, Trunk, Port, Subnet, Network, SecurityGroup}

// NewKind describes a collection that has no variable here. service is its type in the catalogue, such as compute,
// and singular and plural are the keys under which replies hold one resource and a list.
func NewKind(name, service, path, singular, plural string) Kind {
	return Kind{Name: name, service: service, path: path, singular: singular, plural: plural}
}

func neutron(name, path, singular string) Kind {
	return Kind{Name: name, service: "network", path: "/v2.0/" + path, singular: singular, plural: singular + "s"}
}

// MembersOf is the kind of one pool's members.
func MembersOf(pool Resource) Kind { return octavia("Member", "pools/"+pool.ID()+"/members", "member") }

func octavia(name, path, singular string) Kind {
	return Kind{Name: name, service: octaviaService, path: "/v2/lbaas/" + path, singular: singular, plural: singular + "s"}
}

// offer is a kind that Octavia's administrator sets up for all projects.
func offer(path, singular string) Kind {
	kind := octavia(singular, path, singular)
	kind.cloudWide = true
	return kind
}
