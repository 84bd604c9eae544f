# shellcheck shell=bash
elsewhere 'sudo tar' TestTheQuickStartAfterEachWayOfInstalling
untested skopeo 'it needs a registry'
run 'plumb init'
says 'Server/workers-3: created'

# start NAMESPACE WORKLOAD plays the kubelet: it runs the program as the workload's account, with its arguments, and probes it.
start() {
	local namespace=$1 workload=$2 args scheme probe
	pod() { kubectl -n "$namespace" get "$workload" -o "jsonpath={.spec.template.spec.$1}"; }
	cp admin.conf pod.conf
	kubectl --kubeconfig pod.conf config set-credentials pod --token "$(kubectl -n "$namespace" create token "$(pod serviceAccountName)")"
	kubectl --kubeconfig pod.conf config set-context --current --user pod --namespace "$namespace"
	read -ra args <<<"$(pod 'containers[0].args[*]')"
	if [[ ${args[0]} == operator ]]; then
		scheme=http args+=(--metrics-bind-address=0 "--health-probe-bind-address=127.0.0.1:$FREE_PORT")
	else
		mkdir -p mounted
		# shellcheck disable=SC2016 # the variables are the template's
		kubectl -n "$namespace" get secret "$(pod 'volumes[0].secret.secretName')" -o go-template='{{range $k, $v := .data}}{{$k}} {{$v}}{{"\n"}}{{end}}' |
			while read -r name data; do base64 -d <<<"$data" >"mounted/$name"; done
		scheme=https args=("${args[@]/$(pod 'containers[0].volumeMounts[0].mountPath')/$PWD/mounted}" "--secure-port=$FREE_PORT")
	fi
	env -i PATH="$PATH" "${@:3}" plumb-controller "${args[@]}" --kubeconfig pod.conf >controller.log 2>&1 &
	running=$!
	for probe in liveness readiness; do
		eventually curl --fail --insecure "$scheme://127.0.0.1:$FREE_PORT$(pod "containers[0].${probe}Probe.httpGet.path")"
	done
}

finish() {
	stop "$running"
	fails grep -i forbidden controller.log
}

# declare_network NAME has the operator create one.
declare_network() {
	kubectl create -f - <<<"
apiVersion: openstack.plumb.dev/v1alpha1
kind: Network
metadata: {name: $1}
spec: {cloudCredentialsRef: {secretName: cloud, cloudName: sandbox}, resource: {}}"
	kubectl wait "network/$1" --for=condition=Ready --timeout=2m
}

# initialises NODE SCHEME, with the cloud controller manager that was just installed.
initialises() {
	register "$1"
	start kube-system "daemonset/plumb-$2"
	has_provider_id() { [[ $(kubectl get node "$1" -o 'jsonpath={.spec.providerID}') == "$2://"* ]]; }
	eventually has_provider_id "$@"
	finish
	kubectl delete node "$1"
	kubectl -n kube-system delete lease cloud-controller-manager
}

for mistake in ownr=prod owner=Prod controller=aws owner= image.repository=r:v1; do
	fails helm template plumb ./deploy --set image.repository=r,owner=prod --set "$mistake"
done

run 'create namespace'
kubectl create secret generic cloud --from-file=clouds.yaml
# The API server warns of a pod that the standard would refuse.
kubectl label namespace plumb-system pod-security.kubernetes.io/warn=restricted
start plumb-system deployment/plumb-operator PLUMB_OWNER="$(kubectl -n plumb-system get configmap plumb-operator -o 'jsonpath={.data.owner}')"
declare_network first
kubectl delete -k deploy/kustomize/operator
stop "$running"

run 'helm install plumb-operator'
fails grep 'would violate' <<<"$(<said)"
run 'helm upgrade'
helm upgrade plumb-operator ./deploy --namespace plumb-system --reuse-values --set 'operator.namespaces={default}'
fails kubectl auth can-i get secrets -n kube-system --as system:serviceaccount:plumb-system:plumb-operator
start plumb-system deployment/plumb-operator
declare_network second
fails grep -i forbidden controller.log
helm uninstall plumb-operator --namespace plumb-system
stop "$running"

# Neither way of uninstalling has deleted anything.
kubectl get network/first network/second -o yaml >networks.yaml
plumb plan --owner prod -f networks.yaml --detailed-exitcode
kubectl patch -f networks.yaml --type merge -p '{"metadata":{"finalizers":null}}'
kubectl delete -f networks.yaml

run 'controller=openstack'
initialises workers-1 openstack
helm uninstall plumb-openstack --namespace kube-system
kubectl apply -k deploy/kustomize/openstack
initialises workers-2 openstack

plumb apply --sandbox -f examples/vsphere --yes
kubectl -n kube-system delete secret cloud-config
kubectl -n kube-system create secret generic cloud-config --from-file=vsphere.conf
kubectl apply -k deploy/kustomize/vsphere
initialises edge-1 vsphere
kubectl delete -k deploy/kustomize/vsphere
helm install plumb-vsphere ./deploy --namespace kube-system --skip-crds --set controller=vsphere,image.repository=r
initialises edge-1 vsphere
