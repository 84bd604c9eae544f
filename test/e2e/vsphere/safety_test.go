package vsphere

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/vspheretest"
)

func (s *site) detachDisk(name string, unit int32) {
	s.Helper()
	for _, d := range devicesOf[*types.VirtualDisk](s.Properties(name)) {
		if *d.UnitNumber == unit {
			s.must(s.VM(name).RemoveDevice(s.Context(), true, d))
		}
	}
}

// onRulesRead lets how answer the reads of DRS rules.
func (s *site) onRulesRead(how vspheretest.Failure) (restore func()) {
	return s.VCenter.Fail("RetrieveProperties", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("configurationEx")) {
			how(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func TestAdoptionClaimsNeitherAVolumeNorADiskFromElsewhere(t *testing.T) {
	s := newSite(t)
	s.Clone(web)
	volume := s.AttachDisk(web, 1, "[LocalDS_0] web/volume.vmdk", &types.ID{Id: "pv-1"})
	elsewhere := s.attachDisk(web, 2)
	own := s.AttachDisk(web, 3, "[LocalDS_0] web/second.vmdk", nil)
	root := s.declare(web, "additionalDisksGiB: [3]")
	root.Adopt = true
	s.apply(root)
	s.apply(deleted(root))
	s.equal("files", []bool{s.FileExists(volume), s.FileExists(elsewhere), s.FileExists(own)}, []bool{true, true, false})

	s.Clone("odd")
	first := s.attachDisk("odd", 1)
	s.detachDisk("odd", 0)
	root = s.declare("odd")
	root.Adopt = true
	s.apply(root)
	s.staysAsItIs(root)
	s.apply(deleted(root))
	s.equal("a first disk from elsewhere", s.FileExists(first), true)
}

func TestADetachedDiskInASnapshotStillHoldsUpADelete(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web), s.declare("plain"))
	theirs := s.attachDisk(web, 1)
	for _, name := range []string{web, "plain"} {
		s.Wait(s.VM(name).CreateSnapshot(s.Context(), "backup", "", false, false))
	}
	s.detachDisk(web, 1)
	s.contains(s.failure(deleted(s.declare(web))), theirs, "delete the snapshots first")
	s.equal("power", s.power(web), on)
	s.apply(deleted(s.declare("plain")))
}

func TestALinkedClonesDiskIsNotGrownAndNothingStopsForIt(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, "cloneMode: linkedClone"))
	s.ResetCalls()
	s.contains(s.failure(s.declare(web, "cloneMode: linkedClone, diskGiB: 20, numCPUs: 4")), "diskGiB", "linked clone", "cannot grow")
	s.equal("writes", s.Writes(), map[string]int{})
}

func TestAMachineIsGoneOnlyWhenVCenterSaysSo(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	root := s.declare(web)
	root.Consent = anything
	c := s.run(root)
	s.awaitSettled(c, web, engine.Wanted)
	s.Hold("CloneVM_Task")
	s.ResetCalls()

	restore, ref := s.VCenter.Fail("RetrieveProperties", vspheretest.Fault(&types.NoPermission{})), s.VM(web)
	s.Wait(ref.PowerOff(s.Context()))
	s.must(ref.Unregister(s.Context()))
	s.awaitReason(c, web, "does not say that it is gone")
	s.equal("writes", s.Writes(), map[string]int{})
	restore()
	s.awaitReason(c, web, "cloning")
}

func TestARestartAsksTheGuestUnlessTheModeIsHard(t *testing.T) {
	for mode, want := range map[string][]int{"null": {1, 0}, "hard": {0, 1}} {
		t.Run(mode, func(t *testing.T) {
			s := newSite(t)
			s.apply(s.declare(web))
			s.apply(s.declare(web, "numCPUs: 4, powerOffMode: "+mode))
			s.equal("requests, power cuts", []int{s.Writes()["ShutdownGuest"], s.Writes()["PowerOffVM_Task"]}, want)
			s.equal("power", s.power(web), on)
		})
	}
}

func TestAGuestKeepsItsTimeToShutDownIfPlumbIsInterrupted(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	release, root := s.Hold("ShutdownGuest"), s.declare(web, "numCPUs: 4")
	root.Consent = anything
	s.VCenter.Fail("ShutdownGuest", vspheretest.LoseAnswer)
	c := s.run(root)
	s.eventually("the guest is asked", func() bool { return s.Writes()["ShutdownGuest"] > 0 })
	c.stop()
	s.SetGuest(web, "", nil)

	c = s.run(root)
	s.awaitReason(c, web, "waiting for the guest to shut down")
	release()
	s.awaitSettled(c, web, engine.Wanted)
	s.equal("power cuts, power", []any{s.Writes()["PowerOffVM_Task"], s.power(web)}, []any{0, on})
}

func TestUnreadableTagsOrRulesHoldUpOnlyTheMachinesThatHaveThem(t *testing.T) {
	s := newSite(t)
	uses := map[string]string{"tags": "tagIDs: ['" + s.newTag("ours") + "']", "rules": "antiAffinityGroup: front"}
	s.apply(s.declare("tags", uses["tags"]), s.declare("rules", uses["rules"]))
	s.VCenter.Fail("POST /rest/com/vmware/cis/tagging", vspheretest.Status(http.StatusServiceUnavailable))
	s.onRulesRead(vspheretest.Fault(&types.NoPermission{}))

	s.apply(s.declare(web))
	s.ResetCalls()
	for name, fields := range uses {
		root := s.declare(name, fields, "numCPUs: 4")
		for _, intent := range []engine.Intent{engine.Wanted, engine.Deleted, engine.Released} {
			s.contains(s.failure(withIntent(intent, root)), "reading", name)
		}
	}
	s.equal("writes", s.Writes(), map[string]int{})
}

func TestRulesAreReadOncePerPeriod(t *testing.T) {
	s := newSite(t)
	a, b := s.declare("a", "antiAffinityGroup: front"), s.declare("b", "antiAffinityGroup: front")
	s.apply(a, b)
	var reads atomic.Int32
	s.onRulesRead(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reads.Add(1)
		next.ServeHTTP(w, r)
	})
	s.apply(a, b, s.declare("c"))
	s.equal("reads in a period of many lists", reads.Load(), int32(1))
}
