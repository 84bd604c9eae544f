package vsphere

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/sleep"
)

// settings is all that the config says about one vCenter.
type settings struct {
	cloudconfig.VSphereEntry
	labels cloudconfig.Labels
}

// idOf also distinguishes two sections for one server.
func idOf(e cloudconfig.VSphereEntry) string { return e.Name + " at " + e.Address() }

// A vcenter keeps the snapshot of one vCenter current. Each has a goroutine of its own, so none waits for another.
type vcenter struct {
	*manager
	stop                   context.CancelFunc
	configured             chan settings
	changed, secretChanged host.Signal

	// The rest belongs to its goroutine.
	settings settings
	// loginDue says that the credentials may no longer be those of the session, which were login.
	loginDue   bool
	login      cloudconfig.VCenter
	session    *client.Session
	stopNotify func()
	last       *snapshot
	// lastSecretError is the last error that was reported about the Secret.
	lastSecretError string
}

func (m *manager) newVCenter() *vcenter {
	return &vcenter{manager: m, configured: make(chan settings, 1), changed: host.NewSignal(), secretChanged: host.NewSignal(), last: &snapshot{}}
}

// follow reads the vCenter when it has changed, when a Node sends needed, and each period. After a failure no Node
// cuts the wait short. After a refused login only new credentials do, since trying again may lock the account.
func (v *vcenter) follow(ctx context.Context, needed host.Signal) {
	defer v.logOut()
	var (
		backoff         = host.LoginBackoff{Timing: v.Timing, OutageLimit: v.Timing.ResyncPeriod}
		stopSecretWatch = func() {}
		due             <-chan time.Time
		changed, wanted host.Signal
	)
	// On a busy vCenter, the pause lets many changes share one read.
	for running := true; running; running = sleep.For(ctx, v.Timing.PollInterval/2) == nil {
		select {
		case <-ctx.Done():
			return
		case next := <-v.configured:
			if next.Secret != v.settings.Secret {
				stopSecretWatch()
				stopSecretWatch = watchSecret(ctx, v.Client(), next.Secret, v.secretChanged.Send)
			}
			v.settings, v.loginDue = next, true
			backoff.Reset()
		case <-v.secretChanged:
			v.loginDue = true
			backoff.Reset()
		case <-changed:
		case <-wanted:
		case <-due:
		}
		// This read serves all who have asked so far.
		select {
		case <-needed:
		default:
		}
		switch err := recovery.Call(func() error { return v.refresh(ctx) }); {
		case err == nil:
			backoff.Reset()
			changed, wanted, due = v.changed, needed, time.After(v.Timing.ResyncPeriod)
		case engine.ClassOf(err) == engine.Refused:
			changed, wanted, due = nil, nil, time.After(backoff.Next(err))
		default:
			changed, wanted, due = v.changed, nil, time.After(backoff.Next(err))
		}
	}
}

// refresh publishes a new snapshot, or that there is none to be had.
func (v *vcenter) refresh(ctx context.Context) error {
	next := &snapshot{id: idOf(v.settings.VSphereEntry), address: v.settings.Address(), settings: v.settings, began: time.Now()}
	if err := recovery.Call(func() error { return v.read(ctx, next) }); err != nil {
		next.began, next.err = v.last.began, fmt.Errorf("the vCenter %s cannot be read: %w", next.address, err)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case v.Once:
	case next.err != nil && v.session == nil:
		v.RecordEvent(corev1.EventTypeWarning, "LoginFailed", "The login failed, and will be tried again: "+next.err.Error())
	case next.err != nil && v.last.err == nil:
		v.Log.Warn("A vCenter cannot be read", "vCenter", next.address, "error", next.err)
	case next.partial != nil && fmt.Sprint(v.last.partial) != next.partial.Error():
		v.RecordEvent(corev1.EventTypeWarning, "ConfigWarning", "No Node is deleted, because "+next.partial.Error())
	case next.err == nil && v.last.inventory == nil:
		v.Log.Info("A vCenter has been read", "vCenter", next.address, "dryRun", v.DryRun)
	}
	v.last = next
	v.instances.publish(next)
	return next.err
}

