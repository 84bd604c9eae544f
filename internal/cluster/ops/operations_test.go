package ops

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/backup/backuptest"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

// These tests have no Kubernetes API. test/e2e/cluster runs the same operations on a cluster that is booted.

var fiveServers = []string{"cp0-1", "cp1-1", "cp2-1", "nodes-1", "nodes-2"}

func (e *testEnv) editCluster(set ...string) error {
	e.t.Helper()
	stored := e.stored()
	text, err := spec.Edit(api.KindCluster, stored.Document(api.KindCluster, clusterName).Text, set, nil)
	e.must(err)
	objects, problems := manifest.ParseStored(manifest.File{Name: "cluster", Text: text})
	if err := problems.Err(); err != nil {
		return err
	}
	_, _, err = e.Revise(e.t.Context(), stored, objects...)
	return err
}

func (e *testEnv) observed() *Cluster {
	e.t.Helper()
	c, err := e.Observe(e.t.Context(), e.stored())
	e.must(err)
	return c
}

// backUp stores a backup, as the agent would, in which these servers have Nodes.
func (e *testEnv) backUp(description backup.Backup, serverIDs ...string) string {
	e.t.Helper()
	writes := []backuptest.Write{{Key: "/registry/namespaces/default", Value: []byte("namespace")}}
	for _, id := range serverIDs {
		writes = append(writes, backuptest.Write{Key: "/registry/minions/" + bootstrap.NodeName("member", id), Value: []byte("node")})
	}
	c := e.observed()
	archive, err := c.archive(e.t.Context())
	e.must(err)
	whole := c.backupConfig().Description
	whole.Reason, whole.CertificatesExpire = description.Reason, description.CertificatesExpire
	taken, err := archive.Take(e.t.Context(), whole, backuptest.Writer(backuptest.Snapshot(e.t, writes...)))
	e.must(err)
	return taken.Name
}

type volume struct{ ID, Name, Status string }

func (e *testEnv) volumes() map[string]volume {
	e.t.Helper()
	all, err := client.List[volume](e.t.Context(), e.session.Volume, "volumes/detail", "volumes", nil)
	e.must(err)
	byName := map[string]volume{}
	for _, v := range all {
		byName[strings.TrimSuffix(v.Name, ".etcd-main."+clusterName)] = v
	}
	return byName
}

func (e *testEnv) await(holds func() bool) {
	e.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.t.Fatal("the sandbox does not get there")
		}
	}
}

// destroy deletes the server and the etcd volume of control-plane groups.
func (e *testEnv) destroy(servers map[string]string, groups ...string) {
	e.t.Helper()
	for _, group := range groups {
		e.must(e.session.Compute.Delete(e.t.Context(), "servers/"+servers[group+"-1"]))
		e.await(func() bool { return e.volumes()[group].Status == "available" })
		e.must(e.session.Volume.Delete(e.t.Context(), "volumes/"+e.volumes()[group].ID))
		e.await(func() bool { return e.volumes()[group].ID == "" })
	}
	e.cloud.ResetRequests()
}

// interrupted is a reporter that ends an operation when it says a phrase.
type interrupted struct {
	*testEnv
	phrase string
	stop   func()
}

func (i interrupted) Say(text string) {
	if strings.Contains(text, i.phrase) {
		i.stop()
	}
}

func (e *testEnv) interruptAt(phrase string, operation func(context.Context) error) {
	e.t.Helper()
	ctx, stop := context.WithCancel(e.t.Context())
	defer stop()
	e.Reporter = interrupted{e, phrase, stop}
	err := operation(ctx)
	e.Reporter = e
	if !errors.Is(err, context.Canceled) {
		e.t.Fatalf("at %q, the operation ends with %v", phrase, err)
	}
}

func (e *testEnv) wantHealth(phrases ...string) {
	e.t.Helper()
	failures := e.observed().checkHealth(e.t.Context(), nil)
	if !slices.EqualFunc(failures, phrases, func(f rollout.Failure, phrase string) bool { return strings.Contains(f.Message, phrase) }) {
		e.t.Fatalf("the cluster has the failures %v, want %q", failures, phrases)
	}
}

