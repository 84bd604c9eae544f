package rollout

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cluster/agent"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const first, second, third = "control-plane-az1-1-1", "control-plane-az1-2-1", "control-plane-az1-3-1"

func (w *world) backends() []cloudtest.Resource {
	return w.cloud.Members(w.cloud.List(cloudtest.Pool)[0])
}

// etcdIs checks that each of these members has the data, and knows just them, as voters.
func (w *world) etcdIs(members ...string) {
	w.Helper()
	for _, member := range members {
		w.equal("the data of "+member, w.etcdctl(w.guest(member), "get shop --print-value-only"), "open")
		list := w.etcdctl(w.guest(member), "member list")
		w.equal("the voters of "+member, []int{strings.Count(list, ", false"), strings.Count(list, ":2380")}, []int{len(members), len(members)})
	}
}

// forgetsNewMembers shows all of a pool's members but these as if they had been PENDING_CREATE for years.
func forgetsNewMembers(old []cloudtest.Resource) sandbox.Interceptor {
	return func(reply http.ResponseWriter, r *http.Request, cloud http.Handler) {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/members") {
			cloud.ServeHTTP(reply, r)
			return
		}
		answer, list := httptest.NewRecorder(), cloudtest.JSON{}
		cloud.ServeHTTP(answer, r)
		_ = json.Unmarshal(answer.Body.Bytes(), &list)
		for _, member := range list.Objects("members") {
			if !slices.ContainsFunc(old, func(m cloudtest.Resource) bool { return m.ID() == member.Text("id") }) {
				member["provisioning_status"], member["updated_at"] = "PENDING_CREATE", "2020-01-01T00:00:00"
			}
		}
		_ = json.NewEncoder(reply).Encode(list)
	}
}

func TestAControlPlaneIsReplacedWithItsQuorumKept(t *testing.T) {
	w := newWorld(t, "--node-count 0 --control-plane-count 3 --api-loadbalancer-type public --os-octavia-provider amphora")
	w.etcdctl(w.guest(first), "put shop open")
	w.beforeDelete = func(g *guest) {
		w.isDrained(g)
		w.etcdIs(first, second, third)
		backends := w.backends()
		w.equal("the backends when "+g.member+" goes", len(backends), 2)
		for _, backend := range backends {
			if backend.Text("address") == g.address || backend.Text("provisioning_status") != "ACTIVE" {
				t.Errorf("when %s is deleted, the load balancer has %v", g.member, backend.JSON)
			}
		}
	}
	w.plumb(0, "edit cluster --set spec.kubeAPIServer.logLevel=4")
	w.plumb(0, "update cluster --yes --allow-disruption", "use plumb rolling-update cluster")
	const roll = "rolling-update cluster" + briskly

	t.Log("While the load balancer's members cannot be changed, no server is deleted.")
	memberWrites := func(r *http.Request) bool { return cloudtest.Writes(r) && strings.Contains(r.URL.Path, "/members") }
	w.fault.Store(new(sandbox.Fail(memberWrites, http.StatusInternalServerError, 0)))
	w.plumb(1, roll+"--timeout 6s", "LoadBalancer/", "halted, with 0 replaced")

	t.Log("Nor does one while another's etcd is down, though its Node looks well.")
	w.fault.Store(nil)
	w.guest(third).stopEtcd()
	w.plumb(1, roll+"--validation-timeout 1s", "the etcd of "+third+" is not healthy")
	w.equal("the servers deleted", w.deleted, []string{})
	w.startEtcd(w.guest(third))

	t.Log("A new server that the load balancer never takes in stops the roll, and the next one too.")
	w.fault.Store(new(forgetsNewMembers(w.backends())))
	for range 2 {
		w.plumb(1, roll, "member for "+first, "PENDING_CREATE", "halted")
		w.equal("the servers deleted", w.deleted, []string{first})
	}
	w.equal("the load balancer", w.cloud.List(cloudtest.LoadBalancer)[0].Text("provisioning_status"), "ACTIVE")

	w.fault.Store(nil)
	w.plumb(0, roll, "Done: 2 replaced.")
	w.equal("the servers deleted", w.deleted, []string{first, second, third})
	w.equal("the members", w.members(), []string{first, second, third})
	w.equal("the backends", len(w.backends()), 3)
	w.etcdIs(first, second, third)

	t.Log("The founder loses its volume too. While it finds no other member it waits, and then it joins.")
	w.beforeDelete = nil
	volume := w.cloud.Named(cloudtest.Volume, "az1-1.etcd-main.demo.k8s.local")
	w.cloud.Delete(w.cloud.Named(cloudtest.Server, first+"-demo-k8s-local"))
	w.cloud.Delete(w.cloud.Await(volume, "status", "available"))
	w.failBoots = true
	w.plumb(0, "update cluster --yes")
	w.playGuests()
	w.write(w.guest(first).volume+"/member/snap/db", "what a failed join leaves")
	alone := w.guest(first).etcd
	alone.Config.ControlPlane = []string{alone.Config.Address}
	if _, err := alone.Prepare(t.Context()); !errors.Is(err, agent.ErrNoEtcd) {
		t.Errorf("alone, it ends with %v", err)
	}
	w.failBoots = false
	w.plumb(0, "validate cluster --wait 3m --interval 200ms")
	w.etcdIs(first, second, third)

	t.Log("Servers that are removed for good leave etcd first, even one that is lost already.")
	w.plumb(0, "edit cluster --unset spec.etcdClusters[0].etcdMembers[2] --unset spec.etcdClusters[0].etcdMembers[1]")
	w.cloud.Delete(w.cloud.Named(cloudtest.Server, third+"-demo-k8s-local"))
	w.playGuests()
	w.plumb(0, "delete ig control-plane-az1-3 --yes")
	w.etcdIs(first, second)
	w.plumb(0, "delete ig control-plane-az1-2 --yes")
	w.etcdIs(first)
}
