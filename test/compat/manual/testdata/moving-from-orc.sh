# shellcheck shell=bash
mkdir orc
cp "$CHECKOUT/internal/object/convert/testdata/manifests.yaml" orc
kubectl() { cat "$CHECKOUT/internal/object/convert/testdata/live.yaml"; }
run 'plumb convert'
says 'orc-controller-manager'
grep -q openstack.plumb.dev plumb.yaml
