# shellcheck shell=bash
kubectl -n kube-system create secret generic cloud-config --from-file=cloud.conf
rm cloud.conf
run 'config check'
says 'can be used'
run 'kubectl apply'
run 'dry-run'
says 'No changes'
kubectl -n kube-system delete secret cloud-config
kubectl delete -f deploy/ccm/rbac.yaml

{
	printf 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ndiscovery: {file: {kubeConfigPath: admin.conf}}\n'
	cat "$(block nodeRegistration)"
	echo '  criSocket: unix:///none.sock'
} >join.yaml
# Only conda-forge's assets have kubeadm.
kubeadm=$(dirname "$(readlink "$(command -v kubectl)")")/kubeadm
[[ ! -x $kubeadm ]] || "$kubeadm" config validate --config join.yaml
