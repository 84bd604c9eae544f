# shellcheck shell=bash
export PLUMB_STATE=./state PLUMB_CLUSTER=demo.k8s.local
plumb create cluster --zones az1 --image lab-image --node-size small --control-plane-size medium --os-ext-net public --controller-image none --yes
# The sandbox's servers run nothing, and their addresses are never dialled.
plumb() {
	case $1 in
	rolling-update) command plumb "$@" --cloudonly --node-interval 0s ;;
	update) command plumb "$@" --cloudonly ;;
	*) command plumb "$@" ;;
	esac
}
run 'plumb rolling-update'
says 'kubelet'
try plumb get instances
fails grep NeedsUpdate <<<"$(<said)"
