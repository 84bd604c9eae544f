package vsphere

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"

	api "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
	"plumb.dev/plumb/test/harness/vspheretest"
)

const (
	on  = types.VirtualMachinePowerStatePoweredOn
	off = types.VirtualMachinePowerStatePoweredOff
)

func (s *site) power(name string) types.VirtualMachinePowerState {
	return s.Properties(name).Runtime.PowerState
}

func TestADiskThatSomeoneElseAttachedIsNoDriftAndSurvivesEverything(t *testing.T) {
	s := newSite(t)
	const data = "dataDisks: [{name: etcd, sizeGiB: 1}]"
	s.apply(s.declare(web, data))
	own := devicesOf[*types.VirtualDisk](s.Properties(web))
	first := s.attachDisk(web, 2)
	s.staysAsItIs(s.declare(web, data))
	s.contains(fmt.Sprint(s.plan(s.declare(web, data)).Foreign), first)

	s.apply(s.declare(web, data, "numCPUs: 4"))
	s.equal("disks after a restart", sizes(s.Properties(web)), map[int32]int64{0: 10, 1: 1, 2: 3})
	s.apply(s.declare(web, data, "cloneMode: linkedClone"))
	s.equal("disks of the successor", sizes(s.Properties(web)), map[int32]int64{0: 10, 1: 1})

	// This one takes the place of a disk of Plumb's.
	for _, d := range devicesOf[*types.VirtualDisk](s.Properties(web)) {
		if *d.UnitNumber == 1 {
			s.must(s.VM(web).RemoveDevice(s.Context(), false, d))
		}
	}
	second := s.attachDisk(web, 1)
	s.apply(deleted(s.declare(web)))
	s.equal("VMs", s.VMNames(), []string{})
	s.equal("files", []bool{s.FileExists(first), s.FileExists(second), s.FileExists(backing(own[0]).FileName), s.FileExists(backing(own[1]).FileName)},
		[]bool{true, true, false, false})
}

func TestADiskThatIsTakenOffAMachineKeepsItsFileAndNoneShrinks(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, "dataDisks: [{name: etcd, sizeGiB: 2}]"))
	s.contains(s.failure(s.declare(web, "dataDisks: [{name: etcd, sizeGiB: 1}]")), "etcd", "has 2 GiB, and cannot shrink")
	s.contains(s.failure(s.declare(web, "dataDisks: [{name: etcd, sizeGiB: 2}], diskGiB: 5, numCPUs: 4")), "diskGiB", "cannot shrink")
	s.equal("stops", s.Writes()["PowerOffVM_Task"], 0)

	s.attachDisk(web, 5)
	disks := devicesOf[*types.VirtualDisk](s.Properties(web))
	s.apply(s.declare(web, "foreign: {disks: Remove}"))
	s.equal("disks", sizes(s.Properties(web)), map[int32]int64{0: 10})
	for _, d := range disks {
		s.equal(backing(d).FileName, s.FileExists(backing(d).FileName), true)
	}
}

func TestAMachineIsNotDeletedWhileItsSnapshotsMayHoldSomeoneElsesDisk(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	s.attachDisk(web, 1)
	s.Wait(s.VM(web).CreateSnapshot(s.Context(), "backup", "", false, false))
	s.contains(s.failure(deleted(s.declare(web))), "delete the snapshots first")
	s.equal("power", s.power(web), on)
}

func TestACloneUnderWayIsNeitherRepeatedNorLeftBehind(t *testing.T) {
	for _, intent := range []engine.Intent{engine.Wanted, engine.Deleted} {
		for _, faultName := range []string{"none", "restart", "restart without events", "lost answer"} {
			t.Run(fmt.Sprintf("deleted %t/%s", intent == engine.Deleted, faultName), func(t *testing.T) {
				s := newSite(t)
				release, root, busy := s.Hold("CloneVM_Task"), s.declare(web), "making a full clone of lab-template"
				if faultName == "lost answer" {
					s.VCenter.Fail("CloneVM_Task", vspheretest.LoseAnswer)
					busy = "a clone that may be this machine's"
				}
				c := s.run(root)
				s.awaitReason(c, web, busy)

				root = withIntent(intent, root)
				if strings.HasPrefix(faultName, "restart") {
					c.stop()
					if faultName != "restart" {
						s.VCenter.Fail("QueryEvents", vspheretest.Fault(&types.NoPermission{}))
					}
					c, busy = s.run(root), "a clone that may be this machine's"
				}
				c.Set(root)
				s.eventually("the clone holds it up", func() bool {
					r, _ := c.report(web)
					return r.Intent == intent && strings.Contains(describe(r.Changes), busy)
				})
				release()
				s.awaitSettled(c, web, intent)
				s.equal("clones", s.Writes()["CloneVM_Task"], 1)
				s.equal("VMs", s.VMNames(), map[engine.Intent][]string{engine.Wanted: {web}}[intent])
			})
		}
	}
}

