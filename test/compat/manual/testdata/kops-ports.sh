# shellcheck shell=bash
cluster=demo.k8s.local
mkdir -p "store/$cluster/instancegroup"
printf 'apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {name: %s}\nspec: {cloudProvider: openstack}\n' $cluster >"store/$cluster/config"
kops() {
	case $1 in
	edit) printf 'apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: %s}\nspec: {role: Node, additionalSecurityGroups: [monitoring]}\n' \
		"$3" >"store/$cluster/instancegroup/$3" ;;
	get) cat "store/$cluster/config" <(echo ---) "store/$cluster/instancegroup"/* ;;
	esac
}
cat >ports.yaml <<EOF
apiVersion: openstack.plumb.dev/v1alpha1
kind: SecurityGroup
metadata: {name: nodes.$cluster}
spec: {resource: {}}
---
apiVersion: openstack.plumb.dev/v1alpha1
kind: Port
metadata: {name: port-nodes-az1-1}
spec:
  resource: {networkRef: quickstart, securityGroupRefs: [nodes.$cluster], tags: [KubernetesCluster=$cluster, KopsInstanceGroup=nodes-az1]}
EOF
for verb in apply release; do
	plumb $verb --owner kops -f examples/quickstart/network.yaml -f ports.yaml --yes
done

export KOPS_STATE_STORE=file://$PWD/store KOPS_CLUSTER_NAME=$cluster
run 'kops edit'
says '→ monitoring, nodes'
run 'kops get'
says 'No changes'
