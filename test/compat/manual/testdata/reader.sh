# shellcheck shell=bash
# What every page's script starts with: an empty folder beside the checkout's files, a sandbox, and ways to use a block.
set -eEuo pipefail
exec 3>&2
trap 'echo "failed at $BASH_SOURCE:$LINENO: $BASH_COMMAND" >&3; tail -n 40 said ./*.log >&3' ERR
trap 'stop $(jobs -p)' EXIT

stop() {
	kill "$@" 2>/dev/null || true
	wait "$@" || true
}

# block TEXT prints the path of the one block that holds the text.
block() {
	local found
	found=$(grep -lF -- "$1" "$BLOCKS"/*) && [[ -f $found ]] || ! echo "not exactly one block holds: $1" >&3 || return
	touch "$BLOCKS/.used-${found##*/}"
	echo "$found"
}

# run TEXT runs that block in this shell, and keeps its output for says.
run() {
	local path
	path=$(block "$1")
	# shellcheck source=/dev/null
	source "$path" >said 2>&1
}

# try COMMAND... does so for a command of the script's own.
try() { "$@" >said 2>&1; }
says() { grep -qE -- "$1" said; }
fails() { if "$@" >said 2>&1; then return 1; fi; }
save() { cp "$(block "$1")" "$2"; }

# elsewhere TEXT TEST names the test that does what the block does. untested TEXT REASON is the last resort.
elsewhere() { block "$1" >/dev/null && grep -rq "^func $2(" "$CHECKOUT/test"; }
untested() { block "$1" >/dev/null; }

eventually() {
	for _ in {1..600}; do
		"$@" >said 2>&1 && return
		sleep 0.2
	done
	return 1
}

helm() { HOME=$USERS_HOME "$CHECKOUT/hack/tool" helm "$@"; }
# A dry run that finds changes exits with 2.
plumb-controller() { command plumb-controller "$@" || [[ $? == 2 ]]; }

ln -s "$CHECKOUT/examples" "$CHECKOUT/deploy" .
export PLUMB_PACE=50ms PLUMB_SANDBOX_DIR=$PWD/sandbox KUBECACHEDIR=$PWD/kube-cache
plumb sandbox >sandbox.log 2>&1 &
eventually cp sandbox/{clouds.yaml,cloud.conf,vsphere.conf} .
export OS_CLOUD=sandbox OS_CLIENT_CONFIG_FILE=$PWD/clouds.yaml
[[ -z ${KUBECONFIG:-} ]] || cp "$KUBECONFIG" admin.conf

# register NAME creates a Node as a kubelet with an external cloud provider does.
register() {
	kubectl create -f - <<<"
apiVersion: v1
kind: Node
metadata: {name: $1}
spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized, value: 'true', effect: NoSchedule}]}
status: {conditions: [{type: Ready, status: 'True'}]}"
}
