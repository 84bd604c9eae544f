package clusterapi

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

// apart returns the names of the VMs in each anti-affinity rule, by the last part of the rule's name.
func (u *user) apart() map[string][]string {
	names := map[types.ManagedObjectReference]string{}
	for _, name := range u.vc.VMNames() {
		names[u.vc.VM(name).Reference()] = name
	}
	rules := map[string][]string{}
	for _, info := range u.vc.DRS().Rule {
		if rule, ok := info.(*types.ClusterAntiAffinityRuleSpec); ok {
			group := rule.Name[strings.LastIndex(rule.Name, ":")+1:]
			for _, vm := range rule.Vm {
				rules[group] = append(rules[group], names[vm])
			}
			slices.Sort(rules[group])
		}
	}
	return rules
}

func TestADeploymentsAddressesAreRetypedWithoutARollout(t *testing.T) {
	u := newUser(t)
	u.declare(shop + deployment("workers", 3, `template: lab-template, numCPUs: 4, memoryMiB: 8192,
    network: {devices: [{networkName: cluster-net, dhcp4: true}, {networkName: public-net, dhcp4: true}]}`, ""))
	machines := u.awaitAll(3, "Machine", provisioned.and(typed("ExternalIP ExternalIP InternalDNS")))
	names := texts(machines, "metadata.name")
	u.equal("the VMs", u.vc.VMNames(), names)
	for _, m := range machines {
		vm := u.vc.Properties(m.name())
		u.equal("the provider id", m.Text("spec.providerID"), "vsphere://"+vm.Config.Uuid)
		u.equal("the bootstrap data", u.guestinfo(m.name(), "userdata"), "#cloud-config\nruncmd: [join]")
		u.equal("the addresses", m.addresses(), []string{"ExternalIP " + vm.Guest.Net[0].IpAddress[0], "ExternalIP " + vm.Guest.Net[1].IpAddress[0], "InternalDNS " + m.name()})
	}
	u.equal("the endpoint", u.get("Cluster/shop").Text("spec.controlPlaneEndpoint.host"), "127.0.0.1")
	u.equal("the vCenter's version", u.get("VSphereCluster/shop").Text("status.vCenterVersion"), u.vc.Admin.ServiceContent.About.Version)
	u.await("VSphereMachineTemplate/workers", has("status.capacity.cpu", "4").and(has("status.capacity.memory", "8Gi")).and(has("status.nodeInfo.operatingSystem", "linux")))
	u.equal("the machines that are kept apart", u.apart(), map[string][]string{"workers": names})

	t.Log("The cluster's rules retype all machines, but for one that has its own. Bootstrap data that has gone is not missed.")
	u.vc.ResetCalls()
	u.delete("Secret/shop-bootstrap")
	u.patch("VSphereCluster/shop", `{spec: {addressRules: {internalCIDRs: [192.168.20.0/24]}}}`)
	u.awaitAll(3, "Machine", provisioned.and(typed("ExternalIP InternalDNS InternalIP")))
	u.patch("VSphereMachine/"+names[0], `{spec: {addressRules: {unmatched: Internal}}}`)
	u.await("Machine/"+names[0], typed("InternalDNS InternalIP InternalIP"))
	u.equal("the types of another", u.get("Machine/"+names[1]).Text("status.addresses.type"), "ExternalIP InternalDNS InternalIP")
	u.equal("the Machines", texts(u.list("Machine"), "metadata.uid"), texts(machines, "metadata.uid"))
	u.equal("the writes to vCenter", u.vc.Writes(), map[string]int{})

	u.patch("MachineDeployment/workers", `{spec: {replicas: 1}}`)
	u.equal("the VMs after scaling down", texts(u.awaitAll(1, "Machine", provisioned), "metadata.name"), u.vc.VMNames())
	u.delete("Cluster/shop")
	u.await("Cluster/shop", gone)
	u.equal("the VMs at the end", u.vc.VMNames(), []string{})
	u.equal("the rules at the end", u.apart(), map[string][]string{})
	u.await("Secret/vcenter", gone)
	u.until("the operator has logged out", func() bool { return u.vc.Sessions() == 0 })
}

