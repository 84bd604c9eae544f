package clusterapi

import (
	"testing"
)

func TestAPausedClusterIsOnlyRead(t *testing.T) {
	const infra = "VSphereMachine/first-infra"
	u := newUser(t)
	u.declare(shop + controlPlaneMachine(plainSpec))
	u.await("Machine/first", provisioned)
	u.patch("Cluster/shop", `{spec: {paused: true}}`)
	u.await("VSphereCluster/shop", is("Paused", "True"))
	u.await(infra, is("Paused", "True"))
	u.vc.ResetCalls()
	u.vc.Wait(u.vc.VM("first").Rename(t.Context(), "renamed"))
	u.await(infra, says("Ready", `the Cluster "shop" is paused`))

	u.patch(infra, `{metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}`)
	u.patch("Cluster/shop", `{spec: {paused: false}}`)
	u.await("VSphereCluster/shop", is("Paused", "False"))
	u.delete("Machine/first")
	u.await(infra, says("Ready", "paused by the annotation").and(says("Ready", "delete")))
	u.equal("the writes while it is paused", u.vc.Writes(), map[string]int{})

	t.Log("The cluster's credentials outlast the machine that needs them.")
	u.delete("VSphereCluster/shop")
	u.await("VSphereCluster/shop", says("Ready", "still needed by"))
	u.patch(infra, `{metadata: {annotations: {cluster.x-k8s.io/paused: null}}}`)
	u.await("Machine/first", gone)
	u.await("VSphereCluster/shop", gone)
	u.equal("the VMs", u.vc.VMNames(), []string{})
}

func TestAClusterThatSomethingElseManagesIsLeftAloneAndStillServesItsMachines(t *testing.T) {
	u := newUser(t)
	u.declare(cluster + secrets + controlPlaneMachine(plainSpec) + `
VSphereCluster/shop: {metadata: {annotations: {cluster.x-k8s.io/managed-by: another}}, spec: {$vcenter, identityRef: {kind: Secret, name: vcenter}}}`)
	u.await("Machine/first", lacks(`waiting for the infrastructure of the Cluster "shop"`))
	u.patch("VSphereCluster/shop", `{status: {initialization: {provisioned: true}}}`)
	u.await("Machine/first", provisioned)
	left := u.get("VSphereCluster/shop")
	u.equal("its finalizers and conditions", left.Text("metadata.finalizers")+left.Text("status.conditions"), "")
}

// allocate plays an IPAM provider.
func (u *user) allocate(claim, address string, prefix int, gateway string) {
	u.Helper()
	found := u.await("IPAddressClaim/"+claim, there)
	u.apply(`IPAddress/%s:
  metadata: {ownerReferences: [{apiVersion: ipam.cluster.x-k8s.io/v1beta2, kind: IPAddressClaim, name: %[1]s, uid: %s}]}
  spec: {claimRef: {name: %[1]s}, poolRef: {apiGroup: ipam.example.com, kind: Pool, name: %[3]s}, address: %q, prefix: %d, gateway: %q}`,
		claim, found.Text("metadata.uid"), found.Text("spec.poolRef.name"), address, prefix, gateway)
	u.patch("IPAddressClaim/"+claim, `{status: {addressRef: {name: %s}}}`, claim)
}

func pool(name string) string { return `{apiGroup: ipam.example.com, kind: Pool, name: ` + name + `}` }

func TestAddressesAreClaimedBeforeTheCloneAndReleasedAfterTheVM(t *testing.T) {
	u := newUser(t)
	u.declare(shop + controlPlaneMachine(`template: lab-template, network: {devices: [{networkName: cluster-net, addressesFromPools: [`+pool("four")+`, `+pool("six")+`]}]}`))
	u.await("Machine/first", lacks(`waiting for the Pool "four"`))
	u.allocate("first-0-0", "192.168.20.7", 24, "192.168.20.1")
	u.await("IPAddressClaim/first-0-1", has("spec.clusterName", "shop"))
	u.patch("IPAddressClaim/first-0-1", `{status: {conditions: [{type: Ready, status: "False", reason: PoolExhausted, message: no address is left, lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`)
	u.await("Machine/first", lacks(`waiting for the Pool "six" to give the IPAddressClaim "first-0-1" an address: no address is left`))
	u.equal("the VMs so far", u.vc.VMNames(), []string{})

	u.allocate("first-0-1", "2001:db8::7", 64, "2001:db8::1")
	u.equal("the addresses", u.await("Machine/first", provisioned).addresses(), []string{"ExternalIP 192.168.20.7", "ExternalIP 2001:db8::7", "InternalDNS first"})
	u.contains(u.guestinfo("first", "metadata"), "192.168.20.7/24", "gateway4: 192.168.20.1", "2001:db8::7/64", "gateway6: 2001:db8::1")

	destroy := u.vc.Hold("Destroy_Task")
	u.delete("Machine/first")
	u.await("Machine/first", lacks("the cloud is deleting it"))
	u.awaitAll(2, "IPAddressClaim", has("metadata.deletionTimestamp", "").and(has("metadata.finalizers", "plumb.dev/in-use")))
	destroy()
	u.awaitAll(0, "IPAddressClaim", gone)
	u.equal("the VMs at the end", u.vc.VMNames(), []string{})
}

