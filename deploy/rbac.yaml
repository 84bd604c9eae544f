# All that the operator may do. With --namespace, bind the ClusterRole by a RoleBinding in each of those namespaces
# instead of the ClusterRoleBinding.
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
  # It patches objects only for its finalizers, and never creates or deletes one.
  - apiGroups: [openstack.plumb.dev]
    resources:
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
    resources: [vspheremachines, vspheremachinetemplates]
    verbs: [list, watch, patch]
  - apiGroups: [openstack.plumb.dev, vsphere.plumb.dev, plumb.dev]
    resources: ["*/status"]
    verbs: [update]
  # It watches the names of Secrets, reads those that objects name, and keeps a finalizer on credentials.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb-operator}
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
