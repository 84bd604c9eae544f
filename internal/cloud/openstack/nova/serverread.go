package nova

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/cinder"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/neutron"
	"plumb.dev/plumb/internal/engine"
)

type servers struct {
	*client.Session
	// latest is what the latest list found about its servers in other services.
	latest *atomic.Pointer[related]
}

type identified struct {
	ID string `json:"id"`
}

// imageWire is an object, or the empty string for a server that boots from a volume.
type imageWire identified

func (i *imageWire) UnmarshalJSON(data []byte) error {
	if string(data) == `""` {
		return nil
	}
	return json.Unmarshal(data, (*identified)(i))
}

type attachedVolume struct {
	ID                  string `json:"id"`
	DeleteOnTermination bool   `json:"delete_on_termination"`
}

type serverWire struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	ProjectID string    `json:"tenant_id"`
	Status    string    `json:"status"`
	Task      string    `json:"OS-EXT-STS:task_state"`
	Created   kind.Time `json:"created"`
	Launched  kind.Time `json:"OS-SRV-USG:launched_at"`
	Fault     struct {
		Message string `json:"message"`
	} `json:"fault"`
	Flavor struct {
		flavorSize
		Name string `json:"original_name"`
	} `json:"flavor"`
	Image       imageWire         `json:"image"`
	KeyPair     string            `json:"key_name"`
	Zone        string            `json:"OS-EXT-AZ:availability_zone"`
	HostID      string            `json:"hostId"`
	Host        string            `json:"OS-EXT-SRV-ATTR:host"`
	ConfigDrive string            `json:"config_drive"`
	Tags        []string          `json:"tags"`
	Metadata    map[string]string `json:"metadata"`
	Volumes     []attachedVolume  `json:"os-extended-volumes:volumes_attached"`
	Locked      bool              `json:"locked"`
	// Groups is only in the reply for one server.
	Groups []string `json:"server_groups"`
}

// related is what Nova's reply leaves out of a server, by server id.
type related struct {
	interfaces map[string][]neutron.Interface
	groups     map[string][]string
	roots      map[string]string
	// servers are those that it is about, and sweptAt the round of lists in which it was read.
	servers map[string]bool
	sweptAt time.Time
}

// bootNote holds the id of the boot volume: Nova does not say which it is, and Cinder only once it is attached.
const bootNote = "boot"

func (s servers) list(ctx context.Context, q engine.Query) ([]engine.Resource[server], error) {
	return listServers(ctx, s.Session, q, s.observe)
}

func (s servers) get(ctx context.Context, id string) (engine.Resource[server], error) {
	return getServer(ctx, s.Session, id, s.observe)
}

func (w serverWire) deleted() bool { return w.Status == "DELETED" || w.Status == "SOFT_DELETED" }

// observer completes servers with what other services know. only is the id of the server, if just one was asked for.
type observer[W, S any] func(ctx context.Context, wires []W, q engine.Query, only string) ([]engine.Resource[S], error)

func listServers[W, S any](ctx context.Context, s *client.Session, q engine.Query, observe observer[W, S]) ([]engine.Resource[S], error) {
	wires, err := client.List[W](ctx, s.Compute, "servers/detail", "servers", nil)
	if err != nil || len(wires) == 0 {
		return nil, err
	}
	return observe(ctx, wires, q, "")
}

func getServer[W interface{ deleted() bool }, S any](ctx context.Context, s *client.Session, id string, observe observer[W, S]) (engine.Resource[S], error) {
	wire, err := client.Get[W](ctx, s.Compute, client.Path("servers", id), "server")
	if err != nil {
		return engine.Resource[S]{}, err
	}
	if wire.deleted() {
		return engine.Resource[S]{}, &engine.Error{Class: engine.NotFound, Message: "the server has been deleted"}
	}
	observed, err := observe(ctx, []W{wire}, engine.Query{}, id)
	if err != nil {
		return engine.Resource[S]{}, err
	}
	return observed[0], nil
}

