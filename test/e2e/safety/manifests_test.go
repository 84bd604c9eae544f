package safety

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// prefixes has the first three bytes of each network's addresses.
var prefixes = map[string]string{"net": "10.9.0", "back": "10.8.0"}

// object is one of the objects that the manifests can declare. Each kind uses a few of the settings.
type object struct {
	kind, base string
	// renames counts how often it was renamed. A name is never used twice.
	renames  int
	declared bool
	detach   bool
	// imports, if set, is the spec's import.
	imports string

	// strict removes a server's foreign ports and volumes, and lenient keeps foreign rules, groups and listeners.
	strict, lenient bool
	// uses has the objects that it refers to. Those that are not declared are left out of its manifest.
	uses []*object
	// size is that of a volume or an instance group.
	size int
	// ports are those of rules or listeners.
	ports []int
	// host is the last byte of an address, or zero to let the cloud choose.
	host    int
	network string
	// variant is a setting that can only change by replacement.
	variant bool
	flavor  string
	// public gives an instance group floating IPs.
	public bool
	// addresses are DNS servers or members, and ranges are a listener's allowed ones.
	addresses, ranges []string
}

func (o *object) name() string {
	if o.renames == 0 {
		return o.base
	}
	return fmt.Sprintf("%s%d", o.base, o.renames+1)
}

func (o *object) String() string { return o.kind + "/" + o.name() }

// manifests are what the user has written.
type manifests struct {
	objects                       []*object
	network, subnet               *object
	app, peer, edge, shared       *object
	dbPort, extraPort             *object
	root, data, logs              *object
	db, web, balancer, floatingIP *object
}

func newManifests(p project) *manifests {
	m := &manifests{}
	add := func(kind, name string, declared bool, o object) *object {
		o.kind, o.base, o.declared = kind, name, declared
		m.objects = append(m.objects, &o)
		return &o
	}
	imported := func(kind, name, cloudName string) *object {
		return add(kind, name, true, object{imports: fmt.Sprintf(`{"filter": {"name": %q}}`, cloudName)})
	}
	imported("Flavor", "small", "small")
	imported("Flavor", "medium", "medium")
	imported("Image", "os", "lab-image")
	imported("Network", "public", "public")
	imported("Network", "back", "back")
	imported("Subnet", "back", "back")
	m.network, m.subnet = imported("Network", "net", "net"), imported("Subnet", "net", "net")
	if p.has(ownNetwork) {
		m.network.imports, m.subnet.imports = "", ""
	}
	m.shared = add("SecurityGroup", "shared", true, object{imports: `{"filter": {"name": "shared", "description": "current"}}`})
	m.app = add("SecurityGroup", "app", true, object{ports: []int{22}})
	m.peer = add("SecurityGroup", "peer", false, object{uses: []*object{m.app}})
	m.edge = add("SecurityGroup", "edge", p.has(manyRules), object{ports: sixtyPortsFrom(1000)})
	m.dbPort = add("Port", "db", true, object{network: "net", uses: []*object{m.app, m.shared}})
	m.extraPort = add("Port", "extra", false, object{network: "back", uses: []*object{m.shared}})
	m.root = add("Volume", "root", p.has(bootVolume), object{size: 2})
	m.data = add("Volume", "data", p.has(dataVolume), object{size: 2})
	m.logs = add("Volume", "logs", false, object{size: 2})
	m.db = add("Server", "db", true, object{flavor: "small", uses: []*object{m.dbPort, m.extraPort, m.data, m.logs}})
	m.web = add("InstanceGroup", "web", p.has(workers), object{flavor: "small", size: 1, uses: []*object{m.app}})
	m.balancer = add("LoadBalancer", "front", p.has(balancer), object{ports: []int{80}, addresses: []string{"10.9.0.201"}})
	m.floatingIP = add("FloatingIP", "entry", p.has(publicAddress), object{uses: []*object{m.dbPort}})
	if p.has(balancer) {
		m.floatingIP.uses = []*object{m.balancer}
	}
	if !p.has(incomplete) {
		m.app.ports = []int{22, 443}
		m.balancer.addresses, m.balancer.ranges = []string{"10.9.0.201", "10.9.0.202"}, []string{"192.0.2.0/24"}
		if p.has(nameServers) {
			m.subnet.addresses = []string{"10.0.0.53"}
		}
	}
	return m
}

func (m *manifests) declared() []*object {
	return slices.DeleteFunc(slices.Clone(m.objects), func(o *object) bool { return !o.declared })
}

// used returns the declared objects of a kind that o refers to.
func (o *object) used(kind string) []*object {
	return slices.DeleteFunc(slices.Clone(o.uses), func(other *object) bool { return other.kind != kind || !other.declared })
}

func (o *object) refs(kind, format string) string {
	return each(o.used(kind), func(other *object) string { return fmt.Sprintf(format, other.name()) })
}