func TestOneLostVolumeIsReplacedAndTwoNeedARestore(t *testing.T) {
	e := newBuiltEnv(t, 3)
	e.destroy(e.wantServers(fiveServers...), "cp1")
	e.wantHealth()
	e.must(e.update())

	before := e.wantServers(fiveServers...)
	name := e.backUp(backup.Backup{Reason: backup.Scheduled}, before["nodes-1"])
	kept := e.volumes()["cp2"].ID
	e.destroy(before, "cp0", "cp1")
	e.wantHealth("plumb restore cluster")
	e.wantError(e.update(), "lost its quorum with 2 of its 3 volumes")
	e.wantError(e.Restore(t.Context(), e.stored(), rollout.Roll{}, RestoreOptions{Backup: "another"}), "the newest is "+name)
	e.Apply = false
	e.must(e.Restore(t.Context(), e.stored(), rollout.Roll{}, RestoreOptions{}))
	e.wantNoWrites()

	e.Apply = true
	restore := func(ctx context.Context) error { return e.Restore(ctx, e.stored(), rollout.Roll{}, RestoreOptions{}) }
	e.interruptAt("Deleting the server of", restore)
	e.wantError(e.update(), "finish it with plumb restore cluster")
	e.backUp(backup.Backup{Reason: backup.BeforeRestore})
	e.interruptAt("Creating the new servers", restore)
	e.must(restore(t.Context()))
	if !slices.ContainsFunc(e.messages, func(text string) bool { return strings.HasPrefix(text, "Finishing the restore of the backup "+name) }) {
		t.Errorf("the restore did not keep to its backup: %q", e.messages)
	}

	after := e.wantServers(fiveServers...)
	for _, member := range fiveServers {
		if isKept := after[member] == before[member]; isKept != (member == "nodes-1") {
			t.Errorf("the server of %s is kept: %t", member, isKept)
		}
	}
	if volumes := e.volumes(); len(volumes) != 3 || volumes["cp2"].ID != kept {
		t.Errorf("the volumes are %v", volumes)
	}
	e.cloud.ResetRequests()
	e.must(e.update())
	e.wantNoWrites()
	if chosen, err := e.observed().chooseBackup(t.Context(), RestoreOptions{}); chosen.Name != name {
		t.Errorf("another restore would choose %s, which has the data that was replaced: %v", chosen.Name, err)
	}
}

func TestNoCommandSkipsAReleaseGoesBackOrPutsANodeAhead(t *testing.T) {
	e := newBuiltEnv(t, 1)
	upgrade := func(ctx context.Context, release string) error {
		return e.Upgrade(ctx, e.stored(), rollout.Roll{}, release, func(*RollingUpdate) {})
	}
	for release, refusal := range map[string]string{"1.36.0": "cannot skip", "1.33.4": "cannot be downgraded"} {
		e.wantError(e.editCluster("spec.kubernetesVersion="+release), refusal)
		e.wantError(upgrade(t.Context(), release), refusal)
	}
	e.wantError(upgrade(t.Context(), "1.34.1"), "would be a downgrade")
	e.must(e.editCluster("spec.kubernetesVersion=1.35.0"))
	e.wantError(e.editCluster("spec.kubernetesVersion=1.36.0"), "cannot skip")
	e.must(e.editGroup(e.stored(), "nodes", "spec.minSize=3", "spec.maxSize=3"))
	e.wantError(e.update(), "no node of 1.35.0 may join")
	_, err := e.observed().PlanRollingUpdate(t.Context(), rollout.Roll{}, Selection{Roles: []string{"node"}}, false)
	e.wantError(err, "no node of 1.35.0 may join")

	t.Log("A store from before the release was recorded lets two edits through, and the servers still tell.")
	stored := e.stored()
	stored.Status = store.Status{}
	e.must(e.Store.Save(t.Context(), stored))
	e.must(e.editCluster("spec.kubernetesVersion=1.36.0"))
	e.wantError(e.update(), "cannot skip")
	_, err = e.observed().PlanRollingUpdate(t.Context(), rollout.Roll{}, Selection{}, false)
	e.wantError(err, "cannot skip")
	e.wantNoWrites()

	e.interruptAt("Replacing nodes-", func(ctx context.Context) error { return upgrade(ctx, "1.35.1") })
	e.interruptAt("Done: ", func(ctx context.Context) error { return upgrade(ctx, "") })
	e.must(upgrade(t.Context(), ""))
	if running := e.observed().running(); running.ControlPlane.String() != "1.35.1" || running.Nodes.String() != "1.35.1" || e.stored().KubernetesVersion != "1.35.1" {
		t.Errorf("the cluster runs %v", running)
	}
}

