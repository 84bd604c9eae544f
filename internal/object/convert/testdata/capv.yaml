apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: shop}
spec:
  infrastructureRef: # Only this changes.
    apiVersion:   infrastructure.cluster.x-k8s.io/v1beta1
    kind: VSphereCluster
    name: shop
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereCluster
metadata: {name: shop}
spec:
  server: https://vcenter.example/sdk
  thumbprint: ""
  controlPlaneEndpoint: {host: "", port: 0}
  identityRef: {kind: Secret, name: shop}
  clusterModules: [{controlPlane: true, targetObjectName: shop, moduleUUID: a}]
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData:
  username: someone
  password: secret
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachineTemplate
metadata: {name: old}
spec:
  template:
    spec:
      template: ubuntu # Ask before changing this.
      server: ${VSPHERE_SERVER}
      cloneMode: linkedClone
      diskGiB: 25
      numCPUs: 1
      storagePolicyName: ""
      failureDomain: east
      guestSoftPowerOffTimeout: 1m30s
      namingStrategy: {template: "{{ .machine.name }}-vm"}
      network:
        preferredAPIServerCidr: 10.0.0.0/8
        devices: [{networkName: a, dhcp4: true, gateway4: "", routes: [{to: default, via: 10.0.0.1, metric: 0}]}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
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
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereFailureDomain
metadata: {name: east}
spec:
  region: {name: north, type: Datacenter, tagCategory: region, autoConfigure: true}
  zone: {name: east, type: ComputeCluster, tagCategory: zone}
  topology: {datacenter: dc, computeCluster: east, datastore: ""}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec:
  template:
    spec:
      infrastructureRef: {apiGroup: "infrastructure.cluster.x-k8s.io", kind: VSphereMachineTemplate, name: new}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: class}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerClusterTemplate, name: another-providers}
  patches:
    - definitions:
        - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachineTemplate}
          jsonPatches: [{op: add, path: /spec/template/spec/namingStrategy, value: {}}, {op: replace, path: /spec/template/spec/cloneMode, value: fullClone}]
