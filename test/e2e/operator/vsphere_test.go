package operator

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vmware/govmomi/vim25/types"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/controller/operator"
	"plumb.dev/plumb/test/harness/vspheretest"
)

const (
	edge    = "VSphereMachine/edge-1"
	leasing = "template: lab-template, network: {devices: [{networkName: cluster-net, dhcp4: true}]}"
)

// newVSphereTenant has a simulator of its own and no project, whichever cloud the other tests run on.
func newVSphereTenant(t *testing.T) (*tenant, *vspheretest.VCenter) {
	t.Helper()
	t.Parallel()
	return tenantOn(t, kube, nil), vspheretest.New(t)
}

// configuredFor makes a vCenter's credentials the operator's own.
func configuredFor(t *testing.T, vc *vspheretest.VCenter) tweak {
	t.Helper()
	path := filepath.Join(t.TempDir(), "vsphere.conf")
	must(t, os.WriteFile(path, []byte(vc.Conf()), 0o600))
	return func(o *operator.Options) { o.VSphereConfig = path }
}

func addressed(want ...string) state {
	return state{"at " + strings.Join(want, ", "), func(o object) bool {
		var got []string
		for _, a := range o.Objects("status.addresses") {
			got = append(got, a.Text("type")+" "+a.Text("address"))
		}
		return slices.Equal(got, want)
	}}
}

func TestAMachinesAddressesFollowItsRulesAndItsGuest(t *testing.T) {
	u, vc := newVSphereTenant(t)
	login := vc.Credentials()
	machine := u.stub(edge)
	example, err := os.ReadFile("../../../examples/vsphere/machine.yaml")
	must(t, err)
	must(t, yaml.Unmarshal(example, &machine.Object))
	machine.SetNamespace(u.namespace)
	u.applyObjects(machine)
	u.startOperator(pollingOnly)
	u.await(edge, explains("set spec.identityRef"))

	u.patch(edge, `{spec: {server: %q, thumbprint: %q, identityRef: {kind: Secret, name: vcenter}, managedOptions: {onDrift: Report}}}`, login.Address(), login.Thumbprint)
	u.await(edge, explains(`waiting for the Secret "vcenter"`))
	u.apply(`Secret/vcenter: {server: other.example, username: %q, password: %q}`, login.User, login.Password)
	u.await(edge, explains(`the Secret "vcenter" is not for`))
	equal(t, "the calls with another server's password", vc.Calls(), nil)
	u.apply(`Secret/vcenter: {server: %q, username: %q, password: %q}`, login.Address(), login.User, login.Password)
	made := u.await(edge, ready.and(addressed("ExternalIP 192.168.20.11", "ExternalIP 203.0.113.11", "InternalDNS edge-1")))
	vm := vc.Properties("edge-1")
	equal(t, "the provider id", made.Text("status.providerID"), "vsphere://"+vm.Config.Uuid)
	equal(t, "the scope", made.Text("status.scope"), vc.Admin.ServiceContent.About.InstanceUuid)

	vc.ResetCalls()
	u.patch(edge, `{spec: {addressRules: {internalCIDRs: [192.168.20.0/24], excludeCIDRs: [10.99.0.0/16]}}}`)
	u.await(edge, ready.and(addressed("InternalIP 192.168.20.11", "ExternalIP 203.0.113.11", "InternalDNS edge-1")))
	u.awaitEvent(edge, "AddressRules", "10.99.0.0/16")

	vm.Guest.Net[0].IpAddress, vm.Guest.Net[0].IpConfig = []string{"192.168.20.12"}, &types.NetIpConfigInfo{
		IpAddress: []types.NetIpConfigInfoIpAddress{{IpAddress: "192.168.20.12", PrefixLength: 24}},
	}
	vc.SetGuest("edge-1", "edge-1", vm.Guest.Net)
	u.await(edge, addressed("InternalIP 192.168.20.12", "ExternalIP 203.0.113.11", "InternalDNS edge-1"))
	vc.Wait(vc.VM("edge-1").PowerOff(t.Context()))
	u.await(edge, has("status.powerState", "poweredOff").and(is("Available", "False")))
	equal(t, "the writes to vCenter", len(vc.Writes()), 0)

	u.delete("Secret/vcenter", edge)
	u.awaitAll(gone, edge, "Secret/vcenter")
	equal(t, "the VMs", vc.VMNames(), nil)
	u.eventually("the operator has logged out", func() bool { return vc.Sessions() == 0 })
}

