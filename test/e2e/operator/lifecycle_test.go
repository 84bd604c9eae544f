package operator

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// stack has objects that depend on each other, and on a Secret, in most of the ways there are.
const stack = network + flavorAndImage + `
Network/public: {managementPolicy: unmanaged, import: {filter: {name: public}}}
Router/edge: {resource: {externalGateways: [{networkRef: public}]}}
RouterInterface/edge: {type: Subnet, routerRef: edge, subnetRef: net}
SecurityGroup/web: {resource: {}}
Port/web: {resource: {networkRef: net, addresses: [{subnetRef: net}], securityGroupRefs: [web]}}
FloatingIP/web: {resource: {description: web, floatingNetworkRef: public, portRef: web}}
Volume/data: {resource: {size: 1}}
Secret/boot: {value: "#cloud-config"}
Server/web: {resource: {flavorRef: small, imageRef: os, ports: [{portRef: web}], volumes: [{volumeRef: data}], userData: {secretRef: boot}}}
`

var stackResources = []string{
	"FloatingIP/web", "Network/net", "Port/edge", "Port/web", "Router/edge", "SecurityGroup/web", "Server/web", "Subnet/net", "Volume/data",
}

func TestObjectsAndSecretsMayComeAndGoInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range labOrSandbox[uint64](1, 4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			u := newTenant(t)
			u.delete(credentials)
			u.startOperator()
			objects := u.parse(stack+`%s: {clouds.yaml: %q}`, credentials, u.cloud.CloudsYAML())
			random := rand.New(rand.NewPCG(seed, 0))

			for _, i := range random.Perm(len(objects)) {
				u.applyObjects(objects[i])
			}
			u.settle()
			equal(t, "resources", u.inventory(), stackResources)

			for _, i := range random.Perm(len(objects)) {
				u.delete(keyOf(objects[i]))
			}
			for _, obj := range objects {
				u.await(keyOf(obj), gone)
			}
			equal(t, "resources", u.inventory(), nil)
		})
	}
}

func TestFinalizersGuardWhatIsStillInUse(t *testing.T) {
	u := newTenant(t)
	op := u.startOperator()
	u.apply(network)
	u.settle()
	u.cloud.Proxy.Drain()

	u.delete(credentials, "Network/net")
	blocked := u.await("Network/net", explains("still needed by Subnet/"))
	op.restart()
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)
	equal(t, "the network's finalizers", blocked.Text("metadata.finalizers"), "plumb.dev/cleanup")
	equal(t, "the Secret's finalizers", u.get(credentials).Text("metadata.finalizers"), "plumb.dev/in-use")

	u.delete("Subnet/net")
	u.awaitAll(gone, "Subnet/net", "Network/net", credentials)
	equal(t, "resources", u.inventory(), nil)
	u.awaitEvent("Network/net", "Deleted")
}

func TestADetachedResourceOutlivesItsObject(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(`Network/net: {managedOptions: {onDelete: detach}, resource: {description: kept}}`)
	u.settle()

	u.deleteAll()
	equal(t, "the description, without a mark", u.cloud.Named(cloudtest.Network, "net").Text("description"), "kept")
	u.awaitEvent("Network/net", "Released")
	u.await(credentials, has("metadata.finalizers", ""))
}

func TestAnObjectDeletedInMidCreateLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, restarts := range map[string]bool{"without a restart": false, "with a restart": true} {
		t.Run(name, func(t *testing.T) {
			u := newTenant(t)
			op := u.startOperator()
			// The create is held up on its way, and the operator never learns how it went.
			var arrived atomic.Bool
			proceed := make(chan struct{})
			release := sync.OnceFunc(func() { close(proceed) })
			defer release()
			u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
				create := sandbox.Match(http.MethodPost, "/volumes")
				if create(r) {
					arrived.Store(true)
					<-proceed
				}
				sandbox.DropReply(create)(w, r, cloud)
			})

			u.apply(`Volume/data: {resource: {size: 1}}`)
			u.eventually("the create is under way", arrived.Load)
			u.delete("Volume/data")
			u.await("Volume/data", is("Ready", "False"))
			release()
			if restarts {
				op.restart()
			}

			u.await("Volume/data", gone)
			u.cloud.Proxy.Drain()
			equal(t, "resources", u.inventory(), nil)
		})
	}
}