func TestWhatIsMissingShowsOnTheMachineAndClearsOnceFixed(t *testing.T) {
	u := newUser(t)
	u.declare(cluster + infrastructure + controlPlaneMachine(`template: golden, datastore: LocalDS_0, network: {devices: [{networkName: cluster-net, dhcp4: true}]}`) +
		machine("second", "", `template: golden-too, datastore: fast, network: {devices: [{networkName: cluster-net, dhcp4: true}]}`) +
		machine("third", "", `template: golden-too, datastore: LocalDS_0, network: {devices: [{networkName: shop-net, dhcp4: true}]}`))
	u.vc.Wait(u.vc.Clone("golden-too").PowerOff(t.Context()))
	u.await("Machine/first", lacks(`waiting for the Secret "vcenter"`))
	u.apply(`Secret/vcenter: {stringData: {$server, username: someone, password: wrong}}`)
	u.await("Machine/first", lacks(`as someone: Login failure`))
	u.await("Cluster/shop", lacks(`as someone: Login failure`))
	u.apply(`Secret/vcenter: {stringData: {$server, $login}}`)
	u.await("Machine/first", lacks(`waiting for its bootstrap data: the Secret "shop-bootstrap" does not exist`))
	u.apply(secrets)

	u.await("Machine/first", lacks(`there is no template "golden"; vCenter has /DC0/vm/lab-template`))
	u.await("Machine/second", lacks(`there is no datastore "fast"`))
	u.await("Machine/third", lacks(`there is no network "shop-net"`))
	u.equal("the writes so far", u.vc.Writes(), map[string]int{})
	boot := u.vc.Hold("Boot")
	u.vc.Wait(u.vc.VM("lab-template").Rename(t.Context(), "golden"))
	u.vc.AddDatastore("fast")
	u.vc.AddPortGroup("shop-net")
	u.awaitAll(3, "Machine", lacks("waiting for the guest to report an address"))
	boot()
	u.awaitAll(3, "Machine", provisioned)
	u.equal("the VMs", u.vc.VMNames(), []string{"first", "golden-too", "second", "third"})

	t.Log("A VM that vanishes is not cloned again under the same Machine, which can still be deleted.")
	u.vc.Destroy("first")
	u.await("Machine/first", lacks("no other can take its place"))
	u.delete("Machine/first")
	u.await("Machine/first", gone)
	u.equal("the clones", u.vc.Writes()["CloneVM_Task"], 3)
}

func TestTheClusterTemplateGivesAControlPlaneItsFirstMachine(t *testing.T) {
	const name, password = `DOMAIN\user`, `a\n'b" #c`
	u := newUser(t)
	login := u.vc.Credentials()
	// The simulator has one password, so these bytes, and no others, are changed for it.
	u.vc.Fail("Login", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		escaped := strings.NewReplacer(`'`, "&#39;", `"`, "&#34;").Replace(password)
		r.Body = io.NopCloser(bytes.NewBufferString(strings.NewReplacer(">"+name+"<", ">"+login.User+"<", ">"+escaped+"<", ">"+login.Password+"<").Replace(string(body))))
		next.ServeHTTP(w, r)
	})
	u.run(`export VSPHERE_SERVER=%s VSPHERE_TLS_THUMBPRINT=%s VSPHERE_USERNAME='%s' VSPHERE_PASSWORD='%s' \
  VSPHERE_TEMPLATE=lab-template VSPHERE_DATACENTER=DC0 VSPHERE_DATASTORE=LocalDS_0 VSPHERE_NETWORK=cluster-net \
  VSPHERE_SSH_AUTHORIZED_KEY='ssh-ed25519 AAAA' CONTROL_PLANE_ENDPOINT_IP=127.0.0.1 KUBE_VIP_IMAGE=example.com/kube-vip:1
clusterctl generate cluster shop -i plumb -n %s --kubernetes-version v1.34.3 --worker-machine-count 1 | kubectl apply -f -`,
		login.Address(), login.Thumbprint, name, strings.ReplaceAll(password, "'", `'\''`), u.namespace)

	for _, m := range u.awaitAll(2, "Machine", there) {
		if !strings.HasPrefix(m.name(), "shop-workers-") {
			u.await("Machine/"+m.name(), provisioned)
			u.contains(u.guestinfo(m.name(), "userdata"), "kubeadm init", "example.com/kube-vip:1", "ssh-ed25519 AAAA")
		} else {
			u.await("Machine/"+m.name(), lacks("the Machine has no spec.bootstrap.dataSecretName yet"))
		}
	}
	u.equal("the number of VMs", len(u.vc.VMNames()), 1)
}