func TestSomeoneElsesCloneHoldsUpOnlyAMachineOfItsName(t *testing.T) {
	s := newSite(t)
	s.Hold("CloneVM_Task")
	c := s.run(s.declare("theirs"))
	s.awaitReason(c, "theirs", "cloning")
	c.stop()
	s.equal("action", s.plan(s.declare(web)).Action, engine.Create)
}

func TestACloneThatFailsIsReportedWithVCentersMessageAndTriedAgain(t *testing.T) {
	s := newSite(t)
	top, err := s.Finder.DefaultFolder(s.Context())
	s.must(err)
	sameName, err := top.CreateFolder(s.Context(), web)
	s.must(err)
	s.contains(s.failure(s.declare(web)), "making a full clone", "DuplicateName")
	s.equal("clones", s.Writes()["CloneVM_Task"], 1)

	c := s.run(s.declare(web))
	s.awaitReason(c, web, "DuplicateName")
	s.Wait(sameName.Rename(s.Context(), "elsewhere"))
	s.awaitSettled(c, web, engine.Wanted)
	s.equal("power", s.power(web), on)
}

func TestATaskThatFailsIsReportedWithVCentersMessage(t *testing.T) {
	s := newSite(t)
	s.contains(s.failure(s.declare(web, "hardwareVersion: vmx-99")), "upgrading its hardware", "vmx-99 not supported")
	s.equal("attempts", s.Writes()["UpgradeVM_Task"], 1)
	s.apply(s.declare(web))
	s.equal("power", s.power(web), on)
}

func TestARestartThatWasCutShortIsFinishedWithoutAskingAgain(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, "powerOffMode: hard"))
	root := s.declare(web, "powerOffMode: hard, numCPUs: 4")
	c := s.run(root)
	s.awaitReason(c, web, "held")
	s.equal("stops without consent", s.Writes()["PowerOffVM_Task"], 0)

	release, agreed := s.Hold("PowerOffVM_Task"), root
	agreed.Consent = anything
	c.Set(agreed)
	s.awaitReason(c, web, "powering it off")
	c.stop()

	c = s.run(root)
	s.awaitReason(c, web, "running VirtualMachine.powerOff")
	release()
	s.awaitSettled(c, web, engine.Wanted)
	vm := s.Properties(web)
	s.equal("in vCenter", []any{vm.Config.Hardware.NumCPU, vm.Runtime.PowerState, s.Writes()["PowerOffVM_Task"]}, []any{int32(4), on, 1})
}

func TestTheGuestIsNotToldOfNICsThatLackConsent(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, twoNICs("cluster-net", "public-net", "")))
	s.ResetCalls()
	_, err := s.loop(s.declare(web)).Settle(s.deadline(), func(*engine.Plan) {})
	s.must(err)
	s.equal("writes", s.Writes(), map[string]int{})
	s.apply(s.declare(web))
	s.equal("networks", networks(s.Properties(web)), []string{"cluster-net"})
}

func TestAMachineThatSomeoneStoppedIsChangedButNotStarted(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	s.Wait(s.VM(web).PowerOff(s.Context()))
	s.staysAsItIs(s.declare(web))
	shown := s.apply(s.declare(web, "numCPUs: 4"))
	s.equal("shown", []any{shown.Observed.Stopped, shown.Effect(), shown.Observed.Detail}, []any{true, engine.InPlace, ""})
	s.equal("in vCenter", []any{s.Properties(web).Config.Hardware.NumCPU, s.power(web)}, []any{int32(4), off})
}

