# All that the server needs. The Secret "openstack" holds a clouds.yaml; make demo-operator supplies it.
apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata:
  name: shop
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  resource: {}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Subnet
metadata:
  name: shop
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  resource:
    networkRef: shop
    ipVersion: 4
    cidr: 10.30.0.0/24
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Flavor
metadata:
  name: small
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  managementPolicy: unmanaged
  import:
    filter:
      name: small
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Image
metadata:
  name: linux
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  managementPolicy: unmanaged
  import:
    filter:
      name: lab-image
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata:
  name: web
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  resource:
    networkRef: shop
    addresses:
      - subnetRef: shop
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata:
  name: spare
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  resource:
    networkRef: shop
    addresses:
      - subnetRef: shop
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Volume
metadata:
  name: data
spec:
  cloudCredentialsRef: {secretName: openstack, cloudName: sandbox}
  resource:
    size: 1
