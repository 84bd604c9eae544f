package loop

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/engine"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func approveAll(root *engine.Root) { root.Consent = func(engine.Act) bool { return true } }

func TestAVanishedVolumeIsRestoredByAdoptingAnotherByID(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	key := c.declare("Volume", "data", `{resource: {size: 1}}`)
	c.awaitSettled()
	c.cloud.Delete(c.cloud.Named(cloudtest.Volume, "data"))
	c.awaitStatus(key, engine.Held, "vanished")

	restored := c.cloud.Await(c.cloud.Create(cloudtest.Volume, "{name: data, size: 1}"), "status", "available")
	c.amend(key, func(root *engine.Root) {
		want := root.Wants[0]
		want.Locator = engine.Locate(engine.Listed, restored.ID())
		root.Wants = []engine.Want{want}
	})
	c.awaitSettled()
	if now := c.cloud.Named(cloudtest.Volume, "data"); now.ID() != restored.ID() || now.Text("metadata.plumb1") == "" {
		t.Errorf("want the restored volume, marked; got %v", now.JSON)
	}
}

func TestARunningMemberIsNotResizedWhileAnotherIsStopped(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.New(t, cloudtest.Member), "test", quick())
	c.declareNetwork()
	const group = `{minSize: 2, machineType: %s, image: lab-image, subnetRefs: [net]}`
	web := c.declare("InstanceGroup", "web", group, "small")
	c.awaitSettled()
	stopped := c.cloud.Named(cloudtest.Server, "web-2")
	c.cloud.Call(http.MethodPost, stopped.URL+"/action", `{os-stop: null}`)
	c.cloud.Await(stopped, "status", "SHUTOFF")
	c.awaitRounds(2)

	c.declare("InstanceGroup", "web", group, "medium")
	c.amend(web, approveAll)
	c.awaitStatus(web, engine.Blocked, "Server/web-2 is stopped")
	flavor := func(name string) string { return c.cloud.Named(cloudtest.Server, name).Text("flavor.original_name") }
	if running, idle := flavor("web-1"), flavor("web-2"); running != "small" || idle != "medium" {
		t.Fatalf("the running member is %s and the stopped one %s", running, idle)
	}

	c.cloud.Call(http.MethodPost, stopped.URL+"/action", `{os-start: null}`)
	c.cloud.Eventually("the other member is resized", func() bool { return flavor("web-1") == "medium" })
}

func TestAPausedObjectDoesNotDeleteItsOwnDuplicate(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := start(t, cloudtest.InMemory(t, cloudtest.Member, cloudtest.Transition(5*time.Second)), "test", engine.Timing{PollInterval: time.Second, ResyncPeriod: time.Second})
		var paused atomic.Bool
		c.cloud.Proxy.Intercept(cloudtest.Before(sandbox.Match(http.MethodPost, "/volumes"), sync.OnceFunc(func() {
			c.cloud.Create(cloudtest.Volume, `{name: data, size: 1, metadata: {plumb1: "plumb1:test:default:Volume:data"}}`)
			time.Sleep(2 * time.Second)
			paused.Store(true)
		})))
		key := c.declare("Volume", "data", `{resource: {size: 1}}`)
		c.amend(key, func(root *engine.Root) { root.Consent = func(engine.Act) bool { return !paused.Load() } })

		time.Sleep(time.Minute)
		if volumes := c.cloud.List(cloudtest.Volume); len(volumes) != 2 {
			t.Fatalf("while paused, the volumes became %v", volumes)
		}
		paused.Store(false)
		c.Replan()
		c.cloud.Eventually("the duplicate is deleted", func() bool { return len(c.cloud.List(cloudtest.Volume)) == 1 })
	})
}

func TestAFlavorThatReusesItsIDIsMissedWhenItVanishes(t *testing.T) {
	t.Parallel()
	c := start(t, cloudtest.NewSandbox(t, cloudtest.Administrator), "test", quick())
	const flavor = `{resource: {id: fixed, vcpus: %d, ram: 512, disk: 1}}`
	key := c.declare("Flavor", "custom", flavor, 1)
	c.awaitSettled()
	c.declare("Flavor", "custom", flavor, 2)
	c.amend(key, approveAll)
	c.awaitSettled()
	c.amend(key, func(root *engine.Root) { root.Consent = nil })
	c.awaitSettled()

	c.cloud.Delete(c.cloud.Stock(cloudtest.Flavor, "custom"))
	c.awaitStatus(key, engine.Held, "vanished")
}
