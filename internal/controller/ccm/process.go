package ccm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/cloud-provider/app"
	"k8s.io/cloud-provider/app/config"
	"k8s.io/cloud-provider/names"
	generic "k8s.io/controller-manager/app"
	"k8s.io/controller-manager/pkg/clientbuilder"

	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/host"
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
		if !host.Sleep(ctx, 2*p.Timing.PollInterval) {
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
