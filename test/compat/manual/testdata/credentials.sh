# shellcheck shell=bash
# The sandbox's read-only credential takes the place of the page's.
value() { sed -n "/sandbox-reader:/,\$s/^ *$1: //p" sandbox/clouds.yaml | head -n 1; }
mkdir -p .config/openstack
sed "s|\(auth_url:\).*|\1 $(value auth_url)|; s|\(_id:\).*|\1 $(value application_credential_id)|; s|\(_secret:\).*|\1 $(value application_credential_secret)|" \
	"$(block auth_type)" >.config/openstack/clouds.yaml
rm clouds.yaml
unset OS_CLIENT_CONFIG_FILE
plumb init stack
run 'plumb plan'
says 'Plan: 12 to create'
