// Package ccm is the part of the cloud controller manager that knows no cloud: the command, the wiring into
// k8s.io/cloud-provider, the reloading of the config, and the dry run. Each cloud is a Provider in a package of its own.
package ccm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/reference"
	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/app"
	"k8s.io/cloud-provider/app/config"
	"k8s.io/cloud-provider/names"
	"k8s.io/cloud-provider/options"
	generic "k8s.io/controller-manager/app"
	"k8s.io/controller-manager/pkg/clientbuilder"

	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/sleep"
)

// Process is what a Provider is given to work with.
type Process struct {
	Options
	// ClusterCIDRs is empty unless routes are wanted.
	ClusterCIDRs []netip.Prefix

	framework *config.CompletedConfig
	events    *host.Events
}

func newProcess(o Options, framework *config.CompletedConfig) (*Process, error) {
	p := &Process{Options: o, framework: framework}
	if o.DryRun {
		framework.ComponentConfig.Generic.LeaderElection.LeaderElect = false
		// This also does without the controllers' own service accounts, which would have to be created.
		readOnly := rest.CopyConfig(framework.Kubeconfig)
		readOnly.Wrap(func(next http.RoundTripper) http.RoundTripper { return onlyReads{next} })
		framework.ClientBuilder = clientbuilder.SimpleControllerClientBuilder{ClientConfig: readOnly}
	}
	if election := framework.ComponentConfig.Generic.LeaderElection; election.LeaderElect {
		guard, electionConfig := host.NewLeaseGuard(framework.Kubeconfig, election.ResourceName, election.RenewDeadline.Duration)
		framework.Kubeconfig, p.Network.CheckWrite = electionConfig, guard.Check
	}
	framework.SharedInformers = informers.NewSharedInformerFactoryWithOptions(
		framework.VersionedClient, app.ResyncPeriod(framework)(), informers.WithTransform(trim))
	p.events = host.NewEvents(&o.Settings, framework.Client.CoreV1(), true)
	go p.events.Run()

	if list := framework.ComponentConfig.KubeCloudShared.ClusterCIDR; list != "" && p.Enabled(names.NodeRouteController) {
		for text := range strings.SplitSeq(list, ",") {
			cidr, err := netip.ParsePrefix(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("--cluster-cidr: %q is not a CIDR; write it as 10.244.0.0/16, with a comma before a second one", text)
			}
			p.ClusterCIDRs = append(p.ClusterCIDRs, cidr.Masked())
		}
	}
	return p, nil
}

// trim drops the bulk of an object before it is cached. No update sends these fields back: the API server keeps
// managedFields that are left out, and a Node's status is only ever patched.
func trim(obj any) (any, error) {
	if o, ok := obj.(metav1.Object); ok {
		o.SetManagedFields(nil)
	}
	if node, ok := obj.(*corev1.Node); ok {
		node.Status.Images = nil
	}
	return obj, nil
}

// Enabled reports whether the flags ask for the controller of this name.
func (p *Process) Enabled(name string) bool {
	c := &p.framework.ComponentConfig
	if name == names.NodeRouteController && !c.KubeCloudShared.ConfigureCloudRoutes {
		return false
	}
	return generic.IsControllerEnabled(name, nil, c.Generic.Controllers)
}

// Env returns what a controller needs to replace the framework's controller of this name, with that one's service account.
func (p *Process) Env(name string, replan func()) controller.Env {
	account := app.DefaultInitFuncConstructors[name].InitContext.ClientName
	env := controller.Env{
		Settings: p.Settings, ClusterName: p.framework.ComponentConfig.KubeCloudShared.ClusterName, NodeLabels: p.NodeLabels,
		Client: p.framework.ClientBuilder.ClientOrDie(account), Informers: p.framework.SharedInformers, Event: p.recorder(account), Replan: replan,
	}
	env.Log = p.Log.With("controller", name)
	return env
}

// Client acts as the process's own account, whatever --use-service-account-credentials says.
func (p *Process) Client() kubernetes.Interface { return p.framework.Client }

// clusterOwner names the cluster after the one object that lasts exactly as long as it does. There is no second
// choice: an owner that depended on the rights of the day would disown its resources when those changed.
func (p *Process) clusterOwner(ctx context.Context) (string, error) {
	for {
		namespace, err := p.framework.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
		switch {
		case err == nil:
			uid := strings.ReplaceAll(string(namespace.UID), "-", "")
			return fmt.Sprintf("k8s-%.12s", uid), nil
		case apierrors.IsForbidden(err):
			return "", errors.New("the default owner comes from the namespace kube-system, which this account may not get; " +
				"apply deploy/ccm/rbac.yaml, or give --owner a name that no other cluster in the project has")
		case p.Once || apierrors.IsUnauthorized(err):
			return "", fmt.Errorf("reading the namespace kube-system: %w", err)
		}
		p.Log.Warn("Waiting for the API server", "error", err)
		if sleep.For(ctx, 2*p.Timing.PollInterval) != nil {
			return "", ctx.Err()
		}
	}
}

// syncInformers reports false if ctx ends first.
func (p *Process) syncInformers(ctx context.Context) bool {
	p.framework.SharedInformers.Start(ctx.Done())
	p.framework.SharedInformers.WaitForCacheSync(ctx.Done())
	return ctx.Err() == nil
}

// Provider is a value of --cloud-provider.
type Provider struct {
	Name string
	// NodesOnly says that it creates nothing in the cloud, and so needs no owner.
	NodesOnly bool
	// Open reads the config, and fails only if that cannot work. It runs before the Lease is held,
	// so it must leave the cloud alone.
	Open func(context.Context, *Process) (Cloud, error)
}

// Cloud is the controllers of one cloud.
type Cloud interface {
	// Prepare creates the controllers that are enabled, which ask for their informers. It is called once, when the
	// Lease is held, and returns what answers the framework's node controllers.
	Prepare() cloudprovider.InstancesV2
	// Run works until ctx ends and the writes under way have ended too. The informers have synced.
	Run(ctx context.Context)
	// Preview is called instead of Run, for --once.
	Preview(ctx context.Context) (*host.Preview, error)
}

// recorder returns a function that logs an Event about a Node or a Service, and records it.
func (p *Process) recorder(component string) func(obj runtime.Object, eventType, reason, message string) {
	return func(obj runtime.Object, eventType, reason, message string) {
		about, _ := reference.GetReference(scheme.Scheme, obj) // The scheme has both kinds.
		p.Log.Log(context.Background(), levelOf(eventType), message, "reason", reason, "kind", about.Kind, "namespace", about.Namespace, "name", about.Name)
		p.events.Record(component, *about, eventType, reason, message)
	}
}

func levelOf(eventType string) slog.Level {
	if eventType == corev1.EventTypeWarning {
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

// RecordEvent logs a message about the process itself, and records it as an Event on its pod, or else on its Lease.
func (p *Process) RecordEvent(eventType, reason, message string) {
	lease := p.framework.ComponentConfig.Generic.LeaderElection
	self := corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: lease.ResourceNamespace, Name: lease.ResourceName}
	if name, namespace := os.Getenv("POD_NAME"), os.Getenv("POD_NAMESPACE"); name != "" && namespace != "" {
		self = corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: namespace, Name: name, UID: types.UID(os.Getenv("POD_UID"))}
	}
	p.Log.Log(context.Background(), levelOf(eventType), message, "reason", reason)
	p.events.Record(options.CloudControllerManagerUserAgent, self, eventType, reason, message)
}
