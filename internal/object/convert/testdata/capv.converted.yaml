apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: shop}
spec:
  infrastructureRef: # Only this changes.
    apiVersion:   vsphere.plumb.dev/v1alpha1
    kind: VSphereCluster
    name: shop
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereCluster
metadata: {name: shop}
spec:
  server: vcenter.example
  identityRef: {kind: Secret, name: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData:
  username: someone
  password: secret
  server: vcenter.example
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereMachineTemplate
metadata: {name: old}
spec:
  template:
    spec:
      template: ubuntu # Ask before changing this.
      server: ${VSPHERE_SERVER}
      diskGiB: 25
      numCPUs: 2
      naming: {template: "{{ .machine.name }}-vm"}
      network:
        devices: [{networkName: a, dhcp4: true, routes: [{to: default, via: 10.0.0.1, metric: 0}]}]
      guestSoftPowerOffTimeoutSeconds: 90
      memoryMiB: 2048
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereMachineTemplate
metadata: {name: new}
spec:
  template:
    spec:
      template: ubuntu
      cloneMode: fullClone
      diskGiB: 25
      numCPUs: 4
      memoryMiB: ${MEMORY:=8192}
      guestSoftPowerOffTimeoutSeconds: 90
      network: {devices: [{networkName: a, addressesFromPools: [{apiGroup: ipam.example.com, kind: Pool, name: a}]}]}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereFailureDomain
metadata: {name: east}
spec:
  region: {name: north, type: Datacenter, tagCategory: region}
  zone: {name: east, type: ComputeCluster, tagCategory: zone}
  topology: {datacenter: dc, computeCluster: east}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec:
  template:
    spec:
      infrastructureRef: {apiGroup: "vsphere.plumb.dev", kind: VSphereMachineTemplate, name: new}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: class}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerClusterTemplate, name: another-providers}
  patches:
    - definitions:
        - selector: {apiVersion: vsphere.plumb.dev/v1alpha1, kind: VSphereMachineTemplate}
          jsonPatches: [{op: add, path: /spec/template/spec/namingStrategy, value: {}}, {op: add, path: /spec/template/spec/cloneMode, value: fullClone}]
