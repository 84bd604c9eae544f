# A private network with a way out through the cloud's external one.
apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata:
  name: quickstart
spec:
  resource: {}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Subnet
metadata:
  name: quickstart
spec:
  resource:
    networkRef: quickstart
    ipVersion: 4
    cidr: 10.20.0.0/24
---
# The external network is the cloud's own. Plumb finds it and never writes to it.
apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata:
  name: public
spec:
  managementPolicy: unmanaged
  import:
    filter:
      name: public
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Router
metadata:
  name: quickstart
spec:
  resource:
    externalGateways:
      - networkRef: public
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: RouterInterface
metadata:
  name: quickstart
spec:
  type: Subnet
  routerRef: quickstart
  subnetRef: quickstart
