package client_test

import (
	"errors"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vapi/tags"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/vspheretest"
)

func TestWithoutTheLeaseASessionReadsAndLogsOutButWritesNothing(t *testing.T) {
	t.Parallel()
	vc := vspheretest.New(t)
	vm := vc.Clone("web")
	network := dial.Network{CheckWrite: func() error { return errors.New("the Lease has expired") }}
	s := must(client.Connect(t.Context(), vc.Credentials(), client.Options{Network: network}))
	must(s.Inventory(t.Context()))

	_, soapErr := object.NewVirtualMachine(s.Vim, vm.Reference()).Destroy(t.Context())
	_, restErr := tags.NewManager(must(s.REST(t.Context()))).CreateCategory(t.Context(), &tags.Category{Name: "role"})
	for _, err := range []error{client.Explain(soapErr), client.Explain(restErr)} {
		if err == nil || engine.ClassOf(err) != engine.Transient {
			t.Errorf("got %v, want a transient error", err)
		}
	}
	if err := s.Close(); err != nil || vc.Sessions() != 0 || len(vc.Writes()) != 0 {
		t.Errorf("got the error %v, %d sessions and the writes %v, want none of each", err, vc.Sessions(), vc.Writes())
	}
}