func TestAGroupFollowsItsTemplateAndOutlivesItsDeletion(t *testing.T) {
	const workers, template = "InstanceGroup/workers", "VSphereMachineTemplate/worker"
	u, vc := newVSphereTenant(t)
	r := u.startOperator(pollingOnly, configuredFor(t, vc))
	u.apply(workers + `: {minSize: 2, machineTemplateRef: worker, managedOptions: {onDrift: Report}}`)
	u.await(workers, explains(`waiting for the VSphereMachineTemplate "worker"`))
	u.apply(template+": {template: {spec: {%s}}}\n"+edge+": {%[1]s, server: %q}", leasing, vc.Credentials().Address())
	u.await(workers, ready.and(has("status.readyReplicas", "2")))
	u.await(edge, ready)
	equal(t, "the VMs", vc.VMNames(), []string{"edge-1", "workers-1", "workers-2"})
	equal(t, "the sessions", vc.Sessions(), 1)

	// Were the edit taken for drift, it would only be reported.
	u.patch(template, `{spec: {template: {spec: {resources: {shares: {cpu: 1234}}}}}}`)
	u.eventually("the members have the template's shares", func() bool {
		return !slices.ContainsFunc([]string{"workers-1", "workers-2"}, func(name string) bool {
			return vc.Properties(name).Config.CpuAllocation.Shares.Shares != 1234
		})
	})

	r.stop()
	equal(t, "the sessions of a stopped operator", vc.Sessions(), 0)
	u.delete(template, workers)
	r.start()
	u.awaitAll(gone, workers, template)
	equal(t, "the VMs", vc.VMNames(), []string{"edge-1"})
}

func TestWithoutClusterAPIItsMachinesWaitAndOthersAreCreated(t *testing.T) {
	const member = "VSphereMachine/member"
	u, vc := newVSphereTenant(t)
	labelled := u.parse(member+": {%s}", leasing)[0]
	labelled.SetLabels(map[string]string{"cluster.x-k8s.io/cluster-name": "shop"})
	u.applyObjects(labelled)
	u.apply(edge+": {%s}\nVSphereCluster/shop: {}", leasing)
	u.startOperator(configuredFor(t, vc))
	u.await(member, explains(`waiting for the Cluster "shop"`))
	u.await("VSphereCluster/shop", explains("waiting for a Cluster to own it"))
	equal(t, "the provider id of a machine that stands alone", u.await(edge, ready).Text("spec.providerID"), "")
	equal(t, "the VMs", vc.VMNames(), []string{"edge-1"})
	u.deleteAll()
}

func TestNothingIsReleasedWhileItIsNotKnownWhoNeedsIt(t *testing.T) {
	const workers = "InstanceGroup/workers"
	u, vc := newVSphereTenant(t)
	login := vc.Credentials()
	u.apply(`Secret/vcenter: {server: %q, username: %q, password: %q}`, login.Address(), login.User, login.Password)
	u.apply(`VSphereMachineTemplate/worker: {template: {spec: {%s, server: %q, thumbprint: %q, identityRef: {kind: Secret, name: vcenter}}}}`, leasing, login.Address(), login.Thumbprint)
	u.apply(workers + `: {minSize: 1, machineTemplateRef: worker}`)
	r := u.startOperator()
	u.await(workers, ready)
	r.stop()
	u.delete("Secret/vcenter", "VSphereMachineTemplate/worker", workers)

	var repaired atomic.Bool
	r.intercept = func(request *http.Request) error {
		if !repaired.Load() && strings.HasSuffix(request.URL.Path, "/vspheremachinetemplates") {
			return errors.New("out of order")
		}
		return nil
	}
	r.start()
	u.await(workers, explains("cannot read the kind VSphereMachineTemplate"))
	equal(t, "the Secret's finalizers", u.get("Secret/vcenter").Text("metadata.finalizers"), "plumb.dev/in-use")
	repaired.Store(true)
	u.awaitAll(gone, workers, "Secret/vcenter")
	equal(t, "the VMs", vc.VMNames(), nil)
}

