package rollout

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"net/mail"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/agent"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// A guest does what of its server's user data can be done without a machine. Its files are in a folder named by its id.
type guest struct {
	id, member, node, address, volume string
	joined                            bool
	stopEtcd                          func()
	etcd                              agent.EtcdMember
}

func (w *world) playGuests() {
	servers := w.cloud.List(cloudtest.Server)
	for id, g := range w.guests {
		if !slices.ContainsFunc(servers, func(s cloudtest.Resource) bool { return s.ID() == id }) {
			g.stopEtcd()
			delete(w.guests, id)
		}
	}
	for _, server := range servers {
		if w.guests[server.ID()] == nil {
			w.guests[server.ID()] = w.unpack(server)
		}
		if g := w.guests[server.ID()]; !g.joined && !w.failBoots && server.Text("status") == "ACTIVE" {
			if g.volume == "" && w.kube != nil || g.volume != "" && g.volume == server.Text("os-extended-volumes:volumes_attached.id") && w.startEtcd(g) {
				w.register(g)
			}
		}
	}
	if w.kube == nil {
		return
	}
	w.reportOnAddons()
	pods, err := w.kube.CoreV1().Pods("default").List(w.Context(), metav1.ListOptions{})
	w.must(err)
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil {
			w.must(w.kube.CoreV1().Pods(pod.Namespace).Delete(w.Context(), pod.Name, *metav1.NewDeleteOptions(0)))
		}
	}
}

// reportOnAddons answers as an agent would that has tried to install them. Package agent tests the installation itself.
func (w *world) reportOnAddons() {
	err := addons.Update(w.Context(), w.kube, func(record *addons.Record) {
		for _, addon := range record.Desired {
			status := addons.Status{Digest: addons.Digest(addon), State: addons.Installed}
			if addon.Name == w.failingAddon {
				status.State, status.Message = addons.Failed, "the mirror is down"
			}
			record.Status[addon.Name] = status
		}
	})
	if !apierrors.IsNotFound(err) {
		w.must(err)
	}
}

func (w *world) unpack(server cloudtest.Resource) *guest {
	encoded := w.cloud.Admin.Call(http.MethodGet, server.URL, "").Text("server.OS-EXT-SRV-ATTR:user_data")
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	w.must(err)
	message, err := mail.ReadMessage(unzipped)
	w.must(err)
	_, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	part, err := multipart.NewReader(message.Body, parameters["boundary"]).NextPart()
	w.must(err)
	text, _ := io.ReadAll(part)
	var config struct {
		Files []struct{ Path, Content string } `json:"write_files"`
	}
	w.must(yaml.Unmarshal(text, &config))
	env := map[string]string{}
	for _, f := range config.Files {
		w.write(server.ID()+f.Path, f.Content)
		for _, match := range regexp.MustCompile(`(?m)^(\w+)='(.*)'$`).FindAllStringSubmatch(f.Content, -1) {
			env[match[1]] = match[2]
		}
	}
	g := &guest{id: server.ID(), member: env["MEMBER"], node: bootstrap.NodeName(env["MEMBER"], server.ID()), address: env["ADDRESS"], volume: env["ETCD_VOLUME"], stopEtcd: func() {}}
	if g.volume != "" {
		g.etcd = agent.EtcdMember{NodeName: g.node, DataDir: filepath.Join(w.folder, g.volume), RetryInterval: 200 * time.Millisecond, Log: log.New(w.Output(), g.member+": ", 0)}
		g.etcd.Config, err = agent.ReadConfig(filepath.Join(w.folder, g.id, "etc/plumb"))
		w.must(err)
		g.etcd.CA, err = agent.ReadAuthority(filepath.Join(w.folder, g.id, "etc/plumb/pki/etcd/ca"))
		w.must(err)
	}
	return g
}