func TestEachPowerOffModeStopsAMachineInItsOwnWay(t *testing.T) {
	for name, c := range map[string]struct {
		mode, guest      string
		asked, powerCuts int
	}{
		"omitted":               {mode: "null", powerCuts: 1},
		"hard":                  {mode: "hard", powerCuts: 1},
		"soft":                  {mode: "soft", asked: 1},
		"trySoft":               {mode: "trySoft", asked: 1},
		"trySoft, deaf guest":   {mode: "trySoft, guestSoftPowerOffTimeoutSeconds: 1", guest: "ShutdownGuest", asked: 1, powerCuts: 1},
		"trySoft without Tools": {mode: "trySoft", guest: "Boot", powerCuts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.Hold(c.guest)
			s.apply(s.declare(web, "powerOffMode: "+c.mode))
			s.apply(deleted(s.declare(web)))
			s.equal("requests, power cuts, VMs", []int{s.Writes()["ShutdownGuest"], s.Writes()["PowerOffVM_Task"], len(s.VMNames())}, []int{c.asked, c.powerCuts, 0})
		})
	}
	t.Run("soft, deaf guest", func(t *testing.T) {
		s := newSite(t)
		const soft = "powerOffMode: soft, guestSoftPowerOffTimeoutSeconds: 1"
		s.apply(s.declare(web, soft))
		release, root := s.Hold("ShutdownGuest"), s.declare(web, soft, "numCPUs: 4")
		root.Consent = anything
		c := s.run(root)
		s.eventually("the guest is asked again", func() bool { return s.Writes()["ShutdownGuest"] > 1 })
		release()
		s.awaitSettled(c, web, engine.Wanted)
		s.equal("power cuts, power", []any{s.Writes()["PowerOffVM_Task"], s.power(web)}, []any{0, on})
	})
}

func TestOnlyTheRoutableAddressesOfVirtualNICsAppearAndNoPollIsNeeded(t *testing.T) {
	s := newSite(t)
	s.Hold("Boot")
	s.apply(s.declare(web))
	s.equal("settling", s.plan(s.declare(web)).Observed.Transitional, true)
	vm := s.Properties(web)
	nic := devicesOf[*types.VirtualVmxnet3](vm)[0]
	s.SetGuest(web, web, []types.GuestNicInfo{{DeviceConfigId: nic.Key, IpAddress: []string{"192.168.20.5"}}})
	c := s.run(s.declare(web))
	s.awaitSettled(c, web, engine.Wanted)

	s.SetGuest(web, web, []types.GuestNicInfo{
		{DeviceConfigId: -1, MacAddress: nic.MacAddress, IpAddress: []string{"172.17.0.1"}},
		{DeviceConfigId: -1, IpAddress: []string{"10.8.0.1"}},
		{DeviceConfigId: nic.Key, MacAddress: nic.MacAddress, IpAddress: []string{"fe80::1", "192.168.20.7", "169.254.1.1", "2001:db8::7"}},
	})
	var seen *engine.Observed
	s.eventually("the addresses change", func() bool {
		r, _ := c.report(web)
		seen = r.Changes[0].Observed
		return seen.Detail != "192.168.20.5"
	})
	s.equal("observed", []any{seen.ID, seen.Detail, seen.Transitional}, []any{vm.Config.Uuid, "192.168.20.7, 2001:db8::7", false})
	s.equal("status", seen.Status, &api.VirtualMachineStatus{
		Name: web, ProviderID: "vsphere://" + vm.Config.Uuid, PowerState: "poweredOn", Host: s.NameOf(*vm.Runtime.Host), NumCPUs: 2, MemoryMiB: 2048, HardwareVersion: "vmx-15",
		Network: []api.NetworkStatus{{MACAddr: nic.MacAddress, NetworkName: "cluster-net", Connected: true, IPAddrs: []string{"192.168.20.7", "2001:db8::7"}}},
	})
}

