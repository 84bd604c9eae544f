package cluster

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/boottest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestRestoring(t *testing.T) {
	h := newHost(t)
	creation := create(t, h, "--set spec.metricsServer.enabled=true")
	h.Step("Metrics", metricsComeFromVerifiedKubelets)
	h.Step("LostQuorum", func(t *testing.T, h *boottest.Host) { restoreAfterLosing(t, h, 2, creation) })
	h.Step("DeletedNamespace", aDeletedNamespaceComesBackThoughEveryStageIsKilled)
	h.Step("AnotherCluster", aRestoreIntoAnotherClusterLeavesTheFirstAlone)
}

func metricsComeFromVerifiedKubelets(t *testing.T, h *boottest.Host) {
	expect(t, h.Run("kubectl -n kube-system get deployment metrics-server -o yaml"), "--kubelet-insecure-tls=false")
	for _, guest := range h.Guests("") {
		awaitOutput(h, "%", "kubectl top node %s --no-headers", nodeName(guest))
	}
}

// identify prints what a restore has to bring back unchanged.
const identify = "kubectl get namespace/kube-system namespace/%s service/web daemonset/web -o 'jsonpath={..metadata.uid} {..ingress}'; " +
	"kubectl -n %[1]s get secret/kept -o 'jsonpath={.metadata.uid} {.data}'"

// backUpNamespace creates a namespace with a Secret, and returns the name of a backup that has it, and what identify prints.
func backUpNamespace(h *boottest.Host, namespace string) (backup, identity string) {
	serviceAddress(h, "web")
	h.Run("kubectl create namespace %s; kubectl -n %[1]s create secret generic kept --from-literal key=value", namespace)
	return strings.TrimSpace(h.Run("plumb backup cluster -o yaml | sed -n 's/^name: //p'")), h.Run(identify, namespace)
}

func revision(t *testing.T, h *boottest.Host) int {
	number, err := strconv.Atoi(h.Run("kubectl create configmap --dry-run=client -o yaml revision --from-literal at=$(date +%%N) | kubectl apply -f - -o 'jsonpath={.metadata.resourceVersion}'"))
	if err != nil {
		t.Fatal(err)
	}
	return number
}

// destroy deletes control-plane servers with their etcd volumes, behind Plumb's back.
func destroy(h *boottest.Host, servers []*boottest.Guest) {
	for _, server := range servers {
		h.Cloud.Call(http.MethodDelete, h.Cloud.URL(cloudtest.Server)+"/"+server.ID, "")
	}
	for _, server := range servers {
		volume := h.Cloud.URL(cloudtest.Volume) + "/" + server.Volumes[0]
		awaitCondition(h, "the volume is detached", func() bool { return h.Cloud.Call(http.MethodGet, volume, "").Text("volume.status") == "available" })
		h.Cloud.Call(http.MethodDelete, volume, "")
	}
	awaitCondition(h, "the volumes are deleted", func() bool { return len(h.Cloud.List(cloudtest.Volume)) == 3-len(servers) })
}

func restoreAfterLosing(t *testing.T, h *boottest.Host, lost int, creation time.Duration) {
	awaitOutput(h, "-scheduled", "plumb get backups")
	backup, identity := backUpNamespace(h, "lost")
	nodes, lastRevision := h.Guests(workers), revision(t, h)
	destroy(h, h.Guests(controlPlane)[:lost])

	expect(t, h.Run("plumb get backups"), backup)
	expect(t, h.Run("plumb update cluster"), "lost its quorum", "plumb restore cluster")
	expectRefusal(t, h, "plumb update cluster --yes", "plumb restore cluster")

	began := time.Now()
	h.Run("plumb restore cluster --yes")
	took := time.Since(began)
	t.Logf("From restore to valid: %.0f s, which is %.2f times the creation.", took.Seconds(), took.Seconds()/creation.Seconds())

	h.Run("plumb validate cluster; plumb export kubeconfig --admin")
	expect(t, h.Run(identify, "lost"), identity)
	if !slices.Equal(h.Guests(workers), nodes) {
		t.Error("a node was replaced")
	}
	if now := revision(t, h); now < lastRevision+1_000_000 {
		t.Errorf("etcd's revision was %d, and is %d", lastRevision, now)
	}
	expect(t, h.Run("plumb update cluster"), "No changes")
	// A pod that is created now shows that the nodes' kubelets and proxies follow the new control plane.
	h.Run("kubectl delete pods -l app=web")
	podsResolveNames(t, h)
	theLoadBalancerAnswers(t, h)
}