func TestTheSameManifestsOnAnEmptyAPIServerWriteNothing(t *testing.T) {
	u := newTenant(t)
	op := u.startOperator()
	u.apply(stack)
	u.settle()
	manifests, ids := slices.Collect(maps.Values(u.declared)), u.statusIDs()

	// Lose every object, as if with the cluster.
	op.stop()
	for _, key := range u.keys() {
		u.patch(key, `{metadata: {finalizers: null}}`)
	}
	u.deleteAll()
	u.cloud.Proxy.Drain()

	op.start()
	u.applyObjects(manifests...)
	u.settle()
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)
	equal(t, "ids", u.statusIDs(), ids)
}

func (u *tenant) statusIDs() map[string]string {
	u.t.Helper()
	ids := map[string]string{}
	for _, key := range u.keys() {
		ids[key] = u.get(key).Text("status.id")
	}
	return ids
}

func TestAServerWaitsForItsUserData(t *testing.T) {
	u := newTenant(t)
	u.startOperator()
	u.apply(flavorAndImage + `Server/db: {resource: {flavorRef: small, imageRef: os, ports: [], userData: {secretRef: boot}}}`)
	u.await("Server/db", explains("boot").and(is("Progressing", "True")))
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)

	u.apply(`Secret/boot: {value: "#cloud-config"}`)
	u.settle()
	var sent []string
	for _, r := range u.cloud.Proxy.Drain() {
		sent = append(sent, r.Body.Texts("server.user_data")...)
	}
	equal(t, "the user data that Nova was sent", sent, []string{base64.StdEncoding.EncodeToString([]byte("#cloud-config"))})

	t.Log("Losing the Secret afterwards does the server no harm.")
	u.delete("Secret/boot")
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)
	u.cloud.Call(http.MethodPost, u.cloud.Named(cloudtest.Server, "db").URL+"/action", `{os-stop: null}`)
	u.await("Server/db", shows("SHUTOFF"))
}

func TestWhatAQuotaRefusedAppearsOnceThereIsRoom(t *testing.T) {
	u := newTenant(t)
	// The lab has no quotas, so the proxy refuses in each service's words.
	refusals := []struct {
		key, path, quota string
		status           int
		body             string
	}{
		{
			"Network/net", "/networks", "network", http.StatusConflict,
			`{"NeutronError": {"type": "OverQuota", "message": "Quota exceeded for resources: ['network'].", "detail": ""}}`,
		},
		{
			"Server/db", "/servers", "instances", http.StatusForbidden,
			`{"forbidden": {"code": 403, "message": "Quota exceeded for instances: Requested 1, but already used 0 of 0 instances"}}`,
		},
		{
			"Volume/data", "/volumes", "volumes", http.StatusRequestEntityTooLarge,
			`{"overLimit": {"code": 413, "message": "VolumeLimitExceeded: Maximum number of volumes allowed (0) exceeded for quota 'volumes'.", "retryAfter": "0"}}`,
		},
	}
	u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		for _, refusal := range refusals {
			if sandbox.Match(http.MethodPost, refusal.path)(r) {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(refusal.status)
				_, _ = io.WriteString(w, refusal.body)
				return
			}
		}
		cloud.ServeHTTP(w, r)
	})
	u.startOperator()
	u.apply(flavorAndImage + `
Network/net: {resource: {}}
Server/db: {resource: {flavorRef: small, imageRef: os, ports: []}}
Volume/data: {resource: {size: 1}}`)
	for _, refusal := range refusals {
		u.await(refusal.key, explains("quota").and(explains(refusal.quota)).and(is("Progressing", "True")))
	}

	u.cloud.Proxy.Intercept(nil)
	u.settle()
	equal(t, "resources", u.inventory(), []string{"Network/net", "Server/db", "Volume/data"})
}