func TestACopyOfAMachineDoesNotPassForIt(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, "data: secret"))
	top, err := s.Finder.DefaultFolder(s.Context())
	s.must(err)
	replica := types.VirtualMachineCloneSpec{Config: &types.VirtualMachineConfigSpec{Uuid: s.Properties(web).Config.Uuid}}
	s.Wait(s.VM(web).Clone(s.Context(), top, "copy", replica))
	s.contains(extraConfig(s.Properties("copy"))["plumb.mark"], "plumb1:test:default:VSphereMachine:web")
	s.staysAsItIs(s.declare(web, "data: secret"))

	s.apply(s.declare("child", "template: web"))
	s.equal("the child's user data", decoded(s.Properties("child"), "guestinfo.userdata"), "")
	s.apply(deleted(s.declare(web)))
	s.equal("VMs", s.VMNames(), []string{"child", "copy"})
}

func TestAVMIsAdoptedOnlyWhenAskedAndCanBeReleased(t *testing.T) {
	s := newSite(t)
	s.Clone(web)
	theirs, id := s.attachDisk(web, 1), s.Properties(web).Config.Uuid
	root := s.declare(web, "numCPUs: 4, dataDisks: [{name: etcd, sizeGiB: 1}]")
	s.contains(s.failure(root), id, "which Plumb did not make")
	s.equal("writes", s.Writes(), map[string]int{})

	root.Wants[0].Locator = engine.Locate(engine.Listed, id)
	s.apply(root)
	s.staysAsItIs(root)
	s.apply(withIntent(engine.Released, root))
	s.equal("mark", extraConfig(s.Properties(web))["plumb.mark"], "")

	root.Wants[0].Locator, root.Adopt = engine.Locator{}, true
	s.apply(root)
	vm := s.Properties(web)
	s.equal("in vCenter", []any{vm.Config.Uuid, vm.Config.Hardware.NumCPU, vm.Runtime.PowerState, sizes(vm)}, []any{id, int32(4), on, map[int32]int64{0: 10, 1: 3, 2: 1}})
	s.apply(deleted(root))
	s.equal("their disk", s.FileExists(theirs), true)
}

func TestAMachineThatIsBoundToAVMNeverGetsAnother(t *testing.T) {
	s := newSite(t)
	s.Clone(web)
	s.Clone("other")
	boundTo := func(vm, name string, fields ...string) engine.Root {
		root := s.declare(name, fields...)
		root.Wants[0].Locator = engine.Locate(engine.Pinned, s.Properties(vm).Config.Uuid)
		return root
	}
	root := boundTo(web, web)
	s.apply(root)
	s.ResetCalls()
	s.contains(s.failure(boundTo(web, web, "data: other")), "would have to be replaced for its userData")
	s.contains(s.failure(boundTo("other", web)), "but its mark is on "+root.Wants[0].Locator.ID())
	s.contains(s.failure(boundTo(web, "competitor")), "is marked as VSphereMachine/web")
	s.contains(s.failure(deleted(boundTo("other", "other"))), "was never taken over")
	s.Clone("third")
	mistaken := deleted(boundTo("third", web))
	s.Destroy("third")
	s.try(mistaken)
	s.Destroy(web)
	s.contains(s.failure(root), "no other can take its place")
	s.equal("writes", s.Writes(), map[string]int{})
}

func TestARuleHoldsNoMoreVMsThanThereAreHosts(t *testing.T) {
	s := newSite(t)
	var roots []engine.Root
	for _, name := range []string{"a", "b", "c", "d"} {
		roots = append(roots, s.declare(name, "antiAffinityGroup: front"))
		s.apply(roots...)
	}
	s.equal("rules", s.rules(), map[string][]string{"plumb1:test:default:front": {"a", "b", "c"}})
	s.apply(deleted(roots[0]))
	s.apply(roots[1:]...)
	s.equal("rules once the oldest has gone", s.rules(), map[string][]string{"plumb1:test:default:front": {"b", "c", "d"}})
}

