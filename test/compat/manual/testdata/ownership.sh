# shellcheck shell=bash
{
	printf 'apiVersion: openstack.plumb.dev/v1alpha1\nkind: Port\nmetadata: {name: web}\n'
	cat "$(block foreign:)"
	echo '  resource: {networkRef: quickstart}'
} >port.yaml
try plumb apply --sandbox -f examples/quickstart/network.yaml -f port.yaml --yes
says 'Port/web: created'