// shell runs a script as the guest would, with its settings.
func (w *world) shell(g *guest, script string) (string, error) {
	cmd := exec.CommandContext(w.Context(), "timeout", "2m", "bash", "-euo", "pipefail", "-c", fmt.Sprintf(
		"source etc/plumb/node.env; NODE_NAME=%s ETCD_PKI=etc/plumb/pki/etcd; %s", g.node, script))
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = filepath.Join(w.folder, g.id), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (w *world) startEtcd(g *guest) bool {
	_, err := w.shell(g, `[[ -e etc/plumb/pki/apiserver.crt ]] || {
			sed "s|\"clusterName\"|\"certificatesDir\":\"$PWD/etc/plumb/pki\",&|; s|\"criSocket\"|\"name\":\"$NODE_NAME\",&|" etc/plumb/kubeadm.yaml |
				sed 's|"dataDir"|"peerCertSANs":["`+source+`"],&|' >certs.yaml
			kubeadm init phase certs all --config certs.yaml >&2
		}`)
	w.must(err)
	flags, err := g.etcd.Prepare(w.Context())
	if err != nil {
		w.Log(g.member, "will try again:", err)
		return false
	}
	// These are kubeadm's flags, less those that would collide on one machine.
	g.stopEtcd = w.start(fmt.Sprintf(`etcd --name %s --data-dir %s --initial-cluster %[1]s=https://%[3]s:2380 --heartbeat-interval 200 --election-timeout 2000
		--listen-client-urls https://%[3]s:2379 --advertise-client-urls https://%[3]s:2379 --listen-peer-urls https://%[3]s:2380 --initial-advertise-peer-urls https://%[3]s:2380
		--client-cert-auth --trusted-ca-file %[4]s/ca.crt --cert-file %[4]s/server.crt --key-file %[4]s/server.key
		--peer-trusted-ca-file %[4]s/ca.crt --peer-cert-file %[4]s/peer.crt --peer-key-file %[4]s/peer.key %s`, g.node, g.volume, g.address, g.id+"/etc/plumb/pki/etcd", strings.Join(flags, " ")))
	limited, cancel := context.WithTimeout(w.Context(), 2*time.Minute)
	defer cancel()
	w.must(g.etcd.AwaitVote(limited))
	return true
}

// etcdctl asks the guest's own etcd.
func (w *world) etcdctl(g *guest, command string) (out string) {
	w.Helper()
	w.await("asking "+g.member, func() (err error) {
		out, err = w.shell(g, "etcdctl --endpoints https://$ADDRESS:2379 --cacert $ETCD_PKI/ca.crt --cert $ETCD_PKI/peer.crt --key $ETCD_PKI/peer.key "+command)
		return err
	})
	return out
}

// startAPI starts one API server for all addresses, with the first guest's keys. It has an etcd to itself.
func (w *world) startAPI(g *guest) {
	pki := g.id + "/etc/plumb/pki"
	w.start("etcd --data-dir api --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380")
	w.start(fmt.Sprintf(`kube-apiserver --secure-port 443 --advertise-address %s --etcd-servers http://127.0.0.1:2379 --service-cluster-ip-range 100.64.0.0/24
		--tls-cert-file %[2]s/apiserver.crt --tls-private-key-file %[2]s/apiserver.key --client-ca-file %[2]s/ca.crt --disable-admission-plugins ServiceAccount
		--service-account-key-file %[2]s/sa.pub --service-account-signing-key-file %[2]s/sa.key --service-account-issuer test`, g.address, pki))

	pair, err := tls.LoadX509KeyPair(filepath.Join(w.folder, pki, "apiserver.crt"), filepath.Join(w.folder, pki, "apiserver.key"))
	w.must(err)
	listener, err := tls.Listen("tcp", ":10250", &tls.Config{Certificates: []tls.Certificate{pair}})
	w.must(err)
	w.Cleanup(func() { listener.Close() })
	go func() { _ = http.Serve(listener, http.HandlerFunc(forwardPort)) }()

	_, err = w.shell(g, "kubeadm init phase kubeconfig admin --config certs.yaml --kubeconfig-dir .")
	w.must(err)
	config, err := clientcmd.BuildConfigFromFlags("https://127.0.0.1", filepath.Join(w.folder, g.id, "admin.conf"))
	w.must(err)
	config.QPS = -1
	w.kube = kubernetes.NewForConfigOrDie(config)
	for _, namespace := range []string{"default", "kube-system"} {
		w.await("starting the API server", func() error {
			_, err := w.kube.CoreV1().Namespaces().Get(w.Context(), namespace, metav1.GetOptions{})
			return err
		})
	}
	w.must(addons.Create(w.Context(), w.kube, g.etcd.Config.Addons))
}

var forwards atomic.Int64

// forwardPort is the kubelet's side of kubectl port-forward, for pods on the host's network.
// Every fifth connection breaks, as one does whenever an API server's certificate has been renewed.
func forwardPort(w http.ResponseWriter, r *http.Request) {
	if forwards.Add(1)%5 == 0 {
		panic(http.ErrAbortHandler)
	}
	if _, err := httpstream.Handshake(r, w, []string{"portforward.k8s.io"}); err != nil {
		return
	}
	host := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).IP.String()
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
			go func() {
				<-replied
				defer stream.Close()
				if pod, err := net.Dial("tcp", host+":"+stream.Headers().Get(corev1.PortHeader)); err == nil {
					go func() { _, _ = io.Copy(pod, stream); pod.Close() }()
					_, _ = io.Copy(stream, pod)
				}
			}()
		}
		return nil
	})
	if connection != nil {
		<-connection.CloseChan()
	}
}