func TestAVMJoinsOnlyAGroupThatKeepsItOnItsHostsAndBeforeItStarts(t *testing.T) {
	s := newSite(t)
	s.AddHostAffinity("east", "east-hosts")
	s.contains(s.failure(s.declare(web, "hostAffinity: {vmGroupName: west, hostGroupName: east-hosts}")), `no VM group "west"`)
	s.contains(s.failure(s.declare(web, "hostAffinity: {vmGroupName: east, hostGroupName: west-hosts}")), `keeps the VM group "east" on the host group "west-hosts"`)
	s.equal("writes", s.Writes(), map[string]int{})

	start, names := s.Hold("PowerOnVM_Task"), []string{"a", "b", "c"}
	defer start()
	c := s.run()
	for _, name := range names {
		c.Set(s.declare(name, "hostAffinity: {vmGroupName: east, hostGroupName: east-hosts}"))
	}
	for _, name := range names {
		s.awaitReason(c, name, "powering it on")
	}
	s.equal("the group", s.VMGroup("east"), names)
}

func TestAGroupHasOneRuleWhileItHasMembersToKeepApart(t *testing.T) {
	s := newSite(t)
	const front = "antiAffinityGroup: front"
	a, b, c := s.declare("a", front), s.declare("b", front), s.declare("c", front)
	s.apply(a, b, c)
	whole := map[string][]string{"plumb1:test:default:front": {"a", "b", "c"}}
	s.equal("rules", s.rules(), whole)
	s.staysAsItIs(a, b, c)

	config, err := s.Cluster().Configuration(s.Context())
	s.must(err)
	removal := types.ArrayUpdateSpec{Operation: types.ArrayUpdateOperationRemove, RemoveKey: config.Rule[0].GetClusterRuleInfo().Key}
	s.Wait(s.Cluster().Reconfigure(s.Context(), &types.ClusterConfigSpecEx{RulesSpec: []types.ClusterRuleSpec{{ArrayUpdateSpec: removal}}}, true))
	s.apply(a, b, c)
	s.equal("rules after a repair", s.rules(), whole)

	s.apply(a, b, s.declare("c"))
	s.equal("rules after one has left", s.rules(), map[string][]string{"plumb1:test:default:front": {"a", "b"}})
	s.apply(deleted(a), withIntent(engine.Released, b))
	s.equal("rules at the end", s.rules(), map[string][]string{})
}

func TestWhatVCenterLacksIsNamedBeforeAnythingIsWritten(t *testing.T) {
	s := newSite(t)
	s.addTemplateWithTwoDisks()
	s.apply(s.declare(web))
	s.ResetCalls()
	for fields, words := range map[string][]string{
		"template: nope":     {`template: there is no template "nope"`, "/DC0/vm/lab-template"},
		"datacenter: nope":   {"datacenter:", "/DC0"},
		"folder: nope":       {"folder:", "/DC0/vm"},
		"resourcePool: nope": {"resourcePool:", "/DC0/host/DC0_C0/Resources"},
		"datastore: nope":    {"datastore:", "/DC0/datastore/LocalDS_0"},
		"network: {devices: [{networkName: nope, dhcp4: true}]}": {"network.devices[0].networkName:", "/DC0/network/cluster-net"},
		"storagePolicyName: nope":                                {"storagePolicyName:", "vSAN Default Storage Policy"},
		"cloneMode: linkedClone, snapshot: nope":                 {"snapshot:", "base"},
		"cloneMode: linkedClone, template: two-disks":            {"snapshot:", "has none"},
		"cloneMode: linkedClone, diskGiB: 20":                    {"diskGiB:", "linked clone cannot grow"},
		"diskGiB: 5":                                             {"diskGiB:", "10 GiB"},
		"additionalDisksGiB: [5]":                                {"additionalDisksGiB[0]:", "no such disk"},
		"hardwareVersion: vmx-13":                                {"hardwareVersion:", "vmx-15"},
	} {
		s.contains(s.failure(s.declare("new", fields)), words...)
		s.contains(s.failure(s.declare(web, fields, "data: replaces it")), append(words, "it is kept")...)
	}
	s.equal("writes", s.Writes(), map[string]int{})
}

func TestAnOmittedCloneModeLinksWhereItCan(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare("small", "cloneMode: null"), s.declare("large", "cloneMode: null, diskGiB: 20"))
	s.equal("linked", []any{linked(s, s.Properties("small")), linked(s, s.Properties("large"))}, []any{true, false})
}

