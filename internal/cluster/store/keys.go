package store

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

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

// Authority is a self-signed CA certificate and its key. During a rotation, the other trusted certificate follows its own.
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

// Keys returns every generation of the cluster's keys that is or has been in use. It never generates any.
func (s *Store) Keys(ctx context.Context, c *Cluster) (_ Keyring, err error) {
	defer s.wrapError(c.Name, &err)
	switch {
	case c.ByKOps:
		return nil, ErrKOps
	case c.read.id == "" || c.read.name != c.Name:
		return nil, errNotRead
	case c.read.removing:
		return nil, unfinished{ErrNotFound}
	}
	keyring := make(Keyring, c.NewestGeneration())
	for i := range keyring {
		keyring[i], err = s.readKeys(ctx, c.read, i+1)
		if err != nil {
			return nil, err
		}
	}
	return keyring, nil
}

func (s *Store) readKeys(ctx context.Context, at position, generation int) (Keys, error) {
	key := at.keysKey(generation)
	object, err := read[keysObject](ctx, s.bucket, key)
	if errors.Is(err, bucket.ErrAbsent) {
		// Keys outlast the revisions in a removal, so they are lost only if the revision is still there.
		switch err := s.checkKept(ctx, at); {
		case errors.Is(err, ErrConflict):
			return Keys{}, ErrNotFound
		case err != nil:
			return Keys{}, err
		}
		return Keys{}, damaged(key)
	} else if err != nil {
		return Keys{}, err
	}
	if !object.match() {
		return Keys{}, damaged(key)
	}
	return object.Keys, nil
}

// CreateNextKeys generates the keys that the next rotation moves to, unless an earlier try has. The caller holds the lock.
func (s *Store) CreateNextKeys(ctx context.Context, c *Cluster) (err error) {
	defer s.wrapError(c.Name, &err)
	if err := s.hideFromGit(ctx, c.Name); err != nil {
		return err
	}
	generation := c.Rotations + 2
	if found, err := s.has(ctx, c.read.keysKey(generation)); found || err != nil {
		return err
	}
	if err := s.createKeys(ctx, c.read.series, generation); err != nil {
		s.cleanUp(ctx, c.read.keysKey(generation))
		return err
	}
	return nil
}

func (s *Store) createKeys(ctx context.Context, of series, generation int) error {
	keys, err := generateKeys(generation)
	if err != nil {
		return err
	}
	data, err := marshal(keysObject{format, keys})
	if err != nil {
		return err
	}
	return s.createPrivately(ctx, of.keysKey(generation), data)
}

func (s *Store) createPrivately(ctx context.Context, key string, data []byte) error {
	if err := s.bucket.CheckPrivate(ctx, key); err != nil {
		return err
	}
	if err := s.bucket.Create(ctx, key, data); err != nil {
		return err
	}
	// S3 shows who can read an object only once it is there. Keys that fail here are never used.
	return s.bucket.CheckPrivate(ctx, key)
}

// generateKeys gives the first CAs the names that kubeadm would. Later ones get a number, since two are trusted at once.
func generateKeys(generation int) (Keys, error) {
	suffix := ""
	if generation > 1 {
		suffix = fmt.Sprint("-", generation)
	}
	var keys Keys
	var errs [4]error
	keys.CA, errs[0] = newAuthority("kubernetes" + suffix)
	keys.EtcdCA, errs[1] = newAuthority("etcd-ca" + suffix)
	keys.FrontProxyCA, errs[2] = newAuthority("front-proxy-ca" + suffix)
	keys.ServiceAccount, errs[3] = newSigningPair()
	return keys, errors.Join(errs[:]...)
}

// newAuthority creates a CA as kubeadm does, valid for ten years. It is backdated because a new server's clock may be behind.
func newAuthority(name string) (Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Authority{}, err
	}
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: name, NotBefore: time.Now().Add(-24 * time.Hour)}, key)
	if err != nil {
		return Authority{}, err
	}
	private, err := keyutil.MarshalPrivateKeyToPEM(key)
	return Authority{string(toPEM(cert.CertificateBlockType, certificate.Raw)), PrivateKey(private)}, err
}

// Issue returns a new client certificate and its key, in PEM.
func (a Authority) Issue(subject pkix.Name, lifetime time.Duration) (certificate, key []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	certificate, err = a.Sign(subject, private.Public(), lifetime)
	if err != nil {
		return nil, nil, err
	}
	key, err = keyutil.MarshalPrivateKeyToPEM(private)
	return certificate, key, err
}

// ClientTLS returns a configuration that trusts the authority, and presents a new certificate from it.
func (a Authority) ClientTLS(name string, lifetime time.Duration) (*tls.Config, error) {
	certificate, key, err := a.Issue(pkix.Name{CommonName: name}, lifetime)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(a.Certificate))
	return &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}}, err
}

// Sign returns a client certificate for someone else's key, in PEM.
func (a Authority) Sign(subject pkix.Name, key crypto.PublicKey, lifetime time.Duration) ([]byte, error) {
	ca, err := tls.X509KeyPair([]byte(a.Certificate), []byte(a.Key))
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: subject, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(lifetime), // A server's clock may be behind.
	}, ca.Leaf, key, ca.PrivateKey)
	return toPEM(cert.CertificateBlockType, der), err
}

// newSigningPair uses RSA, because RS256 is the one algorithm that every verifier of OpenID tokens supports.
func newSigningPair() (KeyPair, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return KeyPair{}, err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	private := toPEM(keyutil.RSAPrivateKeyBlockType, x509.MarshalPKCS1PrivateKey(key))
	return KeyPair{string(toPEM(keyutil.PublicKeyBlockType, public)), PrivateKey(private)}, err
}

func toPEM(blockType string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der})
}

// match reports whether every private key is present and belongs to its public key.
func (k Keys) match() bool {
	for _, a := range []Authority{k.CA, k.EtcdCA, k.FrontProxyCA} {
		if _, err := tls.X509KeyPair([]byte(a.Certificate), []byte(a.Key)); err != nil {
			return false
		}
	}
	private, _ := keyutil.ParsePrivateKeyPEM([]byte(k.ServiceAccount.Key))
	key, isRSA := private.(*rsa.PrivateKey)
	public, err := keyutil.ParsePublicKeysPEM([]byte(k.ServiceAccount.Public))
	return isRSA && err == nil && key.PublicKey.Equal(public[0])
}