func TestOperatorsWithDifferentFiltersShareASecretAndNoObject(t *testing.T) {
	u, vc := newVSphereTenant(t)
	login := vc.Credentials()
	u.apply(`Secret/vcenter: {server: %q, username: %q, password: %q}`, login.Address(), login.User, login.Password)
	for _, name := range []string{"red", "blue"} {
		machine := u.parse(`VSphereMachine/%s: {%s, server: %q, thumbprint: %q, identityRef: {kind: Secret, name: vcenter}}`, name, leasing, login.Address(), login.Thumbprint)[0]
		machine.SetLabels(map[string]string{"cluster.x-k8s.io/watch-filter": name})
		u.applyObjects(machine)
	}
	u.startOperator(func(o *operator.Options) { o.WatchFilter = "red" })
	u.await("VSphereMachine/red", ready)
	blue := u.get("VSphereMachine/blue")
	equal(t, "the other's finalizers and status", blue.Text("metadata.finalizers")+blue.Text("status"), "")
	equal(t, "the VMs", vc.VMNames(), []string{"red"})

	u.startOperator(func(o *operator.Options) { o.WatchFilter = "blue" })
	u.await("VSphereMachine/blue", ready)
	guarded := u.get("Secret/vcenter").Text("metadata.resourceVersion")
	u.delete("VSphereMachine/red")
	u.await("VSphereMachine/red", gone)
	u.patch("VSphereMachine/blue", `{spec: {resources: {shares: {cpu: 1234}}}}`)
	u.await("VSphereMachine/blue", ready)
	equal(t, "the version of the Secret, which is still needed", u.get("Secret/vcenter").Text("metadata.resourceVersion"), guarded)
	u.deleteAll()
}

func TestTheOperatorsOwnCredentialsGoOnlyWhereItsConfigSays(t *testing.T) {
	u, vc := newVSphereTenant(t)
	other := vspheretest.New(t)
	u.startOperator(configuredFor(t, vc))
	u.apply(`VSphereMachine/elsewhere: {%s, server: %q, thumbprint: %q}`, leasing, other.Credentials().Address(), other.Credentials().Thumbprint)
	u.apply(`VSphereMachine/repinned: {%s, thumbprint: %q}`, leasing, strings.Repeat("AB:", 31)+"AB")
	u.await("VSphereMachine/elsewhere", explains("no credentials for the vCenter"))
	u.await("VSphereMachine/repinned", explains("spec.thumbprint is not the one that the credentials give"))
	equal(t, "the calls to the other vCenter", other.Calls(), nil)
	equal(t, "the calls to the configured one", vc.Calls(), nil)
	u.deleteAll()
}

func TestTheOperatorStartsWithoutTheVSphereCRDsAndServesThemOnceInstalled(t *testing.T) {
	u, vc := newVSphereTenant(t)
	var installed atomic.Bool
	r := u.prepare(configuredFor(t, vc))
	config := r.config()
	// Other tests share the API server, so the group is only hidden from this operator.
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if installed.Load() || strings.Contains(request.URL.Path, "/namespaces/") {
				return next.RoundTrip(request)
			}
			request = request.Clone(request.Context())
			request.URL.Path = strings.Replace(request.URL.Path, "vsphere.", "missing.", 1)
			response, err := next.RoundTrip(request)
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("vsphere."), []byte("another."))))
			return response, err
		})
	})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- operator.Run(ctx, config, r.options) }()
	defer func() {
		cancel()
		must(t, <-ended)
	}()
	u.apply(`InstanceGroup/workers: {minSize: 1, machineTemplateRef: worker}`)
	u.apply(`VSphereMachineTemplate/worker: {template: {spec: {%s}}}`, leasing)
	u.await("InstanceGroup/workers", explains("waiting for the VSphereMachineTemplate"))
	says(t, "the log", r.log.String(), "no CRD for VSphereMachine;", "no CRD for VSphereMachineTemplate;")

	installed.Store(true)
	u.await("InstanceGroup/workers", ready)
	equal(t, "the VMs", vc.VMNames(), []string{"workers-1"})
}
