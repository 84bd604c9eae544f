package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/cloudsecret"
)

const (
	installTimeout = 10 * time.Minute
	// retryAfter spares a mirror that is failing.
	retryAfter = 30 * time.Second
)

// installer installs the add-ons that the cluster's record describes.
type installer struct {
	client kubernetes.Interface
	// kubeconfig is a file with the client's rights, for the programs that the installer runs.
	kubeconfig          string
	address, pauseImage string
	log                 *log.Logger
}

// reconcile installs each add-on whose description has changed, or whose last installation did not succeed.
func (in *installer) reconcile(ctx context.Context) error {
	record, err := addons.Read(ctx, in.client)
	if err != nil {
		return err
	}
	var errs []error
	for _, addon := range record.Desired {
		if err := in.reconcileAddon(ctx, record, addon); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", addon.Name, err))
		}
	}
	return errors.Join(errs...)
}

func (in *installer) reconcileAddon(ctx context.Context, record addons.Record, addon addons.Addon) error {
	status := record.StatusOf(addon)
	failedJustNow := status.State == addons.Failed && time.Since(status.Time) < retryAfter
	if status.State == addons.Installed || failedJustNow {
		return nil
	}
	report := func(state addons.State, message string) error {
		return addons.Update(ctx, in.client, func(r *addons.Record) {
			r.Status[addon.Name] = addons.Status{Digest: status.Digest, State: state, Message: message, Time: time.Now().UTC().Truncate(time.Second)}
		})
	}

	if addon.Kubeadm != nil {
		version := addon.Kubeadm.KubernetesVersion
		switch runs, err := in.controlPlaneRuns(ctx, version); {
		case err != nil:
			return err
		case !runs && status.State == addons.Waiting:
			return nil
		case !runs:
			return report(addons.Waiting, "it is installed once the whole control plane runs Kubernetes "+version)
		}
	}
	if _, begun := record.Status[addon.Name]; !begun && addon.DaemonSet != "" {
		exists, err := in.hasDaemonSet(ctx, addon.DaemonSet)
		if err != nil {
			return err
		}
		if exists {
			return report(addons.Installed, "it was there already, and is left as it is until its settings in the spec change")
		}
		// From here on, its DaemonSet no longer shows that someone else installed it.
		if err := report(addons.Installing, ""); err != nil {
			return err
		}
	}

	in.log.Print(strings.TrimSpace("installing the add-on " + addon.Name + " " + addon.Version))
	if err := in.install(ctx, addon); err != nil {
		return errors.Join(err, report(addons.Failed, err.Error()))
	}
	return report(addons.Installed, "")
}

// controlPlaneRuns reports whether all its Nodes have the version. This server's kubeadm then has it too.
func (in *installer) controlPlaneRuns(ctx context.Context, version string) (bool, error) {
	nodes, err := in.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: "node-role.kubernetes.io/control-plane"})
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool {
		// A vendor's build adds to the version.
		release, _, _ := strings.Cut(strings.ReplaceAll(node.Status.NodeInfo.KubeletVersion, "+", "-"), "-")
		return release != version
	}), nil
}

func (in *installer) hasDaemonSet(ctx context.Context, name string) (bool, error) {
	list, err := in.client.AppsV1().DaemonSets(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	if err != nil {
		return false, err
	}
	return len(list.Items) > 0, nil
}

func (in *installer) install(ctx context.Context, addon addons.Addon) error {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "plumb-addon-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	switch {
	case addon.Kubeadm != nil:
		err = in.runKubeadm(ctx, dir, addon.Name, addon.Kubeadm.Config)
	case addon.Download != nil:
		err = in.applyDownload(ctx, dir, *addon.Download)
	case addon.Cilium != nil:
		err = in.runCilium(ctx, dir, *addon.Cilium)
	case addon.CloudSettings != "":
		err = cloudsecret.StoreSettings(ctx, in.client, addon.CloudSettings)
	}
	if err != nil || addon.Manifest == "" {
		return err
	}
	return in.apply(ctx, dir, strings.ReplaceAll(addon.Manifest, addons.PauseImage, in.pauseImage))
}

func (in *installer) apply(ctx context.Context, dir, manifest string) error {
	return run(ctx, manifest, "kubectl", "--kubeconfig", in.kubeconfig, "--cache-dir", dir, "apply", "--server-side", "--force-conflicts", "--validate=false", "-f", "-")
}

func (in *installer) runKubeadm(ctx context.Context, dir, phase, config string) error {
	const initConfiguration = `{"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "InitConfiguration", "localAPIEndpoint": {"advertiseAddress": %q, "bindPort": %d}}`
	path := filepath.Join(dir, "kubeadm.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "---\n"+initConfiguration+"\n%s", in.address, bootstrap.APIPort, config), 0o600); err != nil {
		return err
	}
	return run(ctx, "", "kubeadm", "init", "phase", "addon", phase, "--config", path, "--kubeconfig", in.kubeconfig)
}

func (in *installer) applyDownload(ctx context.Context, dir string, manifest addons.Download) error {
	text, err := download(ctx, manifest.File)
	if err != nil {
		return err
	}
	return in.apply(ctx, dir, strings.NewReplacer(manifest.Replacements...).Replace(string(text)))
}

func (in *installer) runCilium(ctx context.Context, dir string, cilium addons.Cilium) error {
	cli := cilium.CLI
	cli.URL = strings.ReplaceAll(cli.URL, "@ARCH@", runtime.GOARCH)
	if cli.SHA256 == "" {
		line, err := download(ctx, addons.File{URL: cli.URL + ".sha256sum"})
		if err != nil {
			return err
		}
		if len(line) < 2*sha256.Size {
			return fmt.Errorf("%s.sha256sum is not a SHA-256", filepath.Base(cli.URL))
		}
		cli.SHA256 = string(line[:2*sha256.Size])
	}
	archive, err := download(ctx, cli)
	if err != nil {
		return err
	}
	if err := run(ctx, string(archive), "tar", "-xz", "-C", "/usr/local/bin", "--no-same-owner", "cilium"); err != nil {
		return err
	}
	installed, err := in.hasDaemonSet(ctx, "cilium")
	if err != nil {
		return err
	}
	verb := "install"
	if installed {
		verb = "upgrade"
	}
	return run(ctx, "", "env", append([]string{"HOME=" + dir, "KUBECONFIG=" + in.kubeconfig, "cilium", verb}, cilium.Args...)...)
}

func download(ctx context.Context, file addons.File) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.URL, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", request.URL.Redacted(), response.Status)
	}
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", request.URL.Redacted(), err)
	}
	if file.SHA256 != "" && !strings.EqualFold(file.SHA256, fmt.Sprintf("%x", sha256.Sum256(content))) {
		return nil, fmt.Errorf("%s does not have the SHA-256 %s", request.URL.Redacted(), file.SHA256)
	}
	return content, nil
}