func aDeletedNamespaceComesBackThoughEveryStageIsKilled(t *testing.T, h *boottest.Host) {
	backup, identity := backUpNamespace(h, "deleted")
	h.Run("kubectl delete namespace deleted; kubectl create namespace later")
	// The backup does not know this node.
	h.Run("plumb delete instance nodes-az1-1 --post-drain-delay 1s --yes")
	expect(t, h.Run("plumb restore cluster --backup %s", backup), "nodes-az1-3: gets a new server")

	h.Kill("Backed up the present data", "plumb restore cluster --backup %s --yes", backup)
	expectRefusal(t, h, "plumb rolling-update cluster --yes", "finish it with plumb restore cluster")
	for _, stage := range []string{"Deleting the server of", "Creating the new servers", "Waiting for the new control plane", "The API is back", "Bringing the add-ons"} {
		h.Kill(stage, "plumb restore cluster --backup %s --yes", backup)
	}
	h.Run("plumb restore cluster --yes; plumb validate cluster")

	expect(t, h.Run(identify, "deleted"), identity)
	if out := h.Run("kubectl get namespace later --ignore-not-found"); out != "" {
		t.Errorf("a namespace from after the backup is still there:\n%s", out)
	}
	expect(t, h.Run("plumb get backups"), "-before-restore")
	for _, server := range h.Guests(controlPlane) {
		h.Run("%s", boottest.Inside(server, "ls /mnt/etcd/data-2*/snap/db"))
	}
}

func aRestoreIntoAnotherClusterLeavesTheFirstAlone(t *testing.T, h *boottest.Host) {
	const volume = `{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "first"}, "spec": {"capacity": {"storage": "1Gi"},
	  "accessModes": ["ReadWriteOnce"], "csi": {"driver": "cinder.csi.openstack.org", "volumeHandle": "a-volume-of-the-first"}}}`
	h.Run("kubectl apply -f - <<<'%s'", volume)
	backUpNamespace(h, "copied")
	const secret = "kubectl -n copied get secret/kept -o 'jsonpath={.metadata.uid} {.data}'"
	kept, address := h.Run(secret), serviceAddress(h, "web")
	balancer := h.Cloud.List(cloudtest.LoadBalancer)[0]
	describe := func() string {
		now := h.Cloud.Call(http.MethodGet, balancer.URL, "")
		return strings.Join(slices.Concat(now.Texts("loadbalancer.updated_at"), now.Texts("loadbalancer.tags"), now.Texts("loadbalancer.listeners.id")), " ")
	}
	before := describe()

	const second = "export PLUMB_CLUSTER=second.k8s.local KUBECONFIG=$HOME/second; "
	h.Run(second+`plumb create cluster %s --control-plane-count 1 --node-count 1 --network-cidr 10.7.0.0/16 --set spec.podCIDR=100.80.0.0/16 --yes
		plumb validate cluster --wait 8m --interval 5s`, createFlags)
	h.Run(second+"plumb restore cluster --from %s --yes; plumb export kubeconfig --admin", boottest.Cluster)

	expect(t, h.Run(second+secret), kept)
	if volumes := h.Run(second + "kubectl get persistentvolumes -o name"); volumes != "" {
		t.Errorf("the second cluster has %s", volumes)
	}
	awaitOutput(h, ".", second+"kubectl get service web -o 'jsonpath={.status.loadBalancer.ingress[0].ip}'")
	if own := h.Run(second + "kubectl get service web -o 'jsonpath={.status.loadBalancer.ingress[0].ip}'"); own == address {
		t.Errorf("both clusters' Services have the address %s", address)
	}
	h.Run(second + "kubectl delete service web; plumb delete cluster second.k8s.local --delete-backups --yes")
	if after := describe(); after != before {
		t.Errorf("the first cluster's load balancer was %s, and is %s", before, after)
	}
	h.Run("plumb validate cluster")
	expect(t, h.Run("plumb update cluster"), "No changes")
	theLoadBalancerAnswers(t, h)
}
