# shellcheck shell=bash
# The sandbox's servers run nothing, and their addresses are never dialled.
plumb() {
	case $1 in
	validate) elsewhere 'plumb validate' TestTheDefaultCluster ;;
	update) command plumb "$@" --cloudonly ;;
	*) command plumb "$@" ;;
	esac
}
run 'plumb create cluster'
says 'securityGroupRefs: .* → monitoring'
grep -q 'current-context: demo.k8s.local' .kube/config