func TestEtcdIsNotDowngradedWhereItCannotBeAsked(t *testing.T) {
	e := newBuiltEnv(t, 1)
	for release, refusal := range map[string]string{"3.5.26": "cannot be downgraded", "3.8.0": "cannot skip"} {
		e.must(e.editCluster("spec.etcdClusters[0].version=" + release))
		_, err := e.observed().PlanRollingUpdate(t.Context(), rollout.Roll{}, Selection{}, false)
		e.wantError(err, refusal)
	}
	e.Apply = false
	if _, err := e.observed().PlanRollingUpdate(t.Context(), rollout.Roll{}, Selection{}, false); err != nil || !e.WouldRefuse {
		t.Errorf("the preview ends with %v, and does not foresee the refusal", err)
	}
}

func TestBadSettingsForBackupsAndAddonsAreNamed(t *testing.T) {
	e := newBuiltEnv(t, 1)
	for _, field := range []string{"spec.certificateValidity", "spec.etcdClusters[0].backups.interval", "spec.kubeAPIServer.eventTTL"} {
		e.wantError(e.editCluster(field+"=1y"), field+`: "1y" is not a length of time`)
	}
	for _, field := range []string{"spec.metricsServer.image", "spec.cloudConfig.openstack.blockStorage.csiPluginImage"} {
		e.wantError(e.editCluster(field+"=a b"), "cannot be pulled from")
	}
	e.must(e.editCluster("spec.etcdClusters[0].backups.backupStore=swift://missing"))
	e.wantError(e.RotateCredentials(t.Context(), e.stored(), rollout.Roll{}), "correct backups.backupStore")
	if said := strings.Join(e.messages, "\n"); strings.Contains(said, "gets one without") {
		t.Errorf("a credential without access rules was tried:\n%s", said)
	}
}

