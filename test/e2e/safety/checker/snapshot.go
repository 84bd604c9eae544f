package checker

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

const (
	server        = "Server"
	volume        = "Volume"
	port          = "Port"
	floatingIP    = "FloatingIP"
	securityGroup = "SecurityGroup"
	loadBalancer  = "LoadBalancer"
)

// snapshot is the project at one moment, by id.
type snapshot map[string]*resource

type resource struct {
	kind, id, name string
	// mark is nil unless the resource belongs to the owner.
	mark *mark
	// attachedTo is the id of a port's or a volume's server, or of a floating IP's port or load balancer.
	attachedTo      string
	network, flavor string
	entries         map[string]entry
}

func (r *resource) String() string { return fmt.Sprintf("%s %q (%.8s)", r.kind, r.name, r.id) }

// mark names objects as in Server/db.
type mark struct {
	object, root string
	keep         bool
}

// entryType says what an entry is.
type entryType string

const (
	ruleEntry       entryType = "rule"
	groupEntry      entryType = "security group"
	addressEntry    entryType = "address"
	pairEntry       entryType = "address pair"
	unfilteredEntry entryType = "exemption from port security"
	nameServerEntry entryType = "DNS server"
	listenerEntry   entryType = "listener"
	rangeEntry      entryType = "allowed range"
	memberEntry     entryType = "member"
)

// entry is a part of a resource that can be lost or gained by itself.
type entry struct {
	typ entryType
	// words all have to be in a text that shows the entry.
	words []string
	// group is the security group that the entry names, if any. A text may show it by name or by id.
	group *resource
	// listener is the one that a range or a member belongs to.
	listener *entry
	// foreign is true for a rule without Plumb's mark, and implicit for one that Neutron gives each new group.
	foreign, implicit bool
}

func (e entry) key() string {
	key := string(e.typ) + " " + strings.Join(e.words, " ")
	if e.group != nil {
		key += " " + e.group.id
	}
	if e.listener != nil {
		key += " of " + e.listener.key()
	}
	return key
}

func (r *resource) add(e entry) { r.entries[e.key()] = e }

func (r *resource) addText(typ entryType, text string) { r.add(entry{typ: typ, words: []string{text}}) }

func (r *reader) read(changed reach) (snapshot, error) {
	r.changed = changed
	s := snapshot{}
	add := func(kind string, it item) *resource {
		s[it.ID] = &resource{kind: kind, id: it.ID, name: cmp.Or(it.Name, it.FloatingAddress), mark: markOf(it, r.owner), entries: map[string]entry{}}
		return s[it.ID]
	}

	for _, it := range r.list("/compute/v2.1/servers/detail", "servers") {
		add(server, it).flavor = it.Flavor.ID
	}
	for _, it := range r.list("/volume/v3/"+r.projectID+"/volumes/detail", "volumes") {
		if it.Status == "deleting" {
			continue
		}
		v := add(volume, it)
		for _, attachment := range it.Attachments {
			v.attachedTo = attachment.ServerID
		}
	}
	for _, it := range r.neutron("networks") {
		add("Network", it)
	}
	for _, it := range r.neutron("subnets") {
		subnet := add("Subnet", it)
		for _, address := range it.NameServers {
			subnet.addText(nameServerEntry, address)
		}
	}

	groups := r.neutron("security-groups")
	for _, it := range groups {
		add(securityGroup, it)
	}
	for _, it := range groups {
		for _, rule := range it.Rules {
			s[it.ID].add(rule.entry(s))
		}
	}

	// A load balancer stands for the port that Octavia created for it.
	balancers := map[string]string{}
	for _, it := range r.octavia("loadbalancers", "loadbalancers") {
		add(loadBalancer, it)
		balancers[it.VIPPortID] = it.ID
	}
	if len(balancers) > 0 {
		r.readListeners(s)
	}
	for _, it := range r.neutron("ports") {
		if !slices.Contains([]string{"Octavia", "network:floatingip", "network:distributed", "network:dhcp"}, it.DeviceOwner) {
			describePort(add(port, it), it, s)
		}
	}
	for _, it := range r.neutron("floatingips") {
		add(floatingIP, it).attachedTo = cmp.Or(balancers[it.PortID], it.PortID)
	}
	return s, r.err
}

func describePort(p *resource, it item, s snapshot) {
	p.network = it.NetworkID
	if strings.HasPrefix(it.DeviceOwner, "compute:") {
		p.attachedTo = it.DeviceID
	}
	for _, ip := range it.FixedIPs {
		p.addText(addressEntry, ip.Address)
	}
	for _, pair := range it.Pairs {
		p.addText(pairEntry, pair.Address)
	}
	for _, id := range it.Groups {
		p.add(entry{typ: groupEntry, group: s[id]})
	}
	if it.PortSecurity != nil && !*it.PortSecurity {
		p.addText(unfilteredEntry, "portSecurity")
	}
}

func (r *reader) readListeners(s snapshot) {
	for _, it := range r.octavia("listeners", "listeners") {
		balancer := s[it.LoadBalancers[0].ID]
		listener := entry{typ: listenerEntry, words: []string{strconv.Itoa(it.Port)}}
		balancer.add(listener)
		for _, cidr := range it.AllowedCIDRs {
			balancer.add(entry{typ: rangeEntry, words: []string{cidr}, listener: &listener})
		}
		if it.PoolID == "" {
			continue
		}
		for _, member := range r.octavia("pools/"+it.PoolID+"/members", "members") {
			balancer.add(entry{typ: memberEntry, words: []string{net.JoinHostPort(member.Address, strconv.Itoa(member.Port))}, listener: &listener})
		}
	}
}

func (r rule) entry(s snapshot) entry {
	e := entry{typ: ruleEntry, words: []string{r.Direction, r.Ethertype, cmp.Or(r.Protocol, "any")}, group: s[r.RemoteGroup]}
	switch {
	case r.Min != r.Max:
		e.words = append(e.words, fmt.Sprintf("%d-%d", r.Min, r.Max))
	case r.Min != 0:
		e.words = append(e.words, strconv.Itoa(r.Min))
	}
	if r.RemoteGroup == "" {
		e.words = append(e.words, cmp.Or(r.Prefix, "anywhere"))
	}
	e.implicit = r.Description == nil
	e.foreign = e.implicit || !strings.Contains(*r.Description, "[plumb1")
	return e
}

// markOf finds plumb1:OWNER:NAMESPACE:KIND:NAME[:ROOTKIND:ROOTNAME][:keep] wherever a kind stores it.
func markOf(it item, owner string) *mark {
	texts := append([]string{it.Metadata["plumb1"]}, it.Tags...)
	if it.Description != nil {
		texts = append([]string{*it.Description}, texts...)
	}
	for _, text := range texts {
		_, rest, found := strings.Cut(text, "plumb1:"+owner+":")
		if !found {
			continue
		}
		word, _, _ := strings.Cut(strings.ReplaceAll(rest, "]", " "), " ")
		word, keep := strings.CutSuffix(word, ":keep")
		if parts := strings.Split(word, ":"); len(parts) >= 3 {
			return &mark{object: strings.Join(parts[1:3], "/"), root: strings.Join(parts[len(parts)-2:], "/"), keep: keep}
		}
	}
	return nil
}
