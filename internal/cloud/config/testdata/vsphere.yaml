# Two vCenters.
global:
  user: 'CORP\me'
  password: 'canary\#1'
  port: 8443
  thumbprint: 0A:1B:2C:3D:4E:5F:60:71:82:93:A4:B5:C6:D7:E8:F9:0A:1B:2C:3D
  datacenters:
    - dc1
    - dc2
vcenter:
  east:
    server: east.example
  west:
    server: fd00::1
    port: 443
    datacenters: [dc3]
    ipFamily: [ipv6, ipv4]
    secretName: west
    secretNamespace: kube-system
nodes:
  externalVmNetworkName: public-net
  excludeInternalNetworkSubnetCidr: 10.0.0.100/32
labels:
  region: k8s-region
  zone: k8s-zone
