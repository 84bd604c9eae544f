package status

import (
	"testing"

	"plumb.dev/plumb/internal/engine"
)

func TestTheBlockerWhoseCauseComesFirstDecides(t *testing.T) {
	for name, tc := range map[string]struct {
		blockers []Blocker
		hasStep  bool
		want     Summary
	}{
		"nothing to do":         {nil, false, Summary{Status: engine.Settled}},
		"nothing in the way":    {nil, true, Summary{Status: engine.Due, CanStart: true}},
		"the first of one kind": {[]Blocker{{Cause: DependencyPending, Reason: "a"}, {Cause: DependencyPending, Reason: "b"}}, true, Summary{Status: engine.Waiting, Reason: "a"}},
		"stuck before pending":  {[]Blocker{{Cause: DependencyPending, Reason: "a"}, {Cause: DependencyStuck, Reason: "b"}}, true, Summary{Status: engine.Blocked, Reason: "b"}},
		"unread before blocked": {[]Blocker{{Cause: Obstructed}, {Cause: Reading, Provisional: true}}, true, Summary{Status: engine.Working, Provisional: true}},
		"invalid before unread": {[]Blocker{{Cause: ReadFailed}, {Cause: Invalid}}, false, Summary{Status: engine.Invalid, OutOfDate: true}},
		"a retry starts":        {[]Blocker{{Cause: RetryingFailed}}, true, Summary{Status: engine.Failing, CanStart: true}},
		"a retry waits too":     {[]Blocker{{Cause: Retrying}, {Cause: DependencyPending}}, true, Summary{Status: engine.Waiting}},
	} {
		if got := Of(tc.blockers, tc.hasStep); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}

func TestEveryCauseHasAStatusThatIsNotFinished(t *testing.T) {
	for cause := Panicked; cause <= FinalRead; cause++ {
		if got := Of([]Blocker{{Cause: cause}}, true).Status; got == "" || got == engine.Settled || got == engine.Due {
			t.Errorf("cause %d gives the status %q", cause, got)
		}
	}
}
