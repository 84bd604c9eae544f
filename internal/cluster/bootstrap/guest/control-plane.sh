# shellcheck shell=bash
# The part of node.sh for the control plane. Whether a server founds the cluster, joins it or comes back to it, it runs
# kubeadm init with the cluster's keys and its own settings: only its place in etcd differs.

# shellcheck source=etcd.sh
source /usr/local/lib/plumb/etcd.sh
export KUBECONFIG=/etc/kubernetes/admin.conf

mount_etcd_volume() {
	[[ -n $ETCD_VOLUME ]] || { say "this server's group has no member in spec.etcdClusters" && return 1; }
	local disks=(/dev/disk/by-id/*"${ETCD_VOLUME:0:20}"*) status=0
	[[ -e ${disks[0]} ]] || { say "waiting for the volume $ETCD_VOLUME to be attached" && return 1; }
	head -c 1M "${disks[0]}" >/dev/null # blkid takes a disk that it cannot read for an empty one
	blkid -p "${disks[0]}" >/dev/null || status=$?
	if [[ $status == 2 ]]; then # nothing is on it
		mkfs.ext4 -q -E nodiscard "${disks[0]}"
	fi
	grep -q ' /mnt/etcd ' /etc/fstab || echo "${disks[0]} /mnt/etcd ext4 defaults,nofail 0 2" >>/etc/fstab
	# Were etcd started without its volume, it would be an empty one.
	mkdir -p /mnt/etcd /etc/systemd/system/kubelet.service.d
	printf '[Unit]\nRequiresMountsFor=/mnt/etcd\n' >/etc/systemd/system/kubelet.service.d/etcd.conf
	systemctl daemon-reload
	mountpoint -q /mnt/etcd || mount /mnt/etcd
}

install_network() {
	local github=${FILE_REPOSITORY:-https://github.com} manifest=$STATE/network.yaml
	case $NETWORK in
	calico)
		fetch "${FILE_REPOSITORY:-https://raw.githubusercontent.com}/projectcalico/calico/$CALICO_VERSION/manifests/calico.yaml" "$manifest"
		kubectl apply --server-side --force-conflicts -f "$manifest"
		;;
	flannel)
		fetch "$github/flannel-io/flannel/releases/download/$FLANNEL_VERSION/kube-flannel.yml" "$manifest"
		sed "s|10.244.0.0/16|$POD_CIDR|; s|\"Type\": \"vxlan\"|\"Type\": \"$FLANNEL_BACKEND\"|" "$manifest" | kubectl apply -f -
		;;
	cilium)
		fetch_checked "$github/cilium/cilium-cli/releases/download/$CILIUM_CLI_VERSION/cilium-linux-$(dpkg --print-architecture).tar.gz" \
			"$STATE/cilium.tar.gz" .sha256sum
		tar -xzf "$STATE/cilium.tar.gz" -C /usr/local/bin cilium
		local verb=install
		[[ -z $(kubectl -n kube-system get daemonset cilium --ignore-not-found -o name) ]] || verb=upgrade
		HOME=/root cilium $verb --version "$CILIUM_VERSION" --set ipam.mode=kubernetes --set "hubble.enabled=$HUBBLE" \
			--set "k8sServiceHost=$API_NAME" --set k8sServicePort=443 --set "kubeProxyReplacement=$WITHOUT_KUBE_PROXY"
		;;
	esac
}

mount_etcd_volume
install_programs kubectl
mkdir -p /etc/kubernetes
cp -r /etc/plumb/pki /etc/kubernetes/
kubeadm config images pull --config /etc/plumb/images.yaml

systemctl stop kubelet # or an earlier try's etcd would start with that try's flags
kubeadm init phase certs etcd-healthcheck-client --config /etc/plumb/kubeadm.yaml
take_place_in_etcd /mnt/etcd/data >"$STATE/etcd-flags"
sed 's|.*|{"op": "add", "path": "/spec/containers/0/command/-", "value": "&"}|' "$STATE/etcd-flags" | paste -sd, | sed 's/.*/[&]/' \
	>/etc/plumb/patches/etcd0+json.json

# A learner serves nobody, so kubeadm would wait for its API server in vain.
become_voter &
say "starting the control plane as $NODE_NAME"
# Its checks are for a machine that has never run it, and for a volume that is empty.
kubeadm init --config /etc/plumb/kubeadm.yaml --node-name "$NODE_NAME" --skip-token-print --ignore-preflight-errors all
wait $!

systemctl start plumb-tokens.service
systemctl enable --now plumb-tokens.timer
kubectl apply --server-side --force-conflicts -f /etc/plumb/addons.yaml
install_network