func (s servers) observe(ctx context.Context, wires []serverWire, q engine.Query, only string) ([]engine.Resource[server], error) {
	// While a cell is down, Nova lists its servers with neither name nor metadata, and so without their marks.
	if i := slices.IndexFunc(wires, func(w serverWire) bool { return w.Status == "UNKNOWN" && w.Metadata == nil }); i >= 0 {
		return nil, &engine.Error{Message: "Nova cannot reach the cell that holds the server " + wires[i].ID}
	}
	info, err := s.readRelated(ctx, wires, q, only)
	if err != nil {
		return nil, err
	}
	return kind.Map(wires, info.observeServer), nil
}

func (s servers) readRelated(ctx context.Context, wires []serverWire, q engine.Query, only string) (*related, error) {
	info := &related{groups: map[string][]string{}, servers: map[string]bool{}, sweptAt: engine.ReadCycleOf(ctx).ResyncedAt}
	for _, w := range wires {
		info.servers[w.ID] = true
	}
	last := s.latest.Load()
	known := only == "" && last != nil && last.sweptAt.Equal(info.sweptAt) && last.covers(wires)
	// Nothing is done about a server that is being created or deleted, so watching for that to end takes Nova's list alone.
	if known && !slices.ContainsFunc(wires, func(w serverWire) bool { return w.Status != "BUILD" && w.phase() != engine.Deleting }) {
		return last, nil
	}

	var reads errgroup.Group
	start := func(read func() error) { reads.Go(engine.Recovering(read)) }
	start(func() (err error) {
		info.interfaces, err = neutron.Interfaces(ctx, s.Session, q, only)
		return err
	})
	if wires[0].Groups == nil {
		start(func() error {
			groups, err := listServerGroups(ctx, s.Session)
			for _, group := range groups {
				for _, member := range group.Members {
					info.groups[member] = append(info.groups[member], group.ID)
				}
			}
			return err
		})
	}
	if slices.ContainsFunc(wires, func(w serverWire) bool { return w.Image.ID == "" && w.bootVolume() == "" }) {
		start(func() (err error) {
			info.roots, err = cinder.RootVolumes(ctx, s.Session)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	if only == "" {
		s.latest.Store(info)
	}
	return info, nil
}

func (info *related) covers(wires []serverWire) bool {
	return !slices.ContainsFunc(wires, func(w serverWire) bool { return !info.servers[w.ID] })
}

// bootVolume is empty if the server alone does not show which of its volumes that is.
func (w serverWire) bootVolume() string {
	_, stamp := kind.ReadMetadata(w.Metadata)
	if noted := stamp.Notes[bootNote]; slices.ContainsFunc(w.Volumes, func(v attachedVolume) bool { return v.ID == noted }) {
		return noted
	}
	return ""
}

func (info *related) observeServer(w serverWire) engine.Resource[server] {
	interfaces := kind.Map(info.interfaces[w.ID], func(i neutron.Interface) api.ServerInterfaceStatus { return i.ServerInterfaceStatus })
	groups := kind.SortedText(slices.Concat(w.Groups, info.groups[w.ID]))
	volumes := kind.SortedText(kind.Map(w.Volumes, func(v attachedVolume) string { return v.ID }))
	s := server{
		Name: w.Name, Flavor: flavorName{name: w.Flavor.Name, size: w.Flavor.flavorSize}, Image: engine.RefTo(kind.Image, w.Image.ID), KeyPair: w.KeyPair, Zone: w.Zone,
		Ports:       kind.Map(interfaces, func(i api.ServerInterfaceStatus) engine.Ref { return engine.RefTo(kind.Port, i.PortID) }),
		Volumes:     engine.RefsTo(kind.Volume, volumes),
		ConfigDrive: new(strings.EqualFold(w.ConfigDrive, "true")), Tags: w.Tags, Resize: w.resize(), host: w.Host,
	}
	o := engine.Observed{
		ID: w.ID, Name: w.Name, Scope: w.ProjectID, Created: w.Created.Time, Phase: w.phase(), CloudStatus: w.Status,
		Stopped:       slices.Contains([]string{"SHUTOFF", "PAUSED", "SUSPENDED", "SHELVED", "SHELVED_OFFLOADED", "RESCUE"}, w.Status),
		NeverHeldData: w.Status == "ERROR" && w.Launched.IsZero(), Attached: slices.Concat(s.Ports, s.Volumes),
	}
	s.Metadata, o.Stamp = kind.ReadMetadata(w.Metadata)
	s.notes = o.Stamp.Notes
	for _, v := range kind.Sorted(w.Volumes, func(v attachedVolume) string { return v.ID }) {
		if v.DeleteOnTermination {
			s.volumesAtRisk = append(s.volumesAtRisk, engine.RefTo(kind.Volume, v.ID))
		}
	}
	for _, port := range info.interfaces[w.ID] {
		if mayBeCreatedByNova(port, o.Stamp, o.Created) {
			s.portsAtRisk = append(s.portsAtRisk, engine.RefTo(kind.Port, port.PortID))
		}
	}
	if w.Locked {
		o.Protection = "the server is locked, so it is not deleted; unlock it first"
	}
	if w.Image.ID == "" {
		s.BootVolume = engine.RefTo(kind.Volume, cmp.Or(w.bootVolume(), info.roots[w.ID]))
		s.Volumes = slices.DeleteFunc(s.Volumes, func(v engine.Ref) bool { return v == s.BootVolume })
	}
	if len(groups) > 0 {
		s.Group = engine.RefTo(kind.ServerGroup, groups[0])
	}
	o.Mentions = []engine.Ref{s.Group, s.Image, engine.RefTo(kind.KeyPair, w.KeyPair)}
	var fault string
	o.Reason = w.Task
	if o.Phase == engine.Failed {
		fault = strings.TrimSpace(w.Fault.Message)
		o.Reason = fault
	}
	var addresses []string
	for _, i := range interfaces {
		addresses = append(addresses, kind.Map(i.FixedIPs, func(f api.ServerFixedIPStatus) string { return f.IPAddress })...)
	}
	o.Detail = strings.Join(addresses, ", ")
	o.Status = &api.ServerResourceStatus{
		Name: w.Name, HostID: w.HostID, Status: w.Status, Fault: fault, Flavor: w.Flavor.Name, ImageID: w.Image.ID,
		AvailabilityZone: w.Zone, ServerGroups: groups, Interfaces: interfaces, Tags: kind.SortedText(w.Tags), ConfigDrive: *s.ConfigDrive,
		Volumes:  kind.Map(volumes, func(id string) api.ServerVolumeStatus { return api.ServerVolumeStatus{ID: id} }),
		Metadata: kind.Map(s.Metadata.Items, func(i kind.Item) api.ServerMetadataStatus { return api.ServerMetadataStatus(i) }),
	}
	return engine.Resource[server]{Observed: o, State: s}
}

// resize counts from when Nova shows the new flavor, a step before it asks for the confirmation.
// A plan made in between would otherwise have nothing to show, and so no consent to finish.
func (w serverWire) resize() resize { return w.Status == "VERIFY_RESIZE" || w.Task == "resize_finish" }

func (w serverWire) phase() engine.Phase {
	switch {
	case w.Task == "deleting" || w.Task == "soft-deleting" || w.Status == "DELETED":
		return engine.Deleting
	case w.Status == "ERROR":
		return engine.Failed
	case w.Task != "" || w.Status == "BUILD":
		return engine.Busy
	case slices.Contains([]string{"RESIZE", "REVERT_RESIZE", "MIGRATING", "REBUILD", "REBOOT", "HARD_REBOOT"}, w.Status):
		return engine.Busy
	default:
		return engine.Ready
	}
}
