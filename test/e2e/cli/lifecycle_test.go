package cli

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// TestAWholeStackIsBuiltHandedOverAndDeleted follows a stack with a resource of
// every kind through its life. Its stages are one test because the stack is dear.
func TestAWholeStackIsBuiltHandedOverAndDeleted(t *testing.T) {
	u := newUser(t)
	u.declareOneOfEach()
	u.set("Router/edge", "resource.routes", "[{destination: 10.244.0.0/24, nextHop: 192.168.10.9}]")

	anInterruptedApplyIsContinuedByTheNext(u)
	stack := u.cloud.Everything()
	equal(t, "resources", countByKind(stack), oneOfEach)
	equal(t, "routes", u.cloud.Named(cloudtest.Router, "edge").Text("routes.nexthop"), "192.168.10.9")
	getTellsEveryID(u, stack)

	// A key pair and a server group keep the mark that they were created with, so they stay with their owner.
	heir := u.colleague()
	heir.forget("KeyPair/ops", "ServerGroup/spread")
	heir.declare(`
KeyPair/ops: {managementPolicy: unmanaged, import: {id: ops}}
ServerGroup/spread: {managementPolicy: unmanaged, import: {id: %q}}`, u.cloud.Named(cloudtest.ServerGroup, "spread").ID())
	// A floating IP has no name, and is known by its address.
	heir.set("FloatingIP/web", "resource.floatingIP", "%s", u.cloud.Named(cloudtest.FloatingIP, "web").Text("floating_ip_address"))

	t.Log("Another owner takes the stack over.")
	heir.apply("--adopt-from", u.owner())
	equal(t, "resources after --adopt-from", ids(u.cloud.Everything()...), ids(stack...))

	releaseLeavesNoMark(heir)
	heir.plumb("plan").fails().says("--adopt")
	heir.apply("--adopt")
	equal(t, "resources after release and --adopt", ids(u.cloud.Everything()...), ids(stack...))

	t.Log("One delete takes the routes, the floating IP, the router and all else, in an order that the cloud accepts.")
	heir.deleteLeavesOnly(where(stack, hasFixedMark)...)
	heir.plumb("delete", "--yes").succeeds().writesNothing()
	u.deleteLeavesOnly()
}

func hasFixedMark(r cloudtest.Resource) bool {
	return r.Kind == cloudtest.KeyPair || r.Kind == cloudtest.ServerGroup
}

// anInterruptedApplyIsContinuedByTheNext presses Ctrl-C while the first create
// of each kind is on its way, which is when a crash would lose the most.
func anInterruptedApplyIsContinuedByTheNext(u *user) {
	var seen sync.Map
	firstOfItsKind := func(r *http.Request) bool {
		if r.Method != http.MethodPost || !cloudtest.Writes(r) {
			return false
		}
		_, again := seen.LoadOrStore(r.URL.Path, true)
		return !again
	}
	defer u.cloud.Proxy.Intercept(nil)
	for interruptions := 0; ; interruptions++ {
		ctx, ctrlC := context.WithCancel(u.t.Context())
		u.cloud.Proxy.Intercept(cloudtest.Before(firstOfItsKind, ctrlC))
		apply := u.plumbUntil(ctx, "apply", "--yes")
		interrupted := ctx.Err() != nil
		ctrlC()
		if interrupted {
			if apply.code == 0 {
				u.t.Errorf("an interrupted apply reported success")
			}
			continue
		}
		apply.succeeds()
		// The network, its subnet, the port and the server can only be created one after another.
		if interruptions < 4 {
			u.t.Errorf("want at least 4 interruptions, got %d", interruptions)
		}
		u.planIsEmpty()
		return
	}
}

func getTellsEveryID(u *user, stack []cloudtest.Resource) {
	reported := u.plumb("get", "-o", "json").succeeds().writesNothing().json().Texts("items.status.id")
	for _, r := range stack {
		if !slices.Contains(reported, r.ID()) {
			u.t.Errorf("get does not tell the id of %s, %s", r, r.ID())
		}
	}
}

func releaseLeavesNoMark(u *user) {
	u.plumb("release", "--yes").succeeds()
	for _, r := range slices.DeleteFunc(u.cloud.Everything(), hasFixedMark) {
		// A rule cannot be changed, and to replace one would interrupt traffic.
		delete(r.JSON, "security_group_rules")
		if text, _ := json.Marshal(r.JSON); strings.Contains(string(text), markPrefix) {
			u.t.Errorf("%s is still marked: %s", r, text)
		}
	}
}
