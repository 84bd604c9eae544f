package vsphere

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"
	corev1 "k8s.io/api/core/v1"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
)

// settings is all that the config says about one vCenter.
type settings struct {
	cloudconfig.VSphereEntry
	labels cloudconfig.Labels
}

// idOf tells apart two sections for one server too.
func idOf(e cloudconfig.VSphereEntry) string { return e.Name + " at " + e.Address() }

// A vcenter keeps the view of one vCenter current. Each has a goroutine of its own, so none waits for another.
type vcenter struct {
	*manager
	stop                   context.CancelFunc
	configured             chan settings
	changed, secretChanged signal

	// The rest belongs to its goroutine.
	settings settings
	// loginDue says that the credentials may no longer be those of the session, which were login.
	loginDue   bool
	login      cloudconfig.VCenter
	session    *client.Session
	stopNotify func()
	last       *view
	// complaint is what was last said against the Secret.
	complaint string
}

// A signal holds one reminder, however many were sent.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (m *manager) newVCenter() *vcenter {
	return &vcenter{manager: m, configured: make(chan settings, 1), changed: make(signal, 1), secretChanged: make(signal, 1), last: &view{}}
}

// configure replaces any settings that follow has not taken yet.
func (v *vcenter) configure(s settings) {
	select {
	case <-v.configured:
	default:
	}
	v.configured <- s
}

// follow reads the vCenter when it has changed, when a Node needs it, and each period. After a failure no Node
// cuts the wait short. A refused login waits longest, and only for new credentials, since it may lock the account.
func (v *vcenter) follow(ctx context.Context) {
	defer v.logOut()
	var (
		timing  = v.Timing()
		secret  secretWatch
		due     <-chan time.Time
		changed signal
		wanted  <-chan struct{}
		wait    time.Duration
	)
	defer secret.stop()
	for {
		select {
		case <-ctx.Done():
			return
		case v.settings = <-v.configured:
			secret.point(ctx, v.Client(), v.settings.Secret, v.secretChanged.send)
			v.loginDue, wait = true, 0
		case <-v.secretChanged:
			v.loginDue, wait = true, 0
		case <-changed:
		case <-wanted:
		case <-due:
		}
		changed, wanted = v.changed, v.instances.wanted()
		switch err := recovery.Call(func() error { return v.refresh(ctx) }); {
		case err == nil:
			wait, due = 0, time.After(timing.ResyncPeriod)
		case engine.ClassOf(err) == engine.Refused:
			wait = max(30*timing.PollInterval, min(2*wait, 10*timing.ResyncPeriod))
			changed, wanted, due = nil, nil, time.After(wait)
		default:
			wait = max(5*timing.PollInterval, min(2*wait, timing.ResyncPeriod))
			wanted, due = nil, time.After(wait)
		}
		// On a busy vCenter, many changes share one read.
		select {
		case <-ctx.Done():
		case <-time.After(timing.PollInterval / 2):
		}
	}
}

// refresh publishes a new view, or that there is none to be had.
func (v *vcenter) refresh(ctx context.Context) error {
	next := &view{id: idOf(v.settings.VSphereEntry), address: v.settings.Address(), settings: v.settings, began: time.Now()}
	if err := recovery.Call(func() error { return v.read(ctx, next) }); err != nil {
		next.began, next.err = v.last.began, fmt.Errorf("the vCenter %s cannot be read: %w", next.address, err)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case v.Once:
	case next.err != nil && v.session == nil:
		v.Tell(corev1.EventTypeWarning, "LoginFailed", "The login failed, and will be tried again: "+next.err.Error())
	case next.err != nil && v.last.err == nil:
		v.Log.Warn("A vCenter cannot be read", "vCenter", next.address, "error", next.err)
	case next.partial != nil && fmt.Sprint(v.last.partial) != next.partial.Error():
		v.Tell(corev1.EventTypeWarning, "ConfigWarning", "No Node is deleted, because "+next.partial.Error())
	case next.err == nil && v.last.inventory == nil:
		v.Log.Info("A vCenter has been read", "vCenter", next.address, "dryRun", v.DryRun)
	}
	v.last = next
	v.instances.publish(next)
	return next.err
}

func (v *vcenter) read(ctx context.Context, next *view) error {
	if err := v.logIn(ctx); err != nil {
		return err
	}
	inventory, err := v.session.Inventory(ctx)
	if err != nil {
		return err
	}
	next.index(inventory)

	remembered, newestWaiting := v.instances.questions(next.address)
	next.denied = map[types.ManagedObjectReference]bool{}
	for _, ref := range remembered {
		switch {
		case inventory.VMs[ref] != nil:
		case v.last.denied[ref]:
			next.denied[ref] = true
		default:
			next.denied[ref], _ = v.session.Gone(ctx, ref) // No answer is no denial.
		}
	}
	// Only a Node that is still to be initialised needs tags.
	if labels := v.settings.labels; labels.Zone != "" && !newestWaiting.IsZero() {
		next.places = v.last.places
		if p := next.places; p == nil || labels != v.last.labels || p.began.Before(newestWaiting) || time.Since(p.began) > v.Period {
			next.places = readPlaces(ctx, v.session, labels)
		}
	}
	return nil
}

// logIn keeps a session whose credentials are unchanged. If the Secret cannot be used, it makes do with the session
// that there is, or else with the file's own user.
func (v *vcenter) logIn(ctx context.Context) error {
	if v.session != nil && !v.loginDue {
		return nil
	}
	login, err := credentials(ctx, v.Client(), v.settings.VSphereEntry)
	v.loginDue = err != nil
	if err == nil {
		v.complaint = ""
	} else {
		if v.session == nil && !v.settings.HasLogin() {
			return err
		}
		login = v.settings.VCenter
		if v.complaint != err.Error() {
			v.complaint = err.Error()
			v.Tell(corev1.EventTypeWarning, "ConfigWarning", "The login that there is stays in use, in place of the Secret's: "+v.complaint)
		}
	}
	if v.session != nil && (v.loginDue || reflect.DeepEqual(login, v.login)) {
		return nil
	}
	v.logOut()
	session, err := client.Connect(ctx, login, client.Options{
		QPS: v.QPS, UserAgent: strings.TrimSpace(strings.Join(v.UserAgents, " ") + " plumb-cloud-controller-manager"), Observe: countRequest,
		Network: v.Network,
	})
	if err != nil {
		return err
	}
	v.login, v.session, v.stopNotify = login, session, session.Notify(v.changed.send)
	return nil
}

func (v *vcenter) logOut() {
	if v.session != nil {
		v.stopNotify()
		v.session.Close()
		v.session = nil
	}
}
