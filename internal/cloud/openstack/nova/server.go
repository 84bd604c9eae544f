package nova

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// ServerSpec is a server's spec, with the content of the Secret that it names.
type ServerSpec struct {
	api.ServerResource
	UserData []byte
	// Boot, if set, takes the place of UserData.
	Boot kind.Boot `json:"-"`
}

type server struct {
	Name, KeyPair, Zone      string
	Flavor                   flavorName
	Image, BootVolume, Group engine.Ref
	Ports, Volumes           []engine.Ref
	ConfigDrive              *bool
	Tags                     []string
	Metadata                 kind.Metadata
	Resize                   resize

	// These are sent and never shown.
	bootTag  string
	userData []byte
	booting  kind.Booting
	hints    hints

	host string
	// Nova deletes these with the server, unless it is kept from doing so.
	volumesAtRisk, portsAtRisk []engine.Ref
	// unlinkedPorts are those of a wanted server that an interrupted delete may have taken from this very server.
	unlinkedPorts []engine.Ref
	// notes are those of a server that is seen, and bootChange is how a wanted one differs from them.
	notes      map[string]string
	bootChange string
	// staysInZone says that a wanted server is already in its zone, which Nova does not list while its hosts are down.
	staysInZone bool
}

// Host is the compute host, which only an administrator sees.
func (s *server) Host() string { return s.host }

// flavorName is compared by name, since Nova does not show the id of a server's flavor. Requests need the id.
type flavorName struct {
	name, id string
	size     flavorSize
	// sized says that the name is not enough: the flavor may have been replaced by one of another size.
	sized bool
}

func (f flavorName) String() string {
	if f.sized {
		return f.name + " (" + f.size.String() + ")"
	}
	return f.name
}

// resize is true while a resize has yet to be confirmed.
type resize bool

func (r resize) String() string {
	if r {
		return "unconfirmed"
	}
	return "confirmed"
}

// hints are the scheduler hints other than the group. Nova takes a string or a list for each.
type hints map[string]json.RawMessage

// Server returns the driver of that kind.
func Server(s *client.Session) *engine.Driver {
	servers := servers{s, new(atomic.Pointer[related])}
	attached := func(name string, at func(*server) *[]engine.Ref) engine.Field[server] {
		return engine.WithEntryImpacts(engine.Shared(name, name, engine.Keep, at, engine.RefEntry).Of(engine.Attachments), detachImpacts).
			WithNote("detaching one is disruptive")
	}
	return engine.Kind[ServerSpec, api.ServerFilter, server]{
		Traits: engine.Traits{
			Name: kind.Server, Uses: []string{kind.Volume, kind.KeyPair, kind.ServerGroup}, HoldsData: true,
			SlowDelete: true, DeleteWhileBusy: true, RunsWorkload: true,
		},
		Fields: []engine.Field[server]{
			engine.Scalar("name", engine.InPlace, func(s *server) *string { return &s.Name }),
			engine.Scalar("flavorRef", engine.Disruptive, func(s *server) *flavorName { return &s.Flavor }).WithNote("a resize restarts the server"),
			engine.Scalar("resize", engine.InPlace, func(s *server) *resize { return &s.Resize }).FollowUp(),
			engine.Scalar("imageRef", engine.Replacement, func(s *server) *engine.Ref { return &s.Image }),
			engine.Scalar("bootVolume.volumeRef", engine.Replacement, func(s *server) *engine.Ref { return &s.BootVolume }),
			engine.WriteOnly("bootVolume.tag", func(s *server) string { return s.bootTag }),
			attached("ports", func(s *server) *[]engine.Ref { return &s.Ports }),
			attached("volumes", func(s *server) *[]engine.Ref { return &s.Volumes }),
			engine.WriteOnly("userData", func(s *server) string { return cmp.Or(s.booting.Fingerprint, string(s.userData)) }).
				WithText(func(s *server) string { return s.bootChange }),
			engine.Scalar("keypairRef", engine.Replacement, func(s *server) *string { return &s.KeyPair }),
			engine.Scalar("availabilityZone", engine.Replacement, func(s *server) *string { return &s.Zone }).Computed(),
			engine.Switch("configDrive", engine.Replacement, func(s *server) **bool { return &s.ConfigDrive }),
			engine.Shared("tags", "tags", engine.Keep, func(s *server) *[]string { return &s.Tags }, engine.TextEntry),
			engine.Shared("metadata", "metadata", engine.Keep, func(s *server) *[]kind.Item { return &s.Metadata.Items }, kind.Item.Entry),
			engine.Scalar("schedulerHints.serverGroupRef", engine.Replacement, func(s *server) *engine.Ref { return &s.Group }),
			engine.WriteOnly("schedulerHints", func(s *server) string { return s.hints.String() }),
		},
		Desired: desireServer, LateInitialize: lateInitServer,
		Identify: func(s server) []string { return []string{s.Name} },
		Match: func(f api.ServerFilter, _ *engine.Resolver) func(engine.Resource[server]) bool {
			return func(s engine.Resource[server]) bool {
				return kind.Is(f.Name, s.Name) && kind.Is(f.AvailabilityZone, s.State.Zone) && kind.Tagged(f.TagFilter, s.State.Tags)
			}
		},
		List: servers.list, Get: servers.get, Create: servers.create, Update: servers.update, Delete: servers.delete,
		DeleteImpacts: servers.deleteImpacts, Attachments: serverAttachments,
		Preflight: engine.Preflight[server]{
			Replace: func(ctx context.Context, want server) error { return kind.VetZone(ctx, s.Compute, want.Zone) },
			Preview: func(ctx context.Context, want server, edit *engine.Edit[server]) error {
				if edit != nil || want.staysInZone {
					return nil
				}
				return kind.PreviewZone(ctx, s.Compute, want.Zone)
			},
		},
	}.Driver()
}

