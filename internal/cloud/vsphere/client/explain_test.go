package client_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/vspheretest"
)

func TestFailuresAreClassifiedAndOnlyReadsAreRepeated(t *testing.T) {
	t.Parallel()
	vc, ctx := vspheretest.New(t), t.Context()
	vc.AddVMs("web")
	config := vc.Credentials()
	config.Attempts = 2
	s := must(client.Connect(ctx, config, client.Options{}))
	defer s.Close()
	vm, labels := object.NewVirtualMachine(s.Vim, vc.VM("web").Reference()), tags.NewManager(must(s.REST(ctx)))
	calls := map[string]func() error{
		"CurrentTime":     func() error { _, err := methods.GetCurrentTime(ctx, s.Vim); return err },
		"PowerOffVM_Task": func() error { _, err := vm.PowerOff(ctx); return err },
		"GET":             func() error { _, err := labels.ListCategories(ctx); return err },
		"POST":            func() error { _, err := labels.CreateCategory(ctx, &tags.Category{Name: "role"}); return err },
	}
	denied := &types.NoPermission{Object: new(vm.Reference()), PrivilegeId: "VirtualMachine.Interact.PowerOff"}
	for _, c := range []struct {
		method   string
		how      vspheretest.Failure
		class    engine.Class
		requests int
		says     string
	}{
		{"CurrentTime", vspheretest.LoseAnswer, engine.Transient, 2, "did not answer"},
		{"CurrentTime", vspheretest.Status(http.StatusNotFound), engine.Transient, 2, "404"},
		{"PowerOffVM_Task", vspheretest.LoseAnswer, engine.Unclear, 1, "did not answer PowerOffVM_Task"},
		{"PowerOffVM_Task", vspheretest.Status(http.StatusServiceUnavailable), engine.Unclear, 1, "503"},
		{"PowerOffVM_Task", vspheretest.Status(http.StatusInternalServerError), engine.Unclear, 1, "did not answer"},
		{"PowerOffVM_Task", vspheretest.Status(http.StatusForbidden), engine.Refused, 1, "403"},
		{"PowerOffVM_Task", vspheretest.Fault(&types.ManagedObjectNotFound{}), engine.NotFound, 1, "ManagedObjectNotFound"},
		{"PowerOffVM_Task", vspheretest.Fault(&types.NotFound{}), engine.Refused, 1, "NotFound"},
		{"PowerOffVM_Task", vspheretest.Fault(&types.TaskInProgress{}), engine.Conflict, 1, "TaskInProgress"},
		{"PowerOffVM_Task", vspheretest.Fault(denied), engine.Refused, 1, "needs the privilege VirtualMachine.Interact.PowerOff"},
		{"GET", vspheretest.Status(http.StatusBadGateway), engine.Transient, 2, "502"},
		{"GET", vspheretest.Status(http.StatusNotFound), engine.Refused, 1, "404"},
		{"POST", vspheretest.LoseAnswer, engine.Unclear, 1, "did not answer"},
	} {
		restore := vc.Fail(c.method, c.how)
		vc.ResetCalls()
		err := client.Explain(calls[c.method]())
		requests := 0
		for _, n := range vc.Calls() {
			requests += n
		}
		if err == nil || engine.ClassOf(err) != c.class || !strings.Contains(err.Error(), c.says) || requests != c.requests {
			t.Errorf("%s: got %q of class %d after %d requests, want %q of class %d after %d", c.method, err, engine.ClassOf(err), requests, c.says, c.class, c.requests)
		}
		restore()
	}
}

func TestWriteThatWasNeverSentIsNotUnclear(t *testing.T) {
	t.Parallel()
	vc := vspheretest.New(t)
	s := vc.Connect()
	vm := object.NewVirtualMachine(s.Vim, vc.VM("lab-template").Reference())
	if err := vc.Close(); err != nil {
		t.Fatal(err)
	}
	s.Vim.CloseIdleConnections()
	if _, err := vm.PowerOff(t.Context()); err == nil || engine.ClassOf(err) != engine.Transient {
		t.Errorf("got %v of class %d", err, engine.ClassOf(err))
	}
}

func TestFailedTasksAreClassifiedWithoutTheirUserData(t *testing.T) {
	t.Parallel()
	userData := strings.Repeat("c2VjcmV0", 20)
	for fault, class := range map[types.BaseMethodFault]engine.Class{
		&types.ConcurrentAccess{}:                 engine.Stale,
		&types.InvalidPowerState{}:                engine.Conflict,
		&types.DuplicateName{}:                    engine.Conflict,
		&types.InsufficientMemoryResourcesFault{}: engine.OverQuota,
		&types.NoDiskSpace{}:                      engine.OverQuota,
		&types.HostNotConnected{}:                 engine.Transient,
		&types.FileNotFound{}:                     engine.Refused,
		&types.InvalidArgument{}:                  engine.Refused,
	} {
		info := types.TaskInfo{State: types.TaskInfoStateError, Error: &types.LocalizedMethodFault{Fault: fault, LocalizedMessage: "Bad: " + userData}}
		err := client.Explain(fmt.Errorf("cloning: %w", client.TaskError(info)))
		if engine.ClassOf(err) != class || !strings.HasPrefix(err.Error(), "cloning: Bad: (hidden)") || strings.Contains(err.Error(), "c2Vj") {
			t.Errorf("%T: got %q of class %d, want class %d", fault, err, engine.ClassOf(err), class)
		}
	}
}
