package store

import (
	"context"
	"errors"
	"fmt"
	"io"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// Keys are the secrets that kubeadm needs to be the same on every control-plane server. All are PEM.
type Keys struct {
	// CA is kubeadm's ca.crt and ca.key.
	CA Authority `yaml:"ca"`
	// EtcdCA is etcd/ca.crt and etcd/ca.key.
	EtcdCA Authority `yaml:"etcdCA"`
	// FrontProxyCA is front-proxy-ca.crt and front-proxy-ca.key.
	FrontProxyCA Authority `yaml:"frontProxyCA"`
	// ServiceAccount is sa.pub and sa.key.
	ServiceAccount KeyPair `yaml:"serviceAccount"`
}

// Authority is a self-signed CA certificate and its key.
type Authority struct {
	Certificate string     `yaml:"certificate"`
	Key         PrivateKey `yaml:"key"`
}

// KeyPair is a key with no certificate.
type KeyPair struct {
	Public string     `yaml:"public"`
	Key    PrivateKey `yaml:"key"`
}

// PrivateKey is PEM that package fmt does not print. Convert it to a string to use it.
type PrivateKey string

// Format implements fmt.Formatter.
func (PrivateKey) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[private key]") }

type keysObject struct {
	Format int `yaml:"format"`
	Keys   `yaml:",inline"`
}

// Keys returns the keys that Create generated for c. It never generates any.
func (s *Store) Keys(ctx context.Context, c *Cluster) (_ Keys, err error) {
	defer s.wrapError(c.Name, &err)
	switch {
	case c.ByKOps:
		return Keys{}, ErrKOps
	case c.read.id == "" || c.read.name != c.Name:
		return Keys{}, errNotRead
	case c.read.removing:
		return Keys{}, unfinished{ErrNotFound}
	}
	object, err := read[keysObject](ctx, s.bucket, c.read.keysKey())
	if errors.Is(err, bucket.ErrAbsent) {
		// Keys outlast the revisions in a removal, so they are lost only if the revision is still there.
		switch err := s.checkKept(ctx, c.read); {
		case errors.Is(err, ErrConflict):
			return Keys{}, ErrNotFound
		case err != nil:
			return Keys{}, err
		}
		return Keys{}, damaged(c.read.keysKey())
	} else if err != nil {
		return Keys{}, err
	}
	if !object.match() {
		return Keys{}, damaged(c.read.keysKey())
	}
	return object.Keys, nil
}

func (s *Store) createKeys(ctx context.Context, of series) error {
	if err := s.bucket.CheckPrivate(ctx, of.keysKey()); err != nil {
		return err
	}
	keys, err := generateKeys()
	if err != nil {
		return err
	}
	data, err := marshal(keysObject{format, keys})
	if err != nil {
		return err
	}
	if err := s.bucket.Create(ctx, of.keysKey(), data); err != nil {
		return err
	}
	// S3 shows who can read an object only once it is there. Keys that fail here are never used.
	return s.bucket.CheckPrivate(ctx, of.keysKey())
}
