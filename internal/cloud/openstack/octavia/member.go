package octavia

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"unique"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// A cluster has a member for each node in each pool, and every plan compares them all. So those in the cloud are
// kept in 16 bytes each, and the wanted ones are never copied out of the spec.

type memberWire struct {
	part
	Address        string `json:"address"`
	Port           uint16 `json:"protocol_port"`
	SubnetID       string `json:"subnet_id"`
	Weight         uint16 `json:"weight"`
	MonitorPort    uint16 `json:"monitor_port"`
	MonitorAddress string `json:"monitor_address"`
	Backup         bool   `json:"backup"`
}

type member struct {
	host                      unique.Handle[host]
	port, monitorPort, weight uint16
	down, broken              bool
}

type host struct{ address, subnetID string }

func (m member) String() string { return endpoint(m.host.Value().address, int(m.port)) }

func endpoint(address string, port int) string { return net.JoinHostPort(address, strconv.Itoa(port)) }

// memberSet is the members of a pool in the cloud, in the order of their addresses and ports.
type memberSet struct {
	all        []member
	digest     uint64
	subnetIDs  []string
	inactive   []api.MemberStatus
	inProgress bool
}

// newMemberSet sorts wires, so that they and the members have the same indexes.
func newMemberSet(wires []memberWire) *memberSet {
	slices.SortFunc(wires, func(a, b memberWire) int {
		return cmp.Or(strings.Compare(canonical(a.Address), canonical(b.Address)), cmp.Compare(a.Port, b.Port))
	})
	r := &memberSet{all: make([]member, len(wires))}
	for i, w := range wires {
		r.all[i] = member{unique.Make(host{canonical(w.Address), w.SubnetID}), w.Port, w.MonitorPort, w.Weight, !w.Up, w.Status == failed}
		r.digest += digest(w.Address, w.SubnetID, strconv.FormatBool(w.Up), strconv.FormatBool(w.Status == failed)).
			with(int(w.Port), int(w.MonitorPort), int(w.Weight))
		r.inProgress = r.inProgress || w.inProgress() || (w.Status == updating && w.age() < partPendingLimit)
		if w.SubnetID != "" && !slices.Contains(r.subnetIDs, w.SubnetID) {
			r.subnetIDs = append(r.subnetIDs, w.SubnetID)
		}
		if w.Status != active {
			r.inactive = append(r.inactive, api.MemberStatus{Address: w.Address, Port: int(w.Port), ProvisioningStatus: w.Status})
		}
	}
	slices.Sort(r.subnetIDs)
	return r
}

// wantedMembers is a pool's spec, and the answers to its members' references.
type wantedMembers struct {
	spec    *api.Pool
	subnet  engine.Ref
	subnets map[string]engine.Ref
	// ports has the addresses of the members that name a Port, by their index.
	ports map[int]portAddress
}

type portAddress struct {
	address string
	subnet  engine.Ref
}

// addressed is the state of a Port.
type addressed interface {
	AddressOn(subnet engine.Ref) (string, engine.Ref)
}

func desireMembers(spec *api.Pool, r *engine.Resolver, field string) wantedMembers {
	w := wantedMembers{
		spec: spec, subnet: r.Ref(field+".memberSubnetRef", kind.Subnet, spec.MemberSubnetRef),
		subnets: map[string]engine.Ref{}, ports: map[int]portAddress{},
	}
	for i := range spec.Members {
		m := &spec.Members[i]
		if m.SubnetRef != "" && w.subnets[m.SubnetRef].IsZero() {
			w.subnets[m.SubnetRef] = r.Ref(fmt.Sprintf("%s.members[%d].subnetRef", field, i), kind.Subnet, m.SubnetRef)
		}
		if m.PortRef != "" {
			w.ports[i] = resolvePort(r, fmt.Sprintf("%s.members[%d].portRef", field, i), m.PortRef, cmp.Or(w.subnets[m.SubnetRef], w.subnet))
		}
	}
	return w
}

func resolvePort(r *engine.Resolver, field, name string, subnet engine.Ref) portAddress {
	ref, found := r.Ref(field, kind.Port, name), portAddress{}
	if port, known := engine.StateOf[addressed](r, ref); known {
		found.address, found.subnet = port.AddressOn(subnet)
	}
	if found.address == "" && ref.Pending == "" && subnet.Pending == "" {
		r.Refuse(field, "the port "+name+" has no address that the member could have; give it one on the member's subnet")
	}
	return portAddress{cmp.Or(found.address, ref.String()), cmp.Or(subnet, found.subnet)}
}

type wantedMember struct {
	name, address     string
	subnet            engine.Ref
	port, monitorPort int
	weight            *int
}

func (m wantedMember) String() string { return endpoint(m.address, m.port) }

func (w wantedMembers) len() int { return len(w.spec.Members) }

func (w wantedMembers) at(i int) wantedMember {
	spec := &w.spec.Members[i]
	m := wantedMember{spec.Name, canonical(spec.Address), w.subnet, cmp.Or(spec.Port, w.spec.MemberPort), w.spec.MonitorPort, spec.Weight}
	switch {
	case spec.PortRef != "":
		m.address, m.subnet = w.ports[i].address, w.ports[i].subnet
	case spec.SubnetRef != "":
		m.subnet = w.subnets[spec.SubnetRef]
	}
	return m
}

func (w wantedMembers) digest() (sum uint64) {
	for i := range w.len() {
		m := w.at(i)
		sum += digest(m.address, m.subnet.ID, m.subnet.Pending).with(m.port, m.monitorPort, *cmp.Or(m.weight, new(-1)))
	}
	return sum
}

