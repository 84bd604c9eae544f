package clusterapi

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/test/harness/vspheretest"
)

func TestAnotherWritersDiskAndTheGuestsOwnInterfacesAreNotTheMachines(t *testing.T) {
	const infra = "VSphereMachine/first-infra"
	u := newUser(t)
	u.declare(shop + controlPlaneMachine(plainSpec))
	u.await("Machine/first", provisioned)
	nic := u.vc.Properties("first").Guest.Net[0]
	nic.IpAddress, nic.IpConfig = []string{"fe80::1", "192.168.20.9", "2001:db8::9"}, nil
	u.vc.SetGuest("first", "first", []types.GuestNicInfo{
		{DeviceConfigId: -1, MacAddress: "02:42:00:00:00:01", IpAddress: []string{"172.17.0.1"}}, {DeviceConfigId: -1, IpAddress: []string{"10.8.0.2"}}, nic,
	})
	u.await("Machine/first", has("status.addresses.address", "192.168.20.9 2001:db8::9 first"))

	theirs := u.vc.AttachDisk("first", 5, "[LocalDS_0] theirs.vmdk", nil)
	u.vc.Reconfigure("first", types.VirtualMachineConfigSpec{CpuHotAddEnabled: new(true)})
	u.patch(infra, `{spec: {numCPUs: 4}}`)
	u.await(infra, is("Ready", "True").and(has("status.numCPUs", "4")))
	devices, err := u.vc.VM("first").Device(t.Context())
	u.must(err)
	u.equal("the number of disks", len(devices.SelectByType(&types.VirtualDisk{})), 2)
	u.delete("Machine/first")
	u.await("Machine/first", gone)
	u.equal("the VMs, and whether their disk is left", []any{len(u.vc.VMNames()), u.vc.FileExists(theirs)}, []any{0, true})
}

// This stops the operator that all tests share, so it runs before the others.
func TestClonesUnderWaySurviveDeletionsAnExpiryAndARestart(t *testing.T) {
	const many = 50
	u := soleUser(t)
	u.vc.Fail("SessionIsActive", vspheretest.Fault(&types.NoPermission{}))
	finish := u.vc.Hold("CloneVM_Task")
	u.declare(shop + deployment("workers", many, plainSpec, "") + controlPlaneMachine(plainSpec))
	u.until("all clones are under way", func() bool { return u.vc.Writes()["CloneVM_Task"] == many+1 })
	u.equal("the sessions", u.vc.Sessions(), 1)
	u.vc.ExpireSessions()
	u.until("the operator has logged in again", func() bool { return u.vc.Sessions() == 1 })

	t.Log("One machine is deleted in mid-clone before a restart, and a deployment shrinks after it.")
	u.delete("Machine/first")
	u.await("VSphereMachine/first-infra", state{"deleted", func(o object) bool { return o.Text("metadata.deletionTimestamp") != "" }})
	u.stopOperator()
	u.equal("the sessions of a stopped operator", u.vc.Sessions(), 0)
	u.startOperator()
	u.patch("MachineDeployment/workers", `{spec: {replicas: %d}}`, many-1)
	u.await("MachineDeployment/workers", is("ScalingDown", "True"))
	finish()
	u.equal("the VMs", texts(u.awaitAll(many-1, "Machine", provisioned), "metadata.name"), u.vc.VMNames())
	u.equal("the clones, logins and sessions", []int{u.vc.Writes()["CloneVM_Task"], u.vc.Calls()["Login"], u.vc.Sessions()}, []int{many + 1, 3, 1})
	u.equal("the machines that three hosts keep apart", len(u.apart()["workers"]), 3)

	t.Log("Without a restart.")
	finish = u.vc.Hold("CloneVM_Task")
	u.declare(controlPlaneMachine(plainSpec))
	u.await("Machine/first", lacks("clone"))
	u.delete("Machine/first")
	u.await("VSphereMachine/first-infra", state{"deleted", func(o object) bool { return o.Text("metadata.deletionTimestamp") != "" }})
	finish()
	u.await("Machine/first", gone)
	u.equal("the number of VMs", len(u.vc.VMNames()), many-1)
	// Cluster API would otherwise keep the other tests waiting.
	u.patch("Cluster/shop", `{spec: {paused: true}}`)
}
