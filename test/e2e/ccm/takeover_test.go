package ccm

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const balancerID = ccmtest.Prefix + "load-balancer-id"

// legacyCluster is a cluster as cloud-provider-openstack leaves it, with monitors and managed groups on: Nodes that are
// initialized, and the Service web. Every name and setting is as that provider was seen to create it.
type legacyCluster struct {
	*ccmtest.Cluster
	machines []ccmtest.Machine
	balancer ccmtest.Balancer
	group    cloudtest.Resource
}

func newLegacyCluster(t *testing.T) legacyCluster {
	t.Helper()
	c := ccmtest.New(t)
	h := legacyCluster{Cluster: c, machines: []ccmtest.Machine{c.Boot("server-0"), c.Boot("server-1")}}
	configureBalancers(c, withMonitors, withGroups)
	web := c.Create("Service/web", `{metadata: {finalizers: [%s]}, spec: {type: LoadBalancer, ports: %s}}`, cleanupFinalizer, ccmtest.Ports(80, 443))

	h.group = c.Cloud.Create(cloudtest.SecurityGroup,
		"{name: %s, description: Security Group for default/web Service LoadBalancer in cluster kubernetes}", ownGroupName(web))
	c.Cloud.Delete(c.Cloud.Query(cloudtest.Rule, "security_group_id="+h.group.ID())...)
	const name = "kube_service_kubernetes_default_web"
	var listeners []string
	for i, port := range []int{80, 443} {
		c.Cloud.Create(cloudtest.Rule, "{security_group_id: %q, direction: ingress, protocol: tcp, port_range_min: %s, port_range_max: %[2]s, remote_ip_prefix: %s}",
			h.group.ID(), web.NodePort(port), ccmtest.CIDR)
		var members []string
		for _, m := range h.machines {
			members = append(members, fmt.Sprintf("{name: %s, address: %s, protocol_port: %s, subnet_id: %q}", m.Name, m.Address, web.NodePort(port), c.Subnet.ID()))
		}
		listeners = append(listeners, fmt.Sprintf(`{
  name: listener_%[1]d_%[2]s, tags: [%[2]s], protocol: TCP, protocol_port: %[3]d, connection_limit: -1, allowed_cidrs: [0.0.0.0/0],
  timeout_client_data: 50000, timeout_member_connect: 5000, timeout_member_data: 50000, timeout_tcp_inspect: 0,
  default_pool: {
    name: pool_%[1]d_%[2]s, protocol: TCP, lb_algorithm: ROUND_ROBIN, members: [%[4]s],
    healthmonitor: {name: monitor_%[1]d_%[2]s, type: TCP, delay: 5, timeout: 3, max_retries: 1, max_retries_down: 3}}}`,
			i, name, port, strings.Join(members, ", ")))
	}
	balancer := c.Cloud.AtRest(c.Cloud.Create(cloudtest.LoadBalancer, `{
  name: %[1]s, tags: [%[1]s], description: Kubernetes external service default/web from cluster kubernetes,
  provider: amphora, vip_subnet_id: %[2]q, listeners: [%[3]s]}`, name, c.Subnet.ID(), strings.Join(listeners, ", ")))
	address := c.Cloud.Create(cloudtest.FloatingIP, `{
  description: Floating IP for Kubernetes external service default/web from cluster kubernetes,
  floating_network_id: %q, port_id: %q}`, c.Public.ID(), balancer.Text("vip_port_id")).Text("floating_ip_address")

	for _, m := range h.machines {
		c.Cloud.Update(m.Port, "{security_groups: %s}", ccmtest.IDs(h.group))
		c.Create("Node/"+m.Name, `
metadata: {labels: {node.kubernetes.io/instance-type: small, topology.kubernetes.io/zone: az1, topology.kubernetes.io/region: RegionOne,
  beta.kubernetes.io/instance-type: small, failure-domain.beta.kubernetes.io/zone: az1, failure-domain.beta.kubernetes.io/region: RegionOne}}
spec: {providerID: "openstack:///%s"}
status:
  addresses: [{type: InternalIP, address: %s}, {type: Hostname, address: %s}]
  conditions: [{type: Ready, status: "True"}]`, m.Server.ID(), m.Address, m.Name)
	}
	c.Annotate("Service/web", balancerID, balancer.ID())
	c.Annotate("Service/web", ccmtest.Prefix+"load-balancer-address", address)
	c.PatchStatus("Service/web", "{loadBalancer: {ingress: [{ip: %s, ipMode: VIP}]}}", address)
	h.balancer = c.Balancer("web")
	return h
}