// memberChanges is what it takes to make a pool's members the wanted ones. The numbers are indexes of its member set.
type memberChanges struct {
	add  []wantedMember
	edit map[int]wantedMember
	// move holds the members that are on another subnet, which cannot be edited.
	move, repair, remove []int
}

func (c memberChanges) onlyRepairs() bool {
	return len(c.add)+len(c.edit)+len(c.move)+len(c.remove) == 0
}

func (c memberChanges) none() bool { return c.onlyRepairs() && len(c.repair) == 0 }

func compareMembers(have *pool, want wantedMembers) memberChanges {
	c, members := memberChanges{edit: map[int]wantedMember{}}, have.members.all
	found, added := make([]bool, len(members)), map[string]bool{}
	for n := range want.len() {
		m := want.at(n)
		i, present := slices.BinarySearchFunc(members, m.address, func(other member, address string) int {
			return cmp.Or(strings.Compare(other.host.Value().address, address), int(other.port)-m.port)
		})
		if !present {
			if !added[m.String()] {
				c.add, added[m.String()] = append(c.add, m), true
			}
			continue
		}
		switch is := members[i]; {
		case found[i]:
		case !m.subnet.IsZero() && m.subnet.ID != cmp.Or(is.host.Value().subnetID, have.vipSubnet):
			c.move = append(c.move, i)
		case is.down || int(is.monitorPort) != m.monitorPort || (m.weight != nil && *m.weight != int(is.weight)):
			c.edit[i] = m
		case is.broken:
			c.repair = append(c.repair, i)
		}
		found[i] = true
	}
	for i := range members {
		if !found[i] {
			c.remove = append(c.remove, i)
		}
	}
	return c
}

type memberBody struct {
	Name           string `json:"name,omitempty"`
	Address        string `json:"address"`
	Port           int    `json:"protocol_port"`
	SubnetID       string `json:"subnet_id,omitempty"`
	Weight         *int   `json:"weight,omitempty"`
	MonitorPort    int    `json:"monitor_port,omitempty"`
	MonitorAddress string `json:"monitor_address,omitempty"`
	Backup         bool   `json:"backup,omitempty"`
	Up             bool   `json:"admin_state_up"`
}

type memberEdit struct {
	Weight      *int               `json:"weight,omitempty"`
	MonitorPort kind.Nullable[int] `json:"monitor_port"`
	Up          bool               `json:"admin_state_up"`
}

func (m wantedMember) request() memberBody {
	return memberBody{Name: m.name, Address: m.address, Port: m.port, SubnetID: m.subnet.ID, Weight: m.weight, MonitorPort: m.monitorPort, Up: true}
}

// request keeps a member as it is in a batch, which resets the settings that it omits.
func (w memberWire) request() memberBody {
	return memberBody{
		Address: w.Address, Port: int(w.Port), SubnetID: w.SubnetID, Weight: new(int(w.Weight)),
		MonitorPort: int(w.MonitorPort), MonitorAddress: w.MonitorAddress, Backup: w.Backup, Up: true,
	}
}

// writeMembers reads the members afresh, for their ids and for the settings that the cache does not keep.
func (c *cloud) writeMembers(ctx context.Context, observed *pool, want wantedMembers, serial bool) error {
	wires, err := c.readMembers(ctx, observed.ID)
	if err != nil {
		return err
	}
	changes := compareMembers(&pool{members: newMemberSet(wires), vipSubnet: observed.vipSubnet}, want)
	switch path := membersPath(observed.ID); {
	case changes.none():
		c.members.forget(observed.ID)
		return &engine.Error{Class: engine.Stale, Message: "the members have changed since they were read"}
	case serial:
		return changes.sendOne(ctx, c.session.LoadBalancer, path, wires)
	default:
		return client.Put(ctx, c.session.LoadBalancer, path, "members", changes.batch(wires))
	}
}

// batch is the whole set of members. Those that move leave now and come back with the next, half the pool at a time.
func (c memberChanges) batch(wires []memberWire) []memberBody {
	leaving := slices.Concat(c.remove, c.move[:min(len(c.move), max(1, len(wires)/2))])
	bodies := []memberBody{}
	for i, wire := range wires {
		body := wire.request()
		if m, edited := c.edit[i]; edited {
			body.Weight, body.MonitorPort = cmp.Or(m.weight, body.Weight), m.monitorPort
		}
		if !slices.Contains(leaving, i) {
			bodies = append(bodies, body)
		}
	}
	for _, m := range c.add {
		bodies = append(bodies, m.request())
	}
	return bodies
}

func (c memberChanges) sendOne(ctx context.Context, s *client.Service, path string, wires []memberWire) error {
	pathOf := func(i int) string { return path + "/" + client.Path(wires[i].ID) }
	switch leaving := slices.Concat(c.remove, c.move); {
	case len(c.add) > 0:
		return client.Post(ctx, s, path, "member", c.add[0].request())
	case len(c.edit) > 0:
		i := slices.Min(slices.Collect(maps.Keys(c.edit)))
		return client.Put(ctx, s, pathOf(i), "member", memberEdit{c.edit[i].weight, kind.Nullable[int]{Value: c.edit[i].monitorPort}, true})
	case len(leaving) > 0:
		return s.Delete(ctx, pathOf(leaving[0]))
	default:
		return client.Put(ctx, s, pathOf(c.repair[0]), "member", partBody{Up: true})
	}
}
