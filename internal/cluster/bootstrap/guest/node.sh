#!/usr/bin/env bash
# Makes this server a member of its cluster. systemd runs it at every boot, and again whenever it fails, so each step
# may find its work done, half done, or not yet possible.
# shellcheck disable=SC2153 # node.env has the names in capitals
set -euo pipefail

# shellcheck source=/dev/null
source /etc/plumb/node.env
STATE=/var/lib/plumb
ARCH=$(dpkg --print-architecture)

say() { echo "plumb: $*"; }

explain_dns() {
	say "names cannot be resolved; give the subnet a resolver with spec.cloudConfig.openstack.router.dnsServers"
}

install_packages() {
	local packages=(containernetworking-plugins iptables conntrack curl ca-certificates openssl)
	[[ -z $CONTAINERD_VERSION ]] || packages+=(runc)
	dpkg -s "${packages[@]}" >/dev/null 2>&1 && return
	say "installing ${packages[*]}"
	export DEBIAN_FRONTEND=noninteractive
	dpkg --configure -a
	apt-get -q update 2>&1 | tee $STATE/apt.log || true # a mirror may lack a suite that is not needed
	! grep -qE 'failure resolving|Could not resolve' $STATE/apt.log || explain_dns
	apt-get -q -y -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold install --no-install-recommends "${packages[@]}"
}

# download CURL_ARGUMENT... writes to standard output.
download() {
	local status=0
	curl -fsSL --connect-timeout 20 --speed-time 60 --speed-limit 1000 "$@" || status=$?
	[[ $status != 6 ]] || explain_dns >&2
	return $status
}

# keep_if_intact FILE SHA256 renames FILE.part to FILE.
keep_if_intact() {
	[[ $(sha256sum <"$1.part") == "$2"* ]] || { say "the download of ${1##*/} does not have the SHA-256 $2" && return 1; }
	mv "$1.part" "$1"
}

# fetch URL FILE SUFFIX [SHA256] checks against a pinned sum, or else against the one at URL with SUFFIX.
fetch() {
	[[ ! -e $2 ]] || return 0
	say "fetching ${1##*/}" # the rest of a mirror's URL may hold a password
	local sum=${4-}
	[[ -n $sum ]] || sum=$(download "$1$3")
	[[ ${sum:0:64} =~ ^[0-9a-f]{64}$ ]] || { say "${1##*/}$3 is not a SHA-256" && return 1; }
	download "$1" >"$2.part"
	keep_if_intact "$2" "${sum:0:64}"
}

install_programs() {
	local program pinned folder=$STATE/$KUBERNETES_VERSION
	mkdir -p "$folder"
	for program in "$@"; do
		pinned=SHA256_${program^^}
		fetch "${FILE_REPOSITORY:-https://dl.k8s.io}/release/$KUBERNETES_VERSION/bin/linux/$ARCH/$program" "$folder/$program" .sha256 "${!pinned-}"
		chmod 755 "$folder/$program"
		ln -sf "$folder/$program" "/usr/local/bin/$program"
	done
}

install_containerd() {
	local name=containerd-$CONTAINERD_VERSION-linux-$ARCH
	[[ -n $CONTAINERD_VERSION && ! -e $STATE/$name.installed ]] || return 0
	fetch "${FILE_REPOSITORY:-https://github.com}/containerd/containerd/releases/download/v$CONTAINERD_VERSION/$name.tar.gz" \
		"$STATE/$name.tar.gz" .sha256sum "${SHA256_CONTAINERD-}"
	tar -xzf "$STATE/$name.tar.gz" -C /usr/local --no-overwrite-dir --no-same-owner
	touch "$STATE/$name.installed"
	rm "$STATE/$name.tar.gz"
}

start_containerd() {
	local device template=
	kubeadm config images list --config /etc/plumb/images.yaml | grep /pause: >$STATE/pause-image
	if [[ $NETWORK == kubenet ]]; then
		# A cloud's network seldom has room for packets of the usual size.
		template=$STATE/kubenet.conflist
		device=$(ip -o address show to "$ADDRESS" | cut -d ' ' -f 2)
		sed "s/@MTU@/$(cat "/sys/class/net/$device/mtu")/" /etc/plumb/kubenet.conflist >$template
	fi
	mkdir -p /etc/containerd /etc/cni/net.d /opt/cni/bin
	cp -sn /usr/lib/cni/{bridge,host-local,loopback,portmap} /opt/cni/bin/ || true # newer versions of cp fail on what is there
	sed "s|@PAUSE_IMAGE@|$(cat $STATE/pause-image)|; s|@CNI_TEMPLATE@|$template|" /etc/plumb/containerd.toml >/etc/containerd/config.toml
	systemctl enable containerd kubelet
	systemctl restart containerd
}

# The first address that answers is used, so each server has them in another order.
name_control_plane() {
	local server hosts
	hosts=$(grep -v " $API_NAME\$" /etc/hosts || true)
	for server in $CONTROL_PLANE; do
		hosts+=$'\n'"$server $API_NAME"
	done
	echo "$hosts" >/etc/hosts
}

# identify sets INSTANCE to the server's id. A root volume can outlive its server, and then its predecessor's
# membership is forgotten. An id that is no UUID means only that cloud-init found no metadata at this boot.
identify() {
	local earlier=
	[[ ! -e $STATE/instance ]] || earlier=$(cat $STATE/instance)
	INSTANCE=$(cat /var/lib/cloud/data/instance-id)
	[[ $INSTANCE =~ ^[0-9a-f-]{36}$ ]] || INSTANCE=$earlier
	[[ -n $INSTANCE ]] || { say "cloud-init does not know this server's id" && return 1; }
	if [[ -n $earlier && $earlier != "$INSTANCE" ]]; then
		systemctl stop kubelet
		rm -rf /etc/kubernetes/{manifests,pki,*.conf} /var/lib/kubelet/pki $STATE/{joined,join.*}
	fi
	echo "$INSTANCE" >$STATE/instance
}

mkdir -p $STATE
identify
install_packages
systemctl enable --now plumb-host.service
name_control_plane
if [[ ! -e $STATE/joined ]]; then
	install_programs kubeadm kubelet
	install_containerd
	start_containerd
	echo "{\"providerID\": \"openstack:///$INSTANCE\"}" >/etc/plumb/patches/kubeletconfiguration1+merge.json
fi
# shellcheck source=/dev/null # control-plane.sh or worker.sh
source "/usr/local/lib/plumb/$ROLE.sh"
