apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ["${POD_CIDR:=100.96.0.0/11}"]
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${CLUSTER_NAME}"}
  infrastructureRef: {apiGroup: vsphere.plumb.dev, kind: VSphereCluster, name: "${CLUSTER_NAME}"}
---
apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}-vcenter
# A block takes any password as it is, quotes and backslashes too.
stringData:
  server: |-
    ${VSPHERE_SERVER}
  username: |-
    ${VSPHERE_USERNAME}
  password: |-
    ${VSPHERE_PASSWORD}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  server: "${VSPHERE_SERVER}"
  thumbprint: ${VSPHERE_TLS_THUMBPRINT:=null}
  identityRef: {kind: Secret, name: "${CLUSTER_NAME}-vcenter"}
  controlPlaneEndpoint: {host: "${CONTROL_PLANE_ENDPOINT_IP}", port: 6443}
---
apiVersion: vsphere.plumb.dev/v1alpha1
kind: VSphereMachineTemplate
metadata:
  name: ${CLUSTER_NAME}
spec:
  template:
    spec:
      template: "${VSPHERE_TEMPLATE}"
      datacenter: "${VSPHERE_DATACENTER}"
      datastore: "${VSPHERE_DATASTORE}"
      folder: "${VSPHERE_FOLDER:=vm}"
      resourcePool: "${VSPHERE_RESOURCE_POOL:=Resources}"
      numCPUs: 2
      memoryMiB: 8192
      network:
        devices:
          - {networkName: "${VSPHERE_NETWORK}", dhcp4: true}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: vsphere.plumb.dev, kind: VSphereMachineTemplate, name: "${CLUSTER_NAME}"}
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs: [{name: cloud-provider, value: external}]
    initConfiguration:
      nodeRegistration:
        name: "{{ local_hostname }}"
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
    joinConfiguration:
      nodeRegistration:
        name: "{{ local_hostname }}"
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
    users:
      - name: plumb
        sudo: ALL=(ALL) NOPASSWD:ALL
        sshAuthorizedKeys: ["${VSPHERE_SSH_AUTHORIZED_KEY}"]
    # Until kubeadm init has finished, only super-admin.conf may take the Lease that brings the endpoint up.
    preKubeadmCommands:
      - "[ ! -f /run/kubeadm/kubeadm.yaml ] || sed -i 's|path: /etc/kubernetes/admin.conf|path: /etc/kubernetes/super-admin.conf|' /etc/kubernetes/manifests/kube-vip.yaml"
    postKubeadmCommands:
      - "sed -i 's|/super-admin.conf|/admin.conf|' /etc/kubernetes/manifests/kube-vip.yaml"
    files:
      - path: /etc/kubernetes/manifests/kube-vip.yaml
        owner: root:root
        permissions: "0600"
        content: |
          apiVersion: v1
          kind: Pod
          metadata: {name: kube-vip, namespace: kube-system}
          spec:
            hostNetwork: true
            hostAliases: [{ip: 127.0.0.1, hostnames: [kubernetes]}]
            containers:
              - name: kube-vip
                image: ${KUBE_VIP_IMAGE}
                args: [manager]
                env:
                  - {name: address, value: "${CONTROL_PLANE_ENDPOINT_IP}"}
                  - {name: port, value: "6443"}
                  - {name: cp_enable, value: "true"}
                  - {name: vip_arp, value: "true"}
                  - {name: vip_interface, value: eth0}
                  - {name: vip_leaderelection, value: "true"}
                securityContext:
                  capabilities: {add: [NET_ADMIN, NET_RAW]}
                volumeMounts: [{name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}]
            volumes:
              - name: kubeconfig
                hostPath: {path: /etc/kubernetes/admin.conf, type: File}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
          kubeletExtraArgs: [{name: cloud-provider, value: external}]
      users:
        - name: plumb
          sudo: ALL=(ALL) NOPASSWD:ALL
          sshAuthorizedKeys: ["${VSPHERE_SSH_AUTHORIZED_KEY}"]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  selector:
    matchLabels: {cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${CLUSTER_NAME}-workers"}
      infrastructureRef: {apiGroup: vsphere.plumb.dev, kind: VSphereMachineTemplate, name: "${CLUSTER_NAME}"}
