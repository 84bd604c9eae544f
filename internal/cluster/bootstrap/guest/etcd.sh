# shellcheck shell=bash disable=SC2153
# A control-plane server's place among etcd's members. It needs ADDRESS, CONTROL_PLANE, MEMBER, NODE_NAME and MAY_FOUND.

# ask_etcd ADDRESS CALL BODY
ask_etcd() {
	local pki=${ETCD_PKI:-/etc/kubernetes/pki/etcd}
	curl -fsS --max-time 10 --connect-timeout 5 --cacert "$pki/ca.crt" --cert "$pki/healthcheck-client.crt" --key "$pki/healthcheck-client.key" \
		"https://$1:2379/v3/cluster/member/$2" --data "$3"
}

# members ADDRESS prints a line for each member: its id, its peer URL, learner or voter, and its name if it has started.
members() {
	ask_etcd "$1" list '{}' | python3 -c '
import json, sys
for m in json.loads(sys.stdin.read() or "{}").get("members", []):
    print(m["ID"], m["peerURLs"][0], "learner" if m.get("isLearner") else "voter", m.get("name", ""))'
}

other_member() {
	local address
	for address in $CONTROL_PLANE; do
		if [[ $address != "$ADDRESS" ]] && ask_etcd "$address" list '{}' >/dev/null 2>&1; then
			echo "$address"
			return
		fi
	done
	return 1
}

# take_place_in_etcd DATA_DIR prints the flags that etcd needs beyond those of a cluster of one.
take_place_in_etcd() {
	local own=https://$ADDRESS:2380 other list='' id url name cluster
	if other=$(other_member); then
		list=$(members "$other") || return
	fi
	# A join that failed leaves the folder, but no log.
	if compgen -G "$1/member/wal/*.wal" >/dev/null && [[ -z $other || $list =~ \ "$own"\ [a-z]+\ [a-z0-9] ]]; then
		echo "plumb: coming back to etcd with the data on this volume" >&2
	elif [[ -n $other ]]; then
		echo "plumb: joining etcd through $other" >&2
		cluster=$NODE_NAME=$own
		while read -r id url _ name; do
			if [[ $url == "$own" || $name == "$MEMBER"-???????? ]]; then # a predecessor's
				ask_etcd "$other" remove "{\"ID\": \"$id\"}" >/dev/null || return
			else
				cluster+=,${name:-$id}=$url
			fi
		done <<<"$list"
		# A learner has no vote, so the others keep their quorum even if this server gets no further.
		ask_etcd "$other" add "{\"peerURLs\": [\"$own\"], \"isLearner\": true}" >/dev/null || return
		[[ ! -e $1/member ]] || mv "$1/member" "$1-$(date +%s)" || return
		echo "--initial-cluster=$cluster"
	elif [[ $MAY_FOUND == true ]]; then
		echo "plumb: founding etcd" >&2
		return
	else
		echo "plumb: waiting for another member of etcd; this volume is empty, and must not start a cluster of its own" >&2
		return 1
	fi
	echo "--initial-cluster-state=existing"
}

# become_voter returns once this member has a vote. etcd refuses that until it has caught up.
become_voter() {
	local address id url standing
	while true; do
		# A lone member may have come back with another address.
		if [[ $CONTROL_PLANE == "$ADDRESS" && $(members "$ADDRESS" 2>/dev/null) =~ ^([0-9]+)[^$'\n']*$ ]]; then
			ask_etcd "$ADDRESS" update "{\"ID\": \"${BASH_REMATCH[1]}\", \"peerURLs\": [\"https://$ADDRESS:2380\"]}" >/dev/null || true
		fi
		for address in $CONTROL_PLANE; do
			while read -r id url standing _; do
				[[ $url == "https://$ADDRESS:2380" ]] || continue
				[[ $standing == learner ]] || return 0
				ask_etcd "$address" promote "{\"ID\": \"$id\"}" >/dev/null 2>&1 || true
			done < <(members "$address" 2>/dev/null)
		done
		sleep "${ETCD_PACE:-10}"
	done
}