func (v *vcenter) read(ctx context.Context, next *snapshot) error {
	if err := v.logIn(ctx); err != nil {
		return err
	}
	inventory, err := v.session.Inventory(ctx)
	if err != nil {
		return err
	}
	next.index(inventory)

	missing, newestWaiting := v.instances.pendingLookups(next.address)
	next.notFound = map[string]bool{}
	for _, id := range missing {
		switch ref := (types.ManagedObjectReference{Type: "VirtualMachine", Value: id}); {
		case inventory.VMs[ref] != nil:
		case v.last.notFound[id]:
			next.notFound[id] = true
		default:
			next.notFound[id], _ = v.session.Gone(ctx, ref) // An error confirms nothing.
		}
	}
	// Only a Node that is still to be initialised needs tags.
	if labels := v.settings.labels; labels.Zone != "" && !newestWaiting.IsZero() {
		next.topologyTags = v.last.topologyTags
		if p := next.topologyTags; p == nil || labels != v.last.labels || p.began.Before(newestWaiting) || time.Since(p.began) > v.Timing.ResyncPeriod {
			next.topologyTags = readTopologyTags(ctx, v.session, labels)
		}
	}
	return nil
}

// logIn keeps a session whose credentials are unchanged. If the Secret cannot be used, it falls back on the current
// session, or else on the file's own user.
func (v *vcenter) logIn(ctx context.Context) error {
	if v.session != nil && !v.loginDue {
		return nil
	}
	login, err := credentials(ctx, v.Client(), v.settings.VSphereEntry)
	v.loginDue = err != nil
	if err == nil {
		v.lastSecretError = ""
	} else {
		if v.session == nil && !v.settings.HasLogin() {
			return err
		}
		login = v.settings.VCenter
		if v.lastSecretError != err.Error() {
			v.lastSecretError = err.Error()
			v.RecordEvent(corev1.EventTypeWarning, "ConfigWarning", "The current login stays in use, in place of the Secret's: "+v.lastSecretError)
		}
	}
	if v.session != nil && (v.loginDue || reflect.DeepEqual(login, v.login)) {
		return nil
	}
	v.logOut()
	session, err := client.Connect(ctx, login, client.Options{QPS: v.QPS, UserAgent: v.UserAgent(), Observe: countRequest, Network: v.Network})
	if err != nil {
		return err
	}
	v.login, v.session, v.stopNotify = login, session, session.Notify(v.changed.Send)
	return nil
}

func (v *vcenter) logOut() {
	if v.session != nil {
		v.stopNotify()
		v.session.Close()
		v.session = nil
	}
}

// These have the names of the vSphere cloud provider's.
var (
	requestDuration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "cloudprovider_vsphere_api_request_duration_seconds", Help: "Calls to a vCenter, by how long they took.",
	}, []string{"request"})
	requestErrors = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "cloudprovider_vsphere_api_request_errors", Help: "Calls to a vCenter that failed.",
	}, []string{"request"})
)

func countRequest(method string, took time.Duration, failed bool) {
	requestDuration.WithLabelValues(method).Observe(took.Seconds())
	if failed {
		requestErrors.WithLabelValues(method).Inc()
	}
}

// listedAt is for host.TrackCacheAge.
func (in *instances) listedAt(id string) map[string]time.Time {
	if v := in.current().snapshots.byID(id); v != nil && !v.began.IsZero() {
		return map[string]time.Time{"VirtualMachine": v.began}
	}
	return nil
}

// credentials returns an entry's login, which its Secret completes if it names one.
func credentials(ctx context.Context, kube kubernetes.Interface, entry cloudconfig.VSphereEntry) (cloudconfig.VCenter, error) {
	if entry.Secret.Name == "" {
		return entry.VCenter, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	secret, err := kube.CoreV1().Secrets(entry.Secret.Namespace).Get(ctx, entry.Secret.Name, metav1.GetOptions{})
	if apierrors.IsForbidden(err) {
		return cloudconfig.VCenter{}, fmt.Errorf("this account may not read the Secret %s; name it in deploy/ccm/vsphere-secret.yaml, and apply that", entry.Secret)
	}
	var login cloudconfig.VCenter
	if err == nil {
		login, err = entry.WithSecret(secret.Data)
	}
	if err != nil {
		return cloudconfig.VCenter{}, fmt.Errorf("the Secret %s: %w", entry.Secret, err)
	}
	return login, nil
}

// watchSecret calls changed whenever one Secret changes, until stop is called. It asks for the Secret by name, so it needs
// no right to any other.
func watchSecret(ctx context.Context, kube kubernetes.Interface, ref cloudconfig.SecretRef, changed func()) (stop func()) {
	if ref.Name == "" {
		return func() {}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(kube.CoreV1().RESTClient(), "secrets", ref.Namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, ref.Name)),
		ObjectType:    &corev1.Secret{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			UpdateFunc: func(_, _ any) { changed() },
		},
	})
	ctx, stop = context.WithCancel(ctx)
	go informer.RunWithContext(ctx)
	return stop
}
