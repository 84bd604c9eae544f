# Generated from the chart by hack/generate.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plumb-operator
  namespace: plumb-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumb-operator
rules:
- apiGroups:
  - openstack.plumb.dev
  resources:
  - addressscopes
  - flavors
  - floatingips
  - images
  - keypairs
  - loadbalancers
  - networks
  - ports
  - projects
  - routerinterfaces
  - routers
  - securitygroups
  - servergroups
  - servers
  - subnets
  - trunks
  - volumes
  - volumetypes
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - plumb.dev
  resources:
  - instancegroups
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - vsphere.plumb.dev
  resources:
  - vsphereclusteridentities
  - vsphereclusters
  - vspheredeploymentzones
  - vspherefailuredomains
  - vspheremachines
  - vspheremachinetemplates
  verbs:
  - list
  - watch
  - patch
- apiGroups:
  - openstack.plumb.dev
  - vsphere.plumb.dev
  - plumb.dev
  resources:
  - '*/status'
  verbs:
  - update
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  - machines
  verbs:
  - list
  - watch
- apiGroups:
  - ipam.cluster.x-k8s.io
  resources:
  - ipaddressclaims
  verbs:
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ipam.cluster.x-k8s.io
  resources:
  - ipaddresses
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    cluster.x-k8s.io/aggregate-to-manager: "true"
    kubeadm.controlplane.cluster.x-k8s.io/aggregate-to-manager: "true"
  name: plumb-operator-cluster-api
rules:
- apiGroups:
  - vsphere.plumb.dev
  resources:
  - vsphereclusters
  - vsphereclustertemplates
  - vspheremachines
  - vspheremachinetemplates
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumb-operator-crds
rules:
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plumb-operator
subjects:
- kind: ServiceAccount
  name: plumb-operator
  namespace: plumb-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-operator-crds
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plumb-operator-crds
subjects:
- kind: ServiceAccount
  name: plumb-operator
  namespace: plumb-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-operator-lease
  namespace: plumb-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-operator-lease
  namespace: plumb-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plumb-operator-lease
subjects:
- kind: ServiceAccount
  name: plumb-operator
  namespace: plumb-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "plumb-operator"
  namespace: "plumb-system"
  labels:
    app.kubernetes.io/name: plumb
    app.kubernetes.io/instance: "plumb-operator"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: plumb
      app.kubernetes.io/instance: "plumb-operator"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: plumb
        app.kubernetes.io/instance: "plumb-operator"
    spec:
      serviceAccountName: "plumb-operator"
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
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
            - operator
            - --leader-elect
            - --leader-election-namespace=plumb-system
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
          env:
            - name: PLUMB_OWNER
              valueFrom:
                configMapKeyRef:
                  key: owner
                  name: plumb-operator
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
