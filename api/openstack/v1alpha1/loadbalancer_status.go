package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// LoadBalancerResourceStatus is the observed state of a load balancer.
type LoadBalancerResourceStatus struct {
	// name is the name in the cloud.
	Name string `json:"name,omitempty"`

	// description is the description, without the ownership mark.
	Description string `json:"description,omitempty"`

	// projectID is the id of the project that it belongs to.
	ProjectID string `json:"projectID,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// provider is the cloud's implementation.
	Provider string `json:"provider,omitempty"`

	// flavorID is the id of its Octavia flavor.
	FlavorID string `json:"flavorID,omitempty"`

	// availabilityZone is the Octavia zone that it runs in.
	AvailabilityZone string `json:"availabilityZone,omitempty"`

	// adminStateUp says whether it is allowed to carry traffic.
	AdminStateUp *bool `json:"adminStateUp,omitempty"`

	// vipAddress is the address that clients connect to.
	VIPAddress string `json:"vipAddress,omitempty"`

	// vipPortID is the id of the port that holds that address.
	VIPPortID string `json:"vipPortID,omitempty"`

	// vipSubnetID is the id of the subnet that the address is on.
	VIPSubnetID string `json:"vipSubnetID,omitempty"`

	// vipNetworkID is the id of the network that the address is on.
	VIPNetworkID string `json:"vipNetworkID,omitempty"`

	// provisioningStatus says how far the cloud is with it, such as ACTIVE,
	// PENDING_UPDATE or ERROR.
	ProvisioningStatus string `json:"provisioningStatus,omitempty"`

	// operatingStatus says how well it works, such as ONLINE or DEGRADED.
	OperatingStatus string `json:"operatingStatus,omitempty"`

	// listeners are its listeners, by port.
	// +listType=atomic
	Listeners []ListenerStatus `json:"listeners,omitempty"`

	// createdAt is when it was created.
	CreatedAt *metav1.Time `json:"createdAt,omitempty"`
}

// ListenerStatus is a listener as the cloud shows it.
type ListenerStatus struct {
	// id is the listener's id.
	ID string `json:"id,omitempty"`

	// name is its name.
	Name string `json:"name,omitempty"`

	// protocol is what clients speak.
	Protocol string `json:"protocol,omitempty"`

	// port is the port that clients connect to.
	Port int `json:"port,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// allowedCIDRs are the only ranges that clients may come from.
	// +listType=atomic
	AllowedCIDRs []string `json:"allowedCIDRs,omitempty"`

	// provisioningStatus says how far the cloud is with it.
	ProvisioningStatus string `json:"provisioningStatus,omitempty"`

	// operatingStatus says how well it works.
	OperatingStatus string `json:"operatingStatus,omitempty"`

	// pool is where its traffic goes.
	Pool *PoolStatus `json:"pool,omitempty"`
}

// PoolStatus is a pool as the cloud shows it.
type PoolStatus struct {
	// id is the pool's id.
	ID string `json:"id,omitempty"`

	// name is its name.
	Name string `json:"name,omitempty"`

	// protocol is what the load balancer speaks to its members.
	Protocol string `json:"protocol,omitempty"`

	// method is how a member is picked for a connection.
	Method string `json:"method,omitempty"`

	// tags are its tags.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`

	// provisioningStatus says how far the cloud is with it.
	ProvisioningStatus string `json:"provisioningStatus,omitempty"`

	// operatingStatus says how well it works. DEGRADED means that some members
	// fail their checks.
	OperatingStatus string `json:"operatingStatus,omitempty"`

	// memberCount is the number of its members.
	MemberCount int `json:"memberCount,omitempty"`

	// memberSubnetIDs are the ids of the subnets that its members are reached on.
	// +listType=atomic
	MemberSubnetIDs []string `json:"memberSubnetIDs,omitempty"`

	// inactiveMembers are the members whose provisioning status is not ACTIVE.
	// +listType=atomic
	InactiveMembers []MemberStatus `json:"inactiveMembers,omitempty"`

	// monitor is what checks its members.
	Monitor *MonitorStatus `json:"monitor,omitempty"`
}

// MemberStatus is a member as the cloud shows it.
type MemberStatus struct {
	// address is the member's address.
	Address string `json:"address,omitempty"`

	// port is the port that it serves on.
	Port int `json:"port,omitempty"`

	// provisioningStatus says how far the cloud is with it.
	ProvisioningStatus string `json:"provisioningStatus,omitempty"`
}

// MonitorStatus is a monitor as the cloud shows it.
type MonitorStatus struct {
	// id is the monitor's id.
	ID string `json:"id,omitempty"`

	// name is its name.
	Name string `json:"name,omitempty"`

	// type is the kind of check.
	Type string `json:"type,omitempty"`

	// provisioningStatus says how far the cloud is with it.
	ProvisioningStatus string `json:"provisioningStatus,omitempty"`
}