// render writes JSON, which Plumb reads many times faster than YAML.
func (m *manifests) render(objects []*object) string {
	var text strings.Builder
	for _, o := range objects {
		group := "openstack.plumb.dev"
		if o == m.web {
			group = "plumb.dev"
		}
		fmt.Fprintf(&text, `{"apiVersion": "%s/v1alpha1", "kind": %q, "metadata": {"name": %q}, "spec": %s}`+"\n", group, o.kind, o.name(), m.spec(o))
	}
	return text.String()
}

func (m *manifests) spec(o *object) string {
	if o.imports != "" {
		return `{"managementPolicy": "unmanaged", "import": ` + o.imports + `}`
	}
	var spec fields
	spec.addIf(o.detach, `"managedOptions": {"onDelete": "detach"}`)
	spec.addIf(o.strict, `"foreign": {"ports": "Remove", "volumes": "Remove"}`)
	spec.addIf(o.lenient, `"foreign": {%q: "Keep"}`, map[string]string{"SecurityGroup": "rules", "Port": "securityGroups", "LoadBalancer": "listeners"}[o.kind])
	if o == m.web {
		return append(spec, m.resource(o)...).String()
	}
	spec.add(`"resource": %s`, m.resource(o))
	return spec.String()
}

func (m *manifests) resource(o *object) fields {
	var f fields
	quoted := func(text string) string { return `"` + text + `"` }
	// Each name has addresses of its own, since a renamed object's resource may stay.
	address := fmt.Sprintf("%s.%d", prefixes[cmp.Or(o.network, "net")], o.host+o.renames%10)
	switch o.kind {
	case "Subnet":
		f.add(`"networkRef": "net", "ipVersion": 4, "cidr": "10.9.0.0/24", "dnsNameservers": [%s]`, each(o.addresses, quoted))
	case "SecurityGroup":
		rules := fields{`{"direction": "egress", "ethertype": "IPv4"}`, `{"direction": "egress", "ethertype": "IPv6"}`}
		const tcp = `{"ethertype": "IPv4", "protocol": "tcp", "portRange": {"min": %d, "max": %[1]d}, %q: %q}`
		for _, port := range o.ports {
			rules.add(tcp, port, "remoteIPPrefix", "10.0.0.0/8")
		}
		for _, remote := range o.used("SecurityGroup") {
			rules.add(tcp, 5432, "remoteGroupRef", remote.name())
		}
		f.add(`"rules": [%s]`, strings.Join(rules, ", "))
	case "Port":
		f.add(`"networkRef": %q, "securityGroupRefs": [%s]`, o.network, o.refs("SecurityGroup", "%q"))
		f.addIf(o.host == 0, `"addresses": [{"subnetRef": %q}]`, o.network)
		f.addIf(o.host != 0, `"addresses": [{"subnetRef": %q, "ip": %q}]`, o.network, address)
	case "Volume":
		f.add(`"size": %d`, o.size)
		f.addIf(o == m.root, `"imageRef": "os"`)
	case "Server":
		f.add(`"flavorRef": %q, "ports": [%s], "volumes": [%s]`, o.flavor, o.refs("Port", `{"portRef": %q}`), o.refs("Volume", `{"volumeRef": %q}`))
		f.addIf(m.root.declared, `"bootVolume": {"volumeRef": %q}`, m.root.name())
		f.addIf(!m.root.declared, `"imageRef": "os"`)
		f.add(`"configDrive": %t`, o.variant)
	case "InstanceGroup":
		f.add(`"minSize": %d, "machineType": %q, "image": "lab-image", "subnetRefs": ["net"], "securityGroupRefs": [%s]`, o.size, o.flavor, o.refs("SecurityGroup", "%q"))
		f.addIf(o.variant, `"bootFromVolume": true, "rootVolumeSize": 1`)
		f.addIf(o.public, `"associatePublicIp": true`)
	case "LoadBalancer":
		members := each(o.addresses, func(address string) string { return fmt.Sprintf(`{"address": %q}`, address) })
		f.add(`"subnetRef": "net", "provider": "amphora", "listeners": [%s]`, each(o.ports, func(port int) string {
			return fmt.Sprintf(`{"protocol": "TCP", "port": %d, "allowedCIDRs": [%s], "pool": {"memberPort": 8080, "members": [%s]}}`, port, each(o.ranges, quoted), members)
		}))
		f.addIf(o.host != 0, `"vipAddress": %q`, address)
	case "FloatingIP":
		f.add(`"floatingNetworkRef": "public"`)
		f.addIf(len(o.used("Port")) > 0, `"portRef": %s`, o.refs("Port", "%q"))
		f.addIf(len(o.used("LoadBalancer")) > 0, `"loadBalancerRef": %s`, o.refs("LoadBalancer", "%q"))
	}
	return f
}

// fields are the members of a JSON object.
type fields []string

func (f *fields) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f *fields) addIf(condition bool, format string, args ...any) {
	if condition {
		f.add(format, args...)
	}
}

func (f fields) String() string { return "{" + strings.Join(f, ", ") + "}" }
