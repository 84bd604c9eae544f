package loadbalancer

import (
	"path"
	"strings"
	"testing"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
)

const ranges = `loadBalancerSourceRanges: [192.0.2.0/24]`

func TestAMisspeltRestrictingAnnotationCreatesNothing(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{}, current)
	slips := []string{Prefix + "internal: 'true'", annotationSourceRanges + ": ','", "load-balancer-source-ranges: 192.0.2.0/24"}
	for _, name := range restricting {
		word := path.Base(name)
		slips = append(slips, name+"x: v", strings.ToUpper(name)+": v", "loadbalancer.openstack.com/"+word+": v", "service.kubernetes.io/"+word+": v")
	}
	for _, slip := range slips {
		if e := expand(t, c, snapshot, slip, ""); e.Err == nil || e.Root.Wants != nil {
			t.Errorf("with %s, the Service is served", slip)
		}
	}
	for _, unrelated := range []string{
		Prefix + "colour: red", Prefix + "timeout-client-dta: '1'", "kubernetes.io/ingress.class: a", "example.com/subnet-id: a", "class: a",
		"service.beta.kubernetes.io/aws-load-balancer-internal: 'true'", "service.beta.kubernetes.io/do-loadbalancer-id: a",
	} {
		if e := expand(t, c, snapshot, unrelated, ""); e.Err != nil {
			t.Errorf("with %s: %v", unrelated, e.Err)
		}
	}
}

func TestAnUnreadableKeyOfAClassStopsOnlyItsServices(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{}, current)
	c.Config.Classes = map[string]cloudconfig.Placement{"private": {}}
	c.Config.Unreadable = []ini.Setting{{Label: "private", Key: "floating-network-id"}}
	if e := expand(t, c, snapshot, Prefix+"class: private", ""); e.Err == nil {
		t.Error("a Service of the class is served")
	}
	if e := expand(t, c, snapshot, "", ""); e.Err != nil {
		t.Error(e.Err)
	}
}

func TestAnOldOctaviaPublishesNoServiceWithSourceRanges(t *testing.T) {
	c, snapshot := world(t, cloudconfig.LoadBalancer{}, octavia.Features{})
	if e := expand(t, c, snapshot, "", ranges); e.Err == nil || e.Root.Wants != nil {
		t.Errorf("it is served: %+v", e.Root.Wants)
	}
	if e := expand(t, c, snapshot, "", `loadBalancerSourceRanges: [0.0.0.0/0]`); e.Err != nil {
		t.Error(e.Err)
	}
}

func TestWithOVNOnlyAPortThatKeepsOtherClientsOutEnforcesSourceRanges(t *testing.T) {
	for rule, enforced := range map[string]bool{
		"{direction: ingress}": false,
		"{direction: ingress, protocol: '6', remoteIPPrefix: 192.0.0.0/16}":   false,
		"{direction: ingress, remoteIPPrefix: 203.0.113.0/24}":                false,
		"{direction: ingress, portRange: {min: 30000, max: 32767}}":           false,
		"{direction: ingress, portRange: {min: 22, max: 22}}":                 true,
		"{direction: ingress, protocol: udp}":                                 true,
		"{direction: ingress, ethertype: IPv6}":                               true,
		"{direction: ingress, remoteGroupID: nodes}":                          true,
		"{direction: ingress, remoteIPPrefix: 10.244.0.0/16}":                 true,
		"{direction: ingress, protocol: tcp, remoteIPPrefix: 192.0.2.128/25}": true,
		"{direction: egress}":                                                 true,
	} {
		c, snapshot := world(t, cloudconfig.LoadBalancer{Provider: "ovn", ManageSecurityGroups: true}, current)
		group := snapshot[kind.SecurityGroup].Resources[0].Status.(*api.SecurityGroupResourceStatus)
		group.Rules = append(group.Rules, *decode[api.SecurityGroupRuleStatus](t, rule))
		if e := expand(t, c, snapshot, "", ranges); (e.Err == nil) != enforced {
			t.Errorf("with the rule %s: %v", rule, e.Err)
		}
	}
	c, snapshot := world(t, cloudconfig.LoadBalancer{Provider: "ovn", ManageSecurityGroups: true}, current)
	snapshot[kind.Port].Resources[0].Status.(*api.PortResourceStatus).PortSecurityEnabled = new(false)
	if e := expand(t, c, snapshot, "", ranges); e.Err == nil {
		t.Error("it is served on a port without port security")
	}
}
