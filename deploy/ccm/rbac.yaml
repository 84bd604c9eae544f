# All that the cloud controller manager may do. The roles have names of their own, so this can be applied beside
# those of the provider that it replaces.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cloud-controller-manager
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plumb-cloud-controller-manager
rules:
  # It initialises Nodes, and deletes one whose server is gone.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch, update, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch]
  # A Service's finalizer and annotations are written through its status too, so its spec is out of reach.
  - apiGroups: [""]
    resources: [nodes/status, services/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # The Nodes' Leases show which servers report to this API server, and not to a copy of it.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  # The default owner is derived from this namespace's UID.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  # It asks who is reading /metrics, and whether they may.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plumb-cloud-controller-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb-cloud-controller-manager}
subjects:
  - {kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-cloud-controller-manager
  namespace: kube-system
rules:
  # A create cannot be limited to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager]
    verbs: [get, update]
  # The authorities that sign the certificates of clients.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-cloud-controller-manager
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plumb-cloud-controller-manager}
subjects:
  - {kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}
