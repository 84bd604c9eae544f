package clusterapi

import (
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

// capvMetadata is laid out as CAPV's guestinfo.metadata is.
const capvMetadata = `
instance-id: "%[1]s"
local-hostname: "%[1]s"
wait-on-network: {ipv4: false, ipv6: false}
network:
  version: 2
  ethernets:
    id0:
      match: {macaddress: "%s"}
      set-name: "eth0"
      wakeonlan: true
      dhcp4: false
      dhcp6: false
      accept-ra: false
      addresses: ["%s/24"]
      gateway4: "192.168.20.1"
`

// playCAPV does for a machine what CAPV would, and returns the file of its data disk.
func (u *user) playCAPV(m object, address string) (dataDisk string) {
	name, uid := m.name(), m.Text("metadata.uid")
	vm := u.vc.Clone(name, "cluster-net")
	dataDisk = u.vc.AttachDisk(name, 1, fmt.Sprintf("[LocalDS_0] %[1]s/%[1]s_1.vmdk", name), nil)
	metadata := fmt.Appendf(nil, capvMetadata, name, u.vc.Properties(name).Guest.Net[0].MacAddress, address)
	u.vc.Wait(vm.PowerOff(u.Context()))
	u.vc.Reconfigure(name, types.VirtualMachineConfigSpec{ExtraConfig: []types.BaseOptionValue{
		&types.OptionValue{Key: "guestinfo.metadata", Value: base64.StdEncoding.EncodeToString(metadata)},
		&types.OptionValue{Key: "guestinfo.metadata.encoding", Value: "base64"},
	}})
	u.vc.Wait(vm.PowerOn(u.Context()))

	u.apply(`capv.VSphereVM/%[1]s:
  metadata: {finalizers: [vspherevm.%[3]s], ownerReferences: [{apiVersion: %[3]s/v1beta2, kind: VSphereMachine, name: %[1]s, uid: %[2]s}]}
  status: {cloneMode: linkedClone}`, name, uid, capv)
	u.apply(`IPAddressClaim/%[1]s-0-0:
  metadata:
    finalizers: [vspherevm.%[3]s/ip-claim-protection]
    ownerReferences: [{apiVersion: %[3]s/v1beta2, kind: VSphereVM, name: %[1]s, uid: %[2]s, controller: true}]
  spec: {poolRef: %[4]s}`, name, u.get("capv.VSphereVM/"+name).Text("metadata.uid"), capv, pool("four"))
	u.allocate(name+"-0-0", address, 24, "192.168.20.1")
	u.patch("capv.VSphereMachine/"+name, `{metadata: {finalizers: [vspheremachine.%s]}, spec: {providerID: "vsphere://%s"},
  status: {initialization: {provisioned: true}, addresses: [{type: ExternalIP, address: %s}, {type: InternalDNS, address: %s}]}}`,
		capv, u.vc.Properties(name).Config.Uuid, address, name)
	return dataDisk
}

// CAPV's module cannot be had here, so its kinds are stand-ins, and the test plays its controllers.
func TestTheHandoverFromCAPVDeletesNoVMAndStartsNoRollout(t *testing.T) {
	u := newUser(t)
	u.apply(secrets+`
Cluster/shop:
  spec:
    infrastructureRef: {apiGroup: %[1]s, kind: VSphereCluster, name: shop}
    controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: shop}
capv.VSphereCluster/shop:
  metadata: {finalizers: [vspherecluster.%[1]s]}
  spec: {$vcenter, identityRef: {kind: Secret, name: capv}, controlPlaneEndpoint: {host: 127.0.0.1, port: 1}}
  status: {initialization: {provisioned: true}}
capv.VSphereMachineTemplate/shop:
  spec:
    template:
      spec: {$vcenter, template: lab-template, cloneMode: linkedClone, diskGiB: 25, storagePolicyName: "", resourcePool: "*/Resources",
        dataDisks: [{name: etcd, sizeGiB: 3}], network: {devices: [{networkName: cluster-net, addressesFromPools: [%[2]s]}]}}
KubeadmControlPlane/shop:
  spec: {replicas: 1, version: v1.34.3, machineTemplate: {spec: {infrastructureRef: {apiGroup: %[1]s, kind: VSphereMachineTemplate, name: shop}}}}
MachineDeployment/workers:
  metadata: {annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: All}}
  spec:
    clusterName: shop
    replicas: 2
    selector: {matchLabels: {cluster.x-k8s.io/cluster-name: shop}}
    template:
      spec: {clusterName: shop, bootstrap: {dataSecretName: shop-bootstrap}, infrastructureRef: {apiGroup: %[1]s, kind: VSphereMachineTemplate, name: shop}}
`, capv, pool("four"))
	u.apply(`Secret/capv:
  metadata:
    finalizers: [vspherecluster/%[1]s]
    ownerReferences: [{apiVersion: %[1]s/v1beta2, kind: VSphereCluster, name: shop, uid: %[2]s}]
  stringData: {$login}`, capv, u.get("capv.VSphereCluster/shop").Text("metadata.uid"))
	var dataDisks []string
	for i, m := range u.awaitAll(3, "capv.VSphereMachine", has("metadata.ownerReferences.kind", "Machine")) {
		dataDisks = append(dataDisks, u.playCAPV(m, fmt.Sprint("192.168.20.", 10+i)))
	}
	before, claims := u.awaitAll(3, "Machine", provisioned.and(is("UpToDate", "True"))), u.list("IPAddressClaim")

	t.Log("The commands are the manual's, and then those that convert prints.")
	manual, err := os.ReadFile("../../../docs/cluster-api.md")
	u.must(err)
	export := regexp.MustCompile("(?s)## Moving from CAPV.*?```sh\n(.*?)```").FindSubmatch(manual)[1]
	u.run("mkdir %s; cd %[1]s\n%s", u.namespace, strings.NewReplacer("-n shop", "-n "+u.namespace, "> plumb.yaml", "> plumb.yaml 2> steps").Replace(string(export)))
	steps := u.run("cat %s/steps", u.namespace)
	_, steps, _ = strings.Cut(steps, "# The handover")
	preview, rest, _ := strings.Cut("#"+steps, "# 4.")
	u.vc.ResetCalls()
	u.contains(u.run("cd %s\n%s", u.namespace, preview), "adopt")
	u.equal("the writes of the preview", u.vc.Writes(), map[string]int{})
	u.run("#%s", rest)

	for _, kind := range []string{"VSphereVM", "VSphereMachine", "VSphereCluster"} {
		u.awaitAll(0, "capv."+kind, gone)
	}
	after := u.awaitAll(3, "Machine", has("spec.infrastructureRef.apiGroup", "vsphere.plumb.dev").and(provisioned).and(is("UpToDate", "True")))
	u.await("MachineDeployment/workers", is("Paused", "False").and(is("RollingOut", "False")))
	u.equal("the Machines", texts(after, "metadata.uid"), texts(before, "metadata.uid"))
	u.equal("their addresses", texts(after, "status.addresses.address"), texts(before, "status.addresses.address"))
	u.equal("the number of MachineSets", len(u.list("MachineSet")), 1)
	u.equal("the claims", texts(u.awaitAll(3, "IPAddressClaim", has("metadata.deletionTimestamp", "").and(has("metadata.ownerReferences.kind", "VSphereMachine"))), "metadata.uid"),
		texts(claims, "metadata.uid"))
	u.await("Secret/capv", has("metadata.deletionTimestamp", "").and(has("metadata.finalizers", "plumb.dev/in-use")))
	writes := u.vc.Writes()
	delete(writes, "ReconfigVM_Task")
	delete(writes, "ReconfigureComputeResource_Task")
	u.equal("the writes but for marks and rules", writes, map[string]int{})

	t.Log("The VMs are now Plumb's, with their data disks.")
	devices, err := u.vc.VM(after[0].name()).Device(t.Context())
	u.must(err)
	u.equal("the number of disks", len(devices.SelectByType(&types.VirtualDisk{})), 2)
	u.delete("Cluster/shop")
	u.await("Cluster/shop", gone)
	u.equal("the VMs, and whether a data disk is left", []any{len(u.vc.VMNames()), u.vc.FileExists(dataDisks[0])}, []any{0, false})
}
