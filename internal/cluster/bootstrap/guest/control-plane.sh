# shellcheck shell=bash disable=SC2153
# The part of node.sh for the control plane. It mounts etcd's volume, fetches plumb-controller and runs its agent.

mount_etcd_volume() {
	[[ -n $ETCD_VOLUME ]] || { say "this server's group has no member in spec.etcdClusters" && return 1; }
	local disks=(/dev/disk/by-id/*"${ETCD_VOLUME:0:20}"*) status=0
	[[ -e ${disks[0]} ]] || { say "waiting for the volume $ETCD_VOLUME to be attached" && return 1; }
	ETCD_DEVICE=${disks[0]}
	! mountpoint -q /mnt/etcd || return 0
	head -c 1M "$ETCD_DEVICE" >/dev/null # blkid takes a disk that it cannot read for an empty one
	blkid -p "$ETCD_DEVICE" >/dev/null || status=$?
	if [[ $status == 2 ]]; then # nothing is on it
		mkfs.ext4 -q -E nodiscard "$ETCD_DEVICE"
	fi
	grep -q ' /mnt/etcd ' /etc/fstab || echo "$ETCD_DEVICE /mnt/etcd ext4 defaults,nofail 0 2" >>/etc/fstab
	# Were etcd started without its volume, it would be an empty one.
	mkdir -p /mnt/etcd /etc/systemd/system/kubelet.service.d
	printf '[Unit]\nRequiresMountsFor=/mnt/etcd\n' >/etc/systemd/system/kubelet.service.d/etcd.conf
	systemctl daemon-reload
	mountpoint -q /mnt/etcd || mount /mnt/etcd
}

install_controller() {
	local file=/usr/local/bin/plumb-controller options=() token=
	if ! sha256sum --check --status <<<"$CONTROLLER_SHA256  $file" 2>/dev/null; then
		say "fetching plumb-controller"
		if [[ -n $AUTH_URL ]]; then
			[[ ! -e /etc/plumb/cloud-ca.pem ]] || options+=(--cacert /etc/plumb/cloud-ca.pem)
			[[ $CLOUD_INSECURE != true ]] || options+=(--insecure)
			token=$(download "${options[@]}" -D - -o /dev/null -H 'Content-Type: application/json' --data-binary @/etc/plumb/login.json "$AUTH_URL/auth/tokens" |
				tr -d '\r' | sed -n 's/^x-subject-token: */X-Auth-Token: /Ip')
		fi
		download "${options[@]}" -H @<(echo "$token") "$CONTROLLER_URL" | gunzip >"$file.part"
		keep_if_intact "$file" "$CONTROLLER_SHA256"
	fi
	chmod 755 "$file"
}

install_programs kubectl
install_controller
mount_etcd_volume
exec /usr/local/bin/plumb-controller agent --server-id "$INSTANCE" --etcd-device "$ETCD_DEVICE"
