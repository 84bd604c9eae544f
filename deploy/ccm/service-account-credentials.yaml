# What --use-service-account-credentials needs besides rbac.yaml: each controller then acts as the account of its
# name, with the role that Kubernetes ships for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-cloud-controller-manager-accounts
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [node-controller, service-controller, route-controller]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-cloud-controller-manager-accounts
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plumb-cloud-controller-manager-accounts}
subjects:
  - {kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}
