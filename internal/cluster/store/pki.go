package store

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// generateKeys gives the CAs the names that kubeadm would.
func generateKeys() (Keys, error) {
	var keys Keys
	var errs [4]error
	keys.CA, errs[0] = newAuthority("kubernetes")
	keys.EtcdCA, errs[1] = newAuthority("etcd-ca")
	keys.FrontProxyCA, errs[2] = newAuthority("front-proxy-ca")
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
	ca, err := tls.X509KeyPair([]byte(a.Certificate), []byte(a.Key))
	if err != nil {
		return nil, nil, err
	}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: subject, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(lifetime), // A server's clock may be behind.
	}, ca.Leaf, private.Public(), ca.PrivateKey)
	if err != nil {
		return nil, nil, err
	}
	key, err = keyutil.MarshalPrivateKeyToPEM(private)
	return toPEM(cert.CertificateBlockType, der), key, err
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
