# All that the operator may do. With --namespace, bind the ClusterRole plumb-operator by a RoleBinding in each of those
# namespaces instead of its ClusterRoleBinding. plumb-operator-crds stays as it is.
apiVersion: v1
kind: Namespace
metadata:
  name: plumb-system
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
  # It patches objects only for its finalizers and a machine's provider id, and never creates or deletes one.
  - apiGroups: [openstack.plumb.dev]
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
    verbs: [list, watch, patch]
  - apiGroups: [plumb.dev]
    resources: [instancegroups]
    verbs: [list, watch, patch]
  - apiGroups: [vsphere.plumb.dev]
    resources:
      - vsphereclusteridentities
      - vsphereclusters
      - vspheredeploymentzones
      - vspherefailuredomains
      - vspheremachines
      - vspheremachinetemplates
    verbs: [list, watch, patch]
  - apiGroups: [openstack.plumb.dev, vsphere.plumb.dev, plumb.dev]
    resources: ["*/status"]
    verbs: [update]
  # It watches the names of Secrets, reads those that objects name, and keeps a finalizer and an owner on credentials.
  # It deletes no Secret and no claim, but some API servers take that right for changing an object's owners.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # The rest is for Cluster API. The labels of a namespace say which identities it may use.
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines]
    verbs: [list, watch]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddresses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
---
# Cluster API's own controllers get this role, so that they can make and delete Plumb's objects.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumb-cluster-api
  labels:
    cluster.x-k8s.io/aggregate-to-manager: "true"
    kubeadm.controlplane.cluster.x-k8s.io/aggregate-to-manager: "true"
rules:
  - apiGroups: [vsphere.plumb.dev]
    resources: [vsphereclusters, vsphereclustertemplates, vspheremachines, vspheremachinetemplates]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb-operator}
subjects:
  - {kind: ServiceAccount, name: plumb-operator, namespace: plumb-system}
---
# Before it deletes an object's resources, it checks that the object is not being deleted because its CRD is.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumb-operator-crds
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-operator-crds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb-operator-crds}
subjects:
  - {kind: ServiceAccount, name: plumb-operator, namespace: plumb-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-operator-lease
  namespace: plumb-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-operator-lease
  namespace: plumb-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plumb-operator-lease}
subjects:
  - {kind: ServiceAccount, name: plumb-operator, namespace: plumb-system}
