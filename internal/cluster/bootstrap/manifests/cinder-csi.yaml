apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: cinder.csi.openstack.org}
spec:
  attachRequired: true
  podInfoOnMount: true
---
apiVersion: v1
kind: ConfigMap
metadata: {name: csi-cinder, namespace: kube-system}
data:
  storage.conf: {{quote .Settings}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: csi-cinder-controller, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "plumb:csi-cinder-controller"}
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [patch]}
  - {apiGroups: [""], resources: [nodes, pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch, create, update, patch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses, csinodes, volumeattributesclasses], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [get, list, watch, patch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "plumb:csi-cinder-controller"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "plumb:csi-cinder-controller"}
subjects: [{kind: ServiceAccount, name: csi-cinder-controller, namespace: kube-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "plumb:csi-cinder-controller", namespace: kube-system}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "plumb:csi-cinder-controller", namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "plumb:csi-cinder-controller"}
subjects: [{kind: ServiceAccount, name: csi-cinder-controller, namespace: kube-system}]
---
# Only this half of the driver has the cloud credential, so it runs only on the control plane.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: csi-cinder-controllerplugin, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: csi-cinder-controllerplugin}
  template:
    metadata:
      labels: {app: csi-cinder-controllerplugin}
      annotations: {plumb.dev/settings: {{quote .SettingsDigest}}}
    spec:
      serviceAccountName: csi-cinder-controller
      priorityClassName: system-cluster-critical
      dnsPolicy: Default
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: cloud, secret: {secretName: cloud-config}}
        - {name: settings, configMap: {name: csi-cinder}}
      containers:
        - name: cinder-csi-plugin
          image: {{quote .Plugin}}
          command: [/bin/cinder-csi-plugin]
          args:
            - --endpoint=unix://csi/csi.sock
            - --cloud-config=/etc/cloud/cloud.conf
            - --cloud-config=/etc/storage/storage.conf
            - --cluster={{.Owner}}
            - --provide-node-service=false
            - --with-topology={{.Topology}}
          env: {{.Environment}}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: cloud, mountPath: /etc/cloud, readOnly: true}
            - {name: settings, mountPath: /etc/storage, readOnly: true}
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        - name: csi-provisioner
          image: {{quote .Provisioner}}
          args:
            - --csi-address=/csi/csi.sock
            - --leader-election
            - --timeout=3m
            - --default-fstype=ext4
            - --extra-create-metadata
            - --volume-name-prefix={{.VolumePrefix}}
            - --feature-gates=Topology={{.Topology}}
          volumeMounts: [{name: socket, mountPath: /csi}]
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        - name: csi-attacher
          image: {{quote .Attacher}}
          args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=3m, --default-fstype=ext4]
          volumeMounts: [{name: socket, mountPath: /csi}]
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        - name: csi-resizer
          image: {{quote .Resizer}}
          args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=3m, --handle-volume-inuse-error=false]
          volumeMounts: [{name: socket, mountPath: /csi}]
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
# This half mounts volumes. It learns its server's id from the config drive, or on the host's network from the metadata service.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: csi-cinder-nodeplugin, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: csi-cinder-nodeplugin}
  template:
    metadata:
      labels: {app: csi-cinder-nodeplugin}
      annotations: {plumb.dev/settings: {{quote .SettingsDigest}}}
    spec:
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations: [{operator: Exists}]
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/cinder.csi.openstack.org, type: DirectoryOrCreate}}
        - {name: registration, hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}}
        - {name: kubelet, hostPath: {path: /var/lib/kubelet, type: Directory}}
        - {name: devices, hostPath: {path: /dev, type: Directory}}
        - {name: settings, configMap: {name: csi-cinder}}
      containers:
        - name: cinder-csi-plugin
          image: {{quote .Plugin}}
          command: [/bin/cinder-csi-plugin]
          args:
            - --endpoint=unix://csi/csi.sock
            - --cloud-config=/etc/storage/storage.conf
            - --provide-controller-service=false
            - --with-topology={{.Topology}}
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
            - {name: devices, mountPath: /dev, mountPropagation: HostToContainer}
            - {name: settings, mountPath: /etc/storage, readOnly: true}
          resources: {requests: {cpu: 10m, memory: 32Mi}}
          securityContext: {privileged: true}
        - name: node-driver-registrar
          image: {{quote .Registrar}}
          args: [--csi-address=/csi/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/cinder.csi.openstack.org/csi.sock]
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: registration, mountPath: /registration}
          resources: {requests: {cpu: 10m, memory: 16Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
{{- if .StorageClass}}
---
# A StorageClass's parameters cannot change, so one with a zone has a name of its own. Of two defaults, the newer counts.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{.StorageClassName}}
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: cinder.csi.openstack.org
allowVolumeExpansion: true
volumeBindingMode: WaitForFirstConsumer
{{- if .Zone}}
parameters: {availability: {{quote .Zone}}}
{{- end}}
{{- end}}