func (e *testEnv) credentialIDs() (ids []string) {
	e.t.Helper()
	all, err := keystone.ListCredentials(e.t.Context(), e.session)
	e.must(err)
	for _, c := range all {
		if strings.HasPrefix(c.Name, "plumb-c-") {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func TestARotationRepairsADeletedCredentialWithoutANewServer(t *testing.T) {
	e := newBuiltEnv(t, 1)
	before := e.wantServers("cp0-1", "nodes-1", "nodes-2")
	for range 2 {
		old := e.credentialIDs()
		e.must(keystone.DeleteCredential(t.Context(), e.session, e.session.UserID, old[0]))
		e.wantHealth("plumb rotate credentials")
		e.must(e.RotateCredentials(t.Context(), e.stored(), rollout.Roll{}))
		e.wantHealth()
	}
	old := e.credentialIDs()
	e.must(e.RotateCredentials(t.Context(), e.stored(), rollout.Roll{}))
	rotated := e.credentialIDs()
	if len(rotated) != 1 || rotated[0] == old[0] || !maps.Equal(e.wantServers("cp0-1", "nodes-1", "nodes-2"), before) {
		t.Fatalf("the credentials were %v, and are %v; or a server was replaced", old, rotated)
	}

	t.Log("Neither an update nor a new server takes the rotated credential for one that is unused.")
	e.must(e.update())
	u, _, err := e.observed().PlanReplacement(t.Context(), rollout.Roll{}, "cp0-1", false)
	e.must(err)
	e.must(u.Run(t.Context()))
	if now := e.credentialIDs(); !slices.Equal(now, rotated) {
		t.Errorf("the credentials were %v, and are %v", rotated, now)
	}
}

func TestARotationOfTheCAGoesOnFromAnyStage(t *testing.T) {
	e := newBuiltEnv(t, 1)
	old, credentials := e.observed(), e.credentialIDs()
	e.must(old.loadKeys(t.Context()))
	name := e.backUp(backup.Backup{Reason: backup.Manual})
	rotate := func(ctx context.Context) error { return e.RotateCA(ctx, e.stored(), rollout.Roll{}, RotateOptions{}) }
	e.interruptAt("Replacing nodes-", rotate)
	e.must(e.RotateCA(t.Context(), e.stored(), rollout.Roll{}, RotateOptions{Pause: true}))
	e.must(e.editGroup(e.stored(), "nodes", "spec.minSize=3", "spec.maxSize=3"))
	e.must(e.update())

	e.interruptAt("Replacing cp0-1", rotate)
	e.must(e.editGroup(e.stored(), "nodes", "spec.minSize=4", "spec.maxSize=4"))
	e.wantError(e.update(), "plumb rotate ca")
	e.must(rotate(t.Context()))

	now := e.observed()
	e.must(now.loadKeys(t.Context()))
	if ca := now.clientKeys().CA.Certificate; strings.Contains(ca, old.clientKeys().CA.Certificate) || e.stored().Rotation != "" {
		t.Error("the old CA is still trusted")
	}
	inUse := now.usageOf(now.runner.Latest).credentials
	if ids := e.credentialIDs(); len(ids) != 1 || ids[0] == credentials[0] || inUse[0].generation.keys() != 2 {
		t.Errorf("the credentials were %v, and are %v", credentials, inUse)
	}
	e.cloud.ResetRequests()
	e.must(e.update())
	e.wantNoWrites()
	e.must(e.Restore(t.Context(), e.stored(), rollout.Roll{}, RestoreOptions{Backup: name}))
}

func TestOperationsExcludeEachOther(t *testing.T) {
	e := newBuiltEnv(t, 1)
	e.User = "alice@laptop"
	e.must(e.Exclusively(t.Context(), e.stored(), "upgrade cluster", func(ctx context.Context, stored *store.Cluster) error {
		for _, err := range []error{
			e.Exclusively(ctx, stored, "rolling-update cluster", nil), e.Restore(ctx, stored, rollout.Roll{}, RestoreOptions{}),
			e.update(), e.DeleteGroup(ctx, stored, "nodes"), e.Delete(ctx, stored, DeleteOptions{}),
		} {
			e.wantError(err, "alice@laptop has been running plumb upgrade cluster")
		}
		return nil
	}))
	e.wantNoWrites()
	e.must(e.update())
}

func TestAPlanTellsOfOldBackupsAndOfCertificatesThatWereNotRenewed(t *testing.T) {
	e := newBuiltEnv(t, 1)
	check := func(age time.Duration) string {
		c := e.observed()
		for _, server := range c.serversOf(api.RoleControlPlane) {
			server.Observed.Created = time.Now().Add(-age)
		}
		c.env = new(*c.env)
		c.env.Sandbox, c.spec.Spec.EtcdClusters[0].Backups.Interval = false, &api.Duration{Duration: time.Nanosecond}
		return rollout.Validation{Failures: c.checkHealth(t.Context(), nil)}.String()
	}
	if failures := check(time.Minute); failures != "" {
		t.Errorf("a new cluster has %s", failures)
	}
	if failures := check(time.Hour); !strings.Contains(failures, "never taken a backup") {
		t.Errorf("a cluster without backups has %q", failures)
	}
	e.backUp(backup.Backup{Reason: backup.Scheduled, CertificatesExpire: time.Now().Add(60 * 24 * time.Hour)})
	if failures := check(time.Hour); !strings.Contains(failures, "the newest backup is") || !strings.Contains(failures, "has not renewed its certificates") {
		t.Errorf("a cluster with an old backup has %q", failures)
	}
}
