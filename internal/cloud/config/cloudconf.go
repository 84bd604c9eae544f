package config

import (
	"cmp"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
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

// OpenCloudConf is ReadCloudConf for a file.
func OpenCloudConf(path string, getenv func(string) string) (*CloudConf, *ini.Reading) {
	data, failed := ReadConfigFile(path)
	if failed != nil {
		return &CloudConf{}, failed
	}
	return ReadCloudConf(path, data, getenv)
}

// ReadConfigFile returns the bytes of either cloud's file, or else a reading that says why there are none.
func ReadConfigFile(path string) (data []byte, failed *ini.Reading) {
	data, err := readFile(path, MaxCloudConfBytes)
	if err != nil {
		return nil, unusable(path, "the file cannot be read (%v); check its path and permissions", err)
	}
	return data, nil
}

// MaxCloudConfBytes is the size of the largest cloud.conf that is read, and that of the largest Kubernetes Secret.
const MaxCloudConfBytes = 1 << 20

// ReadCloudConf reads the text of a cloud.conf, and the files that it names; name is for messages, and getenv serves to
// find clouds.yaml. The result is never nil, but is of no use if the reading has a fatal finding.
func ReadCloudConf(name string, data []byte, getenv func(string) string) (*CloudConf, *ini.Reading) {
	if len(data) > MaxCloudConfBytes {
		return &CloudConf{}, unusable(name, "the file is over %d MiB, so it is no cloud.conf; check its path", MaxCloudConfBytes>>20)
	}
	d := &cloudConfBuilder{getenv: getenv}
	r := d.table().Read(name, data)
	if r.Findings.Err() == nil {
		d.resolveLogin(r)
	}
	d.checkLoadBalancer(r)
	for label, class := range d.classes {
		if d.Classes == nil {
			d.Classes = map[string]Placement{}
		}
		d.Classes[label] = *class
		checkPlacement(r, classSection, label)
	}
	d.Unreadable = r.Restrictions
	r.Findings = r.Findings.Sorted()
	return &d.CloudConf, r
}

func unusable(name, format string, args ...any) *ini.Reading {
	r := &ini.Reading{File: name}
	r.Reportf(0, ini.Fatal, format, args...)
	return r
}

// cloudConfBuilder is what the key table fills: the result, and the keys that take more work to become part of it.
type cloudConfBuilder struct {
	CloudConf
	login   login
	classes map[string]*Placement
	getenv  func(string) string
}

// checkLoadBalancer reports the keys that are each in order, but do not go together.
func (d *cloudConfBuilder) checkLoadBalancer(r *ini.Reading) {
	lb := d.LoadBalancer
	line := func(key string) int { return r.Line(loadBalancerSection, "", key) }
	checkPlacement(r, loadBalancerSection, "")

	switch at := line("node-security-group"); {
	case at == 0:
	case lb.ManageSecurityGroups:
		r.Reportf(at, ini.Note, "node-security-group is applied: node ports are opened in this group; %s ignores the key", predecessor)
	default:
		r.Reportf(at, ini.Warning, "node-security-group has no effect without manage-security-groups=true; set that, or remove this key")
	}
	if at := line("container-store"); at != 0 {
		r.Reportf(at, ini.Note, "container-store makes no difference: Octavia checks each TLS reference itself, so both values work alike")
	}
	switch byPort := lb.Method == "SOURCE_IP_PORT"; {
	case lb.Provider == "ovn" && lb.Method != "" && !byPort:
		r.Reportf(line("lb-method"), ini.Warning, "lb-method must be SOURCE_IP_PORT with lb-provider=ovn, or Octavia refuses every pool; remove the key")
	case byPort && (strings.HasPrefix(lb.Provider, "amphora") || lb.Provider == "octavia"):
		r.Reportf(line("lb-method"), ini.Warning, "lb-method cannot be SOURCE_IP_PORT with amphora, or Octavia refuses every pool; choose another, or set lb-provider=ovn")
	}
	if lb.MonitorTimeout > lb.MonitorDelay {
		r.Reportf(cmp.Or(line("monitor-timeout"), line("monitor-delay")), ini.Note,
			"monitor-timeout (%.0fs) is longer than monitor-delay (%.0fs), so a member that hangs is noticed late", lb.MonitorTimeout.Seconds(), lb.MonitorDelay.Seconds())
	}
}

func checkPlacement(r *ini.Reading, section, label string) {
	id := r.Line(section, label, "floating-subnet-id")
	for _, key := range []string{"floating-subnet", "floating-subnet-tags"} {
		if at := r.Line(section, label, key); at != 0 && id != 0 {
			r.Reportf(at, ini.Warning, "%s has no effect, because floating-subnet-id on line %d comes first; remove one of them", key, id)
		}
	}
}