func TestADetachedVMKeepsItsAddressClaim(t *testing.T) {
	u := newUser(t)
	u.declare(shop + controlPlaneMachine(`template: lab-template, managedOptions: {onDelete: detach}, network: {devices: [{networkName: cluster-net, addressesFromPools: [`+pool("four")+`]}]}`))
	u.allocate("first-0-0", "192.168.20.7", 24, "192.168.20.1")
	u.await("Machine/first", provisioned)

	u.delete("Machine/first")
	u.awaitAll(0, "VSphereMachine", gone)
	u.awaitAll(1, "IPAddressClaim", has("metadata.deletionTimestamp", "").and(has("metadata.ownerReferences.kind", "")).and(has("metadata.finalizers", "")))
	u.equal("the VMs", u.vc.VMNames(), []string{"first"})
}

func TestAnIdentityServesOnlyItsNamespacesAndAZonePlacesItsMachines(t *testing.T) {
	u := newUser(t)
	u.vc.AddFolder("rack")
	u.vc.AddDatastore("near")
	u.vc.AddHostAffinity("rack-vms", "rack-hosts")
	identity, zone, domain := "VSphereClusterIdentity/"+u.namespace, "VSphereDeploymentZone/"+u.namespace, "VSphereFailureDomain/"+u.namespace
	u.declare(cluster + secrets + deployment("workers", 2, plainSpec, "failureDomain: $namespace,") + `
Secret/$namespace: {metadata: {namespace: plumb-system}, stringData: {$server, $login}}
VSphereClusterIdentity/$namespace: {spec: {secretName: $namespace, allowedNamespaces: {selector: {matchLabels: {team: shop}}}}}
VSphereCluster/shop: {spec: {$vcenter, identityRef: {kind: VSphereClusterIdentity, name: $namespace}, failureDomainSelector: {}, disableClusterModule: true}}
VSphereDeploymentZone/$namespace: {spec: {$server, failureDomain: $namespace, controlPlane: false, placementConstraint: {folder: rack}}}
VSphereDeploymentZone/$namespace-elsewhere: {spec: {server: other.example, failureDomain: $namespace}}`)
	u.await("Cluster/shop", lacks("does not allow the namespace"))
	u.patch("Namespace/"+u.namespace, `{metadata: {labels: {team: shop}}}`)
	u.await("Cluster/shop", lacks("has under the key thumbprint"))
	u.equal("the calls so far", u.vc.Calls(), map[string]int{})
	u.apply(`Secret/$namespace: {metadata: {namespace: plumb-system}, stringData: {$vcenter, $login}}`)

	u.await("Cluster/shop", lacks("waiting for the VSphereFailureDomain"))
	u.apply(`VSphereFailureDomain/$namespace:
  spec:
    region: {name: north, tagCategory: k8s-region, type: ComputeCluster}
    zone: {name: rack, tagCategory: k8s-zone, type: HostGroup}
    topology:
      datacenter: DC0
      computeCluster: DC0_C0
      datastore: near
      hosts: {vmGroupName: rack-vms, hostGroupName: rack-hosts}
      networkConfigurations: [{networkName: public-net}, {networkName: cluster-net, dhcp4: true}]`)
	u.await("Cluster/shop", has("status.failureDomains.name", u.namespace).and(has("status.failureDomains.controlPlane", "false")).
		and(has("status.failureDomains.attributes.k8s-zone", "rack")))
	for _, m := range u.awaitAll(2, "Machine", provisioned.and(has("status.failureDomain", u.namespace))) {
		vm := u.vc.Properties(m.name())
		u.equal("folder, datastore and networks", []string{u.vc.NameOf(*vm.Parent), u.vc.NameOf(vm.Datastore[0]), vm.Guest.Net[0].Network, vm.Guest.Net[1].Network},
			[]string{"rack", "near", "public-net", "cluster-net"})
	}
	u.equal("the VM group", u.vc.VMGroup("rack-vms"), u.vc.VMNames())
	u.equal("the machines that are kept apart", u.apart(), map[string][]string{})

	t.Log("What the machines need stays until they have gone.")
	for _, key := range []string{identity, zone, domain} {
		u.delete(key)
		u.equal("the finalizers of "+key, u.get(key).Text("metadata.finalizers"), "plumb.dev/in-use")
	}
	u.delete("Cluster/shop")
	for _, key := range []string{"Cluster/shop", identity, zone, domain} {
		u.await(key, gone)
	}
	u.equal("the VMs at the end", u.vc.VMNames(), []string{})
}
