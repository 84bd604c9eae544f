package openstack

import (
	"testing"

	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/engine"
)

type reportingController struct {
	controller.Interface
	onReport func()
}

func (d reportingController) Report(engine.Report) { d.onReport() }

func TestAPanicInOneControllerDoesNotStopTheNext(t *testing.T) {
	reached := false
	controllers{reportingController{onReport: func() { panic("a bug") }}, reportingController{onReport: func() { reached = true }}}.report(engine.Report{})
	if !reached {
		t.Error("the second controller got no report")
	}
}
