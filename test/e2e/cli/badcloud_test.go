package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

var life = []stage{creating, updating, replacing, deleting}

// undisturbedDumps returns the dump after each stage of life, on a cloud that behaves.
func undisturbedDumps(t *testing.T) (dumps [][]string) {
	inMemoryNow(t, func(u *user) {
		u.addBystander()
		for _, s := range life {
			_, dump := u.runStage(s)
			dumps = append(dumps, dump)
		}
	})
	return dumps
}

// runLifecycle takes one command for each stage, and must end each as an undisturbed run does.
func (u *user) runLifecycle(dumps [][]string, fault sandbox.Interceptor) {
	u.t.Helper()
	b := u.addBystander()
	u.cloud.Proxy.Intercept(fault)
	for i, s := range life {
		_, got := u.runStage(s)
		equal(u.t, "the project after "+s.name, got, dumps[i])
	}
	u.spares(b)
}

func TestOneCommandIsEnoughThoughOneRequestInFiveFails(t *testing.T) {
	t.Parallel()
	dumps := undisturbedDumps(t)
	for seed, name := range cloudtest.TransientFaultNames() {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(u *user) {
				u.waitLimit = "10h"
				u.runLifecycle(dumps, cloudtest.OneIn(5, uint64(seed), name))
			})
		})
	}
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("all of them, seed ", seed), func(t *testing.T) {
			inMemory(t, func(u *user) {
				u.waitLimit = "10h"
				u.runLifecycle(dumps, cloudtest.OneIn(5, seed, cloudtest.TransientFaultNames()...))
			})
		})
	}
}

func TestOddButHonestCloudsMakeNoDifference(t *testing.T) {
	t.Parallel()
	dumps := undisturbedDumps(t)
	for name, oddity := range map[string]sandbox.Interceptor{
		"pages of two":                       pagesOfTwo,
		"lists that lag":                     cloudtest.Lagging(3 * time.Second),
		"tokens that are revoked in mid-run": revoking(25),
		"Nova 2.64 and Cinder 3.42":          versionsUpTo(map[string]int{"compute 2.": 64, "volume 3.": 42}),
	} {
		t.Run(name, func(t *testing.T) { inMemory(t, func(u *user) { u.runLifecycle(dumps, oddity) }) })
	}
}

// pagesOfTwo is a cloud whose largest page is two, without Plumb's having asked.
func pagesOfTwo(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
	if query := r.URL.Query(); r.Method == http.MethodGet && !strings.HasPrefix(r.URL.Path, "/identity") {
		query.Set("limit", "2")
		r.URL.RawQuery = query.Encode()
	}
	cloud.ServeHTTP(w, r)
}

// revoking refuses each token after so many requests.
func revoking(requests int) sandbox.Interceptor {
	var mu sync.Mutex
	uses := map[string]int{}
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		mu.Lock()
		token := r.Header.Get("X-Auth-Token")
		uses[token]++
		if token != "" && uses[token] > requests {
			r.Header.Set("X-Auth-Token", "revoked")
		}
		mu.Unlock()
		cloud.ServeHTTP(w, r)
	}
}

func versionsUpTo(newest map[string]int) sandbox.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		for prefix, last := range newest {
			var asked int
			if _, err := fmt.Sscanf(r.Header.Get("OpenStack-API-Version"), prefix+"%d", &asked); err == nil && asked > last {
				_, major, _ := strings.Cut(prefix, " ")
				w.WriteHeader(http.StatusNotAcceptable)
				fmt.Fprintf(w, `{"computeFault": {"code": 406, "message": "Version %s%d is not supported by the API. Minimum is %[1]s0 and maximum is %[1]s%[3]d."}}`, major, asked, last)
				return
			}
		}
		cloud.ServeHTTP(w, r)
	}
}

func TestAFailedSecondPageLeadsToNoWrite(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork)
		for i := range 5 {
			u.declare("Port/p%d: {resource: {networkRef: shop}}\nServerGroup/g%[1]d: {resource: {policy: affinity}}", i)
		}
		u.apply()
		later := func(r *http.Request) bool { return r.URL.Query().Has("marker") || r.URL.Query().Has("offset") }
		for _, status := range []int{http.StatusInternalServerError, http.StatusNotFound, http.StatusForbidden} {
			u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
				sandbox.Fail(later, status, 0)(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { pagesOfTwo(w, r, cloud) }))
			})
			u.plumb("apply", "--yes", "--prune").fails().says("cannot read", "Port", "ServerGroup").writesNothing()
			u.plumb("delete", "--yes").fails().says("cannot read").writesNothing()
		}
		u.cloud.Proxy.Intercept(pagesOfTwo)
		u.planIsEmpty()
	})
}

