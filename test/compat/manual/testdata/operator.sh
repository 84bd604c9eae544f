# shellcheck shell=bash
run 'dry-run'
says 'Server/web: create'

{
	printf 'apiVersion: vsphere.plumb.dev/v1alpha1\nkind: VSphereMachine\nmetadata: {name: edge}\n'
	sed "s/5A:1F:…/$(printf '5A:%.0s' {1..19})1F/" "$(block identityRef)"
	echo '  template: lab-template'
	echo '  network: {devices: [{networkName: cluster-net}]}'
} | kubectl create --dry-run=server -f -
