package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The files in testdata are never edited. Their keys were derived by another implementation of HKDF.
func TestFormat2OpensWhole(t *testing.T) {
	s := must(Open(t.Context(), "testdata/format2", Options{}))
	want := Status{
		KubernetesVersion: "1.33.4", UpgradingTo: "1.34.3", BackupStores: []string{"swift://backups"}, EtcdVolumes: []string{"az1.etcd-main"},
		Rotations: 1, Rotation: StageIssue, ReplacedCredentials: map[string]string{"old": "new"},
		Restore: Restore{ID: "cccccccccccc", Backup: "a-copy", Source: "a-backup", From: "other.example", OtherKeys: true},
	}
	if diff := cmp.Diff(want, must(s.Load(t.Context(), "shop.example")).Status); diff != "" {
		t.Error(diff)
	}
	keys := Keyring{{EtcdCA: Authority{Key: "the key of etcd's CA"}}}.DataKeys()
	retained := []Retained{{Name: "shop.example", Owner: "c-earlier", ProjectDigest: "0f3a", BackupStores: []string{"s3://backups"}, Keys: keys}}
	if diff := cmp.Diff(retained, must(s.ListRetained(t.Context(), "shop.example"))); diff != "" {
		t.Error(diff)
	}
}
