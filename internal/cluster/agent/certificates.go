package agent

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/safefile"
)

// kubeadm's certificates. etcd and the API server read theirs again by themselves, and the kubelet renews its own.
var (
	certificateFiles = []string{"apiserver", "apiserver-kubelet-client", "apiserver-etcd-client", "front-proxy-client", "etcd/server", "etcd/peer", "etcd/healthcheck-client"}
	// kubeconfigs names the static pod, if any, that reads each only when it starts.
	kubeconfigs = map[string]string{"admin.conf": "", "controller-manager.conf": "kube-controller-manager", "scheduler.conf": "kube-scheduler"}
)

const (
	// apiServerLifetime is less than the year after which the certificate expires that an API server issues to itself.
	apiServerLifetime = 300 * 24 * time.Hour
	restartTimeout    = 5 * time.Minute
	restartAnnotation = "plumb.dev/restarted"
)

// renewer renews a control-plane server's certificates when half of their validity has passed.
type renewer struct {
	client   kubernetes.Interface
	nodeName string
	validity time.Duration
	// dir is /etc/kubernetes, and renew writes new certificates there.
	dir   string
	renew func(context.Context) error
	log   *log.Logger

	// reported is the expiry that the Node's annotation was last given.
	reported time.Time
}

func renewWithKubeadm(ctx context.Context) error {
	return run(ctx, "", "kubeadm", "certs", "renew", "all", "--config", kubeadmConfig)
}

// reconcile decides from the files alone, so it finishes a renewal that a restart has cut short.
func (r *renewer) reconcile(ctx context.Context) error {
	expires, err := r.earliestExpiry()
	if err != nil {
		return err
	}
	isDue := time.Until(expires) < r.validity/2
	if isDue || len(r.podsToRestart()) > 0 {
		work := func(ctx context.Context) error { return r.renewAndRestart(ctx, isDue) }
		err = inTurn(ctx, r.client, r.nodeName, min(r.validity/10, time.Minute), work)
		// Once they have expired, as after a long power-off, no turn can be had.
		if errors.Is(err, errNoTurn) && time.Until(expires) < r.validity/4 {
			err = work(ctx)
		}
	}
	return errors.Join(err, r.report(ctx))
}

func (r *renewer) earliestExpiry() (earliest time.Time, _ error) {
	texts := map[string][]byte{}
	for _, name := range certificateFiles {
		text, err := os.ReadFile(filepath.Join(r.dir, "pki", name+".crt"))
		if err != nil {
			return earliest, err
		}
		texts[name] = text
	}
	for name := range kubeconfigs {
		config, err := clientcmd.LoadFromFile(filepath.Join(r.dir, name))
		if err != nil {
			return earliest, err
		}
		for _, user := range config.AuthInfos {
			texts[name] = user.ClientCertificateData
		}
	}
	for name, text := range texts {
		chain, err := cert.ParseCertsPEM(text)
		if err != nil {
			return earliest, fmt.Errorf("%s: %w", name, err)
		}
		if earliest.IsZero() || chain[0].NotAfter.Before(earliest) {
			earliest = chain[0].NotAfter
		}
	}
	return earliest, nil
}

func (r *renewer) manifest(pod string) string { return filepath.Join(r.dir, "manifests", pod+".yaml") }

// modified is zero for a file that is missing.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// podsToRestart takes the time at which a static pod's manifest was written for the time at which the pod started.
func (r *renewer) podsToRestart() (pods []string) {
	for kubeconfig, pod := range kubeconfigs {
		if started := modified(r.manifest(pod)); !started.IsZero() && started.Before(modified(filepath.Join(r.dir, kubeconfig))) {
			pods = append(pods, pod)
		}
	}
	if started := modified(r.manifest("kube-apiserver")); !started.IsZero() && time.Since(started) > apiServerLifetime {
		pods = append(pods, "kube-apiserver")
	}
	return pods
}

func (r *renewer) renewAndRestart(ctx context.Context, isDue bool) error {
	if isDue {
		r.log.Print("renewing the control plane's certificates")
		if err := r.renew(ctx); err != nil {
			return err
		}
	}
	stamp, pods := time.Now().UTC().Format(time.RFC3339), r.podsToRestart()
	for _, pod := range pods {
		if err := r.restart(pod, stamp); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, min(restartTimeout, r.validity/10))
	defer cancel()
	for _, pod := range pods {
		err := retry(ctx, r.log, time.Second, "restarting "+pod, func(ctx context.Context) error { return r.checkRestarted(ctx, pod, stamp) })
		if err != nil {
			return fmt.Errorf("%s is not ready again yet", pod)
		}
	}
	return nil
}

// restart changes a static pod's manifest, which has the kubelet replace the pod.
func (r *renewer) restart(name, stamp string) error {
	text, err := os.ReadFile(r.manifest(name))
	if err != nil {
		return err
	}
	var pod corev1.Pod
	if err := yaml.Unmarshal(text, &pod); err != nil {
		return fmt.Errorf("%s: %w", r.manifest(name), err)
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, restartAnnotation, stamp)
	text, err = yaml.Marshal(pod)
	if err != nil {
		return err
	}
	return safefile.Write(r.manifest(name), text)
}

func (r *renewer) checkRestarted(ctx context.Context, name, stamp string) error {
	pod, err := r.client.CoreV1().Pods(metav1.NamespaceSystem).Get(ctx, name+"-"+r.nodeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue && pod.Annotations[restartAnnotation] == stamp {
			return nil
		}
	}
	return errors.New("waiting for the new pod")
}

// report notes the earliest expiry on the server's Node, where plumb validate cluster reads it.
func (r *renewer) report(ctx context.Context) error {
	expires, err := r.earliestExpiry()
	if err != nil || expires.Equal(r.reported) {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, bootstrap.ExpiryAnnotation, expires.UTC().Format(time.RFC3339))
	if _, err := r.client.CoreV1().Nodes().Patch(ctx, r.nodeName, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
		return err
	}
	r.reported = expires
	return nil
}
