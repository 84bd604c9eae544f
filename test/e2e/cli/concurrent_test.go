package cli

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// jitter has each request, and each answer, take a time of the seed's choosing.
func jitter(seed uint64, longest time.Duration) sandbox.Interceptor {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		mu.Lock()
		there, back := random.Int64N(int64(longest)), random.Int64N(int64(longest))
		mu.Unlock()
		time.Sleep(time.Duration(there))
		cloud.ServeHTTP(w, r) // Its answer is sent when this function returns.
		time.Sleep(time.Duration(back))
	}
}

// TestTwoAppliesAtOnceLeaveOneOfEach lets a duplicate stay only if it may hold data, and is then named.
func TestTwoAppliesAtOnceLeaveOneOfEach(t *testing.T) {
	t.Parallel()
	want := undisturbedDumps(t)[0]
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inMemory(t, func(u *user) {
				b := u.addBystander()
				declareEveryKind(u)
				competitor := u.colleague()
				competitor.env["PLUMB_OWNER"] = u.owner()
				u.cloud.Proxy.Intercept(jitter(seed, 300*time.Millisecond))
				var both sync.WaitGroup
				both.Go(func() { u.plumb("apply", "--yes") })
				both.Go(func() {
					time.Sleep(time.Duration(seed*seed) * 5 * time.Millisecond)
					competitor.plumb("apply", "--yes")
				})
				both.Wait()

				last := u.plumb("apply", "--yes")
				for _, duplicate := range reportedDuplicates(u, last) {
					if duplicate.Kind != cloudtest.Volume && duplicate.Kind != cloudtest.Image && duplicate.Kind != cloudtest.Server {
						u.t.Errorf("a duplicate of %s was left, which holds no data", duplicate)
					}
					u.cloud.Delete(duplicate)
				}
				if last.code != 0 {
					u.plumb("apply", "--yes").succeeds()
				}
				equal(u.t, "the project", u.dumpAtRest(), want)
				u.history = append(u.history, competitor.history...)
				u.spares(b)
			})
		})
	}
}

func reportedDuplicates(u *user, r *run) []cloudtest.Resource {
	return where(u.cloud.Everything(), func(resource cloudtest.Resource) bool {
		return strings.Contains(r.output, "the duplicate "+resource.ID())
	})
}

func TestSomeoneWhoEditsAPortThroughoutLosesNothing(t *testing.T) {
	inMemory(t, func(u *user) {
		u.declare(shopNetwork + webServer + "SecurityGroup/a: {resource: {}}\nSecurityGroup/b: {resource: {}}")
		u.apply()
		port := u.cloud.Named(cloudtest.Port, "web")
		u.cloud.Proxy.Intercept(jitter(1, 300*time.Millisecond))

		// Their edits take no time, so each is made to the port as it then is.
		var groups, tags, pairs []string
		done, editor := make(chan struct{}), sync.WaitGroup{}
		editor.Go(func() {
			for i := 0; ; i++ {
				select {
				case <-done:
					return
				case <-time.After(700 * time.Millisecond):
				}
				now := u.cloud.Read(port)
				switch i % 3 {
				case 0:
					groups = append(groups, u.cloud.Create(cloudtest.SecurityGroup, "{name: lb-sg-%d}", i).ID())
					u.cloud.Update(port, "{security_groups: [%s]}", strings.Join(append(now.Texts("security_groups"), groups[len(groups)-1]), ", "))
				case 1:
					tags = append(tags, fmt.Sprint("theirs-", i))
					u.cloud.Call(http.MethodPut, port.URL+"/tags/"+tags[len(tags)-1], "")
				case 2:
					if len(pairs) < 8 {
						pairs = append(pairs, fmt.Sprint("10.0.0.", i))
						all := append(now.Texts("allowed_address_pairs.ip_address"), pairs[len(pairs)-1])
						u.cloud.Update(port, "{allowed_address_pairs: [{ip_address: %s}]}", strings.Join(all, "}, {ip_address: "))
					}
				}
			}
		})
		for i, group := range []string{"a", "b", "a", "b", "a", "b"} {
			if i == 5 {
				// After a run of bad luck, the pauses are longer than the time between two edits.
				u.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodPut, "/ports").Times(8), http.StatusPreconditionFailed, 0))
			}
			u.set("Port/web", "resource.securityGroupRefs", "[%s]", group)
			u.set("Port/web", "resource.tags", "[ours-%d]", i)
			u.set("Port/web", "resource.allowedAddressPairs", "[{ip: 10.1.0.%d}]", i)
			u.plumb("apply", "--yes").succeeds()
		}
		close(done)
		editor.Wait()

		port = u.cloud.Read(port)
		with := func(theirs []string, ours string) []string { return slices.Sorted(slices.Values(append(theirs, ours))) }
		equal(t, "groups", port.Texts("security_groups"), with(groups, u.cloud.Named(cloudtest.SecurityGroup, "b").ID()))
		equal(t, "tags", unmarked(port.Texts("tags")...), with(tags, "ours-5"))
		equal(t, "address pairs", port.Texts("allowed_address_pairs.ip_address"), with(pairs, "10.1.0.5"))
		if len(where(u.history, func(r cloudtest.Request) bool { return r.Status == http.StatusPreconditionFailed })) == 0 {
			t.Error("no write ever met an edit, so nothing was tested")
		}
	})
}
