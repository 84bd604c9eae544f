package config

import (
	"time"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

// The report on a cloud.conf.
type (
	// Finding is one remark, with its line.
	Finding = ini.Finding
	// Findings is all of them.
	Findings = ini.Findings
	// Severity is Note, Warning, Error or Fatal.
	Severity = ini.Severity
)

// The severities of a Finding.
const (
	Note    = ini.Note
	Warning = ini.Warning
	Error   = ini.Error
	Fatal   = ini.Fatal
)

// CloudConf is the configuration of the OpenStack cloud controller manager, with defaults filled in.
type CloudConf struct {
	// Global is the login, with the files that it names already read.
	Global       OpenStack
	Networking   address.Networking
	Route        Route
	LoadBalancer LoadBalancer
	// Classes holds each [LoadBalancerClass "name"].
	Classes map[string]Placement
	// Unreadable are the keys that restrict access and that the file fails to set. Their fields above prove nothing.
	Unreadable []ini.Setting
}

// Credentials returns what client.Connect needs.
func (c *CloudConf) Credentials() OpenStack { return c.Global }

// Route says where pod routes go. Without a router there are none.
type Route struct{ RouterID string }

// Placement says where a load balancer, its members and its floating IP live.
type Placement struct {
	FloatingNetworkID, FloatingSubnetID string
	// FloatingSubnet and FloatingSubnetTags are the arguments of SubnetFilter.
	FloatingSubnet, FloatingSubnetTags  string
	NetworkID, SubnetID, MemberSubnetID string
}

// LoadBalancer holds the defaults for Services.
type LoadBalancer struct {
	Placement
	Enabled  bool
	Provider string
	// Method is empty when the file gives none, so that the provider's own default applies.
	Method   string
	Internal bool

	CreateMonitor                            bool
	MonitorDelay, MonitorTimeout             time.Duration
	MonitorMaxRetries, MonitorMaxRetriesDown int

	ManageSecurityGroups bool
	// NodeSecurityGroup is an id or a name.
	NodeSecurityGroup string
	NodeSelector      string

	CascadeDelete              bool
	FlavorID, AvailabilityZone string

	IngressHostname       bool
	IngressHostnameSuffix string

	DefaultTLSContainerRef, ContainerStore string

	MaxShared      int
	SerialAPICalls bool
}
