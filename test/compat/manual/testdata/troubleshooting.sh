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
explained() { [[ $(kubectl get port.openstack.plumb.dev/spare -o yaml) == *'cannot reach Keystone'* ]]; }
eventually explained
run 'kubectl get plumb'
says 'cannot reach Keystone'
run 'type=Warning'