func (w *world) register(g *guest) {
	if w.kube == nil {
		w.startAPI(g)
	}
	_, err := w.kube.CoreV1().Nodes().Create(w.Context(), &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: g.node, Labels: g.etcd.Config.Labels}, Spec: corev1.NodeSpec{ProviderID: "openstack:///" + g.id},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			NodeInfo:   corev1.NodeSystemInfo{KubeletVersion: "v1.34.3"},
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: g.address}},
		},
	}, metav1.CreateOptions{})
	w.must(err)
	for _, component := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		if g.volume != "" {
			w.runPod(g, metav1.ObjectMeta{Namespace: "kube-system", Name: component + "-" + g.node, Annotations: map[string]string{corev1.MirrorPodAnnotationKey: "1"}})
		}
	}
	g.joined = true
}

func (w *world) runPod(g *guest, meta metav1.ObjectMeta) {
	pods := w.kube.CoreV1().Pods(meta.Namespace)
	pod, err := pods.Create(w.Context(), &corev1.Pod{
		ObjectMeta: meta, Spec: corev1.PodSpec{NodeName: g.node, Containers: []corev1.Container{{Name: "main", Image: "none"}}},
	}, metav1.CreateOptions{})
	w.must(err)
	pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	_, err = pods.UpdateStatus(w.Context(), pod, metav1.UpdateOptions{})
	w.must(err)
}

func (w *world) guest(member string) *guest {
	w.Helper()
	for _, g := range w.guests {
		if g.member == member {
			return g
		}
	}
	w.Fatalf("%s has no server", member)
	return nil
}

// members names those that have servers in the cloud, and checks that the Nodes are just theirs.
func (w *world) members() (names []string) {
	w.Helper()
	w.playGuests()
	var want, got []string
	for _, g := range w.guests {
		names, want = append(names, g.member), append(want, g.node)
	}
	nodes, err := w.kube.CoreV1().Nodes().List(w.Context(), metav1.ListOptions{})
	w.must(err)
	for _, node := range nodes.Items {
		got = append(got, node.Name)
	}
	w.equal("the Nodes", got, slices.Sorted(slices.Values(want)))
	return slices.Sorted(slices.Values(names))
}

func (w *world) isDrained(g *guest) {
	w.Helper()
	node, err := w.kube.CoreV1().Nodes().Get(w.Context(), g.node, metav1.GetOptions{})
	w.must(err)
	pods, err := w.kube.CoreV1().Pods("default").List(w.Context(), metav1.ListOptions{FieldSelector: "spec.nodeName=" + g.node})
	w.must(err)
	if !node.Spec.Unschedulable || !metav1.HasLabel(node.ObjectMeta, corev1.LabelNodeExcludeBalancers) || len(pods.Items) > 0 {
		w.Errorf("%s is not drained: it has %d pods, and %v, %v", g.node, len(pods.Items), node.Labels, node.Spec)
	}
}
