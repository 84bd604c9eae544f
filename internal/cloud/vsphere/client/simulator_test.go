package client_test

import (
	"context"
	"crypto/tls"
	"strconv"
	"testing"

	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
)

// The sandbox has a property collector of its own, so the inventory is held against govmomi's too, at rest: that one
// reads changing objects without their locks.
// This does not run in parallel: that simulator shares state with the sandbox's, and takes no turns.
func TestInventoryReadsGovmomisOwnCollector(t *testing.T) {
	model := simulator.VPX()
	model.Host, model.ClusterHost, model.Machine, model.OpaqueNetwork = 0, 1, 1, 1
	if err := model.Create(); err != nil {
		t.Fatal(err)
	}
	model.Service.TLS = &tls.Config{}
	simulator.Test(func(ctx context.Context, admin *vim25.Client) {
		config := cloudconfig.VCenter{Server: admin.URL().Hostname(), Port: must(strconv.Atoi(admin.URL().Port())), User: "u", Password: "p", Insecure: true}
		s := must(client.Connect(ctx, config, client.Options{}))
		defer s.Close()
		vm := must(find.NewFinder(admin).VirtualMachine(ctx, "DC0_C0_RP0_VM0"))
		inventory := must(s.Inventory(ctx))
		nic := must(vm.Device(ctx)).SelectByType(&types.VirtualEthernetCard{})[0]
		if got := inventory.NetworkName(nic); got != "DC0_DVPG0" || inventory.VMs[vm.Reference()].Runtime.PowerState != "poweredOn" {
			t.Errorf("it is on %q, and %s", got, inventory.VMs[vm.Reference()].Runtime.PowerState)
		}
		opaque := &types.VirtualVmxnet3{}
		opaque.Backing = must(must(find.NewFinder(admin).Network(ctx, "DC0_NSX0")).EthernetCardBackingInfo(ctx))
		if got := inventory.NetworkName(opaque); got != "DC0_NSX0" {
			t.Errorf("the opaque network is %q", got)
		}
	}, model)
}
