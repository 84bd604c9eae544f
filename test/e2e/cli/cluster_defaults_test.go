package cli

import (
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestANewClusterIsClosedAndKeepsItsControlPlaneApart(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("--control-plane-count 3 --node-count 1 --networking calico")
	u.sh("create ig batch --set spec.minSize=1").succeeds()
	u.update().says("a kubeconfig names only the first", "run on the same host")
	members := u.clusterMembers("control-plane-az1-1-1", "control-plane-az1-2-1", "control-plane-az1-3-1", "nodes-az1-1", "batch-1")
	for i, floatingIPs := range []int{1, 1, 1, 0, 0} {
		equal(t, "the floating IPs of "+members[i].server.String(), len(members[i].floatingIPs), floatingIPs)
		equal(t, "the config drive of "+members[i].server.String(), members[i].server.Text("config_drive"), "True")
	}
	shared := u.cloud.Named(cloudtest.ServerGroup, demo+"-control-plane")
	equal(t, "the control plane's policy", shared.Text("policy"), "soft-anti-affinity")
	equal(t, "its server group", shared.Texts("members"), ids(members[0].server, members[1].server, members[2].server))
	for _, group := range []string{"masters", "nodes"} {
		equal(t, "who may use SSH on "+group, u.admitted(group, "tcp 22"), nil)
		equal(t, "who may send IP in IP to "+group, append(u.admitted(group, "4"), u.admitted(group, "ipip")...), []string{"masters", "nodes"})
	}
	equal(t, "who may ask to join", u.admitted("masters", "tcp 3988"), []string{"nodes"})
	u.sh("edit cluster --set spec.kubernetesApiAccess=192.0.2.0/24").fails().says("beside 0.0.0.0/0", "--unset spec.kubernetesApiAccess")
	u.deleteClusterLeavesOnly()
}

func TestSSHFollowsAnAccessRangeThatIsGiven(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string][]string{
		"--admin-access 0.0.0.0/0":                                 nil,
		"--admin-access 192.0.2.0/24":                              {"192.0.2.0/24"},
		"--admin-access 192.0.2.0/24 --ssh-access 198.51.100.7/32": {"198.51.100.7/32"},
	} {
		t.Run(flags, func(t *testing.T) {
			u := newClusterUser(t)
			u.sh("create cluster --ssh-access 0.0.0.0/0,192.0.2.0/24").fails().says("--ssh-access has other ranges beside 0.0.0.0/0")
			u.createCluster("%s", flags)
			equal(t, "who may use SSH", u.admitted("masters", "tcp 22"), want)
			u.deleteClusterLeavesOnly()
		})
	}
}
