package cluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

// The notes that a server is created with. Existing servers carry them.
const (
	fingerprintNote = "made"
	successorNote   = "for"
	restoreNote     = "restore"
	etcdNote        = "etcd"
)

const otherSettings = "a change to "

// BootInputs is what servers are created with, in addition to the spec.
type BootInputs struct {
	// Secrets is called only when a server is created.
	Secrets func() (bootstrap.Secrets, error)
	// EtcdSeed is the VolumeDigest of the only etcd volume that may start a new cluster. It is empty until that volume exists.
	EtcdSeed string
	// ControlPlaneNotes are kept with the mark of each new server of the control plane.
	ControlPlaneNotes map[string]string
	// PeersCannotDecrypt says that the control plane has a server which could not read encrypted Secrets.
	PeersCannotDecrypt bool
	Trusts             store.Trusts
	// Restore is the zero value unless one is under way.
	Restore store.Restore
}

// NoEtcdSeed lets no server start etcd. It is for a cluster that is known to be running.
const NoEtcdSeed = "none"

// VolumeDigest stands for a volume in the state store, which holds no id of the cloud.
func VolumeDigest(volumeID string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(volumeID)))
}

// SeedVolume names the part that a new cluster's etcd starts on.
func (c Cluster) SeedVolume() string {
	etcd := c.Spec.EtcdClusters[c.MainEtcd()]
	return etcdVolume(etcd, etcd.Members[0])
}

// EtcdVolumes names the parts that hold etcd's data.
func (c Cluster) EtcdVolumes() (names []string) {
	etcd := c.Spec.EtcdClusters[c.MainEtcd()]
	for _, member := range etcd.Members {
		names = append(names, etcdVolume(etcd, member))
	}
	return names
}

// HasEtcd reports whether a group's server is to be a member of etcd.
func (c Cluster) HasEtcd(group string) bool {
	return slices.ContainsFunc(c.Groups, func(g *stored.InstanceGroup) bool { return g.Name == group && c.etcdVolumeOf(g) != "" })
}

// HasEtcdPeers reports whether it is to be one of several.
func (c Cluster) HasEtcdPeers(group string) bool {
	return c.HasEtcd(group) && len(c.Spec.EtcdClusters[c.MainEtcd()].Members) > 1
}

func etcdVolume(etcd stored.EtcdCluster, member stored.EtcdMember) string {
	return member.Name + ".etcd-" + etcd.Name
}

// etcdVolumeOf names the part on which a group's server keeps etcd's data, if it has one.
func (c Cluster) etcdVolumeOf(g *stored.InstanceGroup) string {
	if len(c.Spec.EtcdClusters) == 0 {
		return ""
	}
	etcd := c.Spec.EtcdClusters[c.MainEtcd()]
	if i := slices.IndexFunc(etcd.Members, func(m stored.EtcdMember) bool { return m.InstanceGroup == g.Name }); i >= 0 {
		return etcdVolume(etcd, etcd.Members[i])
	}
	return ""
}

// routesPods reports whether the cloud's router carries the traffic between pods.
func (c Cluster) routesPods() bool {
	return slices.Contains([]string{"kubenet", "kindnet"}, bootstrap.Network(c.Spec.Networking))
}

// server describes a member. address gives that of a member's port, and id that of one of the cluster's parts.
func (c Cluster) server(g *stored.InstanceGroup, member string, address func(member string) string, id func(kind, name string) string) bootstrap.Server {
	s := bootstrap.Server{Cluster: c.Cluster, Group: g, Member: member, Address: address(member), Owner: c.Owner, HasSpareNode: c.hasSpareNode()}
	for _, other := range c.Groups {
		if other.Role() == stored.RoleControlPlane && g.Role() != stored.RoleBastion && c.etcdVolumeOf(other) != "" {
			s.ControlPlane = append(s.ControlPlane, address(MemberName(other.Name, 1)))
		}
	}
	if volume := c.etcdVolumeOf(g); volume != "" {
		s.EtcdVolume = id(kind.Volume, volume)
		if c.hasRouter() && c.routesPods() {
			s.RouterID = id(kind.Router, routerName)
		}
		if network := c.servicesNetwork(); network != "" {
			s.FloatingNetworkID = id(kind.Network, network)
		}
	}
	return s
}

// hasSpareNode reports whether at least two servers can run CoreDNS.
func (c Cluster) hasSpareNode() bool {
	servers := 0
	for _, g := range c.Groups {
		if size, _ := g.Sizes(); (bootstrap.Server{Cluster: c.Cluster, Group: g}).CanRunCoreDNS() {
			servers += size
		}
	}
	return servers >= 2
}

// Addons returns the cluster's add-ons, with the ids and addresses that a plan's changes show.
func (c Cluster) Addons(changes []*engine.Change) []addons.Addon {
	observed := map[engine.Key]*engine.Observed{}
	for _, change := range changes {
		observed[change.Key] = change.Observed
	}
	find := func(kind, name string) *engine.Observed {
		return cmp.Or(observed[engine.Key{Kind: kind, Name: name}], &engine.Observed{})
	}
	g := c.Group(c.Spec.EtcdClusters[c.MainEtcd()].Members[0].InstanceGroup)
	address := func(member string) string { return AddressOf(find(kind.Port, member)) }
	return c.server(g, MemberName(g.Name, 1), address, func(kind, name string) string { return find(kind, name).ID }).Addons()
}

