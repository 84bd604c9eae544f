# shellcheck shell=bash
kubectl create secret generic openstack --from-file=clouds.yaml --dry-run=client -o yaml | kubectl apply -f -
env plumb-controller operator --owner prod >controller.log 2>&1 &
kubectl wait plumb --all --for=condition=Ready --timeout=2m
stop $!
kubectl delete volume/data --wait=false

run 'plumb release'
says 'Volume/data: released'
run 'kubectl patch'
run 'kubectl delete'
[[ $(kubectl get crds -o name) == '' && $(kubectl get secrets -A -o yaml) != *plumb.dev/in-use* ]]

# All is still there, unmarked.
try plumb get --owner prod
says 'has nothing'
try plumb apply --owner prod --adopt -f plumb.yaml --yes
says 'Server/web: adopt and'
fails grep ' to create' <<<"$(<said)"
