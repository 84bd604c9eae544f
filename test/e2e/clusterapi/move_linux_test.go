package clusterapi

import (
	"slices"
	"testing"
)

func TestAMoveFindsEveryVMAgainAndClonesNone(t *testing.T) {
	u := newUser(t)
	target, err := startManagement(core)
	u.must(err)
	t.Cleanup(target.stop)
	u.declare(shop + deployment("workers", 2, plainSpec, "") +
		controlPlaneMachine(`template: lab-template, network: {devices: [{networkName: cluster-net, addressesFromPools: [`+pool("four")+`]}]}`))
	u.allocate("first-0-0", "192.168.20.7", 24, "192.168.20.1")
	u.awaitAll(3, "Machine", provisioned)
	u.registerNodes()
	before := u.awaitAll(3, "Machine", has("status.phase", "Running"))
	u.await("Cluster/shop", is("ControlPlaneInitialized", "True"))

	u.vc.ResetCalls()
	u.run("clusterctl move -n %s --to-kubeconfig %s", u.namespace, target.kubeconfig)
	u.awaitAll(0, "VSphereMachine", gone)
	u.awaitAll(0, "VSphereCluster", gone)

	u.management = target
	u.patch("IPAddressClaim/first-0-0", `{status: {addressRef: {name: first-0-0}}}`) // as its provider would
	after := u.awaitAll(3, "Machine", provisioned.and(has("status.phase", "Running")))
	for i, m := range after {
		if m.Text("metadata.uid") == before[i].Text("metadata.uid") || !slices.Equal(m.addresses(), before[i].addresses()) {
			t.Errorf("want a new UID and the same addresses:\n%s", digest(before[i], m))
		}
	}
	u.equal("the provider ids", texts(after, "spec.providerID"), texts(before, "spec.providerID"))
	u.equal("the writes to vCenter", u.vc.Writes(), map[string]int{})
	u.until("the first operator has logged out", func() bool { return u.vc.Sessions() == 1 })

	u.delete("Cluster/shop")
	u.await("Cluster/shop", gone)
	u.equal("the VMs at the end", u.vc.VMNames(), []string{})
}
