# What --cloud-provider=vsphere needs besides rbac.yaml, if vsphere.conf names a Secret. Put each such Secret's name
# under resourceNames; one in another namespace needs a copy of both objects there.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plumb-cloud-controller-manager-vsphere
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [vsphere-cloud-secret]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plumb-cloud-controller-manager-vsphere
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plumb-cloud-controller-manager-vsphere}
subjects:
  - {kind: ServiceAccount, name: cloud-controller-manager, namespace: kube-system}
