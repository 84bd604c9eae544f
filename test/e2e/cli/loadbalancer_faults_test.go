package cli

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// answering stands in for Octavia's reply to the requests that match.
func (u *user) answering(matches func(*http.Request) bool, status int, body string) {
	u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !matches(r) {
			next.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

func TestOtherKindsWorkWithoutTheRoleForOctavia(t *testing.T) {
	u := newUser(t)
	u.answering(func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/lbaas/") },
		http.StatusForbidden, `{"faultcode": "Client", "faultstring": "Policy does not allow this request to be performed."}`)
	u.declare(shopNetwork + webPort)
	if output := u.apply("--prune").output; strings.Contains(output, "Octavia") {
		t.Error("a user who declares no load balancer is told of Octavia")
	}
	u.declareBalancer("provider: ovn")
	u.plumb("plan").fails().says("load-balancer_member")
	u.forget(webBalancer)
	u.deleteLeavesOnly()
}

func TestAnOldOctaviaServesWhatItCanAndSaysWhatItCannot(t *testing.T) {
	u := newUser(t)
	root, _, _ := strings.Cut(u.cloud.URL(cloudtest.LoadBalancer), "v2/lbaas")
	u.answering(func(r *http.Request) bool { return r.URL.Path == "/"+strings.SplitN(root, "/", 4)[3] },
		http.StatusOK, `{"versions": [{"id": "v2.0"}, {"id": "v2.4"}]}`)
	u.declareBalancer("provider: amphora", "{protocol: TCP, port: 80}")
	u.apply()
	equal(t, "the tags", u.web().Text("tags"), "")
	u.listen("{protocol: TCP, port: 80, allowedCIDRs: [10.0.0.0/8]}")
	u.plumb("apply", "--yes").fails().says("too old for allowed CIDRs", "2.12").writesNothing()
}

func TestListsThatDisagreeLeadToNoWrite(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora", webListener)
	u.apply()
	for _, collection := range []string{"listeners", "pools", "healthmonitors", "members"} {
		var answered atomic.Bool
		u.answering(func(r *http.Request) bool {
			return strings.HasSuffix(r.URL.Path, "/"+collection) && !answered.Swap(true)
		},
			http.StatusOK, `{"`+collection+`": []}`)
		u.plumb("apply", "--yes").succeeds().writesNothing()
		equal(t, "the list of "+collection+" was tampered with", answered.Load(), true)
	}
}

func TestAWriteThatMeetsAPendingLoadBalancerIsRetried(t *testing.T) {
	u := newUser(t)
	u.declareBalancer("provider: amphora")
	u.apply()
	var clashes atomic.Int32
	u.answering(func(r *http.Request) bool { return cloudtest.Writes(r) && clashes.Add(1) <= 7 },
		http.StatusConflict, `{"faultcode": "Client", "faultstring": "Load Balancer 1 is immutable and cannot be updated."}`)
	u.listen("{protocol: TCP, port: 80}")
	u.apply()
	u.webHas("TCP 80")
}

// newSandboxUser is newUser for what only the sandbox can be made to do.
func newSandboxUser(t *testing.T) *user {
	t.Parallel()
	return userOf(t, cloudtest.NewSandbox(t, cloudtest.Member), cloudtest.Unique("owner"))
}

func TestPartsInErrorAreRepairedAndALoadBalancerThatServesIsNotReplaced(t *testing.T) {
	u := newSandboxUser(t)
	u.declareBalancer("provider: amphora", webListener)
	u.cloud.Sandbox.FailLoadBalancerCreates(1)
	u.plumb("apply", "--yes").fails().says("ERROR")
	u.apply().sendsOctavia("DELETE loadbalancers", "POST loadbalancers")

	pool := u.only(cloudtest.Pool)
	for _, part := range []cloudtest.Resource{u.cloud.Members(pool)[0], u.only(cloudtest.Monitor), pool, u.only(cloudtest.Listener), u.web()} {
		if err := u.cloud.Sandbox.PutInError(part.ID()); err != nil {
			t.Fatal(err)
		}
		if part.Kind != cloudtest.LoadBalancer {
			u.apply().says("ERROR")
			equal(t, "the status of the "+part.Kind.Name, u.cloud.Read(part).Text("provisioning_status"), "ACTIVE")
		}
	}
	u.plumb("apply", "--yes", "--allow-disruption").fails().says("failover").writesNothing()
	u.deleteLeavesOnly()
}

func TestWithOVNNoMonitorMakesWayInVainOrIfItIsSomeoneElses(t *testing.T) {
	u := newSandboxUser(t)
	u.declareWeb("ovn")
	u.apply()
	u.cloud.Sandbox.SetQuota("listener", 1)
	u.listen(webListener, "{protocol: TCP, port: 81}")
	u.plumb("apply", "--yes").fails().says("Quota").leavesAlone(u.only(cloudtest.Monitor))

	u.cloud.Sandbox.SetQuota("listener", 2)
	pool := u.cloud.Create(cloudtest.Pool, "{protocol: TCP, lb_algorithm: SOURCE_IP_PORT, loadbalancer_id: %q}", u.web().ID())
	theirs := u.cloud.Create(cloudtest.Monitor, "{pool_id: %q, type: TCP, delay: 5, timeout: 3, max_retries: 1}", pool.ID())
	u.plumb("apply", "--yes").fails().says(theirs.ID(), "not Plumb's").writesNothing()
}
