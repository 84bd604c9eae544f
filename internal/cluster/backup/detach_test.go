package backup

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apiserver/pkg/storage/value"
	"k8s.io/apiserver/pkg/storage/value/encrypt/secretbox"
	"k8s.io/client-go/kubernetes/scheme"

	"plumb.dev/plumb/internal/cluster/backup/backuptest"
	"plumb.dev/plumb/internal/cluster/store"
)

// transformer is the API server's own for one key.
func transformer(name string, keys store.DataKeys) value.Transformer {
	return value.NewPrefixTransformers(nil, value.PrefixTransformer{
		Prefix: []byte("k8s:enc:secretbox:v1:" + name + ":"), Transformer: secretbox.NewSecretboxTransformer([32]byte(keys.Secrets.Bytes())),
	})
}

func TestACopyForAnotherClusterHasNothingOfTheFirstOnesCloud(t *testing.T) {
	keys := func(digit string) store.DataKeys {
		return store.DataKeys{Secrets: store.SymmetricKey(strings.Repeat(digit, 64))}
	}
	transfer := Transfer{From: []store.DataKeys{keys("1"), keys("2")}, To: []store.DataKeys{keys("3"), keys("4"), keys("5")}, Generation: 3}
	codec := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	service := &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{UID: "a-uid", Annotations: map[string]string{"loadbalancer.openstack.org/load-balancer-id": "OF-THE-FIRST", "team": "shop"}},
		Spec:       corev1.ServiceSpec{LoadBalancerIP: "OF-THE-FIRST"},
		Status:     corev1.ServiceStatus{LoadBalancer: corev1.LoadBalancerStatus{Ingress: []corev1.LoadBalancerIngress{{IP: "OF-THE-FIRST"}}}},
	}
	writes := []backuptest.Write{
		{Key: "/registry/services/specs/default/web", Value: must(runtime.Encode(codec, service))},
		{Key: "/registry/secrets/default/own", Value: must(transformer("plumb-2", keys("2")).TransformToStorage(t.Context(), []byte("password"), value.DefaultContext(nil)))},
		{Key: "/registry/persistentvolumeclaims/default/data", Value: []byte("claim")},
	}
	for _, key := range []string{
		"minions/node", "persistentvolumes/pv", "volumeattachments/a", "secrets/kube-system/cloud-config", "configmaps/kube-system/plumb-addons", "daemonsets/kube-system/cloud-controller-manager",
	} {
		writes = append(writes, backuptest.Write{Key: "/registry/" + key, Value: []byte("OF-THE-FIRST")})
	}
	archive, _ := newArchive(t)
	original := must(archive.newSnapshot(backuptest.Writer(backuptest.Snapshot(t, writes...))))
	defer original.Close()
	copied := must(archive.newSnapshot(func(to io.Writer) error { return archive.WriteDetached(to, original, transfer) }))
	defer copied.Close()

	if bytes.Contains(must(io.ReadAll(copied.Content())), []byte("OF-THE-FIRST")) {
		t.Error("the copy still has something of the first cluster's")
	}
	values := map[string][]byte{}
	must(0, copied.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket(revisionsBucket).ForEach(func(_, stored []byte) error {
			var entry mvccpb.KeyValue
			must(0, proto.Unmarshal(stored, &entry))
			values[string(entry.Key)] = entry.Value
			return nil
		})
	}))
	if len(values) != 3 {
		t.Fatalf("the copy has %v", slices.Sorted(maps.Keys(values)))
	}
	if kept := must(runtime.Decode(codec, values[writes[0].Key])).(*corev1.Service); kept.UID != "a-uid" || kept.Annotations["team"] != "shop" {
		t.Errorf("the Service is %v", kept)
	}
	if secret, _, err := transformer("plumb-3", keys("5")).TransformFromStorage(t.Context(), values[writes[1].Key], value.DefaultContext(nil)); string(secret) != "password" {
		t.Errorf("the second cluster reads the Secret as %q: %v", secret, err)
	}

	t.Log("A Service that cannot be read might still name its load balancer.")
	opaque := must(archive.newSnapshot(backuptest.Writer(backuptest.Snapshot(t, backuptest.Write{Key: writes[0].Key, Value: []byte("k8s:enc:kms:v2:")}))))
	defer opaque.Close()
	wantError(t, archive.WriteDetached(io.Discard, opaque, transfer), "cannot be separated")
}
