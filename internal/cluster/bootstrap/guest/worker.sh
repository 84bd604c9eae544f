# shellcheck shell=bash disable=SC2153
# The part of node.sh for a worker. It exchanges its token for a certificate, with which its kubelet gets its own.

# ask_agent ADDRESS prints the HTTP status of the reply, or 000 if there is none.
ask_agent() {
	local status
	status=$(curl -s --noproxy '*' --connect-timeout 10 --max-time 60 --resolve "$API_NAME:$JOIN_PORT:$1" --cacert /etc/plumb/ca.crt \
		-o "$STATE/join.reply" -w '%{http_code}' -H @<(echo "Authorization: Bearer $JOIN_TOKEN") --data-binary "@$STATE/join.csr" \
		"https://$API_NAME:$JOIN_PORT/join?server=$INSTANCE") || status=000
	echo "$status"
}

request_certificate() {
	local address waiting=
	[[ -e $STATE/join.key ]] || (umask 077 && openssl ecparam -name prime256v1 -genkey -noout >"$STATE/join.key.part" && mv "$STATE"/join.key{.part,})
	openssl req -new -key "$STATE/join.key" -subj /CN=node >"$STATE/join.csr"
	while true; do
		for address in $CONTROL_PLANE; do
			case $(ask_agent "$address") in
			200) mv "$STATE"/join.{reply,crt}; return ;;
			4??) say "the control plane refuses: $(cat "$STATE/join.reply")"; return 1 ;;
			esac
		done
		[[ -n $waiting ]] || say "waiting for the control plane, whose console logs say how far it is"
		waiting=yes
		sleep 2
	done
}

[[ ! -e $STATE/joined ]] || exit 0
NODE_NAME=$MEMBER-${INSTANCE:0:8}
[[ -e $STATE/join.crt ]] || request_certificate
say "joining as $NODE_NAME"
[[ ! -e /etc/kubernetes/pki/ca.crt ]] || kubeadm reset --force # an earlier try got half way
kubeadm join --config /etc/plumb/kubeadm.yaml --node-name "$NODE_NAME" --ignore-preflight-errors SystemVerification
# kubeadm takes the one CA that the cluster publishes. During a rotation, this server has to trust two.
if ! cmp -s /etc/plumb/ca.crt /etc/kubernetes/pki/ca.crt; then
	install -m 644 /etc/plumb/ca.crt /etc/kubernetes/pki/ca.crt
	sed -i 's|certificate-authority-data: .*|certificate-authority: /etc/kubernetes/pki/ca.crt|' /etc/kubernetes/kubelet.conf
	systemctl restart kubelet
fi
touch "$STATE/joined"
rm "$STATE"/join.*
say "$NODE_NAME has joined"