func TestASpecThatCannotWorkIsRefusedWithoutAVCenter(t *testing.T) {
	s := &site{T: t}
	for fields, path := range map[string]string{
		"network: {devices: [{networkName: a}]}":                                  "network.devices[0]",
		"network: {devices: [{networkName: a, addressesFromPools: [{name: a}]}]}": "network.devices[0].addressesFromPools",
		"snapshot: base":                                                      "snapshot",
		"numCPUs: 3, numCoresPerSocket: 2":                                    "numCoresPerSocket",
		"tagIDs: [backup]":                                                    "tagIDs[0]",
		"customVMXKeys: {Plumb.Mark: x}":                                      "customVMXKeys.Plumb.Mark",
		"customVMXKeys: {a: ''}":                                              "customVMXKeys.a",
		"foreign: {customVMXKeys: Remove}":                                    "foreign.customVMXKeys",
		"naming: {template: '{{ .cluster.name }}'}":                           "naming.template",
		"naming: {template: 'a{{if 1}}{{range 3}}{{end}}{{end}}'}":            "naming.template",
		"naming: {template: '{{printf \"%09999d\" 1}}'}":                      "naming.template",
		`naming: {template: '{{printf "%.9999s" "a"}}'}`:                      "naming.template",
		`naming: {template: 'a{{block "b" .}}{{end}}'}`:                       "naming.template",
		`naming: {template: '{{define "naming"}}a{{range 3}}{{end}}{{end}}'}`: "naming.template",
		"data: not json, format: ignition":                                    "userData",
	} {
		problems := engine.Check(owner, vsphere.Drivers(nil), []engine.Root{s.declare(web, fields)})
		if len(problems) != 1 || problems[0].Path != path {
			t.Errorf("%s gave %v", fields, problems)
		}
	}
}

func TestTagsAreReadOncePerPeriodAndOnlyIfTheOwnerHasSome(t *testing.T) {
	s := newSite(t)
	reads := func() (n int) {
		for call, count := range s.Calls() {
			if strings.Contains(call, "list-attached") {
				n += count
			}
		}
		return n
	}
	tag := s.newTag("ours")
	a, b := s.declare("a", "tagIDs: ['"+tag+"']"), s.declare("b", "tagIDs: ['"+tag+"']")
	s.apply(a, b)
	_, err := loop.New(vsphere.Drivers(s.session), engine.Options{Owner: "another", Watch: map[string]engine.Query{machine.Kind: {}}}).Preview(s.deadline())
	s.must(err)
	s.equal("reads so far", reads(), 0)

	s.apply(a, b, s.declare("c"))
	s.equal("reads in a period of many lists", reads(), 1)

	s.timing.ResyncPeriod = 50 * time.Millisecond
	s.awaitSettled(s.run(a), "a", engine.Wanted)
	s.must(tags.NewManager(s.REST()).DetachTag(s.Context(), tag, s.VM("a")))
	s.eventually("the tag is back", func() bool { return len(s.tagsOf("a")) == 1 })
}

func TestFiftyMachinesShareOneSessionThroughItsExpiry(t *testing.T) {
	s := newSite(t)
	s.VCenter.Fail("SessionIsActive", vspheretest.Fault(&types.NoPermission{}))
	s.timing.PollInterval = 250 * time.Millisecond
	var roots []engine.Root
	for i := range 50 {
		roots = append(roots, s.declare(fmt.Sprint("m", i)))
	}
	release := s.Hold("CloneVM_Task")
	c := s.run(roots...)
	for _, root := range roots {
		s.awaitReason(c, root.Key.Name, "cloning") // all at once, with eight workers
	}
	s.equal("sessions", s.Sessions(), 1)
	s.ResetCalls()
	s.ExpireSessions()
	release()
	for _, root := range roots {
		s.awaitSettled(c, root.Key.Name, engine.Wanted)
	}
	c.stop()
	s.equal("VMs, clones since, logins, sessions", []int{len(s.VMNames()), s.Writes()["CloneVM_Task"], s.Calls()["Login"], s.Sessions()}, []int{50, 0, 1, 1})
	s.must(s.session.Close())
	s.equal("sessions at the end", s.Sessions(), 0)
}
