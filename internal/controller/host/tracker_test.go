package host

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAGenerationThatHasSettledCanDrift(t *testing.T) {
	var tracker Tracker
	if tracker.IsDrift(0) || tracker.IsDrift(1) {
		t.Error("a new object drifts")
	}
	tracker.SettledGeneration.Store(1)
	if !tracker.IsDrift(1) || tracker.IsDrift(2) {
		t.Error("drift and an edit are not told apart")
	}
}

func TestTheWaitForACreateIsNeverShortened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tracker Tracker
		tracker.AwaitEarlierProcess(&Settings{Timing: testSettings().Timing, DryRun: true})
		if !tracker.CreatePendingUntil().IsZero() {
			t.Error("a dry run waits")
		}
		tracker.AwaitEarlierProcess(testSettings())
		tracker.AwaitCreate(time.Now())
		if wait := time.Until(tracker.CreatePendingUntil()); wait != 10*time.Second {
			t.Errorf("the wait is %v, want the creation grace period", wait)
		}
	})
}
