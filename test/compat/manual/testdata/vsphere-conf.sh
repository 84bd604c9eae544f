# shellcheck shell=bash
sed "s|/etc/cloud/ca.pem|$(sed -n 's/^ *ca-\?[fF]ile *[:=] *//p' sandbox/vsphere.conf | tr -d '"')|" "$(block 'global:')" >yaml.conf
plumb config check --strict --cloud-provider vsphere yaml.conf
plumb config check --strict --cloud-provider vsphere "$(block '[Global]')"
