package cli

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/backup/backuptest"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// backUpAsTheAgent stores a backup with the cluster's own credential, and reads it back.
func (u *user) backUpAsTheAgent(credential cloudtest.Credential) (stored *store.Cluster, name string) {
	u.t.Helper()
	ok := func(err error) {
		u.t.Helper()
		if err != nil {
			u.t.Fatal(err)
		}
	}
	ctx := u.t.Context()
	state, err := store.Open(ctx, u.env["PLUMB_STATE"], store.Options{})
	ok(err)
	stored, err = state.Load(ctx, demo)
	ok(err)
	keyring, err := state.Keys(ctx, stored)
	ok(err)
	login := config.OpenStack{AuthURL: u.cloud.AuthURL(), ApplicationCredentialID: credential.ID, ApplicationCredentialSecret: config.Secret(credential.Secret)}
	session, err := client.Connect(ctx, login, client.Options{})
	ok(err)
	defer session.Close()
	repository, err := backup.Location{Cluster: demo, Owner: stored.Owner}.Open(ctx, session, nil)
	ok(err)
	archive := backup.Archive{Repository: repository, Keys: backup.KeysIn(keyring.DataKeys())}
	take := func() backup.Backup {
		description := backup.Backup{Reason: backup.Scheduled, KeyGeneration: 1, KubernetesVersion: "1.34.3", ServiceRange: "100.64.0.0/13"}
		taken, err := archive.Take(ctx, description, backuptest.Writer(backuptest.Snapshot(u.t, backuptest.Write{Key: "/key", Value: []byte("value")})))
		ok(err)
		return taken
	}
	take()
	ok(archive.DeleteAll(ctx))
	name = take().Name
	listed, err := archive.List(ctx)
	ok(err)
	equal(u.t, "the number of backups", len(listed), 1)
	snapshot, err := archive.Fetch(ctx, listed[0])
	ok(err)
	snapshot.Close()
	return stored, name
}

func TestAClustersVolumesAndBackupsOutlastIt(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("")
	_, credential := u.clusterCredential()
	stored, backupName := u.backUpAsTheAgent(credential)
	hidden := func() int { return len(u.cloud.Query(cloudtest.Image, "os_hidden=true&name=etcd-backup."+demo)) }

	t.Log("The cluster's credential may make the calls of the CSI driver.")
	as := func(want int, method, url, body string, args ...any) {
		t.Helper()
		equal(t, method+" "+url, u.cloud.StatusAs(credential, method, url, body, args...), want)
	}
	volumes, server := u.cloud.URL(cloudtest.Volume), u.serverOf(onlyControl)
	create := func(name string) cloudtest.Resource {
		as(http.StatusAccepted, http.MethodPost, volumes,
			"volume: {name: %q, size: 1, metadata: {cinder.csi.openstack.org/cluster: %q, csi.storage.k8s.io/pvc/name: data, csi.storage.k8s.io/pvc/namespace: shop}}", name, stored.Owner)
		return u.cloud.Await(u.cloud.Named(cloudtest.Volume, name), "status", "available")
	}
	attach := func(volume cloudtest.Resource) {
		as(http.StatusOK, http.MethodPost, server.URL+"/os-volume_attachments", "volumeAttachment: {volumeId: %q}", volume.ID())
		u.cloud.Await(volume, "status", "in-use")
	}
	released := create("pvc-released")
	as(http.StatusOK, http.MethodGet, volumes+"/detail?name=pvc-released", "")
	as(http.StatusOK, http.MethodGet, released.URL, "")
	as(http.StatusAccepted, http.MethodPost, released.URL+"/action", "os-extend: {new_size: 2}")
	u.cloud.Await(released, "size", "2")
	u.cloud.Await(released, "status", "available")
	attach(released)
	as(http.StatusAccepted, http.MethodDelete, server.URL+"/os-volume_attachments/"+released.ID(), "")
	u.cloud.Await(released, "status", "available")
	as(http.StatusAccepted, http.MethodDelete, released.URL, "")
	u.cloud.Eventually("the volume is deleted", func() bool { return !u.cloud.Exists(released) })
	claimed := create("pvc-claimed")
	attach(claimed)
	u.sh("update cluster --yes").succeeds().leavesAlone(claimed, server)

	t.Log("The command line reads the backup too.")
	u.sh("restore cluster --cloudonly --skip-download-check --yes").succeeds().says(backupName, "does not know the volume pvc-claimed")

	t.Log("A delete lists both, and keeps them.")
	another := u.cloud.Create(cloudtest.Volume, "{name: pvc-of-another, size: 1, metadata: {cinder.csi.openstack.org/cluster: %q}}", demo)
	u.deleteClusterLeavesOnly(claimed, another).says("pvc-claimed", "shop/data", backupName, "--retained")
	u.sh("get backups").succeeds().says(backupName, "of a deleted cluster")

	t.Log("A new cluster of the same name can have the backup, and is safe from the command that deletes what was kept.")
	u.createCluster("")
	u.sh("restore cluster --cloudonly --skip-download-check").fails().says("add --from " + demo)
	u.sh("restore cluster --cloudonly --skip-download-check --from %s --yes", demo).succeeds().says("Copied it")
	u.sh("delete cluster %s --retained --delete-backups --delete-volumes", demo).succeeds().writesNothing()
	u.sh("delete cluster %s --retained --delete-backups --delete-volumes --yes", demo).succeeds().leavesAlone(u.serverOf(onlyControl), another)
	equal(t, "the number of backups, of which one is the new cluster's copy", hidden(), 1)
	u.sh("delete cluster %s --delete-backups --yes", demo).succeeds()
	equal(t, "what is left", inventory(u.cloud.Everything()), inventory([]cloudtest.Resource{another}))
	left, _ := filepath.Glob(filepath.Join(u.env["PLUMB_STATE"], demo, "*", "*"))
	equal(t, "what is left of the backups and in the store", fmt.Sprint(hidden(), strings.Join(left, " ")), "0")
}
