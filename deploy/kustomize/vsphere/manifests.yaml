# Generated from the chart by hack/generate.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plumb-vsphere
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumb-vsphere
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
  - patch
  - update
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - nodes/status
  - services/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resourceNames:
  - kube-system
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-vsphere
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plumb-vsphere
subjects:
- kind: ServiceAccount
  name: plumb-vsphere
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-vsphere
  namespace: kube-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - cloud-controller-manager
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - ""
  resourceNames:
  - extension-apiserver-authentication
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-vsphere-vsphere
  namespace: kube-system
rules:
- apiGroups:
  - ""
  resourceNames:
  - vsphere-cloud-secret
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-vsphere
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plumb-vsphere
subjects:
- kind: ServiceAccount
  name: plumb-vsphere
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-vsphere-vsphere
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plumb-vsphere-vsphere
subjects:
- kind: ServiceAccount
  name: plumb-vsphere
  namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: "plumb-vsphere"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/name: plumb
    app.kubernetes.io/instance: "plumb-vsphere"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: plumb
      app.kubernetes.io/instance: "plumb-vsphere"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: plumb
        app.kubernetes.io/instance: "plumb-vsphere"
    spec:
      serviceAccountName: "plumb-vsphere"
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      priorityClassName: system-cluster-critical
      # Until it has initialised the Nodes, there is neither a pod network nor cluster DNS.
      hostNetwork: true
      dnsPolicy: Default
      nodeSelector:
        node-role.kubernetes.io/control-plane: ""
      tolerations:
        - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}
        - {key: node.kubernetes.io/not-ready, operator: Exists}
        - {key: node.kubernetes.io/network-unavailable, operator: Exists}
        - {key: node-role.kubernetes.io/control-plane, operator: Exists}
        - {key: CriticalAddonsOnly, operator: Exists}
      volumes:
        - name: config
          secret: {secretName: "cloud-config"}
      containers:
        - name: manager
          image: "plumb-controller:v0.1.0"
          imagePullPolicy: IfNotPresent
          resources:
            requests:
              cpu: 50m
              memory: 160Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          args:
            - cloud-controller-manager
            - --cloud-provider=vsphere
            - "--cloud-config=/etc/config/vsphere.conf"
            - "--cluster-name=kubernetes"
            - --bind-address=127.0.0.1
            - --secure-port=10258
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
          volumeMounts:
            - {name: config, mountPath: "/etc/config", readOnly: true}
          ports:
            - {name: metrics, containerPort: 10258}
          livenessProbe:
            httpGet: {scheme: HTTPS, host: 127.0.0.1, path: /healthz, port: metrics}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {scheme: HTTPS, host: 127.0.0.1, path: /healthz, port: metrics}
            initialDelaySeconds: 10
            timeoutSeconds: 5
