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
)

// generateKeys gives the authorities kubeadm's names and its ten years.
func generateKeys() (Keys, error) {
	var keys Keys
	var errs [4]error
	keys.CA, errs[0] = newAuthority("kubernetes")
	keys.EtcdCA, errs[1] = newAuthority("etcd-ca")
	keys.FrontProxyCA, errs[2] = newAuthority("front-proxy-ca")
	keys.ServiceAccount, errs[3] = newSigningPair()
	return keys, errors.Join(errs[:]...)
}

func newAuthority(name string) (Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Authority{}, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		DNSNames:              []string{name},
		NotBefore:             time.Now().Add(-24 * time.Hour), // a new server's clock may be behind
		NotAfter:              time.Now().AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return Authority{}, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	return Authority{toPEM("CERTIFICATE", certificate), PrivateKey(toPEM("EC PRIVATE KEY", private))}, err
}

// newSigningPair uses RSA, because RS256 is the one algorithm that every verifier of OpenID tokens has.
func newSigningPair() (KeyPair, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return KeyPair{}, err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	return KeyPair{toPEM("PUBLIC KEY", public), PrivateKey(toPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)))}, err
}

func toPEM(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

// match reports whether every private key is there and belongs to its public half.
func (k Keys) match() bool {
	for _, a := range []Authority{k.CA, k.EtcdCA, k.FrontProxyCA} {
		if _, err := tls.X509KeyPair([]byte(a.Certificate), []byte(a.Key)); err != nil {
			return false
		}
	}
	private, _ := pem.Decode([]byte(k.ServiceAccount.Key))
	public, _ := pem.Decode([]byte(k.ServiceAccount.Public))
	if private == nil || public == nil {
		return false
	}
	key, err := x509.ParsePKCS1PrivateKey(private.Bytes)
	if err != nil {
		return false
	}
	half, err := x509.ParsePKIXPublicKey(public.Bytes)
	return err == nil && key.PublicKey.Equal(half)
}
