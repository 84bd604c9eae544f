package backup

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"golang.org/x/crypto/nacl/secretbox"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"plumb.dev/plumb/internal/cluster/store"
)

// boundPrefixes are the kinds of object by which a cluster would act on the servers and volumes of another.
var boundPrefixes = []string{
	nodesPrefix, "/registry/csinodes/", "/registry/leases/kube-node-lease/", "/registry/masterleases/",
	volumesPrefix, "/registry/volumeattachments/", "/registry/snapshot.storage.k8s.io/volumesnapshotcontents/",
}

// boundKeys have the other cluster's credential and owner. The agent creates them afresh.
var boundKeys = []string{
	"/registry/secrets/kube-system/cloud-config",
	"/registry/configmaps/kube-system/plumb-addons",
	"/registry/daemonsets/kube-system/cloud-controller-manager",
	"/registry/daemonsets/kube-system/csi-cinder-controllerplugin",
}

// boundAnnotations name a Service's load balancer, or the networks that the other cluster had it on.
var boundAnnotations = []string{"load-balancer-id", "load-balancer-address", "port-id", "subnet-id", "network-id", "member-subnet-id"}

// Transfer says between which clusters' keys the Secrets of a snapshot are moved.
type Transfer struct {
	From, To []store.DataKeys
	// Generation is that of To with which they are encrypted.
	Generation int
}

// WriteDetached writes a snapshot for another cluster. It lacks all that ties this one to its resources in the cloud,
// so no controller that starts on it can touch them.
func (a Archive) WriteDetached(to io.Writer, s *Snapshot, t Transfer) error {
	file, err := newTempFile(a.TempDir)
	if err != nil {
		return err
	}
	defer file.Close()
	// A new database has no free pages, in which what is left out would linger.
	copied, err := openDatabase(file, false)
	if err != nil {
		return err
	}
	defer copied.Close()
	err = s.db.View(func(source *bbolt.Tx) error {
		return source.ForEach(func(name []byte, bucket *bbolt.Bucket) error {
			return copied.Update(func(target *bbolt.Tx) error { return t.copyBucket(target, name, bucket) })
		})
	})
	if err != nil {
		return err
	}
	hash := sha256.New()
	err = copied.View(func(tx *bbolt.Tx) error {
		_, err := io.Copy(io.MultiWriter(to, hash), io.NewSectionReader(file, 0, tx.Size()))
		return err
	})
	if err != nil {
		return err
	}
	_, err = to.Write(hash.Sum(nil))
	return err
}

func (t Transfer) copyBucket(target *bbolt.Tx, name []byte, source *bbolt.Bucket) error {
	copied, err := target.CreateBucket(name)
	if err != nil {
		return err
	}
	return source.ForEach(func(key, value []byte) error {
		if !bytes.Equal(name, revisionsBucket) {
			return copied.Put(key, value)
		}
		var entry mvccpb.KeyValue
		if err := proto.Unmarshal(value, &entry); err != nil {
			return err
		}
		path := string(entry.Key)
		switch {
		case slices.Contains(boundKeys, path), slices.ContainsFunc(boundPrefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) }):
			return nil
		case len(entry.Value) == 0: // a delete
		case strings.HasPrefix(path, "/registry/services/specs/"):
			entry.Value, err = detachService(entry.Value)
		case strings.HasPrefix(path, "/registry/secrets/"):
			entry.Value, err = t.reencrypt(entry.Value)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		value, err := proto.Marshal(&entry)
		if err != nil {
			return err
		}
		return copied.Put(key, value)
	})
}

func detachService(stored []byte) ([]byte, error) {
	codec := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	var service corev1.Service
	if _, _, err := codec.Decode(stored, nil, &service); err != nil {
		return nil, errors.New("the Service cannot be read, so it cannot be separated from its load balancer; if Services are encrypted at rest, restore the backup into its own cluster")
	}
	for _, name := range boundAnnotations {
		delete(service.Annotations, "loadbalancer.openstack.org/"+name)
	}
	service.Spec.LoadBalancerIP, service.Status = "", corev1.ServiceStatus{}
	service.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Service"))
	return runtime.Encode(codec, &service)
}

// The API server stores an encrypted value as this prefix, a nonce and the sealed box.
func encryptedPrefix(generation int) []byte {
	return []byte("k8s:enc:secretbox:v1:" + store.SecretsKeyName(generation) + ":")
}

const nonceSize = 24

// reencrypt leaves a Secret as it is unless it is encrypted with one of Plumb's keys.
func (t Transfer) reencrypt(stored []byte) ([]byte, error) {
	for i, keys := range t.From {
		box, found := bytes.CutPrefix(stored, encryptedPrefix(i+1))
		if !found {
			continue
		}
		var from, to [32]byte
		var nonce [nonceSize]byte
		copy(from[:], keys.Secrets.Bytes())
		copy(to[:], t.To[t.Generation-1].Secrets.Bytes())
		secret, opened := secretbox.Open(nil, box[copy(nonce[:], box):], &nonce, &from)
		if !opened {
			return nil, errors.New("the Secret cannot be decrypted with its cluster's key")
		}
		_, _ = rand.Read(nonce[:]) // It never fails.
		return secretbox.Seal(append(encryptedPrefix(t.Generation), nonce[:]...), secret, &nonce, &to), nil
	}
	return stored, nil
}
