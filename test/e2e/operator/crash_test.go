package operator

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const smallStack = network + flavorAndImage + `
SecurityGroup/web: {resource: {rules: [{ethertype: IPv4, protocol: tcp}]}}
Port/web: {resource: {networkRef: net, securityGroupRefs: [web]}}
Volume/data: {resource: {size: 1}}
Server/web: {resource: {flavorRef: small, imageRef: os, ports: [{portRef: web}], volumes: [{volumeRef: data}]}}
`

var oneOfEach = []string{"Network/net", "Port/web", "SecurityGroup/web", "Server/web", "Subnet/net", "Volume/data"}

// dieAtEachWrite starts one operator after another until done. Each dies with its first write done and unanswered,
// and from then on reaches neither the cloud nor the API server.
func (u *tenant) dieAtEachWrite(done func() bool) (deaths int) {
	u.t.Helper()
	defer u.cloud.Proxy.Intercept(nil)
	for ; ; deaths++ {
		var dead atomic.Bool
		u.cloud.Proxy.CrashAt(cloudtest.Instant{Nth: 1, After: true}, func() { dead.Store(true) })
		r := u.prepare()
		r.intercept = func(*http.Request) error {
			if dead.Load() {
				return errors.New("the process is dead")
			}
			return nil
		}
		r.start()
		u.eventually("the operator dies or is done", func() bool { return dead.Load() || done() })
		r.stop()
		if !dead.Load() {
			return deaths
		}
	}
}

func (u *tenant) allAre(want state, keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		obj := u.stub(key)
		err := kube.Client.Get(u.t.Context(), client.ObjectKeyFromObject(obj), obj)
		must(u.t, client.IgnoreNotFound(err))
		if err != nil {
			obj.Object = nil
		}
		return !want.holds(object{obj.Object})
	})
}

func TestAnOperatorThatDiesAtEveryWriteLosesNothing(t *testing.T) {
	u := newTenant(t)
	u.apply(smallStack)
	keys := u.keys()
	deaths := u.dieAtEachWrite(func() bool { return u.allAre(ready, keys) })
	equal(t, "resources", u.inventory(), oneOfEach)

	u.apply(`Port/web: {resource: {networkRef: net}}
Server/web: {resource: {flavorRef: small, imageRef: os, ports: [{portRef: web}]}}`)
	deaths += u.dieAtEachWrite(func() bool {
		if hint := consentHint.FindStringSubmatch(u.get("Server/web").message()); hint != nil {
			u.annotate("Server/web", api.AnnotationAllowDisruption, hint[1])
		}
		return u.allAre(ready, keys)
	})
	equal(t, "resources after an edit", u.inventory(), oneOfEach)
	equal(t, "the port's groups", u.cloud.Named(cloudtest.Port, "web").Texts("security_groups"), nil)
	equal(t, "the volume", u.cloud.Named(cloudtest.Volume, "data").Text("status"), "available")

	u.delete(keys...)
	deaths += u.dieAtEachWrite(func() bool { return u.allAre(gone, keys) })
	equal(t, "what is left", u.inventory(), nil)
	t.Logf("%d operators died", deaths)
	if deaths < 20 {
		t.Error("too few to have tested every write")
	}
}

// The old leader's creates reach the cloud only after the new one has sent its own.
func TestCreatesThatLandAfterALeaderChangeLeaveNoDuplicateUnreported(t *testing.T) {
	u := newTenant(t)
	var held atomic.Int64
	var landed sync.WaitGroup
	land := make(chan struct{})
	u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		if r.Method != http.MethodPost || !cloudtest.Writes(r) {
			cloud.ServeHTTP(w, r)
			return
		}
		late := r.Clone(context.Background())
		landed.Go(func() {
			<-land
			cloud.ServeHTTP(httptest.NewRecorder(), late)
		})
		held.Add(1)
		panic(http.ErrAbortHandler)
	})
	leader := u.startOperator(electing, pollingOnly)
	u.apply(smallStack)
	u.eventually("the first creates are on their way", func() bool { return held.Load() >= 3 })
	u.startOperator(electing)
	leader.stop()
	u.cloud.Proxy.Intercept(nil)
	u.settle()

	close(land)
	landed.Wait()
	u.await("Volume/data", explains("the duplicate"))
	kept := u.get("Volume/data").Text("status.id")
	equal(t, "the volume that status names", u.cloud.Named(cloudtest.Server, "web").Text("os-extended-volumes:volumes_attached.id"), kept)
	for _, volume := range u.cloud.List(cloudtest.Volume) {
		if volume.ID() != kept {
			u.cloud.Delete(u.cloud.Await(volume, "status", "available"))
		}
	}
	u.eventually("the other duplicates are gone", func() bool { return slices.Equal(u.inventory(), oneOfEach) })
	u.settle()
	if message := u.get("Volume/data").message(); strings.Contains(message, "duplicate") {
		t.Errorf("the volume still says %q", message)
	}
}
