# shellcheck shell=bash
plumb create cluster demo.k8s.local --state state --zones az1 --image lab-image --node-size small --control-plane-size medium \
	--os-ext-net public --controller-image none --yes
grep -o '^[a-z]*:' "$(block 'format: 2')" | while read -r key; do
	grep -rq "^$key" state/demo.k8s.local/plumb/*/revisions
done