// userDataRoom is the most that Nova takes, in characters of base64.
const userDataRoom = 65535

func desireServer(spec ServerSpec, r *engine.Resolver) server {
	s := server{
		Name: r.Name(spec.Name), Image: r.Ref("imageRef", kind.Image, spec.ImageRef), Zone: spec.AvailabilityZone,
		ConfigDrive: spec.ConfigDrive, Tags: spec.Tags, userData: spec.UserData,
	}
	if f, known := engine.StateOf[*flavor](r, r.Ref("flavorRef", kind.Flavor, spec.FlavorRef)); known {
		s.Flavor = flavorName{f.Name, f.ID, f.flavorSize, f.marked}
	}
	// A server copies its flavor's extra specs, which a new flavor gets only after it is created.
	r.After(kind.Flavor)
	if k, known := engine.StateOf[*keyPair](r, r.Ref("keypairRef", kind.KeyPair, spec.KeypairRef)); known {
		s.KeyPair = k.Name
	}
	// Some drivers cannot make a trunk of a port that is already bound.
	r.After(kind.Trunk)
	// The router often serves the metadata, and cloud-init asks for that only once.
	r.CreateAfterRelated(kind.RouterInterface)
	if boot := spec.BootVolume; boot != nil {
		s.BootVolume, s.bootTag = r.Ref("bootVolume.volumeRef", kind.Volume, boot.VolumeRef), boot.Tag
	}
	for i, p := range spec.Ports {
		s.Ports = append(s.Ports, r.Ref(fmt.Sprintf("ports[%d].portRef", i), kind.Port, p.PortRef))
		if port, known := engine.StateOf[interface{ Unlinked() bool }](r, s.Ports[i]); known && port.Unlinked() {
			s.unlinkedPorts = append(s.unlinkedPorts, s.Ports[i])
		}
	}
	for i, v := range spec.Volumes {
		field := fmt.Sprintf("volumes[%d].volumeRef", i)
		s.Volumes = append(s.Volumes, r.Ref(field, kind.Volume, v.VolumeRef))
		if spec.BootVolume != nil && v.VolumeRef == spec.BootVolume.VolumeRef {
			r.Refuse(field, "this is the boot volume, which is attached already; take it off the list")
		}
	}
	s.Metadata.Items = kind.Map(spec.Metadata, func(m api.ServerMetadata) kind.Item { return kind.Item(m) })
	if h := spec.SchedulerHints; h != nil {
		s.Group, s.hints = r.Ref("schedulerHints.serverGroupRef", kind.ServerGroup, h.ServerGroupRef), desireHints(*h, r)
	}
	if spec.Boot != nil {
		s.booting = spec.Boot(r)
	}
	if base64.StdEncoding.EncodedLen(len(s.userData)) > userDataRoom {
		r.Refuse("userData", fmt.Sprintf("the user data has %d bytes, and Nova takes %d; compress it with gzip", len(s.userData), userDataRoom/4*3))
	}
	return s
}

func desireHints(spec api.SchedulerHints, r *engine.Resolver) hints {
	h := hints{}
	servers := func(field string, names []string) []string {
		return kind.SortedText(kind.Map(r.Refs("schedulerHints."+field, kind.Server, names), engine.Ref.String))
	}
	for name, value := range spec.AdditionalProperties {
		setHint(h, name, value)
	}
	setHint(h, "same_host", servers("sameHostServerRefs", spec.SameHostServerRefs))
	setHint(h, "different_host", servers("differentHostServerRefs", spec.DifferentHostServerRefs))
	setHint(h, "query", spec.Query)
	setHint(h, "target_cell", spec.TargetCell)
	setHint(h, "different_cell", spec.DifferentCell)
	if address, bits, given := strings.Cut(spec.BuildNearHostIP, "/"); given {
		setHint(h, "build_near_host_ip", address)
		setHint(h, "cidr", "/"+bits)
	}
	return h
}

func setHint[T string | []string](h hints, name string, value T) {
	if len(value) > 0 {
		h[name], _ = json.Marshal(value) // Strings always marshal.
	}
}

func (h hints) String() string {
	if len(h) == 0 {
		return ""
	}
	text, _ := json.Marshal(h)
	return string(text)
}

func lateInitServer(want *server, have server) {
	if want.booting.Explain != nil {
		want.bootChange = want.booting.Explain(have.notes)
	}
	// A resize to another flavor is someone else's, and not Plumb's to confirm.
	if want.Flavor.name != have.Flavor.name || (want.Flavor.sized && want.Flavor.size != have.Flavor.size) {
		want.Resize = have.Resize
	} else {
		want.Flavor = have.Flavor
	}
	want.staysInZone = want.Zone == have.Zone
	// A server that was never scheduled has no zone.
	if have.Zone == "" {
		want.Zone = ""
	}
}
