# shellcheck shell=bash
export PLUMB_OWNER=shop
plumb init stack
plumb apply -f stack --yes
sed -i 's/machineType: small/machineType: medium/' stack/workers.yaml
run 'plumb get'
says 'risk: a resize restarts the server'
says 'update, disruptive: flavorRef'

# The objects are those of the operator's page, whose cloud is gone.
env plumb-controller operator --owner prod >controller.log 2>&1 &
is_explained() { run 'kubectl get plumb' && says 'cannot reach Keystone'; }
eventually kubectl wait port.openstack.plumb.dev/spare --for=condition=Progressing --timeout=2m
for _ in {1..60}; do is_explained && break || sleep 1; done
says 'cannot reach Keystone'
run 'type=Warning'