// marks matches what Plumb adds to a description, and a tag of its own.
var marks = regexp.MustCompile(` ?\[plumb1.*\]$|^plumb1.*|^\+\w+\.\w+$`)

func withoutMarks(r cloudtest.Resource, field string) (text string) {
	for _, value := range r.Texts(field) {
		text += marks.ReplaceAllString(value, "")
	}
	return text
}

// unmarked returns every field of every resource that the Service depends on, less Plumb's marks and what the cloud
// changes by itself.
func (h legacyCluster) unmarked() map[string]string {
	h.T.Helper()
	var all []cloudtest.Resource
	for _, kind := range []cloudtest.Kind{cloudtest.LoadBalancer, cloudtest.Listener, cloudtest.Pool, cloudtest.Monitor, cloudtest.FloatingIP} {
		all = append(all, h.Cloud.List(kind)...)
	}
	for _, pool := range h.Cloud.List(cloudtest.Pool) {
		all = append(all, h.Cloud.Members(pool)...)
	}
	all = slices.Concat(all, h.Cloud.List(cloudtest.SecurityGroup), h.Cloud.Query(cloudtest.Rule, "security_group_id="+h.group.ID()))
	for _, m := range h.machines {
		all = append(all, h.Cloud.Read(m.Port))
	}
	fields := map[string]string{}
	for _, r := range all {
		for field := range r.JSON {
			if !slices.Contains([]string{"updated_at", "revision_number", "status", "operating_status", "security_group_rules"}, field) {
				fields[r.Kind.Name+" "+r.ID()+" "+field] = withoutMarks(r, field)
			}
		}
	}
	return fields
}

func (h legacyCluster) versions() (versions []string) {
	h.T.Helper()
	for _, key := range []string{"Service/web", "Node/server-0", "Node/server-1"} {
		versions = append(versions, h.Get(key).Text("metadata.resourceVersion"))
	}
	return versions
}

// writesOnlyMarks reports whether a request can change no more than a description and tags.
func writesOnlyMarks(r cloudtest.Request) bool {
	if strings.Contains(r.Path, "/tags") {
		return r.Method == http.MethodPut
	}
	for wrapper := range r.Body {
		for _, body := range r.Body.Objects(wrapper) {
			for field := range body {
				if field != "description" && field != "tags" {
					return false
				}
			}
		}
	}
	return r.Method == http.MethodPut && !strings.HasSuffix(r.Path, "/members")
}

func TestTakingOverWritesOnlyMarks(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(legacyCluster){
		"by the id annotation":          func(legacyCluster) {},
		"by name and published address": func(h legacyCluster) { h.Unannotate("Service/web", balancerID) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newLegacyCluster(t)
			prepare(h)
			before, versions := h.unmarked(), h.versions()

			plan, code := h.Run("--dry-run", "--once")
			equal(t, "the exit code of the dry run", code, 2)
			says(t, "the plan", plan, "adopt", h.balancer.ID(), h.balancer.FloatingIP.ID(), h.group.ID())
			if more := regexp.MustCompile(`(?im)^.*\b(create|replace|delete|remove|Node)\b.*$`).FindAllString(plan, -1); more != nil {
				t.Errorf("the plan has more than marks: %q", more)
			}
			equal(t, "the dry run's writes to the cloud", ccmtest.Writes(h.Cloud.Proxy.Drain()), nil)
			equal(t, "the objects' versions after the dry run", h.versions(), versions)
			equal(t, "the dry run's Events", h.Events("", ""), nil)

			controller := h.Start()
			h.AwaitEvent("Service/web", "EnsuredLoadBalancer")
			for _, r := range h.Periods(4) {
				if r.IsWrite() && !writesOnlyMarks(r) {
					t.Errorf("%s writes more than a mark: %v", r, r.Body)
				}
			}
			equal(t, "the cloud, marks aside", h.unmarked(), before)
			web := h.Get("Service/web")
			equal(t, "the ingress", web.Ingress(), h.balancer.FloatingIP.Text("floating_ip_address"))
			equal(t, "the id annotation", web.Annotation(balancerID), h.balancer.ID())
			equal(t, "the warnings", h.Warnings("Service/web"), nil)

			controller.Stop()
			if plan, code := h.Run("--dry-run", "--once"); code != 0 {
				t.Errorf("a dry run after the switch exits with %d:\n%s", code, plan)
			}

			t.Log("What was taken over follows the Service as if Plumb had created it.")
			h.Start()
			h.Patch("Service/web", "{spec: {ports: %s}}", ccmtest.Ports(80))
			h.Remove("Node/server-1")
			h.AwaitServing("web", h.machines[0])
			awaitOwnGroup(h.Cluster, web)
			awaitGroupsOn(h.Cluster, h.machines[1])
			h.Remove("Service/web")
			for _, kind := range []cloudtest.Kind{cloudtest.LoadBalancer, cloudtest.FloatingIP, cloudtest.SecurityGroup} {
				equal(t, "what is left of the kind "+kind.Name, h.Cloud.List(kind), nil)
			}
		})
	}
}

