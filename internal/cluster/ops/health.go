package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/client-go/util/cert"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/cloudsecret"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
)

const (
	// missedBackups is after how many intervals without a backup the newest counts as too old.
	missedBackups = 3
	// bootTime is how long a new control plane has until its first backup is missed.
	bootTime  = 15 * time.Minute
	caWarning = 180 * 24 * time.Hour
)

// health collects what is wrong with a cluster although its resources match the spec. Each message names the fix.
type health struct {
	*Cluster
	// kube is nil for a plan, which has to work where the cluster's API cannot be reached.
	kube     *rollout.Cluster
	failures []rollout.Failure
}

func (h *health) fail(kind, name, format string, args ...any) {
	h.failures = append(h.failures, rollout.Failure{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...)})
}

func (c *Cluster) checkHealth(ctx context.Context, kube *rollout.Cluster) []rollout.Failure {
	h := &health{Cluster: c, kube: kube}
	h.checkQuorum()
	if len(c.serversOf(api.RoleControlPlane)) == 0 {
		return h.failures
	}
	if c.stored.Rotation != "" {
		c.env.Note("A rotation of the CA is under way; plumb rotate ca --yes finishes it.")
	}
	if err := c.loadKeys(ctx); err != nil {
		c.env.Warn(fmt.Sprintf("the cluster's health is not checked: %v", err))
		return h.failures
	}
	h.checkCredentials(ctx)
	h.checkCertificates(ctx, h.checkBackups(ctx))
	return h.failures
}

// checkEtcdVolumes fails if too few of etcd's volumes are left for a quorum. No new server could then join.
func (c *Cluster) checkEtcdVolumes() error {
	lost, total := c.spec.LostEtcdVolumes(c.runner.Latest, c.stored.EtcdVolumes)
	if c.stored.EtcdSeed == "" || len(lost) == 0 || 2*(total-len(lost)) > total {
		return nil
	}
	return fmt.Errorf("etcd has lost its quorum with %d of its %d volumes (%s), and new servers cannot bring it back; run plumb restore cluster",
		len(lost), total, strings.Join(lost, ", "))
}

func (h *health) checkQuorum() {
	etcd := h.spec.Spec.EtcdClusters[h.spec.MainEtcd()].Name
	if err := cmp.Or(checkNoRestore(h.stored), h.checkEtcdVolumes()); err != nil {
		h.fail("Etcd", etcd, "%v", err)
		return
	}
	// A member that has no server is in the plan, and one that is still starting needs no fix.
	var stopped []string
	servers := h.serversOf(api.RoleControlPlane)
	for _, server := range servers {
		if server.Observed.Stopped || server.Observed.Phase == engine.Failed {
			stopped = append(stopped, server.Observed.Name)
		}
	}
	if _, total := h.spec.LostEtcdVolumes(h.runner.Latest, h.stored.EtcdVolumes); len(stopped) > 0 && 2*(len(servers)-len(stopped)) <= total {
		h.fail("Etcd", etcd, "etcd has no quorum while %s are not running; start them with openstack server start, or if their data is lost, run plumb restore cluster",
			strings.Join(stopped, ", "))
	}
}

// checkCredentials logs in as the control plane does. Nothing else would show that it cannot, until a new Node is never initialised.
func (h *health) checkCredentials(ctx context.Context) {
	inUse := h.usageOf(h.runner.Latest).credentials
	isUnknown := func(a credential) bool { return a.generation == suppliedGeneration || a.generation == firstGeneration }
	names := map[string]string{}
	for i, a := range inUse {
		if !isUnknown(a) {
			inUse[i].secret, names[a.id] = h.secretOf(a.generation), h.credentialName(a.generation)
		}
	}
	// What the cluster itself has counts, if it can be asked. A plan does so only if it has no other way to the secret.
	if h.kube != nil || slices.ContainsFunc(inUse, isUnknown) {
		if a := h.credentialInCluster(ctx); a.id != "" {
			inUse = []credential{a}
		}
	}
	for _, a := range inUse {
		if a.secret == "" {
			continue
		}
		name := cmp.Or(names[a.id], a.id)
		session, err := h.logInWith(ctx, a)
		if err == nil {
			session.Close()
		} else if errors.Is(err, errRevoked) {
			fix := "plumb rotate credentials --yes"
			if _, withoutAgent := h.countControlPlane(); withoutAgent > 0 {
				fix = rollControlPlane
			}
			h.fail("Credential", name, "the control plane's credential %s has been deleted or has expired, so new Nodes, Services, volumes and backups do not work; run %s", name, fix)
		}
	}
}

const rollControlPlane = "plumb rolling-update cluster --instance-group-roles control-plane --yes"

