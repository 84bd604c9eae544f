#!/usr/bin/env bash
# Sets what does not outlast a reboot. No container starts until this has succeeded.
set -euo pipefail

# shellcheck source=/dev/null
source /etc/plumb/node.env

# ensure_rule TABLE CHAIN RULE...
ensure_rule() { iptables -w -t "$1" -C "${@:2}" 2>/dev/null || iptables -w -t "$1" -A "${@:2}"; }

# The server's user data is not for pods. The server's own packets do not pass this chain.
ensure_rule raw PREROUTING -d 169.254.169.254 -j DROP
if [[ $NETWORK == kubenet ]]; then
	ensure_rule nat POSTROUTING -s "$POD_CIDR" ! -d "$POD_CIDR" -m addrtype ! --dst-type LOCAL -j MASQUERADE
fi

swapoff -a
modprobe -a overlay br_netfilter nf_conntrack
for file in /etc/sysctl.d/99-plumb*.conf; do
	# A key that this kernel lacks is reported on the console, and does not keep the server out of the cluster.
	sysctl -q -p "$file" || sysctl -q -e -p "$file"
done
