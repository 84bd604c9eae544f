package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

const demo = "demo.k8s.local"

// newClusterUser is newUser with an empty state store, in which the cluster demo is the one meant.
func newClusterUser(t *testing.T) *user { return newUser(t).withStore(demo) }

func (u *user) withStore(cluster string) *user {
	delete(u.env, "PLUMB_OWNER")
	u.env["PLUMB_STATE"], u.env["PLUMB_CLUSTER"] = filepath.Join(u.env["HOME"], "state"), cluster
	// A command that wants the cluster's API must not dial the servers' addresses, which are only data.
	u.env["PLUMB_API_SERVER"] = "https://127.0.0.1:1"
	return u
}

// sh runs a command line, whose words are parted by spaces.
func (u *user) sh(format string, args ...any) *run {
	u.t.Helper()
	words := strings.Fields(fmt.Sprintf(format, args...))
	// Nothing runs on these servers, and their addresses are only data.
	if line := strings.Join(words, " "); strings.HasPrefix(line, "update cluster") && !strings.Contains(line, "--ports-only") || strings.HasPrefix(line, "delete ig") {
		words = append(words, "--cloudonly")
	}
	if slices.Contains(words, "--yes") {
		return u.execute(u.t.Context(), words, "--timeout", u.waitLimit)
	}
	return u.execute(u.t.Context(), words)
}

// createCluster builds the least that is a cluster: one server in one zone, with a small etcd volume. The flags add to that.
func (u *user) createCluster(flags string, args ...any) {
	u.t.Helper()
	u.storeCluster(flags, args...)
	u.update()
}

func (u *user) storeCluster(flags string, args ...any) {
	u.t.Helper()
	flags = fmt.Sprintf(flags, args...)
	if !strings.Contains(flags, "--zones") {
		flags += " --zones az1"
	}
	u.sh("create cluster --node-count 0 --image lab-image --node-size small --control-plane-size small --os-ext-net public "+
		"--set spec.etcdClusters[*].etcdMembers[*].volumeSize=1 --ssh-public-key %s %s",
		u.save("key.pub", []byte(sshKey(u.t))), flags).succeeds().writesNothing()
}

// edit changes the store, and so must not write to the cloud.
func (u *user) edit(format string, args ...any) {
	u.t.Helper()
	u.sh("edit "+format, args...).succeeds().writesNothing()
}

// update must succeed, and leave a second update nothing to write. It returns the first.
func (u *user) update(flags ...string) *run {
	u.t.Helper()
	first := u.sh("update cluster --yes %s", strings.Join(flags, " ")).succeeds()
	u.sh("update cluster --yes %s", strings.Join(flags, " ")).succeeds().writesNothing()
	return first
}

// deleteClusterLeavesOnly deletes the cluster, after which the project must hold exactly the given resources.
func (u *user) deleteClusterLeavesOnly(resources ...cloudtest.Resource) *run {
	u.t.Helper()
	deleted := u.sh("delete cluster %s --yes", u.env["PLUMB_CLUSTER"]).succeeds()
	equal(u.t, "what is left after delete cluster", inventory(u.cloud.Everything()), inventory(resources))
	u.sh("get cluster %s", u.env["PLUMB_CLUSTER"]).fails()
	return deleted
}

// memberName is what a member of demo, such as nodes-az1-1, is called in the cloud.
func memberName(member string) string { return member + "-demo-k8s-local" }

func (u *user) serverOf(member string) cloudtest.Resource {
	u.t.Helper()
	return u.cloud.Named(cloudtest.Server, memberName(member))
}

func (u *user) portOf(member string) cloudtest.Resource {
	u.t.Helper()
	return u.cloud.Named(cloudtest.Port, "port-"+memberName(member))
}

// clusterMembers checks that the project's servers are exactly these members of demo, each running on its port.
func (u *user) clusterMembers(named ...string) []member {
	u.t.Helper()
	servers, ports, floatingIPs := u.cloud.List(cloudtest.Server), u.cloud.List(cloudtest.Port), u.cloud.List(cloudtest.FloatingIP)
	equal(u.t, "the number of servers", len(servers), len(named))
	var members []member
	for _, name := range named {
		m := member{server: u.cloud.Pick(servers, memberName(name)), port: u.cloud.Pick(ports, "port-"+memberName(name))}
		m.floatingIPs = where(floatingIPs, func(ip cloudtest.Resource) bool { return ip.Text("port_id") == m.port.ID() })
		equal(u.t, "the status of "+m.server.String(), m.server.Text("status"), "ACTIVE")
		equal(u.t, "the server of "+m.port.String(), m.port.Text("device_id"), m.server.ID())
		members = append(members, m)
	}
	return members
}

// admitted returns the ranges and the groups' names from which one of demo's groups lets traffic in, such as "tcp 22".
func (u *user) admitted(group, traffic string) (sources []string) {
	u.t.Helper()
	groups := u.cloud.List(cloudtest.SecurityGroup)
	nameOf := map[string]string{}
	for _, g := range groups {
		nameOf[g.ID()] = strings.TrimSuffix(g.Name(), "."+demo)
	}
	for _, rule := range u.cloud.Pick(groups, group+"."+demo).Objects("security_group_rules") {
		if rule.Text("direction") == "ingress" && strings.TrimSpace(rule.Text("protocol")+" "+rule.Text("port_range_min")) == traffic {
			anywhere := map[string]string{"IPv4": "0.0.0.0/0", "IPv6": "::/0"}[rule.Text("ethertype")]
			sources = append(sources, cmp.Or(nameOf[rule.Text("remote_group_id")], rule.Text("remote_ip_prefix"), anywhere))
		}
	}
	slices.Sort(sources)
	return sources
}

// setsGroupsOf checks that the run's only writes were one PUT to each port, with nothing in it but its security groups.
func (r *run) setsGroupsOf(ports ...cloudtest.Resource) *run {
	r.t.Helper()
	if writes := r.writes(); len(writes) != len(ports) {
		r.t.Errorf("%s should send one write to each of %v, but sent %v", r.command, ports, writes)
	}
	for _, port := range ports {
		writes := r.writesTo(port)
		if len(writes) != 1 || writes[0].Method != http.MethodPut {
			r.t.Fatalf("%s should send one PUT to %s, but sent %v", r.command, port, writes)
		}
		if sent := writes[0].Body.Objects("port")[0]; len(sent) != 1 || sent["security_groups"] == nil {
			r.t.Errorf("%s should send %s only its groups, but sent %v", r.command, port, sent)
		}
	}
	return r
}