func TestAClusterClassChangesRulesInPlaceAndRotatesTemplates(t *testing.T) {
	u := newUser(t)
	patch := func(kind, match, path, variable string) string {
		return fmt.Sprintf(`{name: %[4]s, definitions: [{selector: {apiVersion: vsphere.plumb.dev/v1alpha1, kind: %[1]s, matchResources: {%[2]s}},
        jsonPatches: [{op: add, path: /spec/template/spec/%[3]s, valueFrom: {variable: %[4]s}}]}]}`, kind, match, path, variable)
	}
	u.apply(secrets+`
VSphereClusterTemplate/class: {spec: {template: {spec: {$vcenter, identityRef: {kind: Secret, name: vcenter}, controlPlaneEndpoint: {host: 127.0.0.1, port: 1}}}}}
VSphereMachineTemplate/class: {spec: {template: {spec: {%s}}}}
KubeadmControlPlaneTemplate/class: {spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: ["true"]}}}}}
ClusterClass/class:
  spec:
    infrastructure: {templateRef: {apiVersion: vsphere.plumb.dev/v1alpha1, kind: VSphereClusterTemplate, name: class}}
    controlPlane:
      templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: class}
      machineInfrastructure: {templateRef: {apiVersion: vsphere.plumb.dev/v1alpha1, kind: VSphereMachineTemplate, name: class}}
    variables:
      - {name: rules, required: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
      - {name: cpus, required: true, schema: {openAPIV3Schema: {type: integer}}}
    patches: [%s, %s]`, plainSpec,
		patch("VSphereClusterTemplate", "infrastructureCluster: true", "addressRules", "rules"), patch("VSphereMachineTemplate", "controlPlane: true", "numCPUs", "cpus"))
	u.await("ClusterClass/class", is("VariablesReady", "True"))
	edit := func(unmatched string, cpus int) {
		u.apply(`Cluster/shop: {spec: {topology: {classRef: {name: class}, version: v1.34.3, controlPlane: {replicas: 1},
  variables: [{name: rules, value: {unmatched: %s}}, {name: cpus, value: %d}]}}}`, unmatched, cpus)
	}
	template := func() string {
		u.await("Cluster/shop", is("TopologyReconciled", "True"))
		return u.list("KubeadmControlPlane")[0].Text("spec.machineTemplate.spec.infrastructureRef.name")
	}

	edit("External", 2)
	u.awaitAll(1, "Machine", provisioned.and(typed("ExternalIP InternalDNS")))
	first := template()
	edit("Internal", 2)
	u.awaitAll(1, "Machine", typed("InternalDNS InternalIP"))
	u.equal("the template, whose dry run found no change", template(), first)
	edit("Internal", 4)
	u.until("the control plane has another template", func() bool { return template() != first })
	u.await("VSphereMachineTemplate/"+template(), has("status.capacity.cpu", "4"))
}
