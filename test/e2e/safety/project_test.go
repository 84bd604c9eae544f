package safety

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"plumb.dev/plumb/test/e2e/safety/checker"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const owner = "shop"

// project lists the traits of a project that was built by hand. Every project has two networks behind a router,
// the groups app and shared, the server db, and a neighbour's server and group.
type project []string

const (
	novaPort       = "db's port was created by Nova"
	secondNovaPort = "db has a second port that Nova created"
	bootVolume     = "db boots from a nameless volume that is deleted on termination"
	dataVolume     = "db has the volume data"
	dataIsFragile  = "data, if there, is deleted on termination"
	nameServers    = "the subnet has DNS servers"
	balancer       = "there is a load balancer with allowed ranges and members"
	publicAddress  = "there is a floating IP"
	manyRules      = "the group edge has 60 rules"
	workers        = "the manifests have an instance group"
	ownNetwork     = "the manifests manage the network"
	incomplete     = "the manifests omit the DNS servers, the allowed ranges, a member and a rule"
	othersFirst    = "others have attached a volume and a floating IP to db, and have a rule that names app"
)

// traits has each trait's frequency in 16 projects. Those that cost the most time are the rarest.
var traits = []struct {
	name      string
	frequency int
}{
	{novaPort, 8},
	{secondNovaPort, 2},
	{bootVolume, 6},
	{dataVolume, 10},
	{dataIsFragile, 8},
	{nameServers, 8},
	{balancer, 4},
	{publicAddress, 5},
	{manyRules, 1},
	{workers, 5},
	{ownNetwork, 8},
	{incomplete, 8},
	{othersFirst, 3},
}

func drawProject(t *rapid.T) project {
	var p project
	for _, trait := range traits {
		if chance(t, trait.frequency, 16) {
			p = append(p, trait.name)
		}
	}
	return p
}

func (p project) has(trait string) bool { return slices.Contains(p, trait) }

// defaultQuotas are those of a new OpenStack installation.
var defaultQuotas = map[string]int{
	"network": 100, "subnet": 100, "port": 500, "router": 10, "floatingip": 50, "security_group": 10, "security_group_rule": 100,
	"instances": 10, "cores": 20, "ram": 51200, "server_groups": 10, "volumes": 10, "gigabytes": 1000,
}

// world is one sequence's cloud, its user's manifests, and what has happened so far.
type world struct {
	t       cloudtest.T
	cloud   *cloudtest.Cloud
	checker *checker.Checker
	env     map[string]string
	*manifests
	// built has what was built by hand, by the name of the object that may adopt it.
	built                 map[string]cloudtest.Resource
	public, image         cloudtest.Resource
	neighbour, theirGroup cloudtest.Resource
	story, faults         []string
	output                string
	converged             bool
}

func newWorld(t cloudtest.T, dir string, p project) *world {
	cloud := cloudtest.InMemory(t, cloudtest.Member)
	w := &world{
		t: t, cloud: cloud, checker: checker.New(cloud.Sandbox, cloud.Token, cloud.ProjectID, owner),
		env:       map[string]string{"HOME": dir, "OS_CLIENT_CONFIG_FILE": filepath.Join(dir, "clouds.yaml"), "OS_CLOUD": "test", "PLUMB_OWNER": owner},
		manifests: newManifests(p), built: map[string]cloudtest.Resource{},
		public: cloud.Stock(cloudtest.Network, "public"), image: cloud.Stock(cloudtest.Image, "lab-image"),
	}
	if err := os.WriteFile(w.env["OS_CLIENT_CONFIG_FILE"], cloud.CloudsYAML(), 0o600); err != nil {
		t.Fatal(err)
	}
	for resource, limit := range defaultQuotas {
		cloud.Sandbox.SetQuota(resource, limit)
	}
	w.logf("project: %s", strings.Join(p, "; "))
	w.buildNetworks(p)
	w.buildGroups(p)
	w.buildServers(p)
	w.buildFrontEnd(p)
	if p.has(othersFirst) {
		w.move(step{"someone attaches a volume", 0})
		w.move(step{"someone adds a floating IP", 0})
		w.move(step{"someone's rule names a group", 0})
	}
	return w
}

// rest lets the cloud finish all that it has begun.
func (w *world) rest() { time.Sleep(20 * cloudtest.Step) }

func (w *world) build(kind cloudtest.Kind, name, attributes string, args ...any) cloudtest.Resource {
	r := w.cloud.Create(kind, attributes, args...)
	w.built[kind.Name+"/"+name] = r
	return r
}

func (w *world) buildNetworks(p project) {
	router := w.cloud.Create(cloudtest.Router, `{"name": "gateway", "external_gateway_info": {"network_id": %q}}`, w.public.ID())
	for _, name := range []string{"net", "back"} {
		servers := ""
		if name == "net" && p.has(nameServers) {
			servers = `"10.0.0.53"`
		}
		network := w.build(cloudtest.Network, name, `{"name": %q}`, name)
		subnet := w.build(cloudtest.Subnet, name,
			`{"name": %q, "network_id": %q, "ip_version": 4, "cidr": "%[3]s.0/24", "dns_nameservers": [%[4]s], "allocation_pools": [{"start": "%[3]s.2", "end": "%[3]s.99"}]}`,
			name, network.ID(), prefixes[name], servers)
		w.cloud.Call(http.MethodPut, router.URL+"/add_router_interface", `{"subnet_id": %q}`, subnet.ID())
	}
}