// RunsAgent reports whether a control-plane server was created with the agent.
func RunsAgent(server *engine.Observed) bool {
	return bootstrap.HasAgent(server.Stamp.Notes[fingerprintNote])
}

func (c Cluster) boot(g *stored.InstanceGroup, member string, membership Membership, inputs BootInputs) kind.Boot {
	return func(r *engine.Resolver) kind.Booting {
		address := func(member string) string {
			ref := r.Ref("userData", kind.Port, member)
			if port, known := engine.StateOf[kind.Addressed](r, ref); known && port.FirstAddress() != "" {
				return port.FirstAddress()
			}
			return ref.String()
		}
		s := c.server(g, member, address, func(kind, name string) string { return r.Ref("userData", kind, name).String() })
		s.PeersCannotDecrypt, s.Trust = inputs.PeersCannotDecrypt, inputs.Trusts.Nodes
		if g.Role() == stored.RoleControlPlane {
			s.Trust = inputs.Trusts.ControlPlane
		}
		if volume := c.etcdVolumeOf(g); volume != "" {
			if restore := inputs.Restore; restore.ID != "" {
				s.Restore = bootstrap.RestoreConfig{ID: restore.ID, Backup: restore.Backup, IsFirst: volume == c.SeedVolume()}
			}
			s.MayBootstrap = inputs.EtcdSeed == VolumeDigest(s.EtcdVolume) || (inputs.EtcdSeed == "" && volume == c.SeedVolume())
		}

		b := kind.Booting{Fingerprint: s.Fingerprint(), Notes: map[string]string{}, UserData: func() ([]byte, error) {
			secrets, err := inputs.Secrets()
			return s.UserData(secrets, time.Now()), err
		}}
		if g.Role() == stored.RoleControlPlane {
			maps.Copy(b.Notes, inputs.ControlPlaneNotes)
			b.Notes[etcdNote] = c.EtcdVersion().String()
		}
		b.Explain = func(notes map[string]string) string {
			return otherSettings + strings.Join(bootstrap.Differences(notes[fingerprintNote], b.Fingerprint), ", ")
		}
		for name, value := range map[string]string{fingerprintNote: b.Fingerprint, successorNote: membership.Replaces[member], restoreNote: inputs.Restore.ID} {
			if value != "" {
				b.Notes[name] = value
			}
		}
		return b
	}
}

// VersionOf returns the release of Kubernetes that a server was created with, or nil.
func VersionOf(server *engine.Observed) *version.Version {
	return bootstrap.VersionIn(server.Stamp.Notes[fingerprintNote])
}

// EtcdVersionOf returns the version of etcd that a control-plane server was created with, or nil if it does not say.
// Only a version that the spec pinned has a patch number.
func EtcdVersionOf(server *engine.Observed) *version.Version {
	noted, _ := version.ParseGeneric(server.Stamp.Notes[etcdNote])
	return noted
}

// RestoreOf returns the id of the restore that a server was created for, or "".
func RestoreOf(server *engine.Observed) string { return server.Stamp.Notes[restoreNote] }

// Predecessor returns the id of the server that a server was created to replace, or "".
func Predecessor(server *engine.Observed) string { return server.Stamp.Notes[successorNote] }

// specFields gives the names that a group's spec has for the fields of its members' resources.
var specFields = map[string]string{
	"flavorRef": "machineType", "imageRef": "image", "availabilityZone": "zones", "addresses": "subnets", "networkRef": "subnets",
	"keypairRef": "the SSH key", "bootVolume.volumeRef": "the root volume", "size": "the root volume", "schedulerHints.serverGroupRef": "the server group",
}

// OutdatedReasons returns what in a change to a member's resource requires a new server, by the spec's field names.
func OutdatedReasons(c *engine.Change) (reasons []string) {
	if c.Risk == "" || c.Action != engine.Replace && c.Action != engine.Update || c.Root.Kind != stored.KindInstanceGroup ||
		!slices.Contains([]string{kind.Server, kind.Port, kind.Volume}, c.Key.Kind) {
		return nil
	}
	for _, d := range c.Diffs {
		switch {
		case d.Effect == engine.InPlace:
		case d.Field == "userData":
			reasons = append(reasons, strings.Split(strings.TrimPrefix(d.New, otherSettings), ", ")...)
		default:
			reasons = append(reasons, cmp.Or(specFields[d.Field], d.Field))
		}
	}
	return reasons
}

// BacksUpAsWanted reports whether a control-plane server takes backups, and with the spec's settings.
func BacksUpAsWanted(server *engine.Change) bool {
	return RunsAgent(server.Observed) && !slices.Contains(OutdatedReasons(server), bootstrap.BackupsAspect)
}

// HasOtherValidity reports whether a control-plane server was created with another certificateValidity than the spec's.
func HasOtherValidity(server *engine.Change) bool {
	return slices.Contains(OutdatedReasons(server), bootstrap.ValidityAspect)
}
