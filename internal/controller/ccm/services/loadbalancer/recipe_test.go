package loadbalancer

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

var current = octavia.Features{Timeouts: true, Tags: true, Flavors: true, AllowedCIDRs: true, Zones: true, HTTPMonitorsOnUDP: true}

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	v := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), v); err != nil {
		t.Fatal(err)
	}
	return v
}

// world has one Node, whose port is in the group "nodes".
func world(t *testing.T, config cloudconfig.LoadBalancer, features octavia.Features) (Cluster, engine.Snapshot) {
	t.Helper()
	if config.Provider == "" {
		config.Provider = "amphora" // as when a cloud.conf lacks the key
	}
	snapshot := engine.Snapshot{}
	for name := range Watch() {
		snapshot[name] = &engine.Listing{ListedAt: time.Now()}
	}
	snapshot[kind.Subnet].Resources = []*engine.Observed{{ID: "subnet", Status: &api.SubnetResourceStatus{CIDR: "10.0.0.0/24", IPVersion: 4}}}
	snapshot[kind.Port].Resources = []*engine.Observed{{ID: "port", Status: &api.PortResourceStatus{
		DeviceID: "server",
		FixedIPs: []api.FixedIPStatus{{IP: "10.0.0.5", SubnetID: "subnet"}}, SecurityGroups: []string{"nodes"},
	}}}
	snapshot[kind.SecurityGroup].Resources = []*engine.Observed{{ID: "nodes", Status: &api.SecurityGroupResourceStatus{}}}
	node := decode[corev1.Node](t, `{metadata: {name: n1}, spec: {providerID: "openstack:///server"}, status: {addresses: [{type: InternalIP, address: 10.0.0.5}]}}`)
	return Cluster{Name: "k", Owner: "o", Config: &cloudconfig.CloudConf{LoadBalancer: config}, Features: features, Nodes: NewNodes([]*corev1.Node{node})}, snapshot
}

func expand(t *testing.T, c Cluster, snapshot engine.Snapshot, annotations, spec string) *Expansion {
	t.Helper()
	s := decode[corev1.Service](t, `{metadata: {name: web, namespace: shop, uid: u, annotations: {`+annotations+`}},
  spec: {type: LoadBalancer, ports: [{port: 80, protocol: TCP, nodePort: 30080}], `+spec+`}}`)
	return c.Expand([]*corev1.Service{s}, snapshot)[KeyOf(s)]
}

func reasons(e *Expansion) []string {
	return slices.Compact(kind.SortedText(kind.Map(e.Warnings, func(w Warning) string { return w.Reason })))
}

func TestWhatAnOldOctaviaLacksIsLeftOutAndWarnedOf(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{Internal: true, FlavorID: "big", AvailabilityZone: "z"}, octavia.Features{})
	e := expand(t, c, snapshot, Prefix+`timeout-client-data: "1", `+Prefix+`pool-tags: a`, "")
	spec := e.Root.Wants[0].Spec.(api.LoadBalancerResource)
	l := spec.Listeners[0]
	if spec.FlavorID+spec.AvailabilityZone != "" || len(spec.Tags)+len(l.Tags)+len(l.Pool.Tags)+len(l.AllowedCIDRs) > 0 || l.TimeoutClientData != nil {
		t.Errorf("it asks for too much: %+v", spec)
	}
	if diff := cmp.Diff([]string{ReasonZonesIgnored, ReasonSettingIgnored}, reasons(e)); diff != "" {
		t.Error(diff)
	}
}

