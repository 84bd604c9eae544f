package cli

import (
	"net/http"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

const (
	firstKey  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"
	secondKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC"
)

// A stage is one step in the life of a stack with every kind: what is declared, and the command that carries it out.
type stage struct {
	name    string
	edit    func(*user)
	command []string
}

var (
	applyAll  = []string{"apply", "--yes", "--allow-disruption"}
	deleteAll = []string{"delete", "--yes"}

	creating  = stage{"create", declareEveryKind, applyAll}
	updating  = stage{"update", editEveryKind, applyAll}
	replacing = stage{"replace", replaceEveryKind, applyAll}
	deleting  = stage{"delete", func(*user) {}, deleteAll}
)

func declareEveryKind(u *user) {
	u.declare(routedNetwork+flavorAndImage+`
SecurityGroup/web: {resource: {rules: [{ethertype: IPv4, protocol: tcp, portRange: {min: 443, max: 443}}]}}
SecurityGroup/admin: {resource: {}}
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}], securityGroupRefs: [web], tags: [old]}}
Port/sub: {resource: {networkRef: shop}}
Port/spare: {resource: {networkRef: shop}}
Trunk/uplink: {resource: {portRef: web, subports: [{portRef: sub, segmentationType: vlan, segmentationID: 10}]}}
FloatingIP/web: {resource: {description: web, floatingNetworkRef: public, portRef: web}}
KeyPair/ops: {resource: {publicKey: %q}}
ServerGroup/spread: {resource: {policy: soft-anti-affinity}}
Image/own: {resource: {content: {diskFormat: raw, download: {url: %q, hash: {algorithm: sha256, value: %q}}}}}
Volume/data: {resource: {size: 1, metadata: [{name: old, value: x}]}}
Server/web:
  resource:
    flavorRef: small
    imageRef: own
    ports: [{portRef: web}]
    volumes: [{volumeRef: data}]
    keypairRef: ops
    metadata: [{key: old, value: x}]
    schedulerHints: {serverGroupRef: spread}
LoadBalancer/web: {resource: {subnetRef: shop, listeners: [%s]}}
`, firstKey, u.imageURL(), sha256Of(make([]byte, 4096)), webListener)
}

// editEveryKind changes in place each kind that can be, and takes an entry out of each shared list while it adds one.
func editEveryKind(u *user) {
	u.declare("Flavor/medium: {managementPolicy: unmanaged, import: {filter: {name: medium}}}")
	for _, e := range [][3]string{
		{"Network/shop", "description", "edited"},
		{"Subnet/shop", "dnsNameservers", "[192.0.2.53]"},
		{"Router/edge", "routes", "[{destination: 10.244.0.0/24, nextHop: 192.168.10.9}]"},
		{"SecurityGroup/web", "rules", "[{ethertype: IPv4, protocol: udp}]"},
		{"Port/web", "securityGroupRefs", "[admin]"},
		{"Port/web", "tags", "[new]"},
		{"Trunk/uplink", "subports", "[{portRef: sub, segmentationType: vlan, segmentationID: 20}]"},
		{"FloatingIP/web", "portRef", "spare"},
		{"Image/own", "tags", "[new]"},
		{"Volume/data", "size", "2"},
		{"Volume/data", "metadata", "[{name: new, value: x}]"},
		{"Server/web", "flavorRef", "medium"},
		{"Server/web", "ports", "[{portRef: web}, {portRef: spare}]"},
		{"Server/web", "volumes", "[]"},
		{"Server/web", "metadata", "[{key: new, value: x}]"},
		{"LoadBalancer/web", "listeners", "[{protocol: TCP, port: 443, pool: {" + twoMembers + "}}]"},
	} {
		u.set(e[0], "resource."+e[1], "%s", e[2])
	}
}

// replaceEveryKind changes a field that cannot change in place, of each kind or of what it stands on.
func replaceEveryKind(u *user) {
	for _, e := range [][3]string{
		{"Network/shop", "availabilityZoneHints", "[az1]"},
		{"Router/edge", "availabilityZoneHints", "[az1]"},
		{"KeyPair/ops", "publicKey", secondKey},
		{"ServerGroup/spread", "policy", "soft-affinity"},
		{"Image/own", "content.diskFormat", "iso"},
		{"Volume/data", "imageRef", "base"},
	} {
		u.set(e[0], "resource."+e[1], "%s", e[2])
	}
}

// A bystander is what someone else has in the project: of each kind, a resource that is unmarked or another owner's.
type bystander struct {
	resources []cloudtest.Resource
	portrait  []string
}

func (u *user) addBystander() bystander {
	u.t.Helper()
	const mark = "plumb1:other:default:"
	network := u.cloud.Create(cloudtest.Network, `{name: shop, description: "[%sNetwork:shop]"}`, mark)
	u.cloud.Create(cloudtest.Subnet, "{name: theirs, network_id: %q, ip_version: 4, cidr: 192.168.10.0/24, enable_dhcp: false}", network.ID())
	u.cloud.Create(cloudtest.Router, "{name: theirs}")
	u.cloud.Create(cloudtest.SecurityGroup, `{name: web, description: "[%sSecurityGroup:web]"}`, mark)
	u.cloud.Create(cloudtest.Port, "{name: theirs, network_id: %q}", network.ID())
	u.cloud.Create(cloudtest.FloatingIP, "{description: theirs, floating_network_id: %q}", u.cloud.Stock(cloudtest.Network, "public").ID())
	u.cloud.Create(cloudtest.KeyPair, "{name: theirs, public_key: %q}", firstKey)
	u.cloud.Create(cloudtest.ServerGroup, "{name: theirs, policy: affinity}")
	volume := u.cloud.Create(cloudtest.Volume, `{name: data, size: 1, metadata: {plumb1: "%sVolume:data"}}`, mark)
	server := u.cloud.Create(cloudtest.Server, "{name: theirs, flavorRef: %q, imageRef: %q, networks: none}",
		u.cloud.Stock(cloudtest.Flavor, "small").ID(), u.cloud.Stock(cloudtest.Image, "lab-image").ID())
	time.Sleep(u.rest)
	u.cloud.Await(volume, "status", "available")
	u.cloud.Await(server, "status", "ACTIVE")
	return bystander{u.cloud.Everything(), u.cloud.Portrait()}
}

// spares fails if any command so far has written to what is the bystander's.
func (u *user) spares(b bystander) {
	u.t.Helper()
	(&run{t: u.t, command: "plumb", requests: u.history}).leavesAlone(b.resources...)
}

// reach carries out a stage, and returns the project's portrait once the cloud has come to rest.
func (u *user) reach(s stage) (*run, []string) {
	u.t.Helper()
	s.edit(u)
	return u.plumb(s.command...).succeeds(), u.restingPortrait()
}

func (u *user) restingPortrait() []string {
	u.t.Helper()
	time.Sleep(u.rest)
	return u.cloud.Portrait()
}

func (u *user) imageURL() string {
	if u.cloud.Network.Connect != nil {
		return cloudtest.ImageURL
	}
	return u.serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4096)) })
}
