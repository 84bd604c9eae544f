package cli

import (
	"fmt"
	"slices"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAClustersNodesGainAGroupInPlace(t *testing.T) {
	u := newClusterUser(t)
	cloud := u.cloud
	monitoring := cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	key := sshKey(t)

	u.sh(`create cluster demo.k8s.local --cloud openstack --zones az1,az2 --node-count 3 --image lab-image
		--node-size small --control-plane-size medium --os-ext-net public --ssh-public-key %s --yes`, u.save("key.pub", []byte(key))).succeeds()
	named := []string{"control-plane-az1-1", "nodes-az1-1", "nodes-az1-2", "nodes-az2-1"}
	built, members := cloud.Everything(), u.clusterMembers(named...)
	masters, nodes := cloud.Named(cloudtest.SecurityGroup, "masters."+demo), cloud.Named(cloudtest.SecurityGroup, "nodes."+demo)
	keyPair := u.only(cloudtest.KeyPair)
	equal(t, "the public key", unmarked(keyPair.Text("public_key")), []string{key})
	for i, want := range []struct{ zone, flavor string }{{"az1", "medium"}, {"az1", "small"}, {"az1", "small"}, {"az2", "small"}} {
		m := members[i]
		equal(t, "the zone of "+named[i], m.server.Text("OS-EXT-AZ:availability_zone"), want.zone)
		equal(t, "the flavor of "+named[i], m.server.Text("flavor.original_name"), want.flavor)
		equal(t, "the key of "+named[i], m.server.Text("key_name"), keyPair.ID())
		equal(t, "the subnet of "+named[i], m.port.Text("fixed_ips.subnet_id"), cloud.Named(cloudtest.Subnet, want.zone+"."+demo).ID())
		equal(t, "the floating IPs of "+named[i], len(m.floatingIPs), []int{1, 0, 0, 0}[i])
	}
	volumes := cloud.List(cloudtest.Volume)
	equal(t, "the volumes", names(volumes), []string{"az1.etcd-main." + demo})
	equal(t, "the control plane's volumes", members[0].server.Texts("os-extended-volumes:volumes_attached.id"), ids(volumes...))

	u.edit("ig nodes-az1 --set spec.additionalSecurityGroups=monitoring")
	u.sh("update cluster").succeeds().writesNothing().says("Port/nodes-az1-1", "Port/nodes-az1-2", "update in place", "monitoring", "Plan: 2 to update.")
	apply := u.update()

	equal(t, "the writes", len(apply.writes()), 2)
	equal(t, "the resources", inventory(cloud.Everything()), inventory(built))
	want := [][]string{ids(masters), ids(nodes, monitoring), ids(nodes, monitoring), ids(nodes)}
	for i, m := range u.clusterMembers(named...) {
		equal(t, "the groups of "+named[i], m.port.Texts("security_groups"), want[i])
	}

	u.sh("delete cluster demo.k8s.local").succeeds().writesNothing().says("--yes")
	u.deleteClusterLeavesOnly(monitoring)
}

func TestAPIAccessIsRestrictedAndOpenedAgain(t *testing.T) {
	t.Parallel()
	const network, office, partner = "10.0.0.0/16", "192.0.2.0/24", "198.51.100.0/24"
	// Where each list of ranges is meant to end up: on the listener, or among the control plane's rules.
	type outcome struct{ listener, rules []string }
	steps := []struct {
		ranges              string
		amphora, ovn, plain outcome
	}{
		{
			ranges:  office + "," + partner,
			amphora: outcome{[]string{office, partner}, []string{network}},
			ovn:     outcome{rules: []string{network, office, partner}},
			plain:   outcome{rules: []string{office, partner}},
		},
		{
			ranges:  "0.0.0.0/0",
			amphora: outcome{rules: []string{network}},
			ovn:     outcome{rules: []string{"0.0.0.0/0", network}},
			plain:   outcome{rules: []string{"0.0.0.0/0"}},
		},
		{
			amphora: outcome{[]string{network}, []string{network}},
			ovn:     outcome{rules: []string{network}},
		},
	}
	for _, provider := range []string{"amphora", "ovn", "none"} {
		t.Run(provider, func(t *testing.T) {
			u := newClusterUser(t)
			if provider == "none" {
				u.createCluster("")
			} else {
				u.createCluster("--api-loadbalancer-type public --os-octavia-provider %s", provider)
				balancer := u.only(cloudtest.LoadBalancer)
				equal(t, "the provider", balancer.Text("provider"), provider)
				equal(t, "the load balancer", u.layout(balancer),
					[]string{"TCP 443 > TCP " + u.portOf("control-plane-az1-1").Text("fixed_ips.ip_address") + ":443 checked by " + map[string]string{"amphora": "HTTPS", "ovn": "TCP"}[provider]})
			}
			built := u.cloud.Everything()
			for _, step := range steps {
				if step.ranges == "" {
					u.sh("edit cluster --unset spec.kubernetesApiAccess").succeeds().says("closed", "0.0.0.0/0")
				} else {
					u.edit("cluster --unset spec.kubernetesApiAccess --set spec.kubernetesApiAccess=%s", step.ranges)
				}
				u.update()
				want := map[string]outcome{"amphora": step.amphora, "ovn": step.ovn, "none": step.plain}[provider]
				equal(t, "the rules for ["+step.ranges+"]", u.admitted("masters", "tcp 443"), append(want.rules, "masters", "nodes"))
				if provider != "none" {
					equal(t, "the listener's ranges for ["+step.ranges+"]", u.only(cloudtest.Listener).Texts("allowed_cidrs"), want.listener)
				}
			}
			equal(t, "the resources", inventory(u.cloud.Everything()), inventory(built))
			u.deleteClusterLeavesOnly()
		})
	}
}

// without returns the resources that are not among the others.
func without(resources []cloudtest.Resource, others ...cloudtest.Resource) []cloudtest.Resource {
	return where(resources, func(r cloudtest.Resource) bool { return !slices.Contains(ids(others...), r.ID()) })
}

func TestDeletingAClusterSparesThoseOfSimilarNames(t *testing.T) {
	u := newUser(t).withStore("b.a.example")
	sameName := u.colleague().withStore("a.example")
	u.createCluster("")
	sameName.createCluster("")
	others := u.cloud.Everything()

	u.env["PLUMB_CLUSTER"] = "a.example"
	u.storeCluster("")
	u.update().leavesAlone(others...)
	equal(t, "what the third cluster has", countByKind(without(u.cloud.Everything(), others...)), map[string]int{
		"Network": 1, "Subnet": 1, "Router": 1, "Port": 2, "FloatingIP": 1, "SecurityGroup": 2, "KeyPair": 1, "ServerGroup": 2, "Server": 1, "Volume": 1, "Image": 1,
	})

	u.deleteClusterLeavesOnly(others...).leavesAlone(others...)
	u.sh("update cluster b.a.example --yes").succeeds().writesNothing()
	sameName.sh("update cluster --yes").succeeds().writesNothing()
}

func TestAnEmptyUpdateCostsTheSameWhateverTheClustersSize(t *testing.T) {
	u := newSandboxUser(t).withStore(demo)
	u.cloud.Create(cloudtest.SecurityGroup, "{name: monitoring}")
	u.storeCluster("--api-loadbalancer-type public --node-security-groups monitoring")
	cost := func(least, most int) map[string]int {
		u.edit("ig nodes-az1 --set spec.minSize=%d --set spec.maxSize=%d", least, most)
		u.sh("update cluster --yes").succeeds()
		equal(t, "the number of servers", len(u.cloud.List(cloudtest.Server)), 1+least)
		// A view is read again after two paces, which at the tests' own can pass between two plans.
		defer func(pace string) { u.env["PLUMB_PACE"] = pace }(u.env["PLUMB_PACE"])
		u.env["PLUMB_PACE"] = "10s"
		counts, requests := map[string]int{}, u.sh("update cluster --yes").succeeds().writesNothing().requests
		for _, request := range requests {
			counts[request.Method+" "+request.Path]++
		}
		t.Logf("%d to %d nodes cost %d requests: %v", least, most, len(requests), counts)
		return counts
	}
	few := cost(3, 3)
	for _, most := range []int{100, 200} {
		equal(t, fmt.Sprintf("requests for 100 nodes of at most %d, against 3", most), cost(100, most), few)
	}
}