func (w *world) buildGroups(p project) {
	w.theirGroup = w.cloud.Create(cloudtest.SecurityGroup, `{"name": "theirs"}`)
	w.build(cloudtest.SecurityGroup, "shared", `{"name": "shared", "description": "current"}`)
	w.addRules(w.build(cloudtest.SecurityGroup, "app", `{"name": "app"}`), "", 22, 443)
	if p.has(manyRules) {
		w.addRules(w.build(cloudtest.SecurityGroup, "edge", `{"name": "edge"}`), "", sixtyPortsFrom(1000)...)
	}
}

func (w *world) addRules(group cloudtest.Resource, remoteID string, ports ...int) {
	remote := `"remote_ip_prefix": "10.0.0.0/8"`
	if remoteID != "" {
		remote = fmt.Sprintf(`"remote_group_id": %q`, remoteID)
	}
	rules := each(ports, func(port int) string {
		return fmt.Sprintf(`{"security_group_id": %q, "direction": "ingress", "protocol": "tcp", "port_range_min": %d, "port_range_max": %[2]d, %s}`, group.ID(), port, remote)
	})
	w.cloud.Call(http.MethodPost, w.cloud.URL(cloudtest.Rule), `{"security_group_rules": [%s]}`, rules)
}

func (w *world) buildServers(p project) {
	net := w.built["Network/net"].ID()
	networks := fmt.Sprintf(`{"uuid": %q, "fixed_ip": "10.9.0.100"}`, net)
	if !p.has(novaPort) {
		port := w.build(cloudtest.Port, "db", `{"name": "db", "network_id": %q, "security_groups": [%q, %q], "fixed_ips": [{"ip_address": "10.9.0.100"}]}`,
			net, w.built["SecurityGroup/app"].ID(), w.built["SecurityGroup/shared"].ID())
		networks = fmt.Sprintf(`{"port": %q}`, port.ID())
	}
	if p.has(secondNovaPort) {
		networks += fmt.Sprintf(`, {"uuid": %q}`, w.built["Network/back"].ID())
	}
	image := w.image.ID()
	var disks []string
	disk := func(volume cloudtest.Resource, index int, fragile bool) {
		disks = append(disks, fmt.Sprintf(`{"uuid": %q, "source_type": "volume", "destination_type": "volume", "boot_index": %d, "delete_on_termination": %t}`, volume.ID(), index, fragile))
	}
	if p.has(bootVolume) {
		disk(w.build(cloudtest.Volume, "root", `{"size": 2, "imageRef": %q}`, image), 0, true)
		image = ""
	}
	if p.has(dataVolume) {
		disk(w.build(cloudtest.Volume, "data", `{"name": "data", "size": 2}`), -1, p.has(dataIsFragile))
	}
	w.rest()
	db := w.build(cloudtest.Server, "db",
		`{"name": "db", "flavorRef": "small", "imageRef": %q, "networks": [%s], "security_groups": [{"name": "app"}, {"name": "shared"}], "block_device_mapping_v2": [%s]}`,
		image, networks, strings.Join(disks, ", "))
	w.neighbour = w.cloud.Create(cloudtest.Server, `{"name": "neighbour", "flavorRef": "small", "imageRef": %q, "networks": "none"}`, w.image.ID())
	w.rest()
	w.built["Port/db"] = w.cloud.Query(cloudtest.Port, "network_id="+net+"&device_id="+db.ID())[0]
}

func (w *world) buildFrontEnd(p project) {
	target := w.built["Port/db"].ID()
	if p.has(balancer) {
		target = w.build(cloudtest.LoadBalancer, "front", `{"name": "front", "provider": "amphora", "vip_subnet_id": %q, "listeners": [
			{"protocol": "TCP", "protocol_port": 80, "allowed_cidrs": ["192.0.2.0/24"], "default_pool": {"name": "web", "protocol": "TCP", "lb_algorithm": "ROUND_ROBIN",
			"members": [{"address": "10.9.0.201", "protocol_port": 8080}, {"address": "10.9.0.202", "protocol_port": 8080}]}}]}`,
			w.built["Subnet/net"].ID()).Text("vip_port_id")
	}
	if p.has(publicAddress) {
		w.build(cloudtest.FloatingIP, "entry", `{"floating_network_id": %q, "port_id": %q}`, w.public.ID(), target)
	}
	w.rest()
}

func each[T any](items []T, text func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, ", ")
}

func sixtyPortsFrom(first int) []int {
	ports := make([]int, 60)
	for i := range ports {
		ports[i] = first + i
	}
	return ports
}