func TestWhatHasNoSafeDefaultIsRefused(t *testing.T) {
	for name, tc := range map[string]struct{ provider, annotations, spec, want string }{
		"ranges of the other family": {spec: `loadBalancerSourceRanges: ["2001:db8::/32"]`, want: "nobody could connect"},
		"a range that is none":       {annotations: corev1.AnnotationLoadBalancerSourceRangesKey + ": 10.0.0.1", want: "is not a CIDR"},
		"PROXY with a header":        {annotations: Prefix + `proxy-protocol: v2, ` + Prefix + `x-forwarded-for: "true"`, want: "exclude each other"},
		"internal, misspelt":         {annotations: `service.beta.kubernetes.io/openstack-internal-loadbalancer: "true"`, want: "meant to be internal"},
		"internal, unreadable":       {annotations: annotationInternal + `: "yes"`, want: "meant to be internal"},
		"a network by its name":      {annotations: Prefix + "floating-network-id: public", want: "takes no name"},
		"HTTP with ovn":              {provider: "ovn", annotations: Prefix + `x-forwarded-for: "true"`, want: "only forwards packets"},
	} {
		c, snapshot := world(t, cloudconfig.LoadBalancer{Provider: tc.provider}, current)
		if e := expand(t, c, snapshot, tc.annotations, tc.spec); e.Err == nil || !strings.Contains(e.Err.Error(), tc.want) || e.Root.Wants != nil {
			t.Errorf("%s: got %v and %d wants, want %q and none", name, e.Err, len(e.Root.Wants), tc.want)
		}
	}
}

func TestRulesStayInTheNodeGroupUntilTheServicesOwnCoversEveryMember(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{Internal: true, ManageSecurityGroups: true}, current)
	removal := engine.Act{Key: engine.Key{Kind: kind.SecurityGroup}, ID: "nodes", Action: engine.Update, Removes: "a rule"}
	allowed := func() bool { return expand(t, c, snapshot, "", "").Limits.Allows(removal) }

	own := &api.SecurityGroupResourceStatus{}
	mark := mark.New("o", engine.Key{Kind: kind.SecurityGroup, Namespace: "shop", Name: "web"}, engine.Key{Kind: RootKind, Namespace: "shop", Name: "web"})
	port := snapshot[kind.Port].Resources[0].Status.(*api.PortResourceStatus)
	for _, step := range []func(){
		func() {
			groups := snapshot[kind.SecurityGroup]
			groups.Resources = append(groups.Resources, &engine.Observed{ID: "own", Stamp: engine.Stamp{Mark: &mark}, Status: own})
		},
		func() { own.Rules = []api.SecurityGroupRuleStatus{{PortRange: &api.PortRange{Min: 30080, Max: 30080}}} },
		func() { port.SecurityGroups = []string{"nodes", "own"} },
	} {
		if allowed() {
			t.Fatal("the old rule may go before the new one works")
		}
		step()
	}
	if !allowed() {
		t.Error("the old rule stays for ever")
	}
}

func TestWhichNodesAreMembers(t *testing.T) {
	node := func(name, metadata, spec, addresses string) *corev1.Node {
		return decode[corev1.Node](t, `{metadata: {name: `+name+`, `+metadata+`}, spec: {`+spec+`}, status: {addresses: [`+addresses+`]}}`)
	}
	at := func(last string) string { return "{type: InternalIP, address: 10.0.0." + last + "}" }
	nodes := NewNodes([]*corev1.Node{
		node("b-external", "", "", `{type: InternalIP, address: "fd00::2"}, {type: ExternalIP, address: 192.0.2.2}`),
		node("a-cordoned", "", "unschedulable: true", `{type: ExternalIP, address: 192.0.2.1}, `+at("1")),
		node("c-included", `labels: {`+corev1.LabelNodeExcludeBalancers+`: "false"}`, "", at("3")),
		node("excluded", `labels: {`+corev1.LabelNodeExcludeBalancers+`: ""}`, "", at("4")),
		node("going", `deletionTimestamp: "2026-01-01T00:00:00Z"`, "", at("5")),
		node("scaled-in", "", "taints: [{key: "+autoscalerTaint+"}]", at("6")),
		node("twin", "", "", at("1")),
	})
	want := []api.Member{{Name: "a-cordoned", Address: "10.0.0.1"}, {Name: "b-external", Address: "192.0.2.2"}, {Name: "c-included", Address: "10.0.0.3"}}
	if diff := cmp.Diff(want, nodes.members(selection{}), cmpopts.IgnoreFields(api.Member{}, "Weight")); diff != "" {
		t.Error(diff)
	}
}

