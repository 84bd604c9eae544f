#!/usr/bin/env bash
# Makes this server a member of its cluster. systemd runs it at every boot, and again whenever it fails, so each step
# may find its work done, half done, or not yet possible.
# shellcheck disable=SC2153 # node.env has the names in capitals
set -euo pipefail

# shellcheck source=/dev/null
source /etc/plumb/node.env
INSTANCE=$(cat /var/lib/cloud/data/instance-id)
# A successor never meets its predecessor's Node.
NODE_NAME=$MEMBER-${INSTANCE:0:8}
STATE=/var/lib/plumb

say() { echo "plumb: $*"; }

install_packages() {
	local packages=(containerd containernetworking-plugins iptables conntrack curl ca-certificates)
	dpkg -s "${packages[@]}" >/dev/null 2>&1 && return
	say "installing ${packages[*]}"
	export DEBIAN_FRONTEND=noninteractive
	dpkg --configure -a
	apt-get -q update || true # a mirror may lack a suite that is not needed
	apt-get -q -y -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold install --no-install-recommends "${packages[@]}"
}

# fetch URL FILE [SHA256] leaves FILE only if it is whole.
fetch() {
	curl -fsSL --connect-timeout 20 --speed-time 60 --speed-limit 1000 -o "$2.part" "$1"
	if [[ -n ${3-} && $(sha256sum <"$2.part") != "$3"* ]]; then
		say "$1 does not have the SHA-256 $3"
		return 1
	fi
	mv "$2.part" "$2"
}

# fetch_checked URL FILE SUFFIX [SHA256] checks against a pinned sum, or else against the one beside the file.
fetch_checked() {
	local sum=${4-}
	[[ -n $sum ]] || sum=$(curl -fsSL --max-time 60 "$1$3")
	[[ ${sum:0:64} =~ ^[0-9a-f]{64}$ ]] || { say "$1$3 is not a SHA-256" && return 1; }
	fetch "$1" "$2" "${sum:0:64}"
}

install_programs() {
	local program pinned folder=$STATE/$KUBERNETES_VERSION
	mkdir -p "$folder"
	for program in "$@"; do
		pinned=SHA256_${program^^}
		if [[ ! -e $folder/$program ]]; then
			say "fetching $program $KUBERNETES_VERSION"
			fetch_checked "${FILE_REPOSITORY:-https://dl.k8s.io}/release/$KUBERNETES_VERSION/bin/linux/$(dpkg --print-architecture)/$program" \
				"$folder/$program" .sha256 "${!pinned-}"
		fi
		chmod 755 "$folder/$program"
		ln -sf "$folder/$program" "/usr/local/bin/$program"
	done
}

# ensure_rule TABLE CHAIN RULE...
ensure_rule() { iptables -w -t "$1" -C "${@:2}" 2>/dev/null || iptables -w -t "$1" -A "${@:2}"; }

# None of this outlasts a reboot.
prepare_host() {
	swapoff -a
	modprobe -a overlay br_netfilter
	sysctl -q net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
	local server hosts
	hosts=$(grep -v " $API_NAME\$" /etc/hosts || true)
	for server in $CONTROL_PLANE; do
		hosts+=$'\n'"$server $API_NAME"
	done
	echo "$hosts" >/etc/hosts
	if [[ $NETWORK == kubenet ]]; then
		ensure_rule nat POSTROUTING -s "$POD_CIDR" ! -d "$POD_CIDR" -m addrtype ! --dst-type LOCAL -j MASQUERADE
	fi
	if [[ $ROLE == ControlPlane ]]; then
		# This server's user data has the cluster's keys, and is not for pods.
		ensure_rule raw PREROUTING -d 169.254.169.254 -j DROP
	fi
}

# A root volume can outlive its server.
forget_predecessor() {
	[[ -e $STATE/instance && $(cat $STATE/instance) != "$INSTANCE" ]] || return 0
	systemctl stop kubelet
	rm -rf /etc/kubernetes/{manifests,pki,*.conf} /var/lib/kubelet/pki $STATE/joined
}

start_containerd() {
	local pause device template=
	pause=$(kubeadm config images list --config /etc/plumb/images.yaml | grep /pause:)
	if [[ $NETWORK == kubenet ]]; then
		# A cloud's network seldom has room for packets of the usual size.
		template=$STATE/kubenet.conflist
		device=$(ip -o address show to "$ADDRESS" | cut -d ' ' -f 2)
		sed "s/@MTU@/$(cat "/sys/class/net/$device/mtu")/" /etc/plumb/kubenet.conflist >$template
	fi
	mkdir -p /etc/containerd /etc/cni/net.d /opt/cni/bin
	cp -sn /usr/lib/cni/{bridge,host-local,loopback,portmap} /opt/cni/bin/ || true # newer versions of cp fail on what is there
	cat >/etc/containerd/config.toml <<-END
		version = 2
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "$pause"
		cni = { bin_dir = "/opt/cni/bin", conf_template = "$template" }
		registry = { config_path = "/etc/containerd/certs.d" }
		[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
		runtime_type = "io.containerd.runc.v2"
		options = { SystemdCgroup = true }
	END
	systemctl enable containerd kubelet
	systemctl restart containerd
}

join_as_node() {
	say "joining as $NODE_NAME"
	[[ ! -e /etc/kubernetes/pki/ca.crt ]] || kubeadm reset --force # an earlier try got half way
	kubeadm join --config /etc/plumb/kubeadm.yaml --node-name "$NODE_NAME" --ignore-preflight-errors SystemVerification
}

mkdir -p $STATE
forget_predecessor
echo "$INSTANCE" >$STATE/instance
install_packages
prepare_host
[[ ! -e $STATE/joined ]] || exit 0

install_programs kubeadm kubelet
start_containerd
echo "{\"providerID\": \"openstack:///$INSTANCE\"}" >/etc/plumb/patches/kubeletconfiguration1+merge.json
if [[ $ROLE == ControlPlane ]]; then
	# shellcheck source=control-plane.sh
	source /usr/local/lib/plumb/control-plane.sh
else
	join_as_node
fi
touch $STATE/joined
say "$NODE_NAME has joined"
