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

// A stage is one step in the life of a stack: what is declared, and the command that carries it out.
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

func declareEveryKind(u *user) { u.editStack(func(p stackPart) func(*user) { return p.create }) }

func editEveryKind(u *user) { u.editStack(func(p stackPart) func(*user) { return p.update }) }

func replaceEveryKind(u *user) { u.editStack(func(p stackPart) func(*user) { return p.replace }) }

// editStack makes one edit of each kind in the user's stack.
func (u *user) editStack(editOf func(stackPart) func(*user)) {
	for _, k := range stackOf(u.role) {
		if edit := editOf(k.stack); edit != nil {
			edit(u)
		}
	}
}

// A bystander is what someone else has in the project: of each kind, a resource that is unmarked or another owner's.
type bystander struct {
	resources []cloudtest.Resource
	dump      []string
}

func (u *user) addBystander() bystander {
	u.t.Helper()
	if u.role == cloudtest.Administrator {
		for _, k := range stackOf(u.role) {
			u.cloud.Track(k.collection)
			u.cloud.Create(k.collection, "%s", k.stack.unowned)
		}
		return bystander{u.cloud.Everything(), u.cloud.Dump()}
	}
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
	return bystander{u.cloud.Everything(), u.cloud.Dump()}
}

// spares fails if any command so far has written to what is the bystander's.
func (u *user) spares(b bystander) {
	u.t.Helper()
	(&run{t: u.t, command: "plumb", requests: u.history}).leavesAlone(b.resources...)
}

// runStage carries out a stage, and returns the project's dump once the cloud has come to rest.
func (u *user) runStage(s stage) (*run, []string) {
	u.t.Helper()
	s.edit(u)
	return u.plumb(s.command...).succeeds(), u.dumpAtRest()
}

func (u *user) dumpAtRest() []string {
	u.t.Helper()
	time.Sleep(u.rest)
	return u.cloud.Dump()
}

func (u *user) imageURL() string {
	if u.cloud.Network.Connect != nil {
		return cloudtest.ImageURL
	}
	return u.serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4096)) })
}