func TestATagOfSomeoneElsesStaysWhenTheAnnotatedOnesChange(t *testing.T) {
	tagged := childTags([]string{"theirs"}, []string{"ours"})
	if diff := cmp.Diff([]string{"theirs"}, childTags(tagged, nil)); diff != "" || !slices.Contains(tagged, "ours") {
		t.Errorf("from %v: %s", tagged, diff)
	}
}

func TestAFailedBalancerIsMadeAgainOnlyIfItNeverServed(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{Internal: true}, current)
	key := engine.Key{Kind: kind.LoadBalancer, Namespace: "shop", Name: "web"}
	mark := mark.New("o", key, engine.Key{Kind: RootKind, Namespace: "shop", Name: "web"})
	snapshot[kind.LoadBalancer].Resources = []*engine.Observed{{ID: "lb", Stamp: engine.Stamp{Mark: &mark}, Phase: engine.Failed, NeverHeldData: true}}
	for annotations, want := range map[string]bool{
		AnnotationID + ": lb": true,
		AnnotationID + ": lb, " + AnnotationAddress + ": 10.0.0.9":          false,
		AnnotationID + ": predecessor, " + AnnotationAddress + ": 10.0.0.9": true,
	} {
		if got := expand(t, c, snapshot, annotations, "").Limits.Allows(engine.Act{Key: key, Action: engine.Replace}); got != want {
			t.Errorf("with %s, replacing it is allowed: %t", annotations, got)
		}
	}
}

func TestThePublishedFloatingIPOfAVanishedBalancerIsTakenOver(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{}, current)
	snapshot[kind.FloatingIP].Resources = []*engine.Observed{{ID: "left", Status: &api.FloatingIPResourceStatus{
		FloatingIP: "192.0.2.7", Description: "Floating IP for Kubernetes external service shop/web from cluster k",
	}}}
	e := expand(t, c, snapshot, AnnotationID+": gone, "+AnnotationAddress+": 192.0.2.7", "")
	if !slices.ContainsFunc(e.Root.Wants, func(w engine.Want) bool { return w.Locator.ID() == "left" && w.Adopt }) {
		t.Errorf("it is not adopted: %+v (%v)", e.Root.Wants, e.Err)
	}
}

func TestAServiceKeepsItsListenersWhileItWaitsToAdoptASharedBalancer(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{}, current)
	c.HasClaimed = func(engine.Key, *engine.Observed) bool { return true }
	snapshot[kind.LoadBalancer].Resources = []*engine.Observed{{
		ID: "lb", Name: "kube_service_k_shop_left", Status: &api.LoadBalancerResourceStatus{Tags: []string{"kube_service_k_shop_web"}},
	}}
	e := expand(t, c, snapshot, AnnotationID+": lb", "")
	removal := engine.Act{Key: engine.Key{Kind: kind.LoadBalancer, Name: "kube_service_k_shop_left"}, ID: "lb", Action: engine.Update, Removes: "TCP 80"}
	if e.Err != nil || !e.Root.Wants[0].Adopt || e.Limits.Allows(removal) {
		t.Errorf("got %v, with the limits %+v", e.Err, e.Limits)
	}
}

func TestWithOVNAnSCTPPortHasNoMonitor(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{Internal: true, Provider: "ovn", CreateMonitor: true}, octavia.Features{})
	s := decode[corev1.Service](t, `{metadata: {name: web, namespace: shop, uid: u},
  spec: {type: LoadBalancer, ports: [{port: 80, protocol: TCP, nodePort: 30080}, {port: 81, protocol: SCTP, nodePort: 30081}]}}`)
	for _, l := range c.Expand([]*corev1.Service{s}, snapshot)[KeyOf(s)].Root.Wants[0].Spec.(api.LoadBalancerResource).Listeners {
		if hasMonitor := l.Pool.Monitor != nil; hasMonitor != (l.Protocol == "TCP") {
			t.Errorf("whether the %s port has a monitor: %t", l.Protocol, hasMonitor)
		}
	}
}
