package vsphere

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/vsphere"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
)

func static(cidr string) string {
	return "network: {devices: [{networkName: cluster-net, ipAddrs: [" + cidr + "]}]}"
}

func (s *site) needsConsent(root engine.Root) {
	s.Helper()
	s.ResetCalls()
	last, err := s.loop(root).Settle(s.deadline(), func(*engine.Plan) {})
	s.must(err)
	s.equal("without consent", []any{last.Changes[0].Status, s.Writes()}, []any{engine.Held, map[string]int{}})
}

func TestAnotherStaticAddressNeedsConsentAndReachesTheGuest(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, static("192.168.20.11/24")))
	root := s.declare(web, static("192.168.20.12/24"))
	s.needsConsent(root)
	s.apply(root)
	after := s.plan(root)
	s.equal("address, notes", []any{after.Observed.Detail, after.Notes}, []any{"192.168.20.12", []string{}})

	nic := devicesOf[*types.VirtualVmxnet3](s.Properties(web))[0]
	s.SetGuest(web, web, []types.GuestNicInfo{{DeviceConfigId: nic.Key, IpAddress: []string{"192.168.20.11"}}})
	s.contains(fmt.Sprint(s.plan(root).Notes), "does not report the static address 192.168.20.12")
}

func TestDetachingADataDiskNeedsConsent(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web, "dataDisks: [{name: etcd, sizeGiB: 1}]"))
	s.needsConsent(s.declare(web))
	s.contains(s.apply(s.declare(web, "dataDisks: [{name: other, sizeGiB: 1}]")).Risk, "detaches disk")
	s.equal("disks", len(sizes(s.Properties(web))), 2)
}

func TestAPlanReportsWhatApplyWouldRefuseAndNothingIsWritten(t *testing.T) {
	s := newSite(t)
	const (
		disk  = "dataDisks: [{name: etcd, sizeGiB: 1, provisioningMode: Thin}]"
		noTag = "tagIDs: ['urn:vmomi:InventoryServiceTag:0:GLOBAL']"
	)
	s.apply(s.declare(web, disk))
	s.ResetCalls()
	for _, c := range []struct{ name, fields, words string }{
		{"new", "template: nope", "there is no template"},
		{"new", noTag, "there is no tag"},
		{web, "folder: nope", "there is no folder"},
		{web, "diskGiB: 5", "cannot shrink"},
		{web, "dataDisks: [{name: etcd, sizeGiB: 1, provisioningMode: Thick}]", "cannot change"},
		{web, noTag, "there is no tag"},
		{web, noTag + ", data: replaces it", "there is no tag"},
	} {
		root := s.declare(c.name, disk, "customVMXKeys: {a: b}", c.fields)
		s.contains(fmt.Sprint(s.plan(root).Problems), c.words)
		s.contains(s.failure(root), c.words)
	}
	s.equal("writes", s.Writes(), map[string]int{})
}

func TestATemplateIsShownByNameAndMayBeNamedAnotherWay(t *testing.T) {
	s := newSite(t)
	s.addTemplateWithTwoDisks()
	s.apply(s.declare(web))
	s.staysAsItIs(s.declare(web, "template: /DC0/vm/lab-template"))
	shown := s.plan(s.declare(web, "template: two-disks, cloneMode: null"))
	s.contains(describe([]*engine.Change{shown}), "template: lab-template → two-disks", "cloneMode: fullClone → ")
}

func TestARefusalSaysThatItLeavesTheVMOff(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	s.contains(s.failure(s.declare(web, "hardwareVersion: vmx-99")), "the VM stays off")
}

func TestWhatStandsInTheWayOfANewMachineIsNamed(t *testing.T) {
	s := newSite(t)
	s.apply(s.declare(web))
	loop := loop.New(vsphere.Drivers(s.session), engine.Options{Owner: "another"})
	loop.Set(s.declare(web))
	plan, err := loop.Preview(s.deadline())
	s.must(err)
	s.contains(plan.Changes[0].Reason, `/DC0/vm/web belongs to the owner "test"`)

	s.Clone("unmarked")
	s.contains(s.failure(s.declare("unmarked")), "--adopt, or choose another name")

	s.session.Datacenters = []string{"DC9"}
	s.contains(s.failure(s.declare("new")), "DC9", "/DC0")
}

func TestAnUntrustedCertificateIsAnsweredInTheTermsOfEitherConfig(t *testing.T) {
	s := newSite(t)
	login := s.Credentials()
	thumbprint := login.Thumbprint
	login.Thumbprint, login.CACert, login.Insecure = "", nil, false
	_, err := client.Connect(s.deadline(), login, client.Options{})
	s.contains(fmt.Sprint(err), "ca-file", "GOVC_TLS_CA_CERTS", "GOVC_TLS_KNOWN_HOSTS")
	_, err = login.Pinned(thumbprint)
	s.contains(fmt.Sprint(err), "give none")
}
