# Two ports behind a load balancer with a public address. It builds on the quickstart's network:
#
#   plumb apply --sandbox -f examples/quickstart/network.yaml -f examples/loadbalancer
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata:
  name: web-1
spec:
  resource:
    networkRef: quickstart
    addresses:
      - subnetRef: quickstart
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata:
  name: web-2
spec:
  resource:
    networkRef: quickstart
    addresses:
      - subnetRef: quickstart
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: LoadBalancer
metadata:
  name: web
spec:
  resource:
    subnetRef: quickstart
    provider: amphora
    listeners:
      - protocol: HTTP
        port: 80
        insertHeaders:
          X-Forwarded-For: "true"
        pool:
          memberPort: 8080
          members:
            - portRef: web-1
            - portRef: web-2
          monitor:
            type: HTTP
            urlPath: /healthz
            delay: 5
            timeout: 3
            maxRetries: 2
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: FloatingIP
metadata:
  name: web
spec:
  resource:
    floatingNetworkRef: public
    loadBalancerRef: web
