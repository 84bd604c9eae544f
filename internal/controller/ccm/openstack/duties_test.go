package openstack

import (
	"testing"

	"plumb.dev/plumb/internal/controller/ccm/duty"
	"plumb.dev/plumb/internal/engine"
)

type reportingDuty struct {
	duty.Duty
	onReport func()
}

func (d reportingDuty) Report(engine.Report) { d.onReport() }

func TestAPanicInOneDutyDoesNotStopTheNext(t *testing.T) {
	reached := false
	duties{reportingDuty{onReport: func() { panic("a bug") }}, reportingDuty{onReport: func() { reached = true }}}.report(engine.Report{})
	if !reached {
		t.Error("the second duty got no report")
	}
}