func TestARefusalIsReportedAndTheNextRunGoesOn(t *testing.T) {
	t.Parallel()
	want := undisturbedDumps(t)[0]
	for _, status := range []int{http.StatusForbidden, http.StatusRequestEntityTooLarge} {
		for _, collection := range []string{"/subnets", "/security-group-rules", "/volumes", "/servers", "/loadbalancers"} {
			t.Run(fmt.Sprint(status, " for ", collection[1:]), func(t *testing.T) {
				inMemory(t, func(u *user) {
					u.addBystander()
					declareEveryKind(u)
					u.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodPost, collection), status, 0))
					u.plumb(applyAll...).fails().says(http.StatusText(status))
					u.cloud.Proxy.Intercept(nil)
					_, got := u.runStage(creating)
					equal(u.t, "the project", got, want)
				})
			})
		}
	}
}

func TestNoCommandWaitsForEver(t *testing.T) {
	t.Parallel()
	for name, silent := range map[string]sandbox.Matcher{
		"logins": sandbox.Match("", "/auth/tokens"), "reads": sandbox.Match(http.MethodGet, ""), "writes": cloudtest.Writes,
		"uploads": sandbox.Match(http.MethodPut, "/file"), "calls to Neutron": sandbox.Match("", "/network/"), "calls to Nova": sandbox.Match("", "/compute/"),
		"calls to Cinder": sandbox.Match("", "/volume/"), "calls to Glance": sandbox.Match("", "/image/"), "calls to Octavia": sandbox.Match("", "/load-balancer/"),
	} {
		for _, faultName := range []string{"no answer", "401", "503", "429 with Retry-After"} {
			t.Run(name+" get "+faultName, func(t *testing.T) {
				inMemory(t, func(u *user) {
					declareEveryKind(u)
					u.waitLimit = "20m"
					if faultName == "no answer" || faultName == "429 with Retry-After" {
						u.waitLimit = "5h"
					}
					// A whole service fails in mid-run, once it has taken a write.
					var down atomic.Bool
					down.Store(!strings.HasPrefix(name, "calls"))
					u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
						if silent(r) && (down.Load() || cloudtest.Writes(r) && down.Swap(true)) {
							cloudtest.TransientFaults[faultName](w, r, cloud)
						} else {
							cloud.ServeHTTP(w, r)
						}
					})
					if strings.Contains(u.plumb(applyAll...).fails().output, "--timeout") {
						u.t.Error("only --timeout ended it")
					}
				})
			})
		}
	}
}

// A cloud with only provider networks has no routers, and some back ends have no tags, revisions or port security.
func TestACloudWithoutExtensions(t *testing.T) {
	inMemory(t, func(u *user) {
		plain := cloudtest.Edited(func(r *http.Request, reply cloudtest.JSON) {
			if strings.HasSuffix(r.URL.Path, "/extensions") {
				reply["extensions"] = []cloudtest.JSON{{"alias": "security-group"}}
			}
			for key := range reply {
				for _, resource := range reply.Objects(key) {
					for _, attribute := range []string{"tags", "revision_number", "allowed_address_pairs", "port_security_enabled", "stateful", "dns_domain"} {
						delete(resource, attribute)
					}
				}
			}
		})
		u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
			if !strings.HasPrefix(r.URL.Path, "/network") {
				cloud.ServeHTTP(w, r)
				return
			}
			if slices.ContainsFunc([]string{"/routers", "/floatingips", "/trunks", "/tags"}, func(part string) bool { return strings.Contains(r.URL.Path, part) }) {
				r.URL.Path, r.URL.RawPath = "/network/v2.0/nothing", ""
			}
			r.Header.Del("If-Match")
			plain(w, r, cloud)
		})
		u.declare(shopNetwork + webServer + "SecurityGroup/web: {resource: {}}")
		if first := u.apply(); strings.Contains(first.output, "Warning") {
			t.Error("what the cloud does not offer is no cause for a warning")
		}
		u.set("Port/web", "resource.securityGroupRefs", "[web]")
		u.apply()
		equal(t, "the port's groups", u.cloud.Named(cloudtest.Port, "web").Texts("security_groups"), ids(u.cloud.Named(cloudtest.SecurityGroup, "web")))

		u.declare("Router/edge: {resource: {}}")
		u.plumb("apply", "--yes").fails().says("does not offer routers").writesNothing()
		u.forget("Router/edge")
		u.deleteLeavesOnly()
	})
}
