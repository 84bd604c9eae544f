package operator

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// The story: a port and a volume are added to a running server. The cloud
// changes their status some time after the attach, and tells no one.
const (
	spares = `
Port/boot: {resource: {networkRef: net, addresses: [{subnetRef: net}]}}
Port/extra: {resource: {networkRef: net, addresses: [{subnetRef: net}]}}
Volume/data: {resource: {size: 1}}
`
	bareServer   = `Server/db: {resource: {flavorRef: small, imageRef: os, ports: [{portRef: boot}]}}`
	loadedServer = `Server/db: {resource: {flavorRef: small, imageRef: os, ports: [{portRef: boot}, {portRef: extra}], volumes: [{volumeRef: data}]}}`
)

// story is a running server, and a port and a volume that it does not have yet.
type story struct {
	*tenant
	operator             *running
	readCounter          *readCounter
	server, port, volume cloudtest.Resource
}

func beginStory(u *tenant, tweaks ...tweak) *story {
	u.t.Helper()
	s := &story{tenant: u, operator: u.startOperator(tweaks...), readCounter: newReadCounter(u)}
	u.apply(network + flavorAndImage + spares + bareServer)
	u.settle()
	s.findResources()
	return s
}

func (s *story) findResources() {
	s.t.Helper()
	s.server = s.cloud.Named(cloudtest.Server, "db")
	s.port = s.cloud.Named(cloudtest.Port, "extra")
	s.volume = s.cloud.Named(cloudtest.Volume, "data")
}

func (s *story) seeAttached() { s.t.Helper(); s.see("ACTIVE", "in-use", s.server.ID()) }

func (s *story) seeDetached() { s.t.Helper(); s.see("DOWN", "available", "") }

// see waits for both objects to show a status, and checks that the cloud agrees.
func (s *story) see(portStatus, volumeStatus, serverID string) {
	s.t.Helper()
	s.readCounter.expect(expectedStatus{"Port/extra", s.port.ID(), portStatus}, expectedStatus{"Volume/data", s.volume.ID(), volumeStatus})
	defer s.readCounter.expect()
	if serverID == "" {
		s.approveUntilReady("Server/db")
	}
	s.await("Port/extra", shows(portStatus).and(has("status.resource.deviceID", serverID)))
	s.await("Volume/data", shows(volumeStatus).and(has("status.resource.attachments.serverID", serverID)))
	s.await("Server/db", ready)

	port, volume := s.cloud.Read(s.port), s.cloud.Read(s.volume)
	equal(s.t, "the port and the volume in the cloud",
		[]string{port.Text("status"), port.Text("device_id"), volume.Text("status"), volume.Text("attachments.server_id")},
		[]string{portStatus, serverID, volumeStatus, serverID})
}

// end checks that the server is still the same one, and that each status has had one writer.
func (s *story) end() {
	s.t.Helper()
	s.settle()
	equal(s.t, "the server", s.cloud.Named(cloudtest.Server, "db").ID(), s.server.ID())
	for _, key := range s.keys() {
		var managers []string
		for _, entry := range s.get(key).Objects("metadata.managedFields") {
			if len(entry.Values("fieldsV1.f:status")) > 0 {
				managers = append(managers, entry.Text("manager"))
			}
		}
		equal(s.t, "the managers of the status of "+key, managers, []string{"plumb"})
	}
}

func TestStatusFollowsATransitionThatComesJustAfterARead(t *testing.T) {
	s := beginStory(newTenant(t, cloudtest.Transition(4*quick.PollInterval)), pollingOnly)
	s.readCounter.stale.Store(true)

	s.apply(loadedServer)
	s.seeAttached()
	s.apply(bareServer)
	s.seeDetached()
	s.end()
}

func TestStatusFollowsWhatIsAttachedByHand(t *testing.T) {
	s := beginStory(newTenant(t))
	s.cloud.Proxy.Drain()

	s.cloud.Call(http.MethodPost, s.server.URL+"/os-interface", `{interfaceAttachment: {port_id: %q}}`, s.port.ID())
	s.cloud.Call(http.MethodPost, s.server.URL+"/os-volume_attachments", `{volumeAttachment: {volumeId: %q}}`, s.volume.ID())
	s.seeAttached()
	s.cloud.Call(http.MethodDelete, s.server.URL+"/os-interface/"+s.port.ID(), "")
	s.cloud.Call(http.MethodDelete, s.server.URL+"/os-volume_attachments/"+s.volume.ID(), "")
	s.seeDetached()

	equal(t, "writes to the cloud", s.cloudWrites(), nil)
	s.end()
}

func TestStatusFollowsWhenTheOperatorRestartsInBetween(t *testing.T) {
	s := beginStory(newTenant(t, cloudtest.Transition(12*quick.PollInterval)), pollingOnly)
	// restartAfter restarts the operator as soon as it has sent a request about the port.
	restartAfter := func(method string) {
		s.eventually("the operator sends a "+method, func() bool {
			return slices.ContainsFunc(s.cloud.Proxy.Drain(), func(r cloudtest.Request) bool {
				return r.Method == method && strings.Contains(r.Path, "/os-interface")
			})
		})
		s.operator.restart()
	}

	s.apply(loadedServer)
	restartAfter(http.MethodPost)
	s.seeAttached()
	s.apply(bareServer)
	s.annotate("Server/db", api.AnnotationAllowDisruption, s.awaitPlan("Server/db", "ports"))
	restartAfter(http.MethodDelete)
	s.seeDetached()
	s.end()
}

func TestAServerMayNameAPortAndAVolumeBeforeTheyExist(t *testing.T) {
	s := beginStory(newTenant(t), pollingOnly)
	s.delete("Port/extra", "Volume/data")
	s.awaitAll(gone, "Port/extra", "Volume/data")

	s.apply(loadedServer)
	s.await("Server/db", is("Ready", "False").and(is("Available", "True")))
	s.apply(spares)
	s.settle()
	s.findResources()
	s.seeAttached()
	s.end()
}

// TestTheStoryHoldsWhateverTheTiming tells the story 200 times, on ten servers. The seed of
// each sets how slow its cloud is, how the edits interleave, and when the operator restarts.
func TestTheStoryHoldsWhateverTheTiming(t *testing.T) {
	t.Parallel()
	for seed := range labOrSandbox[uint64](1, 10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			upTo := func(paces int64) time.Duration {
				return time.Duration(1 + random.Int64N(paces*int64(quick.PollInterval)))
			}
			s := beginStory(newTenant(t, cloudtest.Transition(upTo(4))), pollingOnly)

			// edit changes the server, and sometimes the port or the volume as well, so that their reconciles interleave.
			edit := func(server string, run int) {
				s.readCounter.delay(random.Uint64(), upTo(1))
				steps := []func(){func() { s.apply("%s", server) }}
				if random.IntN(4) == 0 {
					steps = append(steps, func() { s.patch("Port/extra", `{spec: {resource: {description: run %d}}}`, run) })
				}
				if random.IntN(4) == 0 {
					steps = append(steps, func() { s.annotate("Volume/data", "run", fmt.Sprint(run)) })
				}
				if random.IntN(25) == 0 {
					steps = append(steps, s.operator.restart)
				}
				for _, i := range random.Perm(len(steps)) {
					time.Sleep(upTo(1))
					steps[i]()
				}
			}
			for run := 0; run < labOrSandbox(2, 20) && !t.Failed(); run++ {
				edit(loadedServer, run)
				s.seeAttached()
				edit(bareServer, run)
				s.seeDetached()
			}
			s.end()
		})
	}
}
