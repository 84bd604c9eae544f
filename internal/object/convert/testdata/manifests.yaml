# The shop, on openstack.k-orc.cloud/v1alpha1.
apiVersion:   openstack.k-orc.cloud/v1alpha1   # spaced out
kind: Network
metadata: {name: shop}

spec:
    cloudCredentialsRef: {secretName: cloud, cloudName: openstack}
    resource:
        description: 'Café, on openstack.k-orc.cloud/v1alpha1'
        adminStateUp: yes
--- # The subnet
{kind: Subnet, metadata: {name: shop, annotations: {note: "café"}}, apiVersion: "openstack.k-orc.cloud/v1alpha1",
 spec: {resource: {networkRef: shop, routerRef: edge, ipVersion: 4, cidr: 10.0.0.0/24}}}
---
# Nothing but a remark.
---
apiVersion: v1
kind: Secret
metadata: {name: cloud}
stringData:
  clouds.yaml: |
    apiVersion: openstack.k-orc.cloud/v1alpha1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
