# shellcheck shell=bash
plumb apply --sandbox -f examples/quickstart --yes
register workers-1
run 'provider=openstack'
says 'workers-1'
kubectl delete node workers-1

plumb apply --sandbox -f examples/vsphere --yes
register edge-1
run 'provider=vsphere'
says 'edge-1'
kubectl delete node edge-1

run 'get events'