func TestADryRunShowsWhatTheSwitchWouldChange(t *testing.T) {
	h := newLegacyCluster(t)
	external := h.Cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, port_id: %q}", h.Public.ID(), h.machines[0].Port.ID())
	h.Cloud.Eventually("Nova shows the floating IP", func() bool {
		return strings.Contains(h.Cloud.Read(h.machines[0].Server).Text("addresses"), external.Text("floating_ip_address"))
	})
	h.Cloud.Delete(h.balancer.Listeners["TCP 443"].Monitor)
	versions := h.versions()

	plan, code := h.Run("--dry-run", "--once")
	equal(t, "the exit code", code, 2)
	says(t, "the plan", plan, "server-0", external.Text("floating_ip_address"), "TCP 443", "monitor")
	equal(t, "the writes to the cloud", ccmtest.Writes(h.Cloud.Proxy.Drain()), nil)
	equal(t, "the objects' versions", h.versions(), versions)
}

func TestANameAloneTakesNothingOver(t *testing.T) {
	h := newLegacyCluster(t)
	before := h.unmarked()
	other := h.Neighbour()
	other.AddNode("other")
	configureBalancers(other)
	other.Start()
	other.Expose("web", 8080)
	other.AwaitWarning("Service/web", h.balancer.ID(), balancerID)
	other.Periods(5)
	other.Remove("Service/web")

	equal(t, "the cloud", h.unmarked(), before)
	equal(t, "the load balancer's tags", h.Cloud.Read(h.balancer.Resource).Texts("tags"), h.balancer.Texts("tags"))
}

// TestPlumbCreatesWhatTheOldProviderCreated is why going back works. Only allowed_cidrs differs: none, for 0.0.0.0/0.
func TestPlumbCreatesWhatTheOldProviderCreated(t *testing.T) {
	h := newLegacyCluster(t)
	outline := func() map[string]string {
		b, fields := h.Balancer("web"), map[string]string{}
		parts := map[string]cloudtest.Resource{
			"load balancer": b.Resource, "floating IP": b.FloatingIP, "group": h.Cloud.Named(cloudtest.SecurityGroup, h.group.Name()),
		}
		for key, l := range b.Listeners {
			parts[key], parts[key+" pool"], parts[key+" monitor"] = l.Resource, l.Pool, l.Monitor
			for _, member := range l.Members {
				parts[key+" "+member.Text("address")] = member
			}
		}
		for part, r := range parts {
			for field := range strings.FieldsSeq(`name description tags provider protocol protocol_port connection_limit
				timeout_client_data timeout_member_connect timeout_member_data timeout_tcp_inspect lb_algorithm session_persistence
				subnet_id weight monitor_port type delay timeout max_retries max_retries_down`) {
				fields[part+" "+field] = withoutMarks(r, field)
			}
		}
		return fields
	}
	theirs, rules := outline(), h.Rules(h.group)
	for _, m := range h.machines {
		h.Cloud.Update(m.Port, "{security_groups: []}")
	}
	h.Cloud.Delete(h.balancer.FloatingIP, h.balancer.Resource, h.group)

	h.Start()
	h.AwaitServing("web", h.machines...)
	h.Settle()
	equal(t, "what Plumb made, marks aside", outline(), theirs)
	equal(t, "the rules", h.Rules(h.Cloud.Named(cloudtest.SecurityGroup, h.group.Name())), rules)
}