// credentialInCluster returns no credential if the cluster does not tell.
func (h *health) credentialInCluster(ctx context.Context) credential {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	kube := h.kube
	if kube == nil && !h.env.CloudOnly {
		if connected, err := h.connect(ctx, h.runner.Latest); err == nil {
			defer connected.Close()
			kube = connected
		}
	}
	if kube == nil {
		return credential{}
	}
	text, _ := cloudsecret.Config(ctx, kube.Client()) // Without the text, no credential is found in it.
	// The CA file that it names is only in the pod, and the findings about that do not matter here.
	conf, _ := config.ReadCloudConf("cloud.conf", text, func(string) string { return "" })
	login := conf.Global
	return credential{id: login.ApplicationCredentialID, secret: login.ApplicationCredentialSecret}
}

// checkBackups returns the newest backup that the agent took, or the zero value.
func (h *health) checkBackups(ctx context.Context) (scheduled backup.Backup) {
	settings := h.backupConfig()
	if !settings.Enabled || h.env.Sandbox {
		return scheduled
	}
	var since time.Time
	for _, server := range h.serversOf(api.RoleControlPlane) {
		// A server with other settings does not back up to this place, or this often.
		if cluster.BacksUpAsWanted(server) && (since.IsZero() || server.Observed.Created.Before(since)) {
			since = server.Observed.Created
		}
	}
	if since.IsZero() {
		h.env.Warn("no server takes backups as the spec says yet; run " + rollControlPlane)
		return scheduled
	}
	archive, err := h.archive(ctx)
	var backups []backup.Backup
	if err == nil {
		backups, err = archive.List(ctx)
	}
	if err != nil {
		h.env.Warn(fmt.Sprintf("the age of the backups is not checked: %v", err))
		return scheduled
	}
	if i := slices.IndexFunc(backups, func(b backup.Backup) bool { return b.Reason == backup.Scheduled }); i >= 0 {
		scheduled = backups[i]
	}
	const fix = "plumb backup cluster takes one now, and the console logs of the control plane say why it takes none"
	switch i := slices.IndexFunc(backups, backup.Backup.IsRegular); {
	case time.Since(since) < bootTime:
	case i < 0:
		h.fail("Backup", archive.Repository.String(), "the control plane has never taken a backup; %s", fix)
	case time.Since(backups[i].Time) > missedBackups*settings.Interval:
		h.fail("Backup", backups[i].Name, "the newest backup is %s old, and one is due every %s; %s",
			duration.HumanDuration(time.Since(backups[i].Time)), duration.HumanDuration(settings.Interval), fix)
	}
	return scheduled
}

// checkCertificates reports those with less than a quarter of their validity left, since the agent renews them at half.
func (h *health) checkCertificates(ctx context.Context, newest backup.Backup) {
	const layout = time.RFC3339
	for _, server := range h.serversOf(api.RoleControlPlane) {
		expires := server.Observed.Created.Add(bootstrap.DefaultCertificateValidity)
		if !cluster.RunsAgent(server.Observed) && !h.env.Sandbox && time.Until(expires) < bootstrap.DefaultCertificateValidity/4 {
			h.fail("Certificate", server.Key.Name, "the certificates of %s end around %s, and it does not renew them; run %s, with --cloudonly if they have expired",
				server.Key.Name, expires.Format(time.DateOnly), rollControlPlane)
		}
	}

	expires, seen := newest.CertificatesExpire, newest.Time
	if h.kube != nil {
		if nodes, err := h.kube.Client().CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: bootstrap.AgentLabel}); err == nil {
			expires, seen = bootstrap.EarliestExpiry(nodes.Items), time.Now()
		}
	}
	// While a longer validity is being rolled out, the servers still have the shorter one.
	isCurrent := !slices.ContainsFunc(h.serversOf(api.RoleControlPlane), cluster.HasOtherValidity)
	if validity := (bootstrap.Server{Cluster: h.spec.Cluster.Cluster}).CertificateValidity(); isCurrent && !expires.IsZero() && expires.Sub(seen) < validity/4 {
		h.fail("Certificate", "control-plane", "a control-plane server has not renewed its certificates, which end at %s; its console log says why, and %s --force replaces it",
			expires.Format(layout), rollControlPlane)
	}

	if ca, err := cert.ParseCertsPEM([]byte(h.secrets.Keyring[len(h.secrets.Keyring)-1].CA.Certificate)); err == nil && time.Until(ca[0].NotAfter) < caWarning {
		h.fail("Certificate", "ca", "the cluster's CA ends at %s; run plumb rotate ca --yes", ca[0].NotAfter.Format(layout))
	}
}
